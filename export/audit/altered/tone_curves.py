"""Test whether two aligned images differ only by a monotonic tone curve.

Brightness with clipping, gamma and binarising at any threshold all keep the pixels' rank order.
"""

import numpy as np

from runtime.contract import Array
from runtime.masks import count_by_row

from ..images.pixel_ops import grey_of

_FEWEST_CORNERS = 100
_MISPLACED_PER_CORNER = 0.05  # Other programs round a few greys differently.


def count_misplaced(ones: Array, others: Array) -> tuple[Array, Array]:
    """For pairs of images: how many pixels break the rank order, and the copy's corner count.

    The image with fewer distinct values is taken as the copy. More corners mean stronger evidence,
    since straight edges often agree by chance.
    """
    shape = ones.shape
    ones, others = (each.reshape(len(each), shape[1] * shape[2]) for each in (ones, others))
    sorted_ones, sorted_others = np.sort(ones, kind="stable"), np.sort(others, kind="stable")
    one_is_copy = (_count_changes(sorted_ones) <= _count_changes(sorted_others))[:, np.newaxis]
    copies, sources = np.where(one_is_copy, ones, others), np.where(one_is_copy, others, ones)
    in_order = np.where(one_is_copy, sorted_ones, sorted_others)

    # Break ties in the source by descending value in the copy, so that equal source pixels with
    # unequal copies count as misplaced.
    keys = sources.astype(np.int32) << 8 | ~copies
    keys.sort()
    by_source = ~keys.astype(np.uint8)
    return count_by_row(by_source != in_order), _count_corners(copies.reshape(shape))


def _count_corners(images: Array) -> Array:
    steps = images[:, 1:] - images[:, :-1]
    is_corner = steps[:, :, 1:] != steps[:, :, :-1]
    return count_by_row(is_corner.reshape(len(images), -1))


def _count_changes(rows: Array) -> Array:
    return count_by_row(rows[:, 1:] != rows[:, :-1])


def differ_only_in_tone(one: Array, other: Array) -> bool:
    """Whether two images, height×width×channels, have their pixels in the same order."""
    if one.shape[:2] != other.shape[:2]:
        return False
    [misplaced], [corners] = count_misplaced(grey_of(one)[np.newaxis], grey_of(other)[np.newaxis])
    return bool(corners >= _FEWEST_CORNERS and misplaced <= _MISPLACED_PER_CORNER * corners)
