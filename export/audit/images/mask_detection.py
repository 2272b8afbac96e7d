"""Tell masks, which show only a few pixels of an image, from whole images."""

import numpy as np

from runtime.contract import OLYMPIAD_PIXELS, PIXELS, Array
from runtime.masks import count_by_row, is_whole

from .pixel_ops import in_chunks

NOISE_LEVEL = 32  # Values up to this may be JPEG noise.
_MOST_TRACED = 100  # Non-zero pixels, at 28×28. A denser image is compared as a whole.


def find_masks(levels: Array) -> Array:
    """Whether each image is a mask, by `runtime.masks`, and sparse enough to be traced."""
    height, width = levels.shape[1:3]
    lit = (_is_lit(chunk).reshape(-1, height * width) for chunk in in_chunks(levels))
    counts = np.concatenate([count_by_row(chunk) for chunk in lit])
    is_sparse = (counts > 0) & (counts <= _MOST_TRACED * min(height * width / PIXELS, 1))
    images = levels[is_sparse].max(axis=3)
    is_mask = ~is_whole(images, height, width)

    # Among mostly whole images, a thin stroke or a nearly black photo is likelier than a mask,
    # and would be traced to any thick stroke or dark photo.
    if is_mask.sum() < len(levels) / 2:
        peaks = images.max(axis=(1, 2), keepdims=True)
        is_binary = ((images == 0) | (images == peaks)).all(axis=(1, 2))
        is_thin_stroke = is_binary & (counts[is_sparse] > OLYMPIAD_PIXELS)
        is_faint_stroke = is_whole(images > 0, height, width)
        is_mask &= ~is_thin_stroke & ~is_faint_stroke & (peaks.ravel() > NOISE_LEVEL)
    is_sparse[is_sparse] = is_mask
    return np.asarray(is_sparse)


def _is_lit(levels: Array) -> Array:
    return np.asarray(np.logical_or.reduce([plane != 0 for plane in np.moveaxis(levels, 3, 0)]))
