"""The gate's training data: both models' own examples, and thin, broken or speckled strokes."""

from collections.abc import Iterator

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn.functional import affine_grid, grid_sample

from runtime.contract import DIGITS, PIXELS, SIDE, Array, Digits

from ...data.fonts import find_fonts
from ...data.mask_sampling import Masker
from ..digits import degrading
from ..digits.sampling import epochs_of_examples
from ..digits.warping import warp
from ..points import sampling as points_sampling
from ..training.occlusion import hide_patches
from ..training.recipe import Epoch

_FEWEST_PIXELS = 11  # With fewer, the gate is not asked.
# For each draw of masks. A sparse mask looks like a badly broken stroke, but is commoner in use.
_MOST_PIXELS = 150, 150, 60, 25
_SIZES = 0.45, 1.35
_DIGIT_SHARE = 0.6  # Of the grid's side: about what a digit of MNIST spans.
_CHUNK = 1024


def gate_examples(digits: Array, labels: Digits, seed: int) -> Iterator[Epoch]:
    """Sets of examples with ten target probabilities each, from rows of 784 bytes."""
    rng, targets = np.random.default_rng(seed), np.eye(DIGITS, dtype=np.float32)[labels]
    yield from epochs_of_examples(digits, labels, find_fonts(None), seed, range(1))
    # `points` has memorised some of the digits themselves, and would seem too reliable on them.
    unseen = points_sampling.warp(digits, rng)
    yield Epoch(unseen, targets)
    yield Epoch(hide_patches(unseen, rng), targets)
    for most in _MOST_PIXELS:
        yield Epoch(_masks(unseen, most, rng), targets)
    for change in (_spoil, _spoil, _relocate):
        chunks = torch.from_numpy(digits).reshape(-1, SIDE, SIDE).split(_CHUNK)
        changed = torch.cat([change(chunk / 255, rng) for chunk in chunks])
        yield Epoch((changed * 255).round().byte().reshape(-1, PIXELS).numpy(), targets)


def _relocate(images: Tensor, rng: Generator) -> Tensor:
    """Each digit at any size, anywhere on the grid. There `points` is often sure, and wrong."""
    sizes = rng.uniform(*_SIZES, (len(images), 1)) * rng.lognormal(0, 0.08, (len(images), 2))
    room = (1 - sizes * _DIGIT_SHARE).clip(0.15)  # In half sides of the grid.
    matrices = np.zeros((len(images), 2, 3), np.float32)
    matrices[:, [0, 1], [0, 1]] = 1 / sizes
    matrices[:, :, 2] = rng.uniform(-room, room) / sizes
    grid = affine_grid(torch.from_numpy(matrices), [len(images), 1, SIDE, SIDE], False)
    return grid_sample(images[:, None], grid, align_corners=False)[:, 0]


def _masks(digits: Array, most_pixels: int, rng: Generator) -> Array:
    """Half from the bright pixels and half from the nonzero ones. Some are cut to 0 and 1."""
    counts = np.exp(rng.uniform(np.log(_FEWEST_PIXELS), np.log(most_pixels), len(digits))).astype(
        int
    )
    is_bright, is_binary = rng.random((2, len(digits))) < [[0.5], [0.3]]
    masks: Array = Masker(digits, 127).draw(counts * is_bright, rng)
    masks |= Masker(digits, 0).draw(counts * ~is_bright, rng)
    masks[is_binary] = (masks[is_binary] > 0) * np.uint8(255)
    return masks


def _spoil(images: Tensor, rng: Generator) -> Tensor:
    """Any mixture of warped, moved, thin, broken, speckled and dim."""

    def sometimes(chance: float, changed: Tensor) -> Tensor:
        return torch.where(uniform(0, 1) < chance, changed, images)

    def uniform(low: float, high: float) -> Tensor:
        return torch.from_numpy(rng.uniform(low, high, (len(images), 1, 1))).float()

    def noise() -> Tensor:
        return torch.from_numpy(rng.random(tuple(images.shape), np.float32))

    images = sometimes(0.3, warp(images, 0.5, rng).clamp(0, 1))
    shifts = rng.integers(-3, 4, (len(images), 2)).tolist()
    moved = [image.roll(shift, (0, 1)) for image, shift in zip(images, shifts, strict=True)]
    images = sometimes(0.5, torch.stack(moved))
    images = sometimes(0.45, degrading.skeletonise(images, rng))
    images = sometimes(0.5, images * (noise() > uniform(0, 0.6)))
    specks = (noise() < uniform(0, 0.03)) * (noise() + uniform(0, 2)).clamp(max=1)
    images = sometimes(0.3, torch.maximum(images, specks))
    return sometimes(0.15, images * uniform(0.1, 1))
