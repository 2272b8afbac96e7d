"""Sample decoy masks from the whole images, to estimate how often a mask fits by chance.

A decoy has as many pixels as a real mask, is as bright, and comes from an image of similar shape.
"""

import numpy as np

from runtime.contract import Array
from runtime.masks import count_by_row

_CANDIDATE_SOURCES = 16
_ODDS_OF_INK = 20  # That a mask's pixel falls on the ink of a similar image, rather than off it.


class DecoySampler:
    """Samples masks from the ink of `images`: the pixels whose value is above `floor`."""

    def __init__(self, images: Array, floor: int) -> None:
        self._images, self._floor = images, floor
        self._ink_counts = count_by_row(images > floor)
        self._rng = np.random.default_rng(0)

    def sample_like(self, masks: Array, count: int) -> tuple[Array, Array]:
        """Up to `count` decoys that resemble these masks, and each decoy's source row."""
        models = masks[self._rng.integers(len(masks), size=count)]
        sizes = count_by_row(models != 0).astype(np.int64)
        sources = self._likely_sources(models, sizes)
        has_enough_ink = self._ink_counts[sources] >= sizes
        sources = sources[has_enough_ink]
        return self._draw(sources, sizes[has_enough_ink]), sources

    def _likely_sources(self, masks: Array, sizes: Array) -> Array:
        """For each mask, draw one of a few random images, weighted by the mask's likelihood."""
        candidates = self._rng.integers(len(self._images), size=(len(masks), _CANDIDATE_SOURCES))
        owners, pixels = np.divmod(np.flatnonzero(masks != 0), masks.shape[1])
        is_on_ink = self._images[candidates[owners], pixels[:, np.newaxis]] > self._floor
        hits = np.add.reduceat(is_on_ink, np.cumsum(sizes) - sizes, dtype=np.int64)
        ink_counts = self._ink_counts[candidates]
        room = ink_counts + np.median(self._ink_counts) / _ODDS_OF_INK + 1
        log_likelihoods = hits * np.log(_ODDS_OF_INK) - sizes[:, np.newaxis] * np.log(room)
        log_likelihoods[ink_counts < sizes[:, np.newaxis]] = -np.inf
        # The Gumbel-max trick samples in proportion to the likelihoods.
        drawn = (log_likelihoods + self._rng.gumbel(size=hits.shape)).argmax(axis=1)
        return np.asarray(candidates[np.arange(len(masks)), drawn])

    def _draw(self, sources: Array, sizes: Array) -> Array:
        """Reveal random ink pixels until each mask has its number of distinct ones."""
        images, ink_counts = self._images[sources], self._ink_counts[sources].astype(np.int64)
        ink, starts = np.flatnonzero(images > self._floor), np.cumsum(ink_counts) - ink_counts
        masks, lacking = np.zeros_like(images), sizes.copy()
        while len(rows := np.flatnonzero(lacking)):
            pixels = ink[starts[rows] + self._rng.integers(ink_counts[rows])]
            lacking[rows] -= masks.take(pixels) == 0
            masks.put(pixels, images.take(pixels))
        return masks
