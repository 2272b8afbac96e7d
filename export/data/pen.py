"""The pen, a generator of handwriting: labelled whole digits, drawn from stroke templates."""

from collections.abc import Sequence

import numpy as np

from runtime.contract import PIXELS, SIDE, Array, Digits, Levels

from .stroke_variation import DRAWN_AT_ONCE, PEN_WIDTH, Hand
from .styles import Style

# How far a stroke's edge wanders, in pixels. A network must not expect clean ones.
ROUGHNESS = 0.25
_GRAIN = 2  # Pixels between the bumps of an edge.


def draw(
    styles: Sequence[Style],
    count: int,
    rng: np.random.Generator,
    variation: float = 1.0,
    width: float = PEN_WIDTH,
) -> tuple[Levels, Digits]:
    """Draw digits in random order. Each digit that has a style is equally likely.

    Args:
        variation: A factor on how far drawings stray from their styles. 0 gives the styles.
        width: The median pen, in pixels.

    Returns:
        The images, count×28×28 in bytes, and their labels.
    """
    return draw_by_hand([Hand(style) for style in styles], count, rng, variation, width)


def draw_by_hand(
    hands: Sequence[Hand],
    count: int,
    rng: np.random.Generator,
    variation: float = 1.0,
    width: float = PEN_WIDTH,
) -> tuple[Levels, Digits]:
    """As `draw`, with hands that may have been fitted."""
    digits = np.array([hand.style.digit for hand in hands], np.int64)
    shares = np.array([hand.share for hand in hands], float)
    shares /= np.bincount(digits, shares)[digits]
    chosen = rng.choice(len(hands), count, p=shares / shares.sum())
    images = np.empty((count, PIXELS), np.uint8)
    for index, hand in enumerate(hands):
        rows = np.flatnonzero(chosen == index)
        for start in range(0, len(rows), DRAWN_AT_ONCE):
            batch = rows[start : start + DRAWN_AT_ONCE]
            depths = hand.depths(hand.latents(len(batch), rng, variation), width)
            images[batch] = grey_levels(depths + variation * _bumps(len(batch), rng)).T
    return images.reshape(-1, SIDE, SIDE), digits[chosen]


def grey_levels(depths: Array) -> Levels:
    """A pixel on the stroke's edge is half covered, and one half a pixel inside it is white."""
    return np.asarray(np.clip(255 * depths + 128, 0, 255), np.uint8)


def _bumps(count: int, rng: np.random.Generator) -> Array:
    """Smooth noise, 784×count: a coarse grid of random numbers, spread down and then across."""
    knots = np.arange(0, SIDE, _GRAIN)
    spreading = np.exp(-((np.arange(SIDE)[:, None] - knots) ** 2) / _GRAIN, dtype=np.float32)
    spreading /= np.linalg.norm(spreading, axis=1, keepdims=True)
    coarse = ROUGHNESS * rng.standard_normal((len(knots), len(knots) * count), np.float32)
    rows = (spreading @ coarse).reshape(SIDE, len(knots), count)
    return np.asarray(spreading @ rows).reshape(PIXELS, count)
