"""Choose which of several copies to keep."""

import numpy as np

from runtime.contract import Array

from ..altered import Pairs
from ..altered.letterbox import bar_depths
from ..altered.registration import grid
from ..images.image_set import ImageSet
from ..images.pixel_ops import grey_of
from ..images.symlinks import find_link_targets

_CROPPED = 0.94  # An image that covers less than this share of its copy's area is a crop.
_FAR_FEWER_PIXELS = 0.5
_WELL_OUTSIDE = 1.08  # In coordinates where an image spans −1 to 1.
_PLAIN = 2  # The largest standard deviation of padding.


def sort_by_keep_priority(images: ImageSet, rows: Array, copies: Pairs) -> Array:
    """Sort rows so that the best to keep comes first.

    In order of importance: a whole image before a mask; a file before a symbolic link to it; a
    training image before a held-out one; then uncropped, with most pixels, and not binarised. A
    file counts as a training image if a link in `train` points to it.
    """
    is_held_out = np.array(["train" not in name for name in images.names])
    is_held_out = is_held_out[images.locate(np.arange(len(images)))[0]]
    hops, is_binary, pixels = np.zeros((3, len(images)), np.int64)
    for link, target in find_link_targets(images, images):
        hops[link] += 1
        is_held_out[target] &= is_held_out[link]
    for stack in images.stacks.values():
        is_binary[stack.rows] = stack.is_binary
        pixels[stack.rows] = stack.sizes.prod(axis=1, dtype=np.int64) * stack.levels.shape[3]
    is_link, is_mask = (np.isin(rows, each) for each in (list(images.links), images.mask_rows))
    is_cropped = np.isin(rows, _cropped_rows(images, copies))
    keys = is_mask, hops[rows], is_held_out[rows], is_cropped, -pixels[rows], is_binary[rows]
    return np.asarray(rows[np.lexsort((rows, is_link, *keys[::-1]))])


def _cropped_rows(images: ImageSet, copies: Pairs) -> Array:
    """The rows that lose to a copy on framing: a crop, or a version that only adds padding.

    No image loses to a copy that has far fewer pixels.
    """
    shares = np.abs(np.linalg.det(copies.transforms))
    cropped = []
    for one, other, transform, share in zip(
        copies.queries, copies.references, copies.transforms, shares, strict=True
    ):
        if _CROPPED < share < 1 / _CROPPED:
            continue
        if share > 1:
            one, other, transform = other, one, np.linalg.inv(transform)
        if _is_padding_beyond(images.image(other), np.linalg.inv(transform)):
            one, other = other, one
        if images.sizes[other].prod() >= _FAR_FEWER_PIXELS * images.sizes[one].prod():
            cropped.append(one)
    return np.array(cropped, np.int64)


def _is_padding_beyond(levels: Array, transform: Array) -> bool:
    """Whether an image has nothing but plain bars outside the area that the other one covers."""
    if not bar_depths(grey_of(levels[np.newaxis])).any():
        return False
    places = (transform @ grid(*levels.shape[:2]))[:2]
    beyond = levels.reshape(-1, levels.shape[2])[np.abs(places).max(axis=0) > _WELL_OUTSIDE]
    return bool(len(beyond)) and bool(beyond.std(axis=0).max() < _PLAIN)
