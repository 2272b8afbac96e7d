"""From a digit's box to the 28×28 grid. The box is given, so the finder plays no part."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from runtime.geometry import Box
from runtime.number_engine import shipped_engine
from runtime.pictures.mnist_normalisation import _polarity, normalise_digit
from support import whole_digits

DIGITS, _ = whole_digits(10)


def normalised(levels, box):
    return normalise_digit(np.asarray(levels, np.uint8), Box(*box), shipped_engine().cropper)


def standardised(levels):
    levels = np.asarray(levels, np.float32)
    return (levels - levels.mean()) / levels.std()


def test_a_shadow_is_not_taken_for_ink():
    rows, columns = np.indices((112, 112)) / 112
    paper, correlations = 190 + 30 * np.tanh(30 * (rows + columns - 0.9)), []
    for digit in DIGITS:
        large = Image.fromarray(digit).resize((112, 112))
        box = large.point(lambda level: level > 127).getbbox()
        shaded, clean = normalised(paper - np.asarray(large) * 0.35, box), normalised(large, box)
        correlations.append(np.mean(standardised(shaded) * standardised(clean)))
    assert np.mean(correlations) > 0.6  # It is 0.25 if the background is not subtracted.


def test_a_glare_does_not_flip_the_polarity():
    rows, columns = np.indices((28, 28)) - 14
    paper = 130 + 80 * np.exp(-(rows**2 + columns**2) / 60)
    for digit in DIGITS:
        crop = standardised(paper - digit * 0.35)
        assert (_polarity(crop, has_margin=True), _polarity(-crop, has_margin=True)) == (-1, 1)


@pytest.mark.parametrize("weight", [5, 8])
def test_a_bold_digit_with_no_margin_keeps_its_polarity(weight):
    font = ImageFont.load_default(90)
    for character in "0235689":
        canvas = Image.new("L", (150, 150))
        ImageDraw.Draw(canvas).text((40, 9), character, 255, font, stroke_width=weight)
        tight = canvas.crop(canvas.getbbox()).resize((15, 20), Image.Resampling.BILINEAR)
        crop = standardised(tight)
        assert (_polarity(crop, has_margin=False), _polarity(-crop, has_margin=False)) == (1, -1)
