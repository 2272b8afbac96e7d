"""Tell masks from whole images."""

import numpy as np

from runtime.contract import OLYMPIAD_PIXELS, PIXELS, Array
from runtime.preprocess import count_by_row
from runtime.strokes import WHOLE_CONTACT

from .pixel_ops import in_chunks

NOISE_LEVEL = 32
_ALWAYS_SPARSE = 30  # No MNIST digit has so few pixels.
_NEVER_SPARSE = 100


def find_masks(levels: Array) -> Array:
    """For each image, whether it shows few pixels, or a few more that form no strokes."""
    area = levels.shape[1] * levels.shape[2]
    lit = (_is_lit(chunk).reshape(-1, area) for chunk in in_chunks(levels))
    counts = np.concatenate([count_by_row(chunk) for chunk in lit])
    smallness = min(area / PIXELS, 1)
    is_mask = (counts > 0) & (counts <= _NEVER_SPARSE * smallness)
    images, counts = levels[is_mask], counts[is_mask]

    is_many = counts > OLYMPIAD_PIXELS
    has_strokes, is_binary = is_many.copy(), is_many.copy()
    has_strokes[is_many] = _contacts(images[is_many]) > WHOLE_CONTACT * counts[is_many]
    peaks = images.max(axis=(1, 2, 3), keepdims=True)
    is_binary &= ((images == 0) | (images == peaks)).all(axis=(1, 2, 3))

    # A thin binarised stroke fits any thick one, and a nearly black photo fits any dark one.
    is_sparse = ~has_strokes | ((counts <= _ALWAYS_SPARSE * smallness) & ~is_binary)
    if is_sparse.sum() < len(levels) / 2:
        is_sparse &= ~is_binary & (peaks.reshape(-1) > NOISE_LEVEL)
    is_mask[is_mask] = is_sparse
    return np.asarray(is_mask)


def _is_lit(levels: Array) -> Array:
    return np.asarray(np.logical_or.reduce([plane != 0 for plane in np.moveaxis(levels, 3, 0)]))


def _contacts(levels: Array) -> Array:
    """How many pairs of lit pixels each image has, side by side or stacked."""
    lit = _is_lit(levels)
    beside, stacked = lit[:, :, 1:] & lit[:, :, :-1], lit[:, 1:] & lit[:, :-1]
    return np.asarray(beside.sum(axis=(1, 2)) + stacked.sum(axis=(1, 2)))
