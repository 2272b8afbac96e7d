"""Recover the exact pixels of pictures of the 28×28 grid, without shifting or resampling them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..background import BORDER, USUALLY_LIT, background_fault
from ..contract import PIXELS, SIDE, Array, Levels
from ..masks import count_by_row, is_whole
from .pixels import WHITE

_SPECKLE = 4  # Compression noise stays below the brightest ink divided by this.
_LOUDEST_BLANK = 25  # A picture with no more contrast than this may be just noise.
_STRAY_PIXELS = 20  # No MNIST digit has this many faint pixels away from its strokes.
_PURE_PAPER = 3  # Paper within this many levels of black or white was not scanned.
_MOST_BORDER_INK = 0.4  # With a larger fraction inked, the border's median may not be paper.
_EDGE_ROWS = np.r_[:4, -5:-1]  # Each is paired with the next, to catch tilted lines.
_EDGE_LINE = 22  # A run this long is a printed line: MNIST's digits span at most 20.
_MASK_CONTRAST = 100  # Dots on noisy paper are a mask only with more contrast than this.
_ON_GRID = 0.95  # Block means keep this fraction of an enlarged JPEG mask's variance.


class Grid(NamedTuple):
    """A picture at 28×28, grey or RGB, and whether it came from a lossy format."""

    pixels: Levels
    lossy: bool


def find_grid(pixels: Levels, lossy: bool) -> Grid | None:
    """The picture at 28×28, if it has that size or was enlarged from it by an integer factor."""
    height, width = pixels.shape[:2]
    if height != width or width % SIDE:
        return None
    if (factor := width // SIDE) == 1:
        return Grid(pixels, lossy)
    sampled = pixels[::factor, ::factor]
    bands = pixels.reshape(SIDE, factor, -1)
    if (bands == sampled.repeat(factor, axis=1).reshape(SIDE, 1, -1)).all():
        return Grid(sampled, lossy)
    # JPEG makes the blocks uneven. Average them only for a mask, which cannot be read otherwise.
    means = bands.mean(axis=1, dtype=np.float32).reshape(SIDE, SIDE, factor, -1).mean(axis=2)
    ink, _ = _find_ink([small := np.rint(means).astype(np.uint8).reshape(sampled.shape)])
    is_mask = ink.max() > _MASK_CONTRAST and not is_whole(_strong(ink))[0]
    return (
        Grid(small, lossy) if is_mask and _variance(small) > _ON_GRID * _variance(pixels) else None
    )


def read_grids(grids: Sequence[Grid]) -> tuple[Levels, Array]:
    """Each grid as light ink on black, N×28×28, and which are really scans, not exact grids."""
    images, are_scans = np.zeros((len(grids), SIDE, SIDE), np.uint8), np.zeros(len(grids), bool)
    for axes in {grid.pixels.ndim for grid in grids}:
        rows = [row for row, grid in enumerate(grids) if grid.pixels.ndim == axes]
        ink, paper = _find_ink([grids[row].pixels for row in rows])
        lossy = np.array([grids[row].lossy for row in rows])
        images[rows], are_scans[rows] = _clean(ink, paper, lossy)
    return images, are_scans


def _find_ink(pictures: Sequence[Levels]) -> tuple[Levels, Levels]:
    """Each pixel's distance from the paper's colour, and that colour: the border's median."""
    levels = np.array(pictures).reshape(len(pictures), PIXELS, -1)
    levels = np.ascontiguousarray(levels.transpose(0, 2, 1))
    paper = np.sort(levels[..., BORDER], kind="stable")[..., len(BORDER) // 2, np.newaxis]
    ink = np.maximum(levels, paper) - np.minimum(levels, paper)
    room = np.maximum(paper, WHITE - paper)
    if (room < WHITE).any():
        ink = np.rint(ink * (np.float32(WHITE) / room)).astype(np.uint8)
    return ink.max(axis=1).reshape(-1, SIDE, SIDE), paper[..., 0]


def _clean(ink: Levels, paper: Levels, lossy: Array) -> tuple[Levels, Array]:
    """Remove compression noise, and flag scans. A noisy image keeps only its strokes' pixels."""
    strong = _strong(ink)
    near = _spread(strong)
    peaks = ink.max(axis=(1, 2))
    is_faint = (peaks > 0) & (peaks <= _LOUDEST_BLANK)
    are_scans = _has_ink_along_edges(strong) | (is_faint & paper.any(axis=1))
    noisy = np.flatnonzero(lossy | (_count((ink > 0) & ~near) >= _STRAY_PIXELS))
    if len(noisy):
        whole = is_whole(strong[noisy])
        is_pure = (np.minimum(paper, WHITE - paper)[noisy] <= _PURE_PAPER).all(axis=1)
        is_mask = ~whole & (peaks[noisy] > _MASK_CONTRAST)
        are_scans[noisy] |= ~(is_mask | (is_pure & whole & ~is_faint[noisy]))
        ink[noisy] *= np.where(whole[:, np.newaxis, np.newaxis], near[noisy], strong[noisy])
    for row in np.flatnonzero(_count(ink > 0) > USUALLY_LIT):
        are_scans[row] |= background_fault(ink[row]) is not None
    return ink, are_scans


def _has_ink_along_edges(strong: Array) -> Array:
    """Whether a printed box or a tight crop puts ink on the border, which should be paper."""
    on_border = strong.reshape(-1, PIXELS)[:, BORDER].mean(axis=1)
    views = strong, strong.swapaxes(1, 2)
    edges = np.hstack([view[:, _EDGE_ROWS] | view[:, _EDGE_ROWS + 1] for view in views])
    longest = edges.sum(axis=2, dtype=np.uint8).max(axis=1)
    return np.asarray((on_border > _MOST_BORDER_INK) | (longest >= _EDGE_LINE))


def _strong(ink: Levels) -> Array:
    return np.asarray(ink > ink.max(axis=(1, 2), keepdims=True) // _SPECKLE)


def _spread(marked: Array) -> Array:
    """Dilate by one pixel, diagonals included."""
    padded = np.zeros((len(marked), SIDE + 2, SIDE + 2), bool)
    padded[:, 1:-1, 1:-1] = marked
    stacked = padded[:, :-2] | padded[:, 1:-1] | padded[:, 2:]
    return np.asarray(stacked[..., :-2] | stacked[..., 1:-1] | stacked[..., 2:])


def _count(marked: Array) -> Array:
    return count_by_row(marked.reshape(-1, PIXELS))


def _variance(pixels: Levels) -> float:
    return float(sum(channel.var(dtype=np.float32) for channel in np.atleast_3d(pixels).T))
