"""Fresh training masks: every pixel count, both rules, 0 and 1, patches and slight warps."""

from collections.abc import Iterator

import numpy as np
import torch
from torch.nn.functional import affine_grid, grid_sample

from runtime.contract import PIXELS, SIDE, Array

from ...data.mask_sampling import Masker
from ..training.occlusion import hide_patches

_EPOCHS_PER_WARP = 8
_WARPS_PER_PLAIN = 4
_WARP_CHUNK = 2000
_WARP_SPREAD = ((0.06, 0.08), (0.05, 0.01))  # Of the matrix's entries. MNIST fixes the height.
_WARP_SHIFT = 0.35  # Pixels. MNIST centres a digit only to the nearest one.

_ANY_COUNT = 0
# Most of the training goes to the counts that are asked about most.
_COUNT_SHARES = {10: 0.46, 6: 0.15, 4: 0.08, _ANY_COUNT: 0.245, PIXELS: 0.065}
_MOST_SCATTERED, _SKEW_TO_FEW = 150, 1.2
# Ten pixels mostly follow the olympiad's rule, and fewer the debate judge's.
_NONZERO_SHARE_OF_TEN, _NONZERO_SHARE_OF_FEW, _FEW = 0.05, 0.85, 8
# Some users have only which pixels are inked. That hides the rule, so both get an even share.
_BINARY_SHARE_OF_TEN, _BINARY_SHARE_OF_WHOLE, _BINARY_SHARE_OF_OTHERS = 0.06, 0.4, 0.15
_PATCHED_SHARE_OF_WHOLE = 0.3


def epochs_of_masks(digits: Array, seed: int, epochs: range) -> Iterator[Array]:
    """A mask of each digit for each epoch, in bytes, that depends only on the seed and epoch."""
    current = None
    for epoch in epochs:
        if (period := epoch // _EPOCHS_PER_WARP) != current:
            current = period
            plain = period % _WARPS_PER_PLAIN == 0
            images = digits if plain else warp(digits, np.random.default_rng([seed, 0, period]))
            maskers = Masker(images, 127), Masker(images, 0)
        yield _draw(images, *maskers, np.random.default_rng([seed, 1, epoch]))


def _draw(images: Array, bright: Masker, nonzero: Masker, rng: np.random.Generator) -> Array:
    size = len(images)
    counts = rng.choice(list(_COUNT_SHARES), size, p=list(_COUNT_SHARES.values()))
    any_count = (_MOST_SCATTERED ** rng.random(size) ** _SKEW_TO_FEW).astype(int)
    counts = np.where(counts == _ANY_COUNT, any_count, counts)
    ten, few, whole = counts == 10, counts <= _FEW, counts == PIXELS

    shares = _BINARY_SHARE_OF_TEN, _BINARY_SHARE_OF_WHOLE
    binary = rng.random(size) < np.select([ten, whole], shares, _BINARY_SHARE_OF_OTHERS)
    shares = _NONZERO_SHARE_OF_TEN, _NONZERO_SHARE_OF_FEW
    from_nonzero = rng.random(size) < np.select([ten & ~binary, few & ~binary], shares, 0.5)

    masks: Array = bright.draw(counts * (~whole & ~from_nonzero), rng)
    masks |= nonzero.draw(counts * (~whole & from_nonzero), rng)
    masks[whole] = images[whole]
    patched = whole & (rng.random(size) < _PATCHED_SHARE_OF_WHOLE)
    masks[patched] = hide_patches(masks[patched], rng)
    thresholds = np.where(from_nonzero[binary], 0, 127)[:, None]
    masks[binary] = (masks[binary] > thresholds) * np.uint8(255)
    return masks


def warp(digits: Array, rng: np.random.Generator) -> Array:
    """Slightly stretched, slanted and shifted. Interpolating would change the grey levels."""
    linear = np.eye(2) + rng.normal(0, _WARP_SPREAD, (len(digits), 2, 2))
    centre = 0.5  # Of mass, in pixels from the middle of the frame. It stays in place.
    shift = centre * (1 - linear.sum(axis=2)) + rng.uniform(
        -_WARP_SHIFT, _WARP_SHIFT, (len(digits), 2)
    )
    matrices = torch.from_numpy(np.dstack([linear, shift * 2 / SIDE])).float()
    images = torch.from_numpy(digits).reshape(-1, 1, SIDE, SIDE)
    warped = []
    for chunk, matrix in zip(images.split(_WARP_CHUNK), matrices.split(_WARP_CHUNK), strict=True):
        grid = affine_grid(matrix, list(chunk.shape), align_corners=False)
        warped.append(grid_sample(chunk.float(), grid, "nearest", align_corners=False).byte())
    return torch.cat(warped).reshape(-1, PIXELS).numpy()
