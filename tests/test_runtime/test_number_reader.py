"""`NumberReader`, on pictures drawn here, in a font that the model did not learn from."""

import base64
import io
import itertools
import pickle
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageOps

from runtime import BundleError, Classifier, ImageError, InputError, NumberReader
from runtime.contract import CHARACTERS
from runtime.ctc import likely_texts
from runtime.geometry import Box
from runtime.number_engine import Observation, shipped_engine
from runtime.reading import digit_probabilities, interpret
from support import encoded, printed, python, whole_digits

READER = NumberReader()


def texts_of(pictures, **options):
    return [reading.text for reading in READER.read(pictures, **options)]


@pytest.mark.parametrize(
    "text", ["7", "31", "1100", "12.5", "-0.04", "3,250", "12345678901234567890"]
)
def test_a_number_is_read_as_written(text):
    picture = printed(text, margin=(70, 20, 15, 45))
    [reading] = READER.read(picture)
    assert (reading.text, reading.status, reading.cause) == (text, "ok", None)
    assert 0.5 < reading.confidence <= 1
    assert reading.box == pytest.approx(ImageOps.invert(picture).getbbox(), abs=12)


def test_real_digits_side_by_side_are_one_number():
    digits, labels = whole_digits(100)
    lines = [np.hstack(digits[row : row + 4, :, 3:25]) for row in range(0, 100, 4)]
    wanted = ["".join(map(str, labels[row : row + 4])) for row in range(0, 100, 4)]
    assert np.mean(np.array(texts_of(lines)) == wanted) >= 0.9


def test_a_picture_comes_in_any_form(tmp_path):
    picture = printed("20.48")
    picture.save(path := tmp_path / "a.png")
    grey = np.asarray(picture)
    forms = [
        *(path, str(path), path.read_bytes(), io.BytesIO(path.read_bytes()), Image.open(path)),
        "data:image/png;base64," + base64.b64encode(path.read_bytes()).decode(),
        *(grey, grey / 255, grey.astype(">u2") * 257, grey[..., None], np.dstack([grey] * 3)),
        np.dstack([grey * 0] * 3 + [255 - grey]),
        np.asarray(picture.convert("LA")),
        np.array([str(path)]),
    ]
    [expected] = READER.read(picture)
    assert expected.text == "20.48"
    for form in forms:
        [reading] = READER.read(form)
        assert (reading.text, reading.box) == (expected.text, expected.box)
        assert reading.confidence == pytest.approx(expected.confidence, abs=1e-3)
    assert texts_of(np.stack([grey] * 2)) == texts_of(iter([grey] * 2)) == ["20.48"] * 2
    assert READER.read([]) == []
    assert [each.status for each in READER.read(grey.ravel())] == ["unusable"]


@pytest.mark.parametrize(
    ("ink", "paper"),
    [
        ("yellow", "white"),
        ("red", (0, 130, 0)),
        ("red", "lime"),
        ("white", "navy"),
        ("#ccc", "#e4e4e4"),
    ],
)
def test_any_two_colours(ink, paper):
    assert texts_of(ImageOps.colorize(printed("5906"), ink, paper)) == ["5906"]


@pytest.mark.parametrize("form", ["JPEG", "array"])
@pytest.mark.parametrize("size", [50, 600])
def test_a_number_in_a_large_photo_is_found_and_boxed_in_its_pixels(size, form):
    photo = Image.new("L", (4000, 3000), 255)
    photo.paste(printed("4071", size), (2300, 1900))
    [reading] = READER.read(np.asarray(photo) if form == "array" else encoded(photo, form))
    assert reading.text == "4071"
    assert reading.box == pytest.approx(ImageOps.invert(photo).getbbox(), abs=size / 4)


NOT_ONE_NUMBER = {
    "a word": "Total",
    "a unit": "125 kg",
    "a code": "4A71",
    "a price": "$250",
    "two lines": "123\n456",
    "two digits, stacked": "3\n8",
    "far apart": "12" + " " * 24 + "34",
    "a column": "\n\n".join(str(7919 * row) for row in range(1, 9)),
    "a page": "\n".join(["In 1998 the 60000 digits were set in a row of 28 by 28"] * 30),
    "too long": "1234567890" * 3,
}


@pytest.mark.parametrize("case", NOT_ONE_NUMBER)
def test_what_is_not_one_number_is_refused(case):
    picture = printed(NOT_ONE_NUMBER[case])
    [reading] = READER.read(picture)
    assert (reading.text, reading.status, reading.confidence) == ("", "unusable", 0)
    assert reading.cause.startswith("shows ")
    assert Classifier().classify(picture, strict=False).statuses == ["unusable"]


