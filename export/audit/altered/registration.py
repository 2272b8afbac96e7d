"""Affine image registration, and the edge correlation that scores it.

A transform is a 3×3 matrix that maps a point (y, x, 1) of one image to the same point of another.
Coordinates run from −1 to 1 on both axes, whatever the image's size.
"""

from functools import lru_cache

import numpy as np

from runtime.contract import Array
from runtime.errors import needs_extra

from .dct_windows import ORIENTATIONS

with needs_extra("cli"):
    from scipy.ndimage import gaussian_filter, gaussian_filter1d

_LONGEST_FOR_A_MATRIX = 256  # Up to this side, a matrix product blurs faster than a filter does.
_LARGEST_STEP = 0.15
_RIDGE = 1e-4
_TINY = 1e-6
_FINE, _COARSE = 0.6, 2  # The band-pass filter's two σ, in pixels.


def _orientation_matrix(transposed: bool, flipped: bool, mirrored: bool) -> Array:
    signs = np.diag([-1 if flipped else 1, -1 if mirrored else 1, 1])
    return np.asarray(signs[:, [1, 0, 2]] if transposed else signs, np.float32)


# The transform for each of `ORIENTATIONS`.
ORIENTATION_MATRICES = np.stack([_orientation_matrix(*orientation) for orientation in ORIENTATIONS])


def nearest_orientations(transforms: Array) -> Array:
    """For each transform, which of `ORIENTATION_MATRICES` it is closest to."""
    return np.asarray(np.einsum("ijk,ljk->il", transforms, ORIENTATION_MATRICES).argmax(axis=1))


def without_orientation(transforms: Array) -> Array:
    """What is left of each transform once its flips and right angles are undone."""
    return np.asarray(
        ORIENTATION_MATRICES[nearest_orientations(transforms)].swapaxes(1, 2) @ transforms
    )


def _centres(length: int) -> Array:
    """The coordinates of the pixel centres along one axis."""
    return ((2 * np.arange(length) + 1) / length - 1).astype(np.float32)


@lru_cache(maxsize=4)
def grid(height: int, width: int) -> Array:
    """The pixel centres, as 3×pixels homogeneous coordinates. Cached, so do not modify it."""
    down, across = np.meshgrid(_centres(height), _centres(width), indexing="ij")
    return np.stack([down.ravel(), across.ravel(), np.ones(down.size, np.float32)])


def blur(images: Array, sigma: float) -> Array:
    """A Gaussian blur of N×height×width floats."""
    height, width = images.shape[1:]
    if max(height, width) > _LONGEST_FOR_A_MATRIX:
        return np.asarray(gaussian_filter(images, (0, sigma, sigma), mode="nearest", truncate=3))
    across = images.reshape(-1, width) @ _blur_matrix(width, sigma).T
    return np.asarray(_blur_matrix(height, sigma) @ across.reshape(images.shape))


@lru_cache(maxsize=64)
def _blur_matrix(length: int, sigma: float) -> Array:
    identity = np.eye(length, dtype=np.float32)
    return np.asarray(gaussian_filter1d(identity, sigma, axis=0, mode="nearest", truncate=3))


def band_pass(images: Array, fine: float = _FINE, coarse: float = _COARSE) -> Array:
    """A difference of Gaussians: edges, without the finest noise or the lighting."""
    return np.asarray(blur(images, fine) - blur(images, coarse))


def sample(images: Array, transforms: Array, points: Array) -> tuple[Array, Array]:
    """Bilinear samples of each image at the transformed points, and which points are inside."""
    count, height, width = images.shape
    down, across = transforms[:, 0] @ points, transforms[:, 1] @ points
    # Leave out the border pixels, which resampling blends with the fill colour.
    is_inside = (np.abs(down) <= 1 - 1.5 / height) & (np.abs(across) <= 1 - 1.5 / width)
    corners = []
    for places, length in ((down, height), (across, width)):
        places *= length / 2
        places += (length - 1) / 2
        places.clip(0, length - 1.001, out=places)
        corners.append(np.floor(places))
        places -= corners[-1]
    index = (corners[0] * width + corners[1]).astype(np.intp)
    index += np.arange(count)[:, np.newaxis] * (height * width)
    flat = images.reshape(-1)
    upper, lower = flat.take(index), flat[width:].take(index)
    upper += across * (flat[1:].take(index) - upper)
    lower += across * (flat[width + 1 :].take(index) - lower)
    upper += down * (lower - upper)
    return upper, is_inside


