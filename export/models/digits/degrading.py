"""Augmentations that imitate pens, scanners and crops. Each takes N×28×28 values, 0 to 1."""

from functools import cache

import numpy as np
import torch
from numpy.random import Generator
from PIL import Image
from scipy.ndimage import gaussian_filter1d
from torch import Tensor
from torch.nn.functional import pad

from runtime.contract import SIDE

from ..training.occlusion import hide_patches
from .network import brighten
from .warping import smooth_noise

_INK = 0.35
_BLURS = 0.5, 0.7, 0.9, 1.2
_COARSE_SIDES = 8, 9, 10, 11, 12, 14, 16, 20
_THINNING_ROUNDS = 3  # Each peels a pixel from both sides of a stroke.


def embolden(images: Tensor, rng: Generator) -> Tensor:
    """A broad pen: the ink spreads, and is cut off at a low level."""
    spread = brighten(_resample(images, _blurs()[1:], rng))
    return ((spread - _uniform(0.03, 0.25, images, rng)) * _uniform(2, 5, images, rng)).clamp(0, 1)


def sharpen(images: Tensor, rng: Generator) -> Tensor:
    """A fine pen: only a stroke's core is left."""
    core = brighten(images * _resample(images, _blurs()[1:3], rng))
    return core ** _uniform(1, 2.5, images, rng)


def skeletonise(images: Tensor, _: Generator) -> Tensor:
    """Strokes of 0 and 1 that are one pixel wide, by the thinning of Zhang and Suen."""
    ink = brighten(images) > _INK
    clockwise = (0, 1), (0, 2), (1, 2), (2, 2), (2, 1), (2, 0), (1, 0), (0, 0)
    for step in range(2 * _THINNING_ROUNDS):
        padded = pad(ink, (1, 1, 1, 1))
        ring = torch.stack([padded[:, y : y + SIDE, x : x + SIDE] for y, x in clockwise])
        neighbours = ring.sum(0, dtype=torch.uint8)
        runs = (ring & ~ring.roll(1, 0)).sum(0, dtype=torch.uint8)
        # Every other step peels from the opposite corner.
        north, east, south, west = ring.roll(4 * step, 0)[::2]
        exposed = ~(east & south & (north | west))
        ink &= ~(exposed & (runs == 1) & (neighbours >= 3) & (neighbours <= 6))
    return ink.float()


def blur(images: Tensor, rng: Generator) -> Tensor:
    """Out of focus."""
    return _resample(images, _blurs(), rng)


def coarsen(images: Tensor, rng: Generator) -> Tensor:
    """A small source such as 8×8, enlarged in blocks or smoothly. Such sources are often bold."""
    is_bold = _uniform(0, 1, images, rng) < 0.5
    return _resample(torch.where(is_bold, embolden(images, rng), images), _coarsenings(), rng)


def binarise(images: Tensor, rng: Generator) -> Tensor:
    """Only 0 and 1."""
    return (brighten(images) > _uniform(0.1, 0.65, images, rng)).float()


def fade(images: Tensor, rng: Generator) -> Tensor:
    """A pencil's uneven pressure and grain."""
    pressure = (smooth_noise(len(images), rng) * _uniform(0.1, 0.5, images, rng)).exp()
    return images * pressure * (1 - _grain(images, rng) * _uniform(0, 0.6, images, rng))


def soil(images: Tensor, rng: Generator) -> Tensor:
    """Faint noise on the paper, and a few specks."""
    paper = _grain(images, rng) ** 3 * _uniform(-0.1, 0.3, images, rng)
    specks = (_grain(images, rng) < _uniform(-0.01, 0.02, images, rng)) * _grain(images, rng)
    return torch.maximum(brighten(images), torch.maximum(paper, specks))


def rule(images: Tensor, rng: Generator) -> Tensor:
    """An underline, or what is left of a form's box on any side."""
    sides = enumerate(brighten(images).tensor_split(4))
    return torch.cat(
        [_underline(part.rot90(turns, (1, 2)), rng).rot90(-turns, (1, 2)) for turns, part in sides]
    )


def _underline(images: Tensor, rng: Generator) -> Tensor:
    rows, along = torch.arange(SIDE)[:, None], torch.arange(SIDE) - SIDE / 2
    lowest_ink = ((images > _INK) * rows).amax(dim=(1, 2), keepdim=True)
    middle = lowest_ink + _uniform(2.5, 7, images, rng) + along * _uniform(-0.06, 0.06, images, rng)
    line = (_uniform(0.7, 1.7, images, rng) - (rows - middle).abs()).clamp(0, 1)
    line *= (along - _uniform(-5, 5, images, rng)).abs() < _uniform(5, 20, images, rng)
    return torch.maximum(images, line * _uniform(0.3, 1.5, images, rng).clamp(max=1))


def hide(images: Tensor, rng: Generator) -> Tensor:
    """A side or a patch is missing."""
    return torch.from_numpy(hide_patches(images.numpy(), rng))


def scatter(images: Tensor, rng: Generator) -> Tensor:
    """A dense mask, under either rule, and now and then of 0 and 1."""
    least_ink = (_uniform(0, 1, images, rng) < 0.5) * 0.5
    shown = (images > least_ink + 0.02) & (_grain(images, rng) < _uniform(0.2, 1, images, rng))
    return shown * torch.where(_uniform(0, 1, images, rng) < 0.25, 1, images)


def _resample(images: Tensor, filters: Tensor, rng: Generator) -> Tensor:
    """Apply one of the 28×28 `filters` to each image's columns and rows."""
    chosen = filters[torch.from_numpy(rng.integers(len(filters), size=len(images)))]
    return chosen @ images @ chosen.mT


@cache
def _blurs() -> Tensor:
    identity = np.eye(SIDE, dtype=np.float32)
    filters = [gaussian_filter1d(identity, sigma, mode="constant") for sigma in _BLURS]
    return torch.from_numpy(np.stack(filters))


@cache
def _coarsenings() -> Tensor:
    identity, kinds = Image.fromarray(np.eye(SIDE, dtype=np.float32)), Image.Resampling
    filters = [
        np.asarray(identity.resize((SIDE, side), kinds.HAMMING).resize((SIDE, SIDE), enlarging))
        for side in _COARSE_SIDES
        for enlarging in (kinds.NEAREST, kinds.BILINEAR, kinds.BICUBIC)
    ]
    return torch.from_numpy(np.stack(filters))


def _uniform(low: float, high: float, images: Tensor, rng: Generator) -> Tensor:
    """One value for each image."""
    return torch.from_numpy(rng.uniform(low, high, (len(images), 1, 1))).float()


def _grain(images: Tensor, rng: Generator) -> Tensor:
    """One value from 0 to 1 for each pixel."""
    return torch.from_numpy(rng.random(tuple(images.shape), np.float32))
