"""How many masked matches honest data would give, and whether there are clearly more.

Decoys are drawn from the whole images as the real masks seem to have been: as many pixels, as
bright. A decoy that fits any image but its own source does so by chance.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from runtime.errors import needs_extra
from runtime.preprocess import Array

from ..masking import Masker
from .tracing import SourceIndex

# Masks are sorted into bands by their faintest pixel. The saturated ones fit by chance most often.
_BAND_FLOORS = np.array([0, 127, 249])
_DECOYS_PER_MASK = 3
_FEWEST_DECOYS, _MOST_DECOYS = 10_000, 40_000
_DECOYS_AT_ONCE = 10_000
_OTHER_WRITERS = 1.3  # How much higher the odds may be for honest data from another population.
_SIGNIFICANCE = 1e-3


@dataclass(frozen=True)
class Chance:
    """Of `trials` queries, `expected` would match by chance; allowing for error, `at_most`."""

    trials: int = 0
    expected: float = 0.0
    at_most: float = 0.0

    @classmethod
    def estimate(cls, trials: int, expected: float, masks_per_decoy: float) -> "Chance":
        error = 2 * (expected * masks_per_decoy) ** 0.5 + masks_per_decoy
        return cls(trials, expected, min(expected + error, trials))

    def __add__(self, other: "Chance") -> "Chance":
        return Chance(
            self.trials + other.trials, self.expected + other.expected, self.at_most + other.at_most
        )

    def repeated(self, times: float) -> "Chance":
        """For queries that each occur so many times, on average."""
        return Chance(round(self.trials * times), self.expected * times, self.at_most * times)

    def is_exceeded_by(self, matches: int) -> bool:
        if matches <= self.at_most:
            return False
        with needs_extra("cli"):
            from scipy.special import bdtrc
        odds = _OTHER_WRITERS * self.at_most / (self.trials - self.at_most)
        return bool(bdtrc(matches - 1, self.trials, odds / (1 + odds)) < _SIGNIFICANCE)


def chance_for_masks(masks: Array, index: SourceIndex) -> Chance:
    """When the queries are the masks: how many fit some unrelated whole image."""
    count = int(np.clip(_DECOYS_PER_MASK * len(masks), _FEWEST_DECOYS, _MOST_DECOYS))
    drawn, fitted = np.zeros((2, len(_BAND_FLOORS)))
    for bands, pairs in _decoy_fits(masks, index, count):
        fits = np.zeros(len(bands), bool)
        for decoy_rows, _ in pairs:
            fits[decoy_rows] = True
        np.add.at(drawn, bands, 1)
        np.add.at(fitted, bands, fits)
    weights = _masks_per_decoy(masks, drawn)
    return Chance.estimate(len(masks), float(weights @ fitted), weights.max())


def chance_for_wholes(masks: Array, index: SourceIndex) -> Chance:
    """When the queries are whole: how many are fitted by some unrelated mask."""
    count = max(_DECOYS_PER_MASK * len(masks), _FEWEST_DECOYS)
    drawn, fitted = np.zeros(len(_BAND_FLOORS)), np.zeros((len(index.wholes), len(_BAND_FLOORS)))
    for bands, pairs in _decoy_fits(masks, index, count):
        np.add.at(drawn, bands, 1)
        for decoy_rows, whole_rows in pairs:
            np.add.at(fitted, (whole_rows, bands[decoy_rows]), 1)
    # The odds that a set of decoys as large as the real one holds none of those that fit.
    weights = _masks_per_decoy(masks, drawn)
    spared = ((1 - weights.clip(max=1)) ** fitted).prod(axis=1)
    return Chance.estimate(len(spared), float((1 - spared).sum()), weights.max())


def _decoy_fits(
    masks: Array, index: SourceIndex, count: int
) -> Iterator[tuple[Array, Iterator[tuple[Array, Array]]]]:
    """Batches of decoys: their bands, and their chance fits as pairs of rows."""
    rng = np.random.default_rng(0)
    # One floor for all, as a masking rule has: saturated decoys then come from thick strokes too.
    floor, all_sizes = int(_BAND_FLOORS[_bands(masks).min()]), np.count_nonzero(masks, axis=1)
    for start in range(0, count, _DECOYS_AT_ONCE):
        sizes = rng.choice(all_sizes, min(_DECOYS_AT_ONCE, count - start))
        sources = rng.integers(len(index.wholes), size=len(sizes))
        decoys = Masker(index.wholes[sources], floor).draw(sizes, rng)
        alike = np.count_nonzero(decoys, axis=1) == sizes
        yield _bands(decoys[alike]), _by_chance(index.fits(decoys[alike]), sources[alike])


def _by_chance(
    pairs: Iterator[tuple[Array, Array]], sources: Array
) -> Iterator[tuple[Array, Array]]:
    for decoy_rows, whole_rows in pairs:
        unrelated = whole_rows != sources[decoy_rows]
        yield decoy_rows[unrelated], whole_rows[unrelated]


def _bands(masks: Array) -> Array:
    just_under_faintest = (masks - np.uint8(1)).min(axis=1)  # Zeros wrap round to 255.
    return np.asarray(np.searchsorted(_BAND_FLOORS, just_under_faintest, side="right") - 1)


def _masks_per_decoy(masks: Array, drawn: Array) -> Array:
    return np.asarray(np.bincount(_bands(masks), minlength=len(drawn)) / np.maximum(drawn, 1))
