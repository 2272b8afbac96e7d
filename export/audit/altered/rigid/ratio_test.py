"""Tell copies from lookalikes, by how close the other images in the same data come.

A rival is the closest image that is no copy. Where many images look alike, as 1s do, rivals are
close, and a copy must be closer still.
"""

import numpy as np

from runtime.contract import Array

from ...pixelwise.hash_join import NO_MATCH
from ..image_pairs import RigidFits

# Chosen on MNIST train alone, where honest digits came no lower than 0.2 and 0.026.
_RATIO = 0.15
_RATIO_TO_ROOT = 0.018
_RATIO_IF_FAINT = 0.4
_FLOOR_FOR_ANOTHER_TONE = 0.55  # However like its shape, it is no closer to a faint image.

UNTESTED = 2**15  # In place of a count of misplaced pixels.
NEAR_MISS_MISPLACED = 2  # One pixel swapped with another.
_RUNNER_UP_MISPLACED = 8
_FEWEST_CORNERS = 8
CONVINCING_CORNERS = 24


def ratio_threshold(runners_up: Array, is_faint: Array) -> Array:
    """The most mismatch that a copy may have, given its rival's.

    The root matters among few images, where a rival is far only because none happens to be near.
    A faint pair has the same place and tone to vouch for it, and loses much to a little noise.
    """
    usual = np.minimum(_RATIO * runners_up, _RATIO_TO_ROOT * np.sqrt(runners_up))
    return np.where(is_faint, _RATIO_IF_FAINT * runners_up, usual)


def mismatches_to_faint(fits: RigidFits, is_faint: Array) -> Array:
    """The mismatches as rivals to a faint pair, which only those of the same tone really are."""
    return np.where(is_faint, fits.mismatches, fits.mismatches.clip(_FLOOR_FOR_ANOTHER_TONE))


def pass_ratio_test(fits: RigidFits, is_faint: Array) -> Array:
    """Which candidates come before a wide enough gap in their query's mismatches.

    The gap may come after several, since the references may hold copies of their own.
    """
    order = np.argsort(fits.mismatches, axis=1)
    ranked, references, is_faint = (
        np.take_along_axis(each, order, axis=1)
        for each in (fits.mismatches, fits.references, is_faint)
    )
    # A reference that was not tried may be as close as the farthest that was, at either shift.
    untried = fits.mismatches.reshape(len(ranked), 2, -1).max(axis=2).min(axis=1, keepdims=True)
    runners_up = np.minimum(ranked[:, 1:], untried)
    # A smooth image is much the same at another shift, but it is not its own rival.
    is_repeated = references[:, 1] == references[:, 0]
    runners_up[is_repeated, 0] = runners_up[is_repeated, min(1, runners_up.shape[1] - 1)]
    is_before_gap = ranked[:, :-1] < ratio_threshold(runners_up, is_faint[:, :-1])
    farthest_copy = np.where(is_before_gap, ranked[:, :-1], -1).max(axis=1, keepdims=True)
    return np.asarray(fits.mismatches <= farthest_copy)


def agree_in_tone(
    fits: RigidFits, misplaced: Array, corners: Array, has_binary: Array
) -> tuple[Array, Array]:
    """Which candidates have every pixel in order, and which of those may have so by chance."""
    agrees = (misplaced == 0) & (corners >= _FEWEST_CORNERS)
    source = np.take_along_axis(fits.references, agrees.argmax(axis=1, keepdims=True), axis=1)
    is_other_image = (fits.references != source) & (fits.references != NO_MATCH)
    has_close_runner_up = (is_other_image & (misplaced <= _RUNNER_UP_MISPLACED)).any(
        axis=1, keepdims=True
    )
    is_plain = corners < CONVINCING_CORNERS
    return agrees, agrees & (is_plain | (has_binary & has_close_runner_up))
