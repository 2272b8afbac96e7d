"""Fit a digit as MNIST's were: into 20×20, with its centre of mass in the middle."""

import numpy as np
from PIL import Image
from scipy import ndimage

from ..contract import SIDE, Floats, Levels
from .colours import WHITE
from .shapes import bounding_box, stroke_width

_BOX = 20
_CENTRE = 14
_STROKE = 0.08  # Of the digit's size. Thinner strokes are thickened; more would close small gaps.
_BODY = 0.4  # The ink at a stroke's edge.


def fit(digit: Floats) -> Levels:
    """28×28 grey levels, from one digit's ink, which reaches 1."""
    digit = _thicken(digit[bounding_box(digit > 0)])
    digit = digit[bounding_box(digit > _BODY / 2)]
    height, width = (max(round(side * _BOX / max(digit.shape)), 1) for side in digit.shape)
    small = np.asarray(Image.fromarray(digit).resize((width, height), Image.Resampling.HAMMING))
    top, left = (
        min(max(round(_CENTRE - centre), 0), SIDE - side)
        for centre, side in zip(ndimage.center_of_mass(small), small.shape, strict=True)
    )
    grid = np.zeros((SIDE, SIDE), np.uint8)
    grid[top : top + height, left : left + width] = np.rint(small.clip(0) * (WHITE / small.max()))
    return grid


def _thicken(digit: Floats) -> Floats:
    """A fine pen would fade to nothing at 20×20."""
    reach = (_STROKE * max(digit.shape) - stroke_width(digit > _BODY)) / 2
    if reach < 0.5:
        return digit
    digit = np.pad(digit, int(reach) + 1)
    distances = ndimage.distance_transform_edt(digit <= _BODY)
    return np.asarray(np.maximum(digit, (reach + 1 - distances).clip(0, 1)), np.float32)
