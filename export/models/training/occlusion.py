"""Hide a part of each digit, as an occlusion study or a torn form does."""

import numpy as np

from runtime.contract import SIDE, Array

_SIDE_SHARE, _WINDOW_SHARE = 0.5, 0.1  # The rest have a rectangle hidden.
_CUT_SPREAD = 2.0  # Pixels, about the middle.
_RECTANGLE_CENTRES, _RECTANGLE_REACH = (7, 21), (2, 7)
_WINDOW_GROWTH = 2  # Pixels on each side.


def hide_patches(images: Array, rng: np.random.Generator) -> Array:
    """Each image without one side, or without a rectangle, or with only a rectangle left."""
    count, positions = len(images), np.arange(SIDE)
    kinds = rng.random((count, 1, 1))
    is_side, is_window = kinds < _SIDE_SHARE, kinds > 1 - _WINDOW_SHARE

    # The second axis of these is the image's: rows, then columns.
    centres = rng.uniform(*_RECTANGLE_CENTRES, (count, 2, 1))
    reaches = rng.uniform(*_RECTANGLE_REACH, (count, 2, 1)) + is_window * _WINDOW_GROWTH
    rectangles = np.abs(positions - centres) <= reaches
    cuts = rng.normal((SIDE - 1) / 2, _CUT_SPREAD, (count, 1, 1))
    sides = (positions < cuts) == (rng.random((count, 1, 1)) < 0.5)
    is_uncut_axis = np.arange(2)[:, None] == rng.integers(2, size=(count, 1, 1))
    spans = np.where(is_side, sides | is_uncut_axis, rectangles)

    inside = spans[:, 0, :, None] & spans[:, 1, None, :]
    shown: Array = images * (inside == is_window).reshape(images.shape)
    return shown
