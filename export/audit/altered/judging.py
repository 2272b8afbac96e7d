"""Tell copies from lookalikes, by how close the other images in the same data come.

A rival is the closest image that is no copy. Where many images look alike, as 1s do, rivals are
close, and a copy must be closer still.
"""

import numpy as np

from runtime.contract import Array

from ..exact import NO_MATCH
from .fitting import Fits

# Chosen on MNIST train alone, where honest digits came no lower than 0.2 and 0.026.
_SHARE_OF_RIVAL = 0.15
_SHARE_OF_RIVALS_ROOT = 0.018
UNTESTED = 2**15  # In place of a count of misplaced pixels.
_FEWEST_EDGES = 40
_RIVALS_MISPLACED = 4


def limit_beside(rivals: Array) -> Array:
    """The most mismatch that a copy may have, given its rival's.

    The root matters among few images, where a rival is far only because none happens to be near.
    """
    return np.asarray(np.minimum(_SHARE_OF_RIVAL * rivals, _SHARE_OF_RIVALS_ROOT * np.sqrt(rivals)))


def stand_out(fits: Fits) -> Array:
    """Which candidates come before a wide enough gap in their query's mismatches.

    The gap may come after several, since the references may hold copies of their own.
    """
    ranked = np.sort(fits.mismatches, axis=1)
    # The references that were not tried may be as close as the farthest one that was, at either shift.
    by_shift = fits.mismatches.reshape(len(ranked), 2, -1)
    untried = by_shift.max(axis=2).min(axis=1, keepdims=True)
    is_before_gap = ranked[:, :-1] < limit_beside(np.minimum(ranked[:, 1:], untried))
    farthest_copy = np.where(is_before_gap, ranked[:, :-1], -1).max(axis=1, keepdims=True)
    return np.asarray(fits.mismatches <= farthest_copy)


def agree_in_tone(misplaced: Array, edges: Array, rows: Array) -> Array:
    """Which candidates have every pixel in order, where no rival has nearly every one."""
    is_exact = (misplaced == 0) & (edges >= _FEWEST_EDGES)
    source = np.take_along_axis(rows, is_exact.argmax(axis=1, keepdims=True), axis=1)
    is_rival = (misplaced > 0) & (rows != source) & (rows != NO_MATCH)
    has_close_rival = (is_rival & (misplaced < _RIVALS_MISPLACED)).any(axis=1, keepdims=True)
    return np.asarray(is_exact & ~has_close_rival)
