"""Recover the 28×28 grid from a picture of it."""

import numpy as np

from ..contract import SIDE, Floats
from ..strokes import is_whole
from .ink import FAINTEST_INK, SPECKLE

_STRAY_PIXELS = 20  # No MNIST digit has this many faint pixels away from its strokes.
_FEWEST_DRAWN = 25  # A smaller clump of pixels may be a mask.
_BLOCK_NOISE = (
    0.05  # The share of an enlarged mask's energy that compression may move off its grid.
)


def find_grid(ink: Floats) -> Floats | None:
    height, width = ink.shape
    if (height, width) == (SIDE, SIDE):
        return ink
    if height % SIDE or width % SIDE:
        return None
    blocks = ink.reshape(SIDE, height // SIDE, SIDE, width // SIDE)
    if (blocks == blocks[:, :1, :, :1]).all():
        return blocks[:, 0, :, 0]
    # Compression ripples the blocks. Only a mask needs them back: strokes can be fitted instead.
    grid: Floats = blocks.mean(axis=(1, 3))
    on_grid = np.square(grid).mean() > (1 - _BLOCK_NOISE) * np.square(ink).mean()
    return grid if on_grid and not is_whole(grid > SPECKLE * grid.max()) else None


def remove_speckle(grid: Floats, lossy: bool) -> Floats:
    """A clean picture keeps its faint pixels; a speckled one, only those that edge a stroke."""
    strong = grid > max(SPECKLE * grid.max(), FAINTEST_INK * lossy)
    padded = np.zeros((SIDE + 2, SIDE + 2), bool)
    padded[1:-1, 1:-1] = strong
    beside = padded[:-2] | padded[1:-1] | padded[2:]
    near = beside[:, :-2] | beside[:, 1:-1] | beside[:, 2:]
    if not lossy and np.count_nonzero(grid[~near]) < _STRAY_PIXELS:
        return grid
    return np.where(near if is_whole(strong) else strong, grid, np.float32(0))


def is_misplaced_digit(grid: Floats) -> bool:
    """Whether these are strokes drawn on a 28×28 canvas, far from where MNIST would put them."""
    inked = grid > FAINTEST_INK
    rows, columns = grid.sum(axis=1), grid.sum(axis=0)
    size = max(np.count_nonzero(inked.any(axis=0)), np.count_nonzero(inked.any(axis=1)))
    offsets = np.arange(SIDE) - SIDE // 2
    centred = max(abs(rows @ offsets), abs(columns @ offsets)) <= 2 * rows.sum()
    return (
        not (centred and 12 <= size <= 24)
        and inked.sum() >= _FEWEST_DRAWN
        and bool(is_whole(inked)[0])
    )
