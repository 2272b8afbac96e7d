"""Geometric augmentation: random affine transforms and elastic distortion."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import grid_sample

from runtime.contract import SIDE, Array

_TURN, _SLANT, _STRETCH = 0.13, 0.13, 0.08  # Standard deviations, at full strength.
_SHIFT, _BEND = 0.8, 0.9  # The same, in pixels.
_KNOTS = 5  # Control points of the elastic distortion, along each side.
_MOVED_SHARE, _FARTHEST_MOVE = 0.2, 4.5
_RESIZED_SHARE, _SIZES = 0.12, (0.45, 1.35)
_CROPPED_SHARE, _CROP_HEIGHTS, _CROP_ASPECTS = 0.1, (19, SIDE), (0.55, 1.1)
_MOST_WIDENING = 2.5  # A bare 1 would become a block.
_INK = 0.25

_HALF = SIDE / 2
_POSITIONS = np.arange(SIDE) + 0.5 - _HALF  # Of pixels' centres, from the middle of the grid.


def warp(images: Tensor, strength: float, rng: np.random.Generator) -> Tensor:
    """Each N×28×28 image as another hand might write it, and some off centre, small or large."""
    count = len(images)
    strengths = strength * rng.uniform(0.3, 1.3, count)
    turn, slant = rng.normal(0, [[_TURN], [_SLANT]], (2, count)) * strengths
    cos, sin = np.cos(turn), np.sin(turn)
    linear = np.stack([cos, slant - sin, sin, cos], axis=1).reshape(count, 2, 2)
    sizes, centres = _placements(images.numpy(), rng)
    sizes *= np.exp(rng.normal(0, _STRETCH, (count, 2)) * strengths[:, None])
    centres += rng.normal(0, _SHIFT, (count, 2)) * strengths[:, None]

    # For each pixel, where in the source to read it: x, then y.
    plane = np.stack(np.meshgrid(_POSITIONS, _POSITIONS)).reshape(2, -1)
    sources = _floats(linear / sizes[:, :, None]) @ _floats(plane) + _floats(centres[:, :, None])
    bends = smooth_noise(2 * count, rng).reshape(sources.shape)
    sources += bends * _floats(_BEND * strengths[:, None, None])
    grid = (sources / _HALF).reshape(count, 2, SIDE, SIDE).permute(0, 2, 3, 1)
    return grid_sample(images[:, None], grid, align_corners=False)[:, 0]


def _placements(images: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """How much to enlarge each image along x and y, and which of its points goes in the middle."""
    count = len(images)
    inked = images > _INK
    spans = np.stack([inked.any(axis=1), inked.any(axis=2)], axis=1)
    first, last = spans.argmax(axis=2), SIDE - spans[..., ::-1].argmax(axis=2)
    extents, middles = last - first, (first + last) / 2 - _HALF
    kinds = rng.random((count, 1))
    cropped, resized = kinds < _CROPPED_SHARE, kinds > 1 - _RESIZED_SHARE

    # A tight crop fills the grid, whatever the digit's own proportions were.
    crops = rng.uniform(*_CROP_HEIGHTS, (count, 1)) / extents
    crops[:, 0] *= rng.uniform(*_CROP_ASPECTS, count)
    crops = np.minimum(crops, _MOST_WIDENING * crops.min(axis=1, keepdims=True))
    sizes = np.select([cropped, resized], [crops, rng.uniform(*_SIZES, (count, 1))], 1.0)

    # Small digits have the room to move further.
    reach = _FARTHEST_MOVE / sizes**2
    moved = ~cropped & (rng.random((count, 1)) < _MOVED_SHARE)
    return sizes, cropped * middles + moved * rng.uniform(-reach, reach)


def smooth_noise(count: int, rng: np.random.Generator) -> Tensor:
    """N×28×28 fields that vary slowly, with a standard deviation of 1."""
    gaps = (_POSITIONS[:, None] - np.linspace(-_HALF, _HALF, _KNOTS)) / (SIDE / _KNOTS)
    weights = np.exp(-(gaps**2))
    weights /= np.linalg.norm(weights, axis=1, keepdims=True)
    fields = _floats(rng.normal(size=(count, _KNOTS**2))) @ _floats(np.kron(weights, weights).T)
    return fields.reshape(count, SIDE, SIDE)


def _floats(values: Array) -> Tensor:
    return torch.from_numpy(values).float()
