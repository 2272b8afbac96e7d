"""Draw digits as a pen would, sized and centred as MNIST's were."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import CubicSpline

from .styles import Style

SIDE, BOX = 28, 20  # A digit is fitted into the box, then centred in the image.
WIDTH = 2.35  # The usual pen, in pixels.
STEP = 0.35  # Between dabs of the pen, in a style's units.
BATCH = 256  # Drawings at a time, so that they stay in the processor's cache.


def draw(
    styles: Sequence[Style],
    count: int,
    rng: np.random.Generator,
    variation: float = 1.0,
    width: float = WIDTH,
) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
    """Draw `count` digits in random order, each digit of `styles` equally likely.

    `variation` scales how far a drawing strays from its style; `width` is the median pen, in pixels.
    Returns the images (count×28×28, 0 to 255) and their labels.
    """
    digits = np.array([style.digit for style in styles])
    shares = np.array([style.share for style in styles], float)
    shares /= np.bincount(digits, shares)[digits]
    chosen = rng.choice(len(styles), count, p=shares / shares.sum())
    images = np.empty((count, SIDE, SIDE), np.uint8)
    for index, style in enumerate(styles):
        strokes = [
            np.array([point.split(",") for point in stroke.split()], float)
            for stroke in style.path.split("|")
        ]
        points = np.concatenate(strokes)
        curve = _curve(strokes)
        gaps = ((points[:, None] - points) ** 2).sum(axis=2)
        kernel = 0.7**2 * np.exp(-gaps / 32) + 0.3**2 * np.exp(-gaps / 2)
        if style.digit == 1:
            kernel /= 4
        root = np.linalg.cholesky(kernel + 1e-6 * np.eye(len(points)))
        rows = np.flatnonzero(chosen == index)
        for start in range(0, len(rows), BATCH):
            batch = rows[start : start + BATCH]
            moves = variation * rng.standard_normal((2, len(points), len(batch)))
            x, y = curve @ (points.T[:, :, None] + root @ moves)
            wide, slant, tilt, bold = variation * rng.standard_normal((4, len(batch)))
            x = x * np.exp(0.18 * wide) - (0.17 + 0.27 * slant) * y
            y = y + 0.1 * tilt * x
            images[batch] = _centre(_ink(x, y, np.minimum(width * np.exp(0.25 * bold), BOX / 3)))
    return images, digits[chosen]


def _curve(strokes):
    from scipy.linalg import block_diag

    blocks = []
    for stroke in strokes:
        along = np.r_[0, np.linalg.norm(np.diff(stroke, axis=0), axis=1).cumsum()]
        dabs = np.linspace(0, along[-1], int(along[-1] / STEP) + 2)
        blocks.append(CubicSpline(along, np.eye(len(stroke)), bc_type="natural")(dabs))
    return block_diag(*blocks)


def _ink(x, y, width):
    x, y = x - x.min(axis=0), y - y.min(axis=0)
    scale = (BOX - width) / np.maximum(x.max(axis=0), y.max(axis=0))
    cells = np.arange(BOX, dtype=np.float32)[:, None] + 0.5
    across = (cells - np.float32(x * scale + width / 2)[:, None]) ** 2
    down = (cells - np.float32(y * scale + width / 2)[:, None]) ** 2
    nearest = np.full((BOX, BOX, len(width)), np.inf, np.float32)
    for dx, dy in zip(across, down):
        np.minimum(nearest, dy[:, None] + dx, out=nearest)
    return np.clip(np.float32(width / 2 + 0.5) - np.sqrt(nearest), 0, 1).transpose(2, 0, 1)


def _centre(ink):
    cells = np.arange(BOX)
    mass = ink.sum(axis=(1, 2))
    top = np.rint(SIDE / 2 - ink.sum(axis=2) @ cells / mass).astype(int)
    left = np.rint(SIDE / 2 - ink.sum(axis=1) @ cells / mass).astype(int)
    pages = np.zeros((len(ink), SIDE + 2 * BOX, SIDE + 2 * BOX), np.uint8)
    pages[:, BOX : 2 * BOX, BOX : 2 * BOX] = 255 * ink + 0.5
    windows = np.lib.stride_tricks.sliding_window_view(pages, (SIDE, SIDE), axis=(1, 2))
    return windows[np.arange(len(ink)), BOX - top, BOX - left]
