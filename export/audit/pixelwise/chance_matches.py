"""Decide whether exact and near matches could be coincidences.

Some images hold so little information that unrelated ones come out the same: masks of two pixels,
binarised 1s, or digits shrunk to 8×8.
"""

import math

import numpy as np

from runtime.contract import Array
from runtime.masks import count_by_row

from ..images.pixel_ops import in_chunks
from .hash_join import NO_MATCH
from .nearest_neighbours import NeighbourIndex

FEWEST_MATCHES = 3  # Fewer matches can be luck, even if nothing else comes close.
_MATCHES_PER_NEAR_MISS = 2  # Unrelated binarised 1s give under 0.5.
_NEAR_MISS_PIXELS = 2
_LIKENESS_IN_A_MASK = 3  # A mask's pixels lie on one stroke, so each is this much likelier.
_SIGNIFICANCE = 1e-3


def near_misses_explain(near_misses: int, matches: int) -> bool:
    """Whether the matches may be only the closest of many lookalikes.

    Unrelated images give far more near misses than matches. Real copies do not.
    """
    return near_misses > 0 and matches < max(_MATCHES_PER_NEAR_MISS * near_misses, FEWEST_MATCHES)


def binary_matches_may_be_chance(matched: Array, others: Array, references: Array) -> bool:
    """Apply `near_misses_explain` to flat binary queries: `matched` have a copy, `others` none."""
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
    """For each flat query mask, whether its exact copy among the references may be chance."""
    copies_expected = len(references) * _chances_of_drawing(queries, references)
    is_doubtful = copies_expected * len(queries) > _SIGNIFICANCE
    expected = copies_expected[is_doubtful].clip(max=1).sum()
    at_most = 1.5 * expected + 3 * expected**0.5 + FEWEST_MATCHES
    matches = len(np.unique(queries[is_matched & is_doubtful], axis=0))
    return np.asarray(is_matched & is_doubtful & (matches <= at_most))


def _chances_of_drawing(masks: Array, others: Array) -> Array:
    """A generous estimate of each mask's probability, from pixel and value frequencies."""
    owners, pixels = np.nonzero(masks)
    levels = masks[owners, pixels]
    pixel_counts = np.count_nonzero(masks, axis=0) + np.count_nonzero(others, axis=0) + 0.5
    level_counts = np.bincount(np.concatenate([levels, others[others != 0]]))
    chances = pixel_counts[pixels] / pixel_counts.sum() * level_counts[levels] / level_counts.sum()
    sizes = np.bincount(owners)
    orders = np.array([math.lgamma(size + 1) for size in range(sizes.max() + 1)])[sizes]
    likeness = (sizes - 1) * math.log(_LIKENESS_IN_A_MASK)
    return np.asarray(np.exp(np.bincount(owners, np.log(chances)) + orders + likeness))
