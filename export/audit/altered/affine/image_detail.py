"""Measure how much evidence a good fit to an image gives, from that image alone.

A stroke or a silhouette has close lookalikes, even if this data set happens to hold none.
"""

import numpy as np

from runtime.contract import Array

from ..registration import band_pass, blur, dot

# The edge coverage of a usual photo. A digit has about 0.3, and a 1 about 0.15.
_FULL_COVERAGE = 0.5
_RESAMPLING_LOSS = 0.003
_ROUNDING_NOISE = 0.03  # The variance of 8-bit rounding, after the band-pass.
_ONE_WAY = 0.6  # The norm of the summed gradients, over the sum of their norms.
_TINY = 1e-9


def distinctiveness(thumbnails: Array) -> Array:
    """A weight from 0 to 1 that grows with the share of the image that edges cover."""
    slopes = np.hypot(*np.gradient(blur(thumbnails.astype(np.float32), 0.6), axis=(1, 2)))
    coverage = slopes.sum(axis=(1, 2)) ** 2 / (dot(slopes, slopes) * slopes[0].size + _TINY)
    return np.asarray((coverage / _FULL_COVERAGE).clip(0, 1) ** 2)


def is_single_gradient(images: Array) -> Array:
    """Whether each image's gradients mostly point one way, as with a single edge or a ramp.

    After a rotation and a shift, any two such images look alike.
    """
    values = images.astype(np.float32)
    down, across = np.diff(values, axis=1)[:, :, 1:], np.diff(values, axis=2)[:, 1:]
    net = np.hypot(down.sum(axis=(1, 2)), across.sum(axis=(1, 2)))
    return np.asarray(net > _ONE_WAY * np.hypot(down, across).sum(axis=(1, 2)))


def noise_floor(thumbnails: Array) -> Array:
    """The edge mismatch that resampling and rounding give even a true copy of each image."""
    edges = band_pass(thumbnails.astype(np.float32))
    energies = dot(edges, edges) / edges[0].size + _TINY
    return np.asarray(_RESAMPLING_LOSS + _ROUNDING_NOISE / energies)
