"""Choose the marks that make up the digit, from among dirt, edges and its neighbours' tails."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage

from ..contract import Array, Floats
from .shapes import Box, border_of, bounding_box, label, middle_of, outline_length

_MOST_MARKS = 60  # The weaker ones are grain.
_MARGIN = 0.25  # Of each side.
_CUT_OFF = 0.33  # A mark with this much of its outline on the border lies mostly outside.
_FARTHEST_PART = 0.3  # Of the digit's size.
_SMALLEST_PART = 0.004  # Of the main mark's strength.
_STROKE = 40  # A stroke's squared outline is at least this many times its area; a dot's, 13.
_INTRUDER = 0.03  # What a mark counts for if it comes in from outside.
_FRAMED = 0.25  # A frame holds a mark of at least this share of its height,
_FRAMED_STRENGTH = 0.04  # and of its strength,
_OFF_CENTRE = 0.15  # no further than this from its middle, unlike the loop of an outlined 6.


@dataclass(frozen=True, eq=False)
class Mark:
    """A connected piece of ink.

    Attributes:
        box: Where it is in the picture.
        inked: Its shape within that box.
        strength: The sum of its squared ink, so that a wide stain counts for less than a stroke.
        is_cut: Whether it reaches the picture's border.
        is_central: Whether it reaches the picture's middle.
    """

    box: Box
    inked: Array
    strength: float
    is_cut: bool
    is_central: bool

    @property
    def height(self) -> int:
        return len(self.inked)

    @property
    def size(self) -> int:
        return int(max(self.inked.shape))

    @property
    def is_intruder(self) -> bool:
        """Whether it comes in from outside, and stays by the border."""
        return self.is_cut and not self.is_central

    @property
    def centre(self) -> Array:
        """The row and column of its box's middle."""
        return np.array([(side.start + side.stop - 1) / 2 for side in self.box])

    @cached_property
    def outline(self) -> float:
        return outline_length(self.inked)


def find_marks(ink: Floats, inked: Array) -> list[Mark]:
    """The marks that may be a digit's, strongest first."""
    labels, count = label(inked)
    strengths = np.bincount(labels[inked], np.square(ink[inked]), count + 1)
    on_border = np.bincount(border_of(labels), minlength=count + 1)
    in_middle = np.bincount(middle_of(labels, _MARGIN).ravel(), minlength=count + 1)
    boxes, marks = ndimage.find_objects(labels), []
    for number in np.argsort(-strengths[1:])[:_MOST_MARKS] + 1:
        rows, columns = boxes[number - 1]
        shape, is_cut = labels[rows, columns] == number, bool(on_border[number])
        mark = Mark((rows, columns), shape, strengths[number], is_cut, bool(in_middle[number]))
        if mark.is_central or on_border[number] < _CUT_OFF * mark.outline:
            marks.append(mark)
    marks = [mark for mark in marks if not _is_frame(mark, marks)]
    return sorted(marks, key=_prominence, reverse=True)


def gather(marks: list[Mark], shape: tuple[int, ...]) -> Array:
    """The shape of the first mark, with those near enough to be its loose parts."""
    main, digit = marks[0], paint(marks[:1], shape)
    waiting = [mark for mark in marks[1:] if mark.strength > _SMALLEST_PART * main.strength]
    while waiting:
        size = max(digit[bounding_box(digit)].shape)
        distances = ndimage.distance_transform_cdt(~digit)
        near = [
            mark
            for mark in waiting
            if distances[mark.box][mark.inked].min() <= _reach(mark, size, main)
        ]
        if not near:
            break
        digit |= paint(near, shape)
        waiting = [mark for mark in waiting if mark not in near]
    return digit


def paint(marks: list[Mark], shape: tuple[int, ...]) -> Array:
    """The marks on an empty picture."""
    painted = np.zeros(shape, bool)
    for mark in marks:
        painted[mark.box] |= mark.inked
    return painted


def _reach(mark: Mark, digit_size: int, main: Mark) -> float:
    """How far from the digit a mark may be, and still be its part. Small marks must be closer."""
    reach = min(_FARTHEST_PART * max(digit_size, mark.size), mark.size)
    return reach / 4 if mark.is_intruder and not main.is_cut else reach


def _prominence(mark: Mark) -> float:
    """Strength, marked down for a blot, and for what comes in from outside."""
    slenderness = mark.outline**2 / np.count_nonzero(mark.inked)
    return float(
        mark.strength * min(slenderness, _STROKE) ** 2 * (_INTRUDER if mark.is_intruder else 1)
    )


def _holes(inked: Array) -> Array:
    return np.asarray(ndimage.binary_fill_holes(inked) & ~inked)


def _is_frame(mark: Mark, marks: list[Mark]) -> bool:
    """Whether it goes all the way round another stroke, as a ring or a box drawn by hand does."""
    corner = np.array([side.start for side in mark.box])
    for inner in marks:
        if (
            _FRAMED * mark.height < inner.height < mark.height
            and inner.strength > _FRAMED_STRENGTH * mark.strength
            and (
                np.abs(inner.centre - mark.centre) < _OFF_CENTRE * np.array(mark.inked.shape)
            ).all()
            and inner.inked.shape[1] < mark.inked.shape[1]
            and _holes(mark.inked)[tuple(inner.centre.astype(int) - corner)]
        ):
            return True
    return False
