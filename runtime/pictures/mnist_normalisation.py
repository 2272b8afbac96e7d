"""Normalise a digit as MNIST did: white on black, scaled to 20 pixels, centred by mass."""

import numpy as np

from ..contract import PIXELS, SIDE, Floats, Levels
from ..cropping import Cropper
from ..geometry import Box
from .pixels import WHITE

_DIGIT_SIDE, _MARGIN = 20, 1.5  # In output pixels.
_PAPER, _FULL_INK = 0.2, 0.8  # The contrast stretch maps these fractions of the peak to 0 and 1.
_WIDEST_STROKE = 12  # In output pixels.
_MIN_CORNER_CONTRAST = 0.7  # In standard deviations of the crop.


def normalise_digit(pixels: Levels, box: Box, cropper: Cropper) -> Levels:
    """The 28×28 image of the digit that lies in `box` of a picture."""
    step = max(box.width, box.height) / _DIGIT_SIDE
    with_margin = box.grown(_MARGIN * step, _MARGIN * step)
    window = with_margin.within(Box.of(pixels))
    rows, columns = (max(round(side / step), 3) for side in (window.height, window.width))
    crop = cropper.crop(pixels, window, rows, columns)[0, 0]
    light_on_dark = crop * _polarity(crop, has_margin=window == with_margin)
    return _centre_by_mass(_stretch_contrast(light_on_dark))


def _centre_by_mass(ink: Floats) -> Levels:
    """Paste the ink on the 28×28 grid, as near to centred as it fits."""
    inked_rows, inked_columns = ink.nonzero()
    ink = ink[
        inked_rows.min() : inked_rows.max() + 1, inked_columns.min() : inked_columns.max() + 1
    ]
    top, left = (
        min(max(round(SIDE / 2 - mass @ np.arange(len(mass)) / mass.sum()), 0), SIDE - len(mass))
        for mass in (ink.sum(axis=1), ink.sum(axis=0))
    )
    grid = np.zeros((SIDE, SIDE), np.uint8)
    grid[top : top + ink.shape[0], left : left + ink.shape[1]] = np.rint(ink * WHITE)
    return grid


def _polarity(crop: Floats, has_margin: bool) -> float:
    """1 if the ink is lighter than the paper, or -1 if darker. The crop's mean must be 0."""
    corners = crop[[0, 0, -1, -1], [0, -1, 0, -1]].mean()
    if not has_margin and abs(corners) > _MIN_CORNER_CONTRAST:
        # A bold, tightly cropped digit can have more ink than paper, but not in the corners.
        return float(-np.sign(corners))
    # Strokes skew the levels towards the ink. A shadow skews them too, so add the skewness of a
    # high-pass (Laplacian) copy, which has no shadows.
    border = np.sort(np.concatenate([crop[0], crop[-1], crop[:, 0], crop[:, -1]]))
    levels = crop - border[len(border) // 2]
    neighbours = crop[:-6, 3:-3] + crop[6:, 3:-3] + crop[3:-3, :-6] + crop[3:-3, 6:]
    detail = 4 * crop[3:-3, 3:-3] - neighbours
    return float(np.sign((levels * levels * levels).sum() + (detail * detail * detail).sum() / 8))


def _stretch_contrast(ink: Floats) -> Floats:
    """Subtract the background from a light-on-dark crop, and scale it to run from 0 to 1."""
    ink -= _morphological_opening(ink)
    ink -= np.sort(ink, axis=None)[-PIXELS // 2 :][0].clip(0)  # Zero at least half of the grid.
    if (peak := float(ink.max())) <= 0:  # A 1 that fills its picture leaves no contrast.
        ink[:, ink.shape[1] // 2] = peak = 1
    return np.asarray(((ink / peak - _PAPER) / (_FULL_INK - _PAPER)).clip(0, 1))


def _morphological_opening(levels: Floats) -> Floats:
    """Estimate the background, shadows and all: erode then dilate, which removes the strokes."""
    offsets = np.arange(-_WIDEST_STROKE // 2, _WIDEST_STROKE // 2 + 1)[:, None]
    for extreme in (np.min, np.min, np.max, np.max):  # Each is separable: rows, then columns.
        rows = np.arange(len(levels)) + offsets
        levels = extreme(levels.take(rows, axis=0, mode="clip"), axis=0).T
    return levels
