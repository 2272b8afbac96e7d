"""Random variations of a user's cell, so that the reader does not just memorise it."""

import cv2
import numpy as np

from runtime.contract import Array

from ....data.scenes import Rng, Scene

_ROTATION, _SHEAR = 0.075, 0.2  # Standard deviations, in radians.
_MOST_ELASTIC_SHIFT, _ELASTIC_SCALE = 0.09, 0.6  # In heights of the writing.


def augment(cell: Scene, rng: Rng) -> Scene:
    """The cell under a random affine and elastic warp, and perhaps with blur and noise."""
    return cell._replace(pixels=_degrade(_warp(cell, rng), cell.size, rng))


def _warp(cell: Scene, rng: Rng) -> Array:
    """Warps about the centre of the box, so the box stays valid."""
    [(left, top, right, bottom)] = cell.boxes
    # A long line rotates less, so that its ends stay in the box.
    rotation = rng.gauss(0, _ROTATION) * min(1, 2 * cell.size / max(right - left, 1))
    shear, shift = rng.gauss(0, _SHEAR), rng.uniform(0, _MOST_ELASTIC_SHIFT) * cell.size
    grid: Array = np.indices(cell.pixels.shape[:2], np.float32)
    rows, columns = grid
    x = columns + (shear + rotation) * (rows - (top + bottom) / 2)
    y = rows - rotation * (columns - (left + right) / 2)
    for coordinates in (x, y):
        coordinates += shift * rng.smooth_noise(rows.shape, _ELASTIC_SCALE * cell.size)
    return cv2.remap(cell.pixels, x, y, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)


def _degrade(pixels: Array, size: float, rng: Rng) -> Array:
    if rng.chance(0.25):
        pixels = cv2.GaussianBlur(pixels, (0, 0), size * rng.uniform(0.02, 0.05))
    if rng.chance(0.3):
        noise = rng.uniform(0, 0.2) * pixels.std() * rng.noise(*pixels.shape[:2])
        noisy = pixels + (noise if pixels.ndim == 2 else noise[..., None])
        pixels = noisy.clip(0, 255).astype(np.uint8)
    return pixels
