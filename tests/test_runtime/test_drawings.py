"""Pictures that are not of the 28×28 grid: drawings, scans, forms and photographs."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFont, ImageOps
from scipy import ndimage

from runtime import Classifier
from runtime.pictures import read_digits
from support import masks_of, whole_digits

DIGITS, LABELS = whole_digits(25)
AUTO = Classifier()
BLANK = np.zeros((28, 28), np.uint8)
SIDES = {
    "top": (30, 30, 170, 30),
    "right": (170, 30, 170, 170),
    "bottom": (30, 170, 170, 170),
    "left": (30, 30, 30, 170),
}


def digit_in(picture):
    images, faults = read_digits([picture])
    assert not faults
    return images[0]


def likeness(first, second):
    """Their correlation, bearing a shift of a pixel. Different digits stay under 0.9."""
    first, second = (ndimage.gaussian_filter(image / 255, 1.2) for image in (first, second))
    shifts = [(rows, columns) for rows in (-1, 0, 1) for columns in (-1, 0, 1)]
    best = max((np.roll(first, shift, (0, 1)) * second).sum() for shift in shifts)
    return best / max(np.linalg.norm(first) * np.linalg.norm(second), 1e-9)


def assert_read(scene, count=10):
    """By the default, and by `digits` from the grid alone."""
    pictures = [scene(digit) for digit in DIGITS[:count]]
    assert AUTO.predict(pictures).tolist() == LABELS[:count].tolist()
    assert Classifier("digits").score(pictures, LABELS[:count]) >= 0.9


def assert_blank(picture):
    assert AUTO.classify(picture, strict=False).statuses.tolist() == ["blank"]
    assert not digit_in(picture).any()


def on_paper(digit, size=112):
    paper = Image.new("L", (200, 200), 255)
    paper.paste(Image.fromarray(255 - digit).resize((size, size)), (100 - size // 2,) * 2)
    return paper


def with_lines(paper, lines, tilt=0, level=0, width=3):
    printed = Image.new("L", paper.size, 255)
    for line in lines:
        ImageDraw.Draw(printed).line(line, level, width)
    printed = printed.rotate(tilt, Image.Resampling.BILINEAR, fillcolor=255)
    return Image.fromarray(np.minimum(paper, printed))


def on_a_desk(paper):
    sheet = ImageOps.expand(Image.new("L", (150, 170), 255), 40).rotate(8).resize(paper.size)
    return Image.composite(paper, Image.new("L", paper.size, 50), sheet)


def photographed(paper, noise=4):
    """Dim, grainy, and with a shadow's edge across it."""
    rows, columns = np.indices(paper.size[::-1]) / paper.width
    light = 0.7 + 0.15 * np.tanh(30 * (rows + columns - 0.9))
    grain = np.random.default_rng(0).normal(0, noise, light.shape)
    return Image.fromarray(((40 + 0.8 * np.asarray(paper)) * light + grain).astype(np.uint8))


def test_a_drawing_is_fitted_and_centred():
    for digit in DIGITS[:10]:
        paper = Image.new("RGB", (400, 300), "white")
        paper.paste(Image.fromarray(255 - digit).resize((150, 150)), (20, 130))
        image = digit_in(paper)
        assert 18 <= max(np.ptp(np.nonzero(image > 127), axis=1)) + 1 <= 22
        centre = [np.average(range(28), weights=image.sum(axis=axis)) for axis in (0, 1)]
        assert centre == pytest.approx([14, 14], abs=0.55)
        assert likeness(image, digit) > 0.95


