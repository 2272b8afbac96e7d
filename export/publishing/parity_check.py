"""Check that a new bundle's outputs match the model that it was converted from."""

from typing import Any, NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter

from runtime import CheckError, Prediction
from runtime.contract import Array, Floats

TOLERANCE = 1e-3


class Outputs(NamedTuple):
    """A bundle's outputs, as its last graph gives them."""

    scores: Floats
    probabilities: Floats
    shares: Floats

    @classmethod
    def of(cls, prediction: Prediction) -> Outputs:
        """From what `Classifier.classify` gives."""
        shares = np.stack(list(prediction.shares.values()), axis=1)
        return cls(prediction.scores, prediction.probabilities, shares)


def with_strokes(masks: Floats) -> Floats:
    """The masks, then a few thickened until they pass for whole digits, to reach both branches."""
    strokes = maximum_filter(masks[:100], (1, 1, 3, 3))
    return np.concatenate([masks, strokes[(strokes > 0).mean(axis=(1, 2, 3)) <= 0.5]])


def differences(actual: Floats, expected: Floats) -> Array:
    """The largest difference along the last axis, in units of the outputs' size if that is over 10.

    NaN counts as infinitely far.
    """
    size = max(float(np.abs(expected).max()) / 10, 1.0)
    gaps: Array = np.abs(actual - expected).max(axis=-1) / size
    return np.nan_to_num(gaps, nan=np.inf)


def require_agreement(
    actual: Outputs,
    expected: Outputs,
    reference: str,
    excused: Array | None = None,
) -> dict[str, Any]:
    """Compare every output, but for the `excused` rows. Gives a manifest's `verified` field.

    Raises `CheckError`, which names the `reference`, for a difference over the tolerance.
    """
    gaps = np.column_stack(list(map(differences, actual, expected, strict=True))).max(axis=1)
    if excused is not None:
        gaps[excused] = 0
    if failures := np.count_nonzero(gaps > TOLERANCE):
        raise CheckError(
            f"the new bundle disagrees with {reference} on {failures:,} of {len(gaps):,} images "
            f"(by up to {gaps.max():.3g}), so it was not written"
        )
    return {
        "against": reference,
        "images": len(gaps),
        "largest_difference": float(f"{gaps.max():.0e}"),
        "near_ties": 0 if excused is None else int(excused.sum()),
    }
