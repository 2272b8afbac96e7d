"""How much a good fit to an image can prove, judged from that image alone.

A stroke or a silhouette has close lookalikes, even if the data happens to hold none.
"""

import numpy as np

from runtime.contract import Array

from ..registration import band_pass, blur, dot

_FULL_COVERAGE = 0.5  # As in a usual photo. A digit has about 0.3, and a 1 half of that.
_RESAMPLING_LOSS = 0.003
_ROUNDING_NOISE = 0.03  # Band-passed, in squared levels.
_ONE_WAY = 0.6  # Of all the steps between pixels.
_TINY = 1e-9


def distinctiveness(thumbnails: Array) -> Array:
    """From 0 to 1, by the share of each image that its edges fill."""
    slopes = np.hypot(*np.gradient(blur(thumbnails.astype(np.float32), 0.6), axis=(1, 2)))
    coverage = slopes.sum(axis=(1, 2)) ** 2 / (dot(slopes, slopes) * slopes[0].size + _TINY)
    return np.asarray((coverage / _FULL_COVERAGE).clip(0, 1) ** 2)


def is_single_gradient(images: Array) -> Array:
    """Whether each image brightens mostly one way, as a lone edge or a gradient does.

    Turned and shifted to suit, any such image is much like any other.
    """
    values = images.astype(np.float32)
    down, across = np.diff(values, axis=1)[:, :, 1:], np.diff(values, axis=2)[:, 1:]
    net = np.hypot(down.sum(axis=(1, 2)), across.sum(axis=(1, 2)))
    return np.asarray(net > _ONE_WAY * np.hypot(down, across).sum(axis=(1, 2)))


def noise_floor(thumbnails: Array) -> Array:
    """The misfit that a true copy of each would have too, so that less proves no more."""
    edges = band_pass(thumbnails.astype(np.float32))
    energies = dot(edges, edges) / edges[0].size + _TINY
    return np.asarray(_RESAMPLING_LOSS + _ROUNDING_NOISE / energies)
