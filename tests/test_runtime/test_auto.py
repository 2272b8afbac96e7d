"""The default model, which sends each image to `points` or to `digits`."""

import io
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageDraw
from scipy import ndimage

from runtime import Classifier, ImageError, InputError
from runtime.readers import read
from support import masks_of, whole_digits

DIGITS, LABELS = whole_digits(300)
AUTO = Classifier()


def are_strokes(images):
    """The rule as the manual states it."""
    inked = images > 0.2 * images.max(axis=(1, 2), keepdims=True)
    around = ndimage.convolve(inked.astype(int), np.ones((1, 3, 3), int), mode="constant") - inked
    loose_ends = (inked * (2 - around).clip(min=0)).sum(axis=(1, 2))
    count = inked.sum(axis=(1, 2))
    bulk = (inked * (around - 5).clip(min=0)).sum(axis=(1, 2))
    return ((count > 10) & (loose_ends * 100 < 15 * count)) | (bulk > 60)


@pytest.mark.parametrize("threads", [1, 2])
def test_each_image_gets_the_answer_of_the_model_that_the_rule_names(threads):
    sets = [masks_of(DIGITS[:100], pixels) for pixels in (3, 10, 11, 30, 50, 70)]
    specks = np.random.default_rng(1).random((100, 28, 28)) < 0.03
    sets.append(DIGITS[:100] | specks * np.uint8(255))
    images = np.random.default_rng(0).permutation(np.concatenate([*sets, DIGITS[:100] // 3]))
    strokes = are_strokes(images)
    assert 0.2 < strokes.mean() < 0.5
    prediction = Classifier(threads=threads).classify(images)
    for name, rows in (("points", ~strokes), ("digits", strokes)):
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
    prediction = AUTO.classify(np.asarray(canvas))
    assert (prediction.digits[0], prediction.shares["points"].any()) == (digit, False)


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
    words = "NoneType", "was closed", "not open", "seek(0)", "data URL", "wrong shape"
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


def test_on_mnist_test_it_is_near_the_better_model_at_any_count(mnist_folder):
    test = read(mnist_folder, "test")
    points, digits = Classifier("points", threads=2), Classifier("digits", threads=2)
    for pixels in (20, 40, 60, 90):
        images = masks_of(test.images[:5000], pixels)
        best = max(model.score(images, test.labels[:5000]) for model in (points, digits))
        assert AUTO.score(images, test.labels[:5000]) >= best - 0.005
