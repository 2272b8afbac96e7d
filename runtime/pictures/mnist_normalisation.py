"""Put the digit in the finder's box on the grid, as MNIST's were: 20 across, centred by mass."""

import numpy as np

from ..contract import PIXELS, SIDE, Floats, Levels
from ..cropping import Cropper
from ..geometry import Box
from .pixels import WHITE

_DIGIT_SIDE, _MARGIN = 20, 1.5  # Pixels of the grid.
_PAPER, _FULL_INK = 0.2, 0.8  # Of the way from the paper's level to the strongest ink.
_WIDEST_STROKE = 12  # Pixels of the grid.
_MIN_CORNER_CONTRAST = 0.7  # Standard deviations from the mean.
_THIN_DIGIT_INK = 60  # Pixels of ink. MNIST's digits have about 100, so one with less is thickened.


def normalise_digit(pixels: Levels, box: Box, cropper: Cropper) -> Levels:
    """28×28 levels of ink, from a picture's pixels and the box round its digit."""
    step = max(box.width, box.height) / _DIGIT_SIDE
    with_margin = box.grown(_MARGIN * step, _MARGIN * step)
    window = with_margin.within(Box.of(pixels))
    rows, columns = (max(round(side / step), 3) for side in (window.height, window.width))
    ink = _ink_of(
        cropper.crop(pixels, window, rows, columns)[0, 0], has_margin=window == with_margin
    )
    thickened = np.minimum(ink + 0.4 * _sum_of_neighbours(ink, 1), 1)
    if ink.sum() < _THIN_DIGIT_INK and np.count_nonzero(thickened) <= PIXELS // 2:
        ink = thickened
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


def _ink_of(crop: Floats, has_margin: bool) -> Floats:
    """From 0 for paper to 1, whichever is the darker. The crop's mean is 0."""
    border = np.sort(np.concatenate([crop[0], crop[-1], crop[:, 0], crop[:, -1]]))
    levels, corners = crop - border[len(border) // 2], crop[[0, 0, -1, -1], [0, -1, 0, -1]]
    # Strokes skew the levels to their polarity. So may a shadow, but not after a high-pass filter.
    detail = (4 * crop - _sum_of_neighbours(crop, 3))[3:-3, 3:-3]
    polarity = (levels * levels * levels).sum() + (detail * detail * detail).sum() / 8
    if not has_margin and abs(corners.mean()) > _MIN_CORNER_CONTRAST:
        polarity = (
            -corners.mean()
        )  # A bold digit may cover most of its picture, but not the corners.
    ink = crop * np.sign(polarity)
    ink -= _morphological_opening(ink)
    ink -= max(np.sort(ink, axis=None)[-PIXELS // 2 :][0], 0)  # A grid must be mostly paper.
    if (peak := ink.max()) <= 0:  # A 1 that fills its picture leaves no contrast.
        ink[:, ink.shape[1] // 2] = peak = 1
    return np.asarray(((ink / peak - _PAPER) / (_FULL_INK - _PAPER)).clip(0, 1))


def _morphological_opening(levels: Floats) -> Floats:
    """The paper, with its shadows: a morphological opening, which takes out all narrow strokes."""
    for extreme in (np.min, np.min, np.max, np.max):
        rows = (
            np.arange(len(levels))
            + np.arange(-_WIDEST_STROKE // 2, _WIDEST_STROKE // 2 + 1)[:, None]
        )
        levels = extreme(levels.take(rows, axis=0, mode="clip"), axis=0).T
    return levels


def _sum_of_neighbours(levels: Floats, distance: int) -> Floats:
    """The sum of the four pixels at this distance from each."""
    total = np.zeros_like(levels)
    for source, target in ((levels, total), (levels.T, total.T)):
        target[distance:] += source[:-distance]
        target[:-distance] += source[distance:]
    return total