SCENES = {
    "in shadow": lambda digit: photographed(on_paper(digit)),
    "chalk": lambda digit: ImageOps.invert(photographed(on_paper(digit))),
    "faint": lambda digit: on_paper(digit).point(lambda level: 228 + level // 16),
    "yellow on white": lambda digit: ImageOps.colorize(on_paper(digit), "yellow", "white"),
    "red on green": lambda digit: ImageOps.colorize(on_paper(digit), "red", (0, 130, 0)),
    "small on a screen": lambda digit: ImageOps.expand(
        on_paper(digit, 56), (1500, 90, 99, 700), 255
    ),
    "a plot in its margins": lambda digit: ImageOps.expand(
        Image.fromarray(digit).resize((231, 231), Image.Resampling.NEAREST), (40, 9, 9, 30), 255
    ),
    "on a desk": lambda digit: on_a_desk(on_paper(digit)),
    "cropped": lambda digit: (large := Image.fromarray(digit).resize((84, 84))).crop(
        large.point(lambda level: level > 127).getbbox()
    ),
}


@pytest.mark.parametrize("scene", SCENES)
def test_the_digit_is_found(scene):
    assert_read(SCENES[scene])


@pytest.mark.parametrize("tilt", [0, 0.5, -3])
@pytest.mark.parametrize(
    "sides", ["top right bottom left", "left top", "left right", "bottom", "right"]
)
def test_a_box_is_ignored_and_an_empty_one_is_blank(sides, tilt):
    def scene(digit):
        return with_lines(on_paper(digit), [SIDES[side] for side in sides.split()], tilt)

    assert_read(scene, 5)  # The fourth is a 1.
    assert_blank(scene(BLANK))


def test_a_digit_may_touch_its_box():
    assert_read(lambda digit: with_lines(on_paper(digit, 198), SIDES.values(), 1))


@pytest.mark.parametrize("gap", [6, 12])
def test_a_straight_one_may_be_nearly_as_tall_as_its_box(gap):
    """With no gap at all, it is the picture of two empty cells of a comb."""
    paper = Image.new("L", (100, 100), 255)
    ImageDraw.Draw(paper).rectangle((0, 0, 99, 99), None, 0, 3)
    ImageDraw.Draw(paper).line((50, gap, 50, 99 - gap), 0, 3)
    assert AUTO.predict(paper) == [1]


@pytest.mark.parametrize("squared", [False, True])
def test_ruled_paper_is_ignored(squared):
    lines = [(-9, place, 209, place) for place in range(15, 200, 34)]
    lines += [(top, left, bottom, right) for left, top, right, bottom in lines if squared]

    def scene(digit):
        return photographed(with_lines(on_paper(digit), lines, 2, level=130, width=2))

    assert_read(scene)
    assert_blank(scene(BLANK))


@pytest.mark.parametrize(
    "shapes",
    [
        [("ellipse", (x - 5, y - 5, x + 5, y + 5), 0) for x in (15, 185) for y in (15, 185)],
        [("polygon", [(0, 0), (9, 0), (0, 170)], 0)],
        [("point", [(20, 40), (180, 150)], 0)],
    ],
    ids=["corner dots", "a cell's edge", "dust"],
)
def test_stray_marks_are_no_part_of_the_digit(shapes):
    def scene(digit):
        paper = on_paper(digit)
        for name, *arguments in shapes:
            getattr(ImageDraw.Draw(paper), name)(*arguments)
        return paper

    assert_read(scene, 5)
    assert_blank(scene(BLANK))


def test_a_ring_round_the_digit_is_ignored():
    def scene(digit):
        ImageDraw.Draw(paper := on_paper(digit)).ellipse((20, 15, 180, 185), None, 0, 4)
        return paper

    digits, labels = whole_digits(200)
    assert AUTO.score(list(map(scene, digits)), labels) >= 0.96


@pytest.mark.parametrize("size", [(28, 28), (40, 60), (500, 400)])
@pytest.mark.parametrize(("level", "noise"), [(255, 0), (255, 3), (230, 8), (128, 1), (20, 4)])
def test_empty_paper_is_blank(size, level, noise):
    levels = np.random.default_rng(0).normal(level, noise, size).clip(0, 255)
    assert_blank(Image.fromarray(levels.astype(np.uint8)))


@pytest.mark.parametrize(("side", "pen"), [(280, 2), (280, 22), (2000, 5), (90, 1)])
@pytest.mark.parametrize(
    ("digit", "path"),
    [
        (7, [(2, 2), (7, 2), (4, 9)]),
        (1, [(7.7, 1), (7.7, 8)]),
        (4, [(4, 1), (1, 6), (8, 6), (6, 6), (6, 2), (6, 9)]),
        (2, [(2, 3), (4, 1), (7, 3), (2, 8), (8, 8)]),
        (1, [(3, 3), (5, 1), (5, 8), (2, 8), (8, 8)]),
        (9, [(7, 5), (3, 5), (3, 1), (7, 1), (7, 9), (3, 9)]),
    ],
    ids=["7", "1", "4", "2", "footed 1", "square 9"],
)
def test_straight_strokes_are_not_taken_for_printed_lines(side, pen, digit, path):
    canvas = Image.new("RGBA", (side, side))
    ImageDraw.Draw(canvas).line((np.ravel(path) * side / 10).tolist(), "navy", pen, joint="curve")
    assert AUTO.predict(canvas) == [digit]


@pytest.mark.parametrize("polarity", [lambda picture: picture, ImageOps.invert])
def test_a_bold_digit_may_have_more_ink_than_paper(polarity):
    for character in "0235689":
        picture = Image.new("L", (150, 150))
        ImageDraw.Draw(picture).text(
            (40, 9), character, 255, ImageFont.load_default(90), stroke_width=5
        )
        tight = picture.crop(picture.getbbox())
        assert np.mean(tight) > 128
        assert AUTO.predict(polarity(tight)) == [int(character)]


def test_a_broken_stroke_keeps_its_parts():
    def scene(digit):
        ImageDraw.Draw(paper := on_paper(digit)).line((0, 90, 200, 110), 255, 5)
        return paper

    assert_read(scene)


def test_eight_by_eight_digits_are_read(classifier):
    small = [
        Image.fromarray(digit[4:24, 4:24]).resize((8, 8), Image.Resampling.BOX) for digit in DIGITS
    ]
    assert np.mean(classifier.predict(read_digits(small)[0]) == LABELS) >= 0.8


def test_two_digits_are_refused():
    pairs = [
        Image.fromarray(np.hstack(DIGITS[row : row + 2])).resize((224, 112)) for row in range(10)
    ]
    images, faults = read_digits(pairs)
    assert ["more than one digit, use `tenpixels read`" in cause for cause in faults.values()] == [
        True
    ] * 10
    assert not images.any()


@pytest.mark.parametrize("size", [(100, 100), (280, 280), (45, 60)])
def test_a_mask_whose_grid_is_lost_is_refused(size):
    masks = [
        Image.fromarray(mask).resize(size, Image.Resampling.BILINEAR) for mask in masks_of(DIGITS)
    ]
    _, faults = read_digits(masks)
    # The dots of a 1 may run together into its stroke.
    assert {row for row in faults if "grid" in faults[row]} >= set(np.flatnonzero(LABELS != 1))


@given(
    st.tuples(*[st.sampled_from([1, 2, 3, 9, 28, 56, 90, 600])] * 2),
    st.sampled_from(["1", "L", "LA", "P", "RGB", "RGBA", "CMYK", "YCbCr", "I", "F"]),
    st.integers(0, 2**32 - 1),
)
def test_any_picture_gives_a_grid_or_a_plain_refusal(size, mode, seed):
    rng = np.random.default_rng(seed)
    picture = Image.new("RGBA", size, tuple(rng.integers(0, 256, 4).tolist()))
    for _ in range(rng.integers(0, 6)):
        ends, colour = (
            (rng.random((2, 2)).round(1) * size).ravel().tolist(),
            rng.integers(0, 256, 4),
        )
        ImageDraw.Draw(picture).line(ends, tuple(colour.tolist()), int(rng.integers(1, 12)))
    with np.errstate(all="raise", under="ignore"):
        [image], faults = read_digits([picture.convert(mode)])
    assert (image.shape, image.dtype) == ((28, 28), np.uint8)
    assert not (faults and image.any())
    assert all(cause.startswith("shows ") for cause in faults.values())
    assert np.count_nonzero(image) <= 784 // 2  # Or the models would refuse it.