def align(ones: Array, others: Array, transforms: Array, steps: int, stride: int = 1) -> Array:
    """Refine the transforms from `ones` to `others`, by inverse compositional Lucas-Kanade.

    A gain is fitted too, which makes it invariant to contrast and inversion.
    """
    count, height, width = ones.shape
    # Border pixels have no central difference.
    points = (
        grid(height, width).reshape(3, height, width)[:, 1:-1:stride, 1:-1:stride].reshape(3, -1)
    )
    down = (ones[:, 2::stride, 1:-1:stride] - ones[:, :-2:stride, 1:-1:stride]) * (height / 4)
    across = (ones[:, 1:-1:stride, 2::stride] - ones[:, 1:-1:stride, :-2:stride]) * (width / 4)
    jacobians = np.empty((count, 7, points.shape[1]), np.float32)
    np.multiply(down.reshape(count, 1, -1), points, out=jacobians[:, :3])
    np.multiply(across.reshape(count, 1, -1), points, out=jacobians[:, 3:6])
    jacobians[:, 6] = ones[:, 1:-1:stride, 1:-1:stride].reshape(count, -1)
    for _ in range(steps):
        warped, is_inside = sample(others, transforms, points)
        used = jacobians * is_inside[:, np.newaxis].astype(np.float32)
        normal = (used @ jacobians.swapaxes(1, 2)).astype(np.float64)
        normal += np.eye(7) * (_RIDGE * normal[:, 6:, 6:] + _RIDGE * normal + _TINY)
        fitted = np.linalg.solve(normal, used @ warped[..., np.newaxis])[..., 0]
        gains = np.where(np.abs(fitted[:, 6:]) < _TINY, 1, fitted[:, 6:])
        moves = np.tile(np.eye(3), (count, 1, 1))
        moves[:, :2] += (
            (fitted[:, :6] / gains).clip(-_LARGEST_STEP, _LARGEST_STEP).reshape(-1, 2, 3)
        )
        transforms = (transforms @ np.linalg.inv(moves)).astype(np.float32)
    return transforms


def edges_within(ones: Array, others: Array, is_inside: Array) -> tuple[Array, Array]:
    """Band-pass aligned images within their overlap (normalised convolution); zero outside it."""
    inside = is_inside.astype(np.float32)
    fine, coarse = (inside / (blur(inside, sigma) + _TINY) for sigma in (_FINE, _COARSE))
    one, other = (
        blur(images, _FINE) * fine - blur(images, _COARSE) * coarse
        for images in (ones * inside, others * inside)
    )
    return one, other


def match_sharpness(ones: Array, others: Array, sigmas: tuple[float, ...]) -> tuple[Array, Array]:
    """For each pair of edge maps: the blurrier one, and a least-squares blur of the other to it."""
    sharpness = [dot(each, each) / (dot(each, blur(each, 1)) + _TINY) for each in (ones, others)]
    is_softer = (sharpness[0] < sharpness[1])[:, np.newaxis, np.newaxis]
    soft, sharp = np.where(is_softer, ones, others), np.where(is_softer, others, ones)
    blurs = np.stack([sharp, *(blur(sharp, sigma) * (sharp != 0) for sigma in sigmas)], axis=1)
    blurs = blurs.reshape(*blurs.shape[:2], -1)
    normal = (blurs @ blurs.swapaxes(1, 2)).astype(np.float64)
    normal += np.eye(len(sigmas) + 1) * (_RIDGE * normal + _TINY)
    shares = np.linalg.solve(normal, blurs @ soft.reshape(len(soft), -1, 1)).astype(np.float32)
    return soft, (shares.swapaxes(1, 2) @ blurs).reshape(soft.shape)


def edge_mismatches(ones: Array, others: Array, transforms: Array) -> Array:
    """One minus the correlation of the band-passed images, where they overlap.

    Edges pass through tanh, so that one strong outline cannot outweigh the detail inside it.
    """
    warped, is_inside = warp(others, transforms, ones.shape[1:])
    areas = is_inside.sum(axis=(1, 2), dtype=np.float32) + 1
    one, other = (
        np.tanh(edges / (np.sqrt(dot(edges, edges) / areas) + _TINY)[:, np.newaxis, np.newaxis])
        for edges in match_sharpness(*edges_within(ones, warped, is_inside), (1,))
    )
    correlations = dot(one, other) / (np.sqrt(dot(one, one) * dot(other, other)) + _TINY)
    return np.asarray(1 - correlations.clip(0, 1))


def warp(images: Array, transforms: Array, shape: tuple[int, ...]) -> tuple[Array, Array]:
    """`sample` at every pixel of an image of this shape."""
    values, is_inside = sample(images, transforms, grid(*shape))
    return values.reshape(-1, *shape), is_inside.reshape(-1, *shape)


def eroded(is_inside: Array) -> Array:
    """Erode a mask by one pixel, to exclude pixels blended with an edit's fill colour."""
    inner = np.zeros_like(is_inside)
    inner[:, 1:-1, 1:-1] = is_inside[:, 1:-1, 1:-1] & is_inside[:, :-2, :-2] & is_inside[:, 2:, 2:]
    inner[:, 1:-1, 1:-1] &= is_inside[:, :-2, 2:] & is_inside[:, 2:, :-2]
    return inner


def dot(ones: Array, others: Array) -> Array:
    """The dot product of each pair of images."""
    return np.asarray(np.einsum("ijk,ijk->i", ones, others))
