"""What every graph takes and gives: shapes, types and tensor names."""

from enum import IntEnum
from typing import Any, Final, Literal

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.float32]
Levels = NDArray[np.uint8]  # Grey levels, from 0 to 255.
Digits = NDArray[np.int64]

SIDE = 28
PIXELS = SIDE * SIDE
DIGITS = 10
NO_DIGIT = -1  # In place of an answer or a label.
OLYMPIAD_PIXELS = 10

ROUNDING = 1.001  # How far float arithmetic may carry a value past the top of its range.
LOWEST_BYTE_PEAK = 8  # Fractions that peak between 1 and this fit neither range.

INPUT = "images"
IMAGE_SHAPE = (1, SIDE, SIDE)  # As the graphs take it.
IMAGE_SHAPES = frozenset({(PIXELS,), (SIDE, SIDE), IMAGE_SHAPE, (SIDE, SIDE, 1)})  # As callers may.
OUTPUTS = ("scores", "probabilities", "shares")
FEATURES = "features"  # A further output of `points` and `digits`: the last hidden state.
GATE_OUTPUT = "choice"  # 0 where the first of two models answers, and 1 where the second does.

Status = Literal["ok", "blank", "unusable"]  # Of an image or a picture.
OK: Final = "ok"
BLANK: Final = "blank"
UNUSABLE: Final = "unusable"
BLANK_CAUSE = "is blank: it shows no writing, and no visible pixel"

# The `numbers` model.
CHARACTERS = "0123456789.,-"  # The reader's columns, after the first, which is CTC's blank.
LONGEST_NUMBER = 20  # Characters.
VIEW_SIDE, LINE_HEIGHT = 64, 32  # What the finder and the reader are given, in pixels.


class Content(IntEnum):
    """What a picture shows: the columns of the reader's output `content`."""

    NUMBER = 0
    BLANK = 1
    TEXT = 2  # Letters or signs, with or without digits.
    SEVERAL = 3  # More than one line, or numbers far apart.
    DOTS = 4  # A mask that has lost its grid.


def output_shape(name: str, images: int, members: int) -> tuple[int, ...]:
    """The shape of an output, for so many images and a model of so many members."""
    return (images, members, DIGITS) if name == "shares" else (images, DIGITS)