def test_an_empty_cell_is_blank():
    ImageDraw.Draw(cell := Image.new("L", (120, 50), 240)).rectangle((2, 2, 117, 47), outline=0)
    for reading in READER.read([cell, np.zeros((1, 1)), np.full((900, 700, 3), 255)], length=2):
        assert (reading.text, reading.status, reading.box) == ("", "blank", None)
        assert reading.confidence > 0.5


def test_a_known_length_never_cuts_a_number_short():
    fits, longer, shorter = READER.read(map(printed, ["12.34", "56789", "42"]), length=4)
    assert fits.text == "12.34"
    assert (longer.cause, shorter.cause) == ("shows 5 digits, not 4", "shows 2 digits, not 4")
    for length in (0, 21, 1.5, "4"):
        with pytest.raises(InputError, match="length must be"):
            READER.read([], length=length)


def test_a_known_length_settles_a_doubt_by_bayes_rule():
    seen = Observation([1, 0, 0, 0, 0], {"17": 0.6, "7": 0.3, "1.": 0.1}, Box(0, 0, 9, 9))
    assert (interpret(seen).text, interpret(seen).confidence) == ("17", 0.6)
    assert interpret(seen, 1).text == "7"
    assert interpret(seen, 1).confidence == pytest.approx(0.3 / (0.4 + 0.05 * 0.6))
    chances = digit_probabilities(seen)
    assert (sum(chances), np.argsort(chances)[-2:].tolist()) == (pytest.approx(1), [1, 7])


def test_a_point_and_a_comma_pool_their_confidence():
    seen = Observation([0.9, 0.1, 0, 0, 0], {"15": 0.4, "1,5": 0.35, "1.5": 0.25}, Box(0, 0, 9, 9))
    assert (interpret(seen).text, interpret(seen).confidence) == ("1,5", pytest.approx(0.54))


@pytest.mark.parametrize("threads", [1, 3])
def test_each_picture_is_judged_alone_and_in_order(threads):
    bad = [
        None,
        b"junk",
        "absent.png",
        np.zeros((4, 4, 7)),
        np.full((9, 9), np.nan),
        np.zeros((0, 5)),
        "A" * 9999,
    ]
    numbers = [str(37**power % 10 ** (1 + power % 6)) for power in range(70)]
    good = list(map(printed, numbers))
    readings = NumberReader(threads=threads).read(good[:30] + bad + good[30:])
    assert [reading.text for reading in readings] == numbers[:30] + [""] * len(bad) + numbers[30:]
    words = (
        "NoneType",
        "is not a PNG",
        "absent.png: no such",
        "wrong shape",
        "NaN",
        "no pixels",
        "AAA…",
    )
    for word, reading in zip(words, readings[30:], strict=False):
        assert (reading.status, word in reading.cause, len(reading.cause) < 200) == (
            "unusable",
            True,
            True,
        )
    assert readings[0].confidence == pytest.approx(READER.read(good[0])[0].confidence, abs=1e-5)


def test_an_orientation_is_obeyed_beside_a_badly_typed_tag():
    exif = Image.Exif()
    exif[0x0112], exif[0x0131] = 6, "maker"
    content = encoded(printed("86").rotate(90, expand=True), "JPEG", exif=exif)
    # The text now stands under the tag of the resolution, which must be a fraction.
    assert texts_of(content.replace(b"\x01\x31\x00\x02", b"\x01\x1a\x00\x02", 1)) == ["86"]


def test_it_pickles_with_its_settings():
    copy = pickle.loads(pickle.dumps(NumberReader(threads=2)))
    assert (copy.threads, str(copy.bundle), copy.read(printed("64"))[0].text) == (
        2,
        str(READER.bundle),
        "64",
    )


def test_arrays_need_only_the_base_install(tmp_path):
    np.savez(
        tmp_path / "a.npz", *(np.asarray(printed(text).convert("RGB")) for text in ("45", "8"))
    )
    code = (
        "import sys; sys.modules.update(PIL=None, scipy=None); import numpy, runtime as r;"
        "a, b = numpy.load('a.npz').values();"
        "print(r.NumberReader().read(a)[0].text, r.Classifier('digits').predict(b))"
    )
    assert python("-c", code, cwd=tmp_path).stdout == "45 [8]\n"


def test_each_class_names_the_other_for_a_model_of_the_wrong_kind():
    with pytest.raises(BundleError, match="NumberReader"):
        Classifier("numbers")
    with pytest.raises(BundleError, match="Classifier"):
        NumberReader("digits")


