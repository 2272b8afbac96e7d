"""What every graph takes and gives: shapes, types and tensor names."""

from typing import Any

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
SWITCH_OUTPUT = "choice"  # A switch's one output: 0 for the first of two models, 1 for the second.


def output_shape(name: str, images: int, members: int) -> tuple[int, ...]:
    """The shape of an output, for so many images and a model of so many members."""
    if name == SWITCH_OUTPUT:
        return images, 1
    return (images, members, DIGITS) if name == "shares" else (images, DIGITS)
