"""The steps from a drawing, a scan or a photograph to its digit."""

import math

import numpy as np
from PIL import Image

from ..contract import SIDE, Array, Floats, Levels
from .boxes import find_printed_lines
from .colours import flatten, to_grey
from .fitting import fit
from .marks import Mark, find_marks, gather
from .panels import find_panel
from .paper import find_ink
from .refusals import refuse_scattered_dots, refuse_two_digits
from .shapes import Box, bounding_box, grow, stroke_width

_SMALLEST_SIDE, _LARGEST_SIDE = 64, 256  # Pictures are worked on at a size between these.
_ENOUGH_DETAIL = 28  # Pixels. A smaller digit in a reduced picture is looked at again, closer.
_FAINTEST_MARK = 0.13  # Of the picture's strongest ink.
_STROKE_EDGE, _STROKE_CORE = 0.25, 0.8  # Of the digit's own ink.
_CLEAR_OF_NOISE = 1.5
_FAINT = 0.2  # Fainter marks may be the paper's grain, or what is left of a shadow.
_SLENDER = 4  # Stroke widths.
_SMALLEST_DIGIT = 9  # Pixels.
_SMALLEST_IN_BOX = 0.1  # Of the picture's shorter side.
_SHORTEST_STROKE = 2.5  # In widths.
_LARGEST_BLOT = 0.25  # Of the picture's shorter side. A larger one may be a very bold digit.
_FLATTEST = 5  # Width over height. A flatter mark is a dash.


def read_drawing(picture: Image.Image) -> Levels:
    """The one digit in a picture of any size and mode, 28×28. Zeros if it is blank.

    Raises:
        InputError: It shows several digits, or a mask.
    """
    picture = flatten(picture)
    grey = _working_copy(picture)
    if panel := find_panel(grey, picture.width / grey.shape[1]):
        picture = _crop(picture, panel, grey.shape, margin=-1)
        grey = _working_copy(picture)
    digit = _find_digit(grey)
    if digit.any() and max(picture.size) > _LARGEST_SIDE:
        box = bounding_box(digit > 0)
        if (size := max(digit[box].shape)) < _ENOUGH_DETAIL:
            digit = _find_digit(_working_copy(_crop(picture, box, grey.shape, margin=size)))
    return fit(digit) if _is_written(digit) else np.zeros((SIDE, SIDE), np.uint8)


def _working_copy(picture: Image.Image) -> Floats:
    """Grey levels at a size that shows strokes well, and slightly smoothed."""
    grey = to_grey(picture.reduce(math.ceil(max(picture.size) / _LARGEST_SIDE)))
    if (factor := math.ceil(_SMALLEST_SIDE / max(grey.shape))) > 1:
        size = factor * grey.shape[1], factor * grey.shape[0]
        enlarged = Image.fromarray(grey).resize(size, Image.Resampling.BICUBIC)
        grey = np.clip(enlarged, grey.min(), grey.max())
    grey = np.pad(grey, 1, mode="edge")
    grey = grey[:-2] + 2 * grey[1:-1] + grey[2:]
    return np.asarray((grey[:, :-2] + 2 * grey[:, 1:-1] + grey[:, 2:]) / 16)


def _crop(picture: Image.Image, box: Box, shape: tuple[int, ...], margin: int) -> Image.Image:
    """The part of a picture that is in this box of its working copy."""
    (top, bottom), (left, right) = (
        np.rint(np.clip([part.start - margin, part.stop + margin], 0, side) * full / side).tolist()
        for part, side, full in zip(box, shape, picture.size[::-1], strict=True)
    )
    return picture.crop((left, top, right, bottom)) if top < bottom and left < right else picture


def _find_digit(grey: Floats) -> Floats:
    """The digit's ink, from 0 to 1, with all else removed."""
    nothing = np.zeros_like(grey)
    ink, noise = find_ink(grey)
    inked = ink > max(noise, _FAINTEST_MARK * ink.max())
    printed = find_printed_lines(ink, inked)
    inked &= ~printed
    ink[grow(printed, 2) & ~inked] = 0
    if not (marks := find_marks(ink, inked)):
        return nothing

    # Now that the digit is found, its own ink sets the threshold.
    darkness = float(np.quantile(ink[marks[0].box][marks[0].inked], 0.9))
    edge = max(_STROKE_EDGE * darkness, 0.7 * noise)
    if darkness < _CLEAR_OF_NOISE * noise or not (marks := find_marks(ink, ink > edge)):
        return nothing
    if darkness < _FAINT and not _is_plainly_a_stroke(marks[0]):
        return nothing
    if darkness > _FAINT and not printed.any():
        refuse_scattered_dots(marks, ink.shape)
    digit, _ = gather(marks, ink.shape)
    if printed.any() and max(digit[bounding_box(digit)].shape) < _SMALLEST_IN_BOX * min(ink.shape):
        return nothing
    refuse_two_digits(marks)
    core = _STROKE_CORE * darkness
    return np.asarray(((ink - edge / 2) / (core - edge / 2)).clip(0, 1) * grow(digit), np.float32)


def _is_plainly_a_stroke(mark: Mark) -> bool:
    is_inside = mark.is_central or not mark.is_cut
    return is_inside and mark.size > _SLENDER * stroke_width(mark.inked)


def _is_written(digit: Floats) -> bool:
    """Whether this is more than a speck, a blot or a dash."""
    inked: Array = digit > 0.5
    if not inked.any():
        return False
    height, width = inked[bounding_box(inked)].shape
    largest_blot = min(_SHORTEST_STROKE * stroke_width(inked), _LARGEST_BLOT * min(digit.shape))
    shortest = max(_SMALLEST_DIGIT, largest_blot)
    return max(height, width) >= shortest and width < _FLATTEST * height
