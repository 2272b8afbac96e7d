"""The default model, which runs `points`, and passes some images on to `digits`."""

import io
import pickle
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageDraw
from scipy import ndimage

from runtime import Classifier, ImageError, InputError, Prediction
from runtime.picture_averaging import blend
from runtime.readers import read
from support import DATA, masks_of, whole_digits

DIGITS, LABELS = whole_digits(300)
AUTO = Classifier()


def moved(images):
    shifts = np.random.default_rng(2).integers(-3, 4, (len(images), 2))
    return np.stack([np.roll(*pair, (0, 1)) for pair in zip(images, shifts, strict=True)])


def speckled(images, specks):
    return images | (np.random.default_rng(1).random(images.shape) < specks / 784) * np.uint8(255)


def thin(images):
    """The ridge of each stroke, about one pixel wide."""
    depth = ndimage.gaussian_filter(images.astype(float), (0, 1, 1))
    across, down = (depth == ndimage.maximum_filter1d(depth, 3, axis) for axis in (1, 2))
    return ((across | down) & (images > 127)) * np.uint8(255)


def broken(images, missing):
    return images * (np.random.default_rng(3).random(images.shape) > missing)


@pytest.mark.parametrize("threads", [1, 2])
def test_each_image_gets_the_answer_of_one_model_whatever_its_batch(threads):
    sets = [masks_of(DIGITS[:100], pixels) for pixels in (3, 10, 11, 30, 50, 70)]
    sets += [speckled(DIGITS[:100], 24), DIGITS[:100] // 3, moved(DIGITS[:100])]
    images = np.random.default_rng(0).permutation(np.concatenate(sets))
    prediction = Classifier(threads=threads).classify(images)
    passed_on = prediction.shares["digits"].any(axis=1)
    assert 0.2 < passed_on.mean() < 0.6
    assert not passed_on[np.count_nonzero(images, axis=(1, 2)) <= 10].any()
    for name, rows in (("points", ~passed_on), ("digits", passed_on)):
        expected = Classifier(name).classify(images[rows])
        np.testing.assert_allclose(
            prediction.probabilities[rows], expected.probabilities, atol=1e-5
        )
        np.testing.assert_allclose(prediction.shares[name][rows], expected.scores, atol=1e-4)
        assert not prediction.shares[name][~rows].any()
    for row in range(30):
        np.testing.assert_allclose(
            AUTO.classify(images[row]).scores[0], prediction.scores[row], atol=1e-4
        )


@pytest.mark.parametrize(
    ("digit", "path"),
    [
        (7, [(7, 5), (20, 5), (11, 23)]),
        (1, [(16, 4), (12, 23)]),
        (4, [(17, 23), (17, 4), (6, 17), (22, 17)]),
    ],
)
def test_one_pixel_strokes_are_strokes(digit, path):
    canvas = Image.new("L", (28, 28))
    ImageDraw.Draw(canvas).line(path, 255)
    assert AUTO.predict(np.asarray(canvas)) == [digit]


def test_the_released_bundle_with_a_fixed_rule_still_runs():
    images = np.concatenate([DIGITS[:20], masks_of(DIGITS[:20], 20)])
    expected = [Classifier("digits").decision_function(images[:20])]
    expected += [Classifier("points").decision_function(images[20:])]
    released = Classifier(DATA / "format-1-auto")
    np.testing.assert_allclose(released.decision_function(images), np.vstack(expected), atol=1e-4)


def test_the_gate_was_fitted_to_the_shipped_models():
    fitted_to = {choice.name: choice.fingerprint for choice in AUTO.bundle.choices}
    assert AUTO.bundle.manifest["recipe"]["fitted_to"] == fitted_to, "run `tenpixels train-gate`"


def test_it_is_named_for_the_models_behind_it_and_pickles_with_them():
    assert [str(choice) for choice in AUTO.bundle.choices] == [
        str(Classifier(name).bundle) for name in ("points", "digits")
    ]
    assert "mnist-train" in AUTO.bundle.manifest.origins
    assert pickle.loads(pickle.dumps(AUTO)).score(DIGITS, LABELS) > 0.98


def test_a_picture_comes_in_any_form(tmp_path):
    paths = [tmp_path / f"{row}.png" for row in range(5)]
    for path, digit in zip(paths, DIGITS, strict=False):
        Image.fromarray(255 - digit).resize((100, 120)).save(path)
    expected = AUTO.predict_proba(paths)
    assert expected.argmax(axis=1).tolist() == LABELS[:5].tolist()
    for form in (str, Path.read_bytes, lambda path: io.BytesIO(path.read_bytes()), Image.open):
        np.testing.assert_allclose(AUTO.predict_proba(form(paths[0])), expected[:1], atol=1e-5)
        np.testing.assert_array_equal(AUTO.predict_proba(map(form, paths)), expected)
    np.testing.assert_array_equal(Classifier(scale=1).predict_proba(pd.Series(paths)), expected)


def test_an_unusable_picture_gets_its_cause(tmp_path):
    pictures = [
        Image.fromarray(DIGITS[0]),
        b"junk",
        Image.new("RGB", (50, 50), "white"),
        "absent.png",
    ]
    prediction = AUTO.classify(pictures, strict=False)
    assert prediction.digits.tolist() == [LABELS[0], -1, -1, -1]
    assert [cause[:8] for cause in prediction.causes[1:]] == ["is not a", "is blank", "absent.p"]
    with pytest.raises(ImageError, match="image 1: is not a PNG"):
        AUTO.predict(pictures)


def test_what_a_program_has_closed_or_left_out_fails_alone(tmp_path):
    Image.fromarray(DIGITS[0]).save(path := tmp_path / "a.png")
    with Image.open(path) as unloaded, path.open("rb") as closed:
        pass
    batch = [None, unloaded, closed, io.BytesIO(), "data:image/png;base64,A", DIGITS[0, 0], path]
    prediction = AUTO.classify(batch, strict=False)
    assert prediction.digits.tolist() == [-1] * 6 + [LABELS[0]]
    words = "NoneType", "was closed", "file that is closed", "seek(0)", "data URL", "wrong shape"
    assert all(word in cause for word, cause in zip(words, prediction.causes, strict=False))
    assert AUTO.predict(tmp_path.glob("*.jpg")).shape == (0,)


@pytest.mark.parametrize("scene", ["a desk", "a phone's shadow", "a wide canvas"])
def test_what_is_around_a_digit_is_not_taken_for_it(scene):
    rows, columns = np.mgrid[:400, :600]
    light = {
        "a desk": np.where((columns > 520) | (rows < 50), 0.3, 1),
        "a phone's shadow": np.where((abs(columns - 310) < 150) & (rows > 190), 0.5, 1),
        "a wide canvas": 1,
    }[scene]
    left = 20 if scene == "a wide canvas" else 220
    for digit, path in {
        7: [(0, 0), (170, 0), (70, 260)],
        4: [(120, 260), (120, 0), (0, 170), (170, 170)],
    }.items():
        paper = Image.new("L", (600, 400), 225)
        ImageDraw.Draw(paper).line([(left + x, 70 + y) for x, y in path], 40, 5)
        assert AUTO.predict(Image.fromarray((np.asarray(paper) * light).astype(np.uint8))) == [
            digit
        ]


@pytest.mark.parametrize(
    ("image", "cause"),
    [
        (np.pad(DIGITS[0], 2), r"wrong shape, \(32, 32\)"),
        (np.maximum(DIGITS[0], 12), "faint paper, at about 12"),
        (255 - DIGITS[0], "dark on light"),
    ],
)
def test_an_array_that_needs_fitting_says_how(image, cause):
    with pytest.raises(InputError, match=rf"{cause}.*PIL\.Image\.fromarray"):
        AUTO.predict(image)
    assert AUTO.predict(Image.fromarray(image)) == LABELS[:1]


SPOILERS = {
    **{f"{count} pixels": partial(masks_of, pixels=count) for count in (20, 40, 60, 90)},
    "11 bright": partial(masks_of, pixels=11),
    "20 as 0 and 1": lambda images: (masks_of(images, 20) > 0) * np.uint8(255),
    "top half": lambda images: images * (np.arange(28) < 14)[:, None],
    "small, in a corner": lambda images: np.pad(images[:, ::2, ::2], [(0, 0), (1, 13), (12, 2)]),
    "moved by 5": lambda images: np.roll(images, 5, axis=2),
    "dim": lambda images: images // 6,
    "thin and broken": lambda images: broken(moved(thin(images)), 0.1),
    "thin and badly broken": lambda images: broken(moved(thin(images)), 0.3),
    "speckled": lambda images: speckled(moved(images), 10),
}


@pytest.mark.parametrize("kind", SPOILERS)
def test_on_mnist_test_it_is_near_the_better_model(mnist_folder, kind):
    test = read(mnist_folder, "test")
    images, labels = SPOILERS[kind](test.images[:4000].reshape(-1, 28, 28)), test.labels[:4000]
    scores = [
        np.mean(Classifier(name).classify(images, strict=False).digits == labels)
        for name in ("auto", "points", "digits")
    ]
    # The gate takes some of the most broken strokes for masks, which they resemble.
    allowed = 0.005 if "pixels" in kind else 0.02 if "badly" in kind else 0.01
    assert scores[0] >= max(scores[1:]) - allowed


def test_most_of_mnist_never_reaches_digits(mnist_folder):
    shares = AUTO.explain(read(mnist_folder, "test").images)
    assert 0.05 < shares["digits"].any(axis=1).mean() < 0.3


def test_a_badly_cropped_grid_cannot_veto_the_line_reader():
    certain = np.eye(10, dtype=np.float32)[[3]]
    prediction = Prediction(np.array([3]), certain, certain.copy(), {})
    blend(prediction, np.float32([[0.02 / 9] * 9 + [0.98]]))
    assert prediction.digits.tolist() == [9]
