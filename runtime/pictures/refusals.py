"""Say when marks are surely not one digit. In any doubt, the model's confidence is the judge."""

from itertools import combinations

import numpy as np

from ..errors import InputError
from .marks import Mark, paint
from .shapes import bounding_box, stroke_width

_RIVAL_STRENGTH = 0.15  # Of the main mark's.
_RIVAL_HEIGHT = 0.7  # Of the taller one's.
_RIVAL_OVERLAP = 0.15  # Of the height. Slanted neighbours share some columns.
_APART = 0.2  # Of the height. The halves of a broken 0 or an open 4 are closer,
_WIDE_PAIR = 1.05  # and together they are narrower than this.
_DOT_STRENGTH = 0.05
_FEWEST_DOTS = 3
_STROKE_LENGTH, _SEGMENT_LENGTH = 8, 3  # In widths. A display's digit is all segments.
_MAIN_SHARE = 0.75  # A mark with this share of the strength is a digit, however bold.
_SPARSE = 0.2  # A digit in short pieces still fills this much of its bounding box,
_UNBROKEN = 0.85  # and has ink in this share of its rows.


def refuse_two_digits(marks: list[Mark], digit_height: int) -> None:
    """Raise `InputError` if two whole marks of about the digit's height stand side by side."""
    main = marks[0]
    rivals = [
        mark
        for mark in marks
        if mark.strength > _RIVAL_STRENGTH * main.strength
        and mark.height > _RIVAL_HEIGHT * digit_height
        and (main.is_cut or not mark.is_intruder)
    ]
    if any(_stand_side_by_side(*pair) for pair in combinations(rivals, 2)):
        raise InputError("shows more than one digit: crop the picture to one")


def refuse_scattered_dots(marks: list[Mark], shape: tuple[int, ...]) -> None:
    """Raise `InputError` for a mask, since fitting would move its pixels and change its answer."""
    dots = [mark for mark in marks if mark.strength > _DOT_STRENGTH * marks[0].strength]
    if len(dots) < _FEWEST_DOTS or not any(dot.is_central for dot in dots):
        return
    if marks[0].strength > _MAIN_SHARE * sum(dot.strength for dot in dots):
        return
    inked = paint(dots, shape)
    lengths = np.array([dot.size for dot in dots]) / stroke_width(inked)
    has_stroke = lengths.max() > _STROKE_LENGTH or lengths.min() > _SEGMENT_LENGTH
    inked = inked[bounding_box(inked)]
    is_sparse = inked.mean() < _SPARSE or np.mean(inked.any(axis=1)) < _UNBROKEN
    if is_sparse and not has_stroke:
        raise InputError(
            "shows scattered dots, not strokes. For its grid to be recovered, a mask must be "
            "28×28, or enlarged by a whole factor with no smoothing and no margin"
        )


def _stand_side_by_side(first: Mark, second: Mark) -> bool:
    height, width = (
        max(one.stop, other.stop) - min(one.start, other.start)
        for one, other in zip(first.box, second.box, strict=True)
    )
    gap = width - first.inked.shape[1] - second.inked.shape[1]
    if min(first.height, second.height) < _RIVAL_HEIGHT * height or gap < -_RIVAL_OVERLAP * height:
        return False
    return bool(gap > _APART * height or width > _WIDE_PAIR * height)
