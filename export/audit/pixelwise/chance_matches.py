"""Doubt exact and near matches where honest images would give as many.

Some images hold so little that unrelated ones come out the same: masks of two pixels, binarised
1s, or digits shrunk to 8×8.
"""

import math

import numpy as np

from runtime.contract import Array
from runtime.preprocess import count_by_row

from ..images.pixel_ops import in_chunks
from .hash_join import NO_MATCH
from .nearest_neighbours import NeighbourIndex

FEWEST_MATCHES = 3  # Fewer can be luck even where nothing else comes close.
_MATCHES_PER_NEAR_MISS = 2  # Among honest binarised 1s, there is under half a match for each.
_NEAR_MISS_PIXELS = 2
_LIKENESS_IN_A_MASK = 3  # How much likelier each further pixel is for lying on the same stroke.
_SIGNIFICANCE = 1e-3


def near_misses_explain(near_misses: int, matches: int) -> bool:
    """Whether the matches may be only the closest of many lookalikes.

    Honest images miss narrowly far more often than they match. Copies do not.
    """
    return near_misses > 0 and matches < max(_MATCHES_PER_NEAR_MISS * near_misses, FEWEST_MATCHES)


def binary_matches_may_be_chance(matched: Array, others: Array, references: Array) -> bool:
    """For binary queries, each in a row: those with an exact copy, and the others."""
    limit = _NEAR_MISS_PIXELS * int(matched.max()) ** 2
    near_misses = 0
    if len(others):
        limits = np.full(len(others), limit)
        rows, _ = NeighbourIndex(references).search(others, limits, 1, enough=limits)
        near_misses = int((rows != NO_MATCH).sum())
    for image in matched if len(matched) < FEWEST_MATCHES else ():
        unlike = np.concatenate([count_by_row(chunk != image) for chunk in in_chunks(references)])
        near_misses += int(((unlike > 0) & (unlike <= _NEAR_MISS_PIXELS)).any())
    return near_misses_explain(near_misses, len(matched))


def masks_alike_by_chance(queries: Array, references: Array, is_matched: Array) -> Array:
    """For query masks, each in a row: whether its exact copy among these masks may be chance."""
    copies_expected = len(references) * _chances_of_drawing(queries, references)
    is_doubtful = copies_expected * len(queries) > _SIGNIFICANCE
    expected = copies_expected[is_doubtful].clip(max=1).sum()
    at_most = 1.5 * expected + 3 * expected**0.5 + FEWEST_MATCHES
    matches = len(np.unique(queries[is_matched & is_doubtful], axis=0))
    return np.asarray(is_matched & is_doubtful & (matches <= at_most))


def _chances_of_drawing(masks: Array, others: Array) -> Array:
    """Roughly, and on the high side: how likely a mask like these is to be each of `masks`."""
    owners, pixels = np.nonzero(masks)
    levels = masks[owners, pixels]
    pixel_counts = np.count_nonzero(masks, axis=0) + np.count_nonzero(others, axis=0) + 0.5
    level_counts = np.bincount(np.concatenate([levels, others[others != 0]]))
    chances = pixel_counts[pixels] / pixel_counts.sum() * level_counts[levels] / level_counts.sum()
    sizes = np.bincount(owners)
    orders = np.array([math.lgamma(size + 1) for size in range(sizes.max() + 1)])[sizes]
    likeness = (sizes - 1) * math.log(_LIKENESS_IN_A_MASK)
    return np.asarray(np.exp(np.bincount(owners, np.log(chances)) + orders + likeness))
