"""Put the digit in the finder's box on the grid, as MNIST's were: 20 across, centred by mass."""

import numpy as np

from ..contract import PIXELS, SIDE, Floats, Levels
from ..cropping import Cropper
from ..geometry import Box
from .pixels import WHITE

_DIGIT_SIDE, _MARGIN = 20, 1.5  # Pixels of the grid.
_PAPER, _FULL_INK = 0.2, 0.8  # Of the way from the paper's level to the strongest ink.
_FINE_PEN = 60  # Pixels of ink. MNIST's digits have about 100, so one with less is thickened.


def fit(pixels: Levels, box: Box, cropper: Cropper) -> Levels:
    """28×28 levels of ink, from a picture's pixels and the box round its digit."""
    step = max(box.width, box.height) / _DIGIT_SIDE
    window = box.grown(_MARGIN * step, _MARGIN * step).within(Box.of(pixels))
    rows, columns = (max(round(side / step), 3) for side in (window.height, window.width))
    ink = _ink_of(cropper.crop(pixels, window, rows, columns)[0, 0])
    if ink.sum() < _FINE_PEN:
        ink = np.minimum(ink + 0.4 * _neighbours(ink, 1), 1)
    top, left = (
        min(max(round(SIDE / 2 - mass @ np.arange(len(mass)) / mass.sum()), 0), SIDE - len(mass))
        for mass in (ink.sum(axis=1), ink.sum(axis=0))
    )
    grid = np.zeros((SIDE, SIDE), np.uint8)
    grid[top : top + rows, left : left + columns] = np.rint(ink * WHITE)
    return grid


def _ink_of(crop: Floats) -> Floats:
    """From 0 for paper, which is the border's median, to 1."""
    border = np.sort(np.concatenate([crop[0], crop[-1], crop[:, 0], crop[:, -1]]))
    ink = crop - border[len(border) // 2]
    # Strokes skew the levels to their own side. So may a shadow, but not after a high-pass filter.
    detail = (4 * crop - _neighbours(crop, 3))[3:-3, 3:-3]
    if (ink * ink * ink).sum() + (detail * detail * detail).sum() / 8 < 0:
        ink = -ink
    ink -= max(np.sort(ink, axis=None)[-PIXELS // 3 :][0], 0)  # A grid must be mostly paper.
    if (peak := ink.max()) <= 0:  # A 1 that fills its picture leaves no contrast.
        ink[:, ink.shape[1] // 2] = peak = 1
    return np.asarray(((ink / peak - _PAPER) / (_FULL_INK - _PAPER)).clip(0, 1))


def _neighbours(levels: Floats, distance: int) -> Floats:
    """The sum of the four pixels at this distance from each."""
    total = np.zeros_like(levels)
    for source, target in ((levels, total), (levels.T, total.T)):
        target[distance:] += source[:-distance]
        target[:-distance] += source[distance:]
    return total
