"""Tell masks, which show only a few pixels of an image, from whole images."""

import numpy as np

from runtime.contract import OLYMPIAD_PIXELS, PIXELS, Array
from runtime.masks import WHOLE_CONTACT
from runtime.preprocess import count_by_row

from .pixel_ops import in_chunks

NOISE_LEVEL = 32  # Values up to this may be JPEG noise.
_ALWAYS_SPARSE = 30  # Non-zero pixels, at 28×28. No MNIST digit has so few.
_NEVER_SPARSE = 100


def find_masks(levels: Array) -> Array:
    """Whether each image has very few non-zero pixels, or somewhat more that form no strokes."""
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

    # A thin binary stroke would fit inside any thick one, and a nearly black photo would fit any
    # dark one. So they count as masks only if at least half of the images do.
    is_sparse = ~has_strokes | ((counts <= _ALWAYS_SPARSE * smallness) & ~is_binary)
    if is_sparse.sum() < len(levels) / 2:
        is_sparse &= ~is_binary & (peaks.reshape(-1) > NOISE_LEVEL)
    is_mask[is_mask] = is_sparse
    return np.asarray(is_mask)


def _is_lit(levels: Array) -> Array:
    return np.asarray(np.logical_or.reduce([plane != 0 for plane in np.moveaxis(levels, 3, 0)]))


def _contacts(levels: Array) -> Array:
    """How many pairs of non-zero pixels are adjacent in each image, across or down."""
    lit = _is_lit(levels)
    beside, stacked = lit[:, :, 1:] & lit[:, :, :-1], lit[:, 1:] & lit[:, :-1]
    return np.asarray(beside.sum(axis=(1, 2)) + stacked.sum(axis=(1, 2)))
