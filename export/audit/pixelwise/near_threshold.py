"""The distance threshold for a near copy."""

import numpy as np

from runtime.contract import PIXELS, Array

from ..images.mask_detection import NOISE_LEVEL
from ..images.pixel_ops import in_chunks
from .nearest_neighbours import ANY_DISTANCE

# At 28×28, noise of ±3 moves an image by at most 84. MNIST's closest test–train pair is 211 apart.
NEAR_RADIUS = 120.0
NEAR_MISS = 1.5  # A near miss is within this multiple of the threshold.
_SHARE_OF_NORM = 0.15
_FEWEST_INKED = 6  # With fewer bright values, unrelated masks can land on the same pixels.


def near_limits(levels: Array, radius: float | None) -> Array:
    """Each image's threshold, as a squared distance: the radius, or less if it has low energy.

    The default radius grows with the image's size, to allow the same noise per value.
    """
    usual = NEAR_RADIUS * (np.prod(levels.shape[1:]) / PIXELS) ** 0.5
    radius = min(usual if radius is None else radius, ANY_DISTANCE**0.5)
    share = _SHARE_OF_NORM * radius / usual
    energy = np.concatenate([_energy(chunk) for chunk in in_chunks(levels)])
    return np.asarray(np.minimum(share**2 * energy, radius**2).astype(np.int64))


def are_near(one: Array, other: Array, radius: float | None) -> bool:
    """Whether `other` is within the threshold of `one`."""
    if one.shape != other.shape:
        return False
    return bool(((one.astype(np.int64) - other) ** 2).sum() <= near_limits(one[np.newaxis], radius))


def _energy(levels: Array) -> Array:
    """The squared norm of each image or of its gradient, whichever is smaller.

    The first is small for a dark image, and the second for a flat or smooth one.
    """
    values = levels.astype(np.float32)
    gradients = _sum_of_squares(np.diff(values, axis=1)) + _sum_of_squares(np.diff(values, axis=2))
    has_enough_ink = (levels > NOISE_LEVEL).sum(axis=(1, 2, 3), dtype=np.int32) >= _FEWEST_INKED
    return np.where(has_enough_ink, np.minimum(_sum_of_squares(values), gradients), 0)


def _sum_of_squares(values: Array) -> Array:
    return np.asarray(np.einsum("ijkl,ijkl->i", values, values))
