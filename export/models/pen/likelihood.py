"""How likely a mask is, if it was taken from one of many drawings."""

import numpy as np
from scipy import special

from ...data.stroke_variation import DRAWN_AT_ONCE, Hand

# A depth is kept in a byte, from 4 pixels outside the stroke (0) by way of its edge to 4 inside.
STEPS_PER_PIXEL, EDGE = 16, 64
CORE_LEVEL = 245  # From this grey level up, a pixel is somewhere in the stroke's core.
BLUR = 0.45  # How far, in pixels, a real stroke lies from that of a drawing that matches it.
STRAY = 0.002  # The weight of a pixel that is nowhere near the stroke.
BLUR_AREA = 10  # The pixels that the blur adds to a drawing's ink.
MOST_MISSED = 40  # A drawing that misses a mask by this much more than the best is passed over.


def pixel_log_weights() -> np.ndarray:
    """How well each grey level (a row) suits each depth (a column).

    A grey pixel is partly covered, so its level says how far it is from the stroke's edge.
    A white one says only that it is at least half a pixel inside.
    """
    levels, depths = np.arange(256)[:, None], (np.arange(256) - EDGE) / STEPS_PER_PIXEL
    error = (depths - (np.minimum(levels, CORE_LEVEL) / 255 - 0.5)) / BLUR
    weights = np.where(levels < CORE_LEVEL, np.exp(-(error**2) / 2), 2 * special.ndtr(error))
    return np.asarray(np.log(weights + STRAY), np.float32)


LOG_WEIGHTS = pixel_log_weights()


def sample_latents(hands: list[Hand], count: int, rng: np.random.Generator) -> list[np.ndarray]:
    """For each hand, the latents of its share of about `count` drawings."""
    total = sum(hand.share for hand in hands)
    return [hand.latents(1 + int(count * hand.share / total), rng) for hand in hands]


class Gallery:
    """Drawings of one digit. A row of `depths` is one pixel of them all, so a mask reads ten."""

    def __init__(self, hands: list[Hand], latents: list[np.ndarray]) -> None:
        batches = []
        for hand, columns in zip(hands, latents, strict=True):
            for start in range(0, columns.shape[1], DRAWN_AT_ONCE):
                steps = STEPS_PER_PIXEL * hand.depths(columns[:, start : start + DRAWN_AT_ONCE])
                batches.append(np.clip(steps + (EDGE + 0.5), 0, 255).astype(np.uint8))
        self.depths = np.hstack(batches)
        areas = np.hstack([(batch >= EDGE).sum(axis=0, dtype=np.uint16) for batch in batches])
        self.log_areas = np.log(areas + BLUR_AREA)

    def match(self, mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The drawings that come near a mask (784 grey levels), and its log-likelihood in each.

        A mask's pixels are picked from the ink at random, so each counts its weight over the
        drawing's area. Nearly all drawings miss them by far, and are not worth the arithmetic.
        """
        pixels = np.flatnonzero(mask)
        depths = self.depths[pixels]
        nearness = np.minimum(depths, np.full_like(self.depths[0], EDGE)).sum(0, dtype=np.uint16)
        near = np.flatnonzero(nearness >= int(nearness.max()) - MOST_MISSED)
        log_likelihoods = -len(pixels) * self.log_areas[near]
        for level, row in zip(mask[pixels], depths, strict=True):
            log_likelihoods += LOG_WEIGHTS[level].take(row.take(near))
        return near, log_likelihoods

    def evidence(self, mask: np.ndarray) -> float:
        """The logarithm of a mask's mean likelihood over all the drawings."""
        _, log_likelihoods = self.match(mask)
        best = log_likelihoods.max()
        return float(best + np.log(np.exp(log_likelihoods - best).sum() / len(self.log_areas)))