def test_a_classifier_gives_the_same_statuses_for_colour_arrays():
    pictures = [np.asarray(printed(text).convert("RGB")) for text in ("6", " ", "15")]
    prediction = Classifier().classify(pictures, strict=False)
    assert prediction.digits.tolist() == [6, -1, -1]
    assert prediction.to_dict()["status"] == ["ok", "blank", "unusable"]
    assert prediction[1].statuses == "blank"
    with pytest.raises(ImageError, match=r"image 0: shows 2 digits.*tenpixels read"):
        Classifier().predict(pictures[2])
    with pytest.raises(ImageError, match="negative number"):
        Classifier().predict(printed("-7"))


def test_a_colour_array_of_the_grid_gets_the_answer_of_the_grid():
    digits, _ = whole_digits(5)
    colour = np.repeat(digits[..., None], 3, axis=3)
    np.testing.assert_array_equal(
        Classifier().predict_proba(colour), Classifier().predict_proba(digits)
    )


def test_the_defaults_shares_sum_to_its_scores_on_drawings():
    pictures = [Image.fromarray(digit).resize((9, 11)) for digit in whole_digits(40)[0]]
    answers = Classifier().classify(pictures, strict=False)
    answers = answers[answers.digits >= 0]
    assert answers.shares["numbers"].any(axis=1).all()
    assert 0 < answers.shares["digits"].any(axis=1).sum() < len(answers)  # Only where in doubt.
    np.testing.assert_allclose(sum(answers.shares.values()), answers.scores, atol=1e-5)
    np.testing.assert_allclose(answers.probabilities.sum(axis=1), 1, atol=1e-5)
    assert list(Classifier("digits").classify(pictures, strict=False).shares) == ["digits"]


@given(st.integers(0, 2**32 - 1), st.integers(1, 6))
def test_the_decoder_agrees_with_a_sum_over_every_path(seed, count):
    columns, rng = [0, 2, 8], np.random.default_rng(seed)
    steps = np.zeros((count, 1 + len(CHARACTERS)), np.float32)
    steps[:, columns] = rng.dirichlet([0.7] * 3, count)
    exact = Counter()
    for path in itertools.product(columns, repeat=count):
        text = "".join(CHARACTERS[code - 1] for code, _ in itertools.groupby(path) if code)
        exact[text] += steps[range(count), path].prod()
    found = likely_texts(steps)
    for text, chance in exact.items():
        assert found.get(text, 0) == pytest.approx(chance, abs=0.01)


@pytest.mark.parametrize("size", [(50, 40), (300, 200), (1500, 1100), (9000, 30)])
def test_a_crop_agrees_with_pillows(size):
    noise = np.random.default_rng(0).integers(0, 256, (7, 9), np.uint8)
    picture = Image.fromarray(noise).resize(size, Image.Resampling.BICUBIC)
    window = Box(0, 0, *size).part(0.11, 0.2, 0.93, 0.77)
    expected = np.asarray(picture.resize((48, 32), Image.Resampling.BILINEAR, window), float)
    crop = shipped_engine().cropper.crop(np.asarray(picture), window, 32, 48)[0, 0]
    np.testing.assert_allclose(crop, (expected - expected.mean()) / expected.std(), atol=0.06)


@given(
    st.tuples(*[st.sampled_from([1, 2, 5, 28, 130, 700])] * 2),
    st.sampled_from([(), (3,), (4,)]),
    st.integers(0, 999),
)
def test_any_array_gets_a_sound_reading(size, channels, seed):
    rng = np.random.default_rng(seed)
    coarse = rng.integers(0, 256, (*rng.integers(1, 12, 2), *channels), np.uint8)
    [reading] = READER.read(np.asarray(Image.fromarray(coarse).resize(size)))
    assert bool(reading.text) == (reading.status == "ok") == (reading.cause is None)
    assert 0 <= reading.confidence <= 1
    assert reading.was_seen
    left, top, right, bottom = reading.box or (0, 0, 0, 0)
    assert 0 <= left <= right <= size[0]
    assert 0 <= top <= bottom <= size[1]


def test_a_number_in_a_long_strip_gets_a_tight_box():
    number = printed("73")
    for left in range(100, 3800, 700):
        strip = Image.new(number.mode, (4000, number.height), "white")
        strip.paste(number, (left, 0))
        [reading], [alone] = READER.read(strip), READER.read(number)
        assert reading.text == "73"
        assert reading.box[0] - left == pytest.approx(alone.box[0], abs=8)
