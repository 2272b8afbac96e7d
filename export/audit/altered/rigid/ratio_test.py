"""Tell copies from lookalikes with a ratio test, like Lowe's for feature matches.

A copy's mismatch must be far below the runner-up's: that of the closest image that is not a copy.
So the threshold adapts to the data, and is strictest where images look alike, as 1s do.
"""

import numpy as np

from runtime.contract import Array

from ...pixelwise.hash_join import NO_MATCH
from ..image_pairs import RigidFits

# Chosen on MNIST train alone, where unrelated digits never scored below 0.2 and 0.026.
_RATIO = 0.15
_RATIO_TO_ROOT = 0.018
_RATIO_IF_FAINT = 0.4
_FLOOR_FOR_ANOTHER_TONE = 0.55  # See `mismatches_to_faint`.

UNTESTED = 2**15  # The count of misplaced pixels for a pair that was not tested.
NEAR_MISS_MISPLACED = 2  # One pixel swapped with another.
_RUNNER_UP_MISPLACED = 8
_FEWEST_CORNERS = 8
CONVINCING_CORNERS = 24


def ratio_threshold(runners_up: Array, is_faint: Array) -> Array:
    """The largest mismatch that a copy may have, given the runner-up's.

    The square-root term tightens it in small sets, where the runner-up is far only for lack of
    data. Low-contrast pairs get a looser limit, since position and brightness already match, and a
    little noise raises their mismatch a lot.
    """
    usual = np.minimum(_RATIO * runners_up, _RATIO_TO_ROOT * np.sqrt(runners_up))
    return np.where(is_faint, _RATIO_IF_FAINT * runners_up, usual)


def mismatches_to_faint(fits: RigidFits, is_faint: Array) -> Array:
    """The mismatches as runners-up to a low-contrast pair: other brightnesses count as far."""
    return np.where(is_faint, fits.mismatches, fits.mismatches.clip(_FLOOR_FOR_ANOTHER_TONE))


def pass_ratio_test(fits: RigidFits, is_faint: Array) -> Array:
    """Which candidates lie before a large enough gap in their query's sorted mismatches.

    Several may pass, since the references can hold duplicates of their own.
    """
    order = np.argsort(fits.mismatches, axis=1)
    ranked, references, is_faint = (
        np.take_along_axis(each, order, axis=1)
        for each in (fits.mismatches, fits.references, is_faint)
    )
    # An image that was not retrieved could be as close as the worst candidate at either shift.
    untried = fits.mismatches.reshape(len(ranked), 2, -1).max(axis=2).min(axis=1, keepdims=True)
    runners_up = np.minimum(ranked[:, 1:], untried)
    # One reference may fit at both shifts, and must not be its own runner-up.
    is_repeated = references[:, 1] == references[:, 0]
    runners_up[is_repeated, 0] = runners_up[is_repeated, min(1, runners_up.shape[1] - 1)]
    is_before_gap = ranked[:, :-1] < ratio_threshold(runners_up, is_faint[:, :-1])
    farthest_copy = np.where(is_before_gap, ranked[:, :-1], -1).max(axis=1, keepdims=True)
    return np.asarray(fits.mismatches <= farthest_copy)


def agree_in_tone(
    fits: RigidFits, misplaced: Array, corners: Array, has_binary: Array
) -> tuple[Array, Array]:
    """Which candidates differ only by a tone curve, and which of those may do so by chance."""
    agrees = (misplaced == 0) & (corners >= _FEWEST_CORNERS)
    source = np.take_along_axis(fits.references, agrees.argmax(axis=1, keepdims=True), axis=1)
    is_other_image = (fits.references != source) & (fits.references != NO_MATCH)
    has_close_runner_up = (is_other_image & (misplaced <= _RUNNER_UP_MISPLACED)).any(
        axis=1, keepdims=True
    )
    is_plain = corners < CONVINCING_CORNERS
    return agrees, agrees & (is_plain | (has_binary & has_close_runner_up))
