"""Skeletons of glyphs, by Zhang and Suen's thinning, to be redrawn at any stroke width."""

import cv2
import numpy as np

from runtime.contract import Array

_NEIGHBOUR_BITS = np.array([[128, 1, 2], [64, 0, 4], [32, 16, 8]], np.float32)  # Clockwise.
_PASSES = 6  # Enough for strokes twelve pixels wide.


def _lookup_table(sub_iteration: int) -> Array:
    """For each pattern of eight neighbours, whether this sub-iteration, 0 or 1, keeps the pixel."""
    bits = np.arange(256)[:, None] >> np.arange(8) & 1
    count, runs = bits.sum(axis=1), (bits < np.roll(bits, -1, axis=1)).sum(axis=1)
    north, east, south, west = np.roll(bits[:, ::2], 2 * sub_iteration, axis=1).T
    is_on_edge = east * south * (north | west) == 0
    return np.asarray(~((count >= 3) & (count <= 6) & (runs == 1) & is_on_edge), np.uint8)


def skeletonise(glyphs: Array) -> list[Array]:
    """From N×H×W boolean glyphs with empty borders to each one's points: x and y, at height 1."""
    sheet: Array = glyphs.reshape(-1, glyphs.shape[2]).astype(np.uint8)
    for table in [_lookup_table(0), _lookup_table(1)] * _PASSES:
        sheet &= cv2.LUT(cv2.filter2D(sheet, -1, _NEIGHBOUR_BITS), table)
    lines = []
    for thin, whole in zip(sheet.reshape(glyphs.shape), glyphs, strict=True):
        points = np.array(np.nonzero(thin if thin.any() else whole)[::-1], np.float32)
        lines.append(to_unit_height(points))
    return lines


def to_unit_height(points: Array) -> Array:
    """Points with their top left at 0, and a height of 1 unless they are very wide."""
    points = points - points.min(axis=1, keepdims=True)
    width, height = points.max(axis=1)
    return np.asarray(points / max(height, width / 1.5, 1e-3), np.float32)
