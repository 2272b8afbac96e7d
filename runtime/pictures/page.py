"""What is written on a page once its paper and printed lines are gone: a digit, or nothing."""

from functools import cached_property

import numpy as np

from ..contract import Array, Floats
from .boxes import find_printed_lines
from .marks import find_marks, gather
from .paper import find_ink
from .refusals import refuse_scattered_dots, refuse_two_digits
from .shapes import Box, bounding_box, grow, quantile, stroke_width

_FAINTEST_MARK = 0.13  # Of the picture's strongest ink.
_STROKE_EDGE, _STROKE_CORE = 0.25, 0.95  # Of the digit's own ink.
_FAINTEST_EDGE = 0.7  # Of the faintest mark.
_CLEAR_OF_NOISE = 1.5  # Times the paper's noise.
_FAINT = 0.25  # A fainter mark may be the paper's grain, or what is left of a shadow.
_CLEAR_OF_GRAIN = 3  # Times the ink that nine tenths of the rest of the page stay under.
_SOLID = 0.65  # Of its bounding box. A faint mark that fills more, and is round, is a stain.
_ROUND = 0.4  # The shorter side over the longer.
_SMALLEST_DIGIT = 9  # Pixels.
_SMALLEST_IN_BOX = 0.1  # Of the picture's shorter side.
_LARGEST_BLOT = 0.25  # Of the same. A larger one may be a very bold digit.
_SHORTEST_STROKE = 2.5  # In widths.
_FLATTEST = 5  # Width over height. A flatter mark is a dash.


class Page:
    """The ink in a picture's working copy, and the marks in it that may be a digit's."""

    def __init__(self, grey: Floats) -> None:
        ink, noise = find_ink(grey)
        faintest = max(noise, _FAINTEST_MARK * float(ink.max()))
        inked = ink > faintest
        printed = find_printed_lines(ink, inked)
        self._has_lines = bool(printed.any())
        if self._has_lines:
            inked &= ~printed
            ink[grow(printed, 2) & ~inked] = 0
        self._ink, self._marks = ink, find_marks(ink, inked)
        if self._marks:  # Now that the digit is found, its own ink sets the threshold.
            main = self._marks[0]
            self._darkness = quantile(ink[main.box][main.inked], 0.9)
            self._edge = max(_STROKE_EDGE * self._darkness, _FAINTEST_EDGE * faintest)
            is_clear = self._darkness > _CLEAR_OF_NOISE * noise
            self._marks = find_marks(ink, ink > self._edge) if is_clear else []

    def small_mark(self, size: int) -> Box | None:
        """Where the likeliest mark is, if it is under this size and no scrap of a printed line."""
        smallest = _SMALLEST_DIGIT if self._has_lines else 0
        return (
            self._marks[0].box if self._marks and smallest <= self._marks[0].size < size else None
        )

    def refuse_other_things(self) -> None:
        """Raise `InputError` if the page shows a mask, or several digits."""
        if self._marks and self._darkness > _FAINT and not self._has_lines:
            refuse_scattered_dots(self._marks, self._ink.shape)
        if self._is_written:
            refuse_two_digits(self._marks, len(self._shape[bounding_box(self._shape)]))

    def digit(self) -> Floats | None:
        """The digit's ink alone, from 0 to 1. None if the page is blank."""
        if not self._is_written:
            return None
        paper, core = self._edge / 2, _STROKE_CORE * self._darkness
        levels = ((self._ink - paper) / (core - paper)).clip(0, 1)
        return np.asarray(levels * grow(self._shape), np.float32)

    @cached_property
    def _shape(self) -> Array:
        return gather(self._marks, self._ink.shape)

    @cached_property
    def _is_written(self) -> bool:
        """Whether the marks are more than a speck, a blot, a dash or a fault of the paper."""
        if not self._marks or (self._darkness < _FAINT and self._is_grain_or_stain()):
            return False
        side = min(self._ink.shape)
        height, width = self._shape[bounding_box(self._shape)].shape
        blot = min(_SHORTEST_STROKE * stroke_width(self._shape), _LARGEST_BLOT * side)
        scrap = _SMALLEST_IN_BOX * side if self._has_lines else 0
        is_large = max(height, width) >= max(_SMALLEST_DIGIT, blot, scrap)
        return bool(is_large and width < _FLATTEST * height)

    def _is_grain_or_stain(self) -> bool:
        main, rest = self._marks[0], self._ink[~grow(self._shape, 2)]
        if not rest.size or self._darkness < _CLEAR_OF_GRAIN * quantile(rest, 0.9):
            return True
        is_stain = main.inked.mean() > _SOLID and min(main.inked.shape) > _ROUND * main.size
        return bool(is_stain or main.is_intruder)
