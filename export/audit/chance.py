"""How many masked matches honest data would give, and whether there are clearly more.

Decoys are drawn from the whole images as the real masks seem to have been: as many pixels, as
bright, from digits of a like shape. A decoy that fits any image but its source does so by chance.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from runtime.contract import Array
from runtime.errors import needs_extra
from runtime.preprocess import count_by_row

from ..data.masking import Masker
from .tracing import SourceIndex

# Masks are sorted into bands by their faintest pixel. The saturated ones fit by chance most often.
_BAND_FLOORS = np.array([0, 127, 249, 254])
_GREY_BANDS = 2
_DECOYS_PER_MASK = 3
_FEWEST_DECOYS, _MOST_DECOYS = 10_000, 40_000
_DECOYS_AT_ONCE = 10_000
_CANDIDATE_SOURCES = 16
_ODDS_OF_INK = 20  # That a mask's pixel lies on the ink of a digit of a like shape, and not off it.
_OTHER_WRITERS = 1.3  # How much higher the odds may be for honest data from another population.
_SIGNIFICANCE = 1e-3


@dataclass(frozen=True)
class Chance:
    """Of the queries that `among` marks, `expected` would match by chance."""

    among: Array
    expected: float
    masks_per_decoy: float

    def is_exceeded_by(self, matched: Array) -> bool:
        trials, matches = self.among.sum(), matched[self.among].sum()
        error = 2 * (self.expected * self.masks_per_decoy) ** 0.5 + self.masks_per_decoy
        if matches <= (at_most := self.expected + error):
            return False
        with needs_extra("cli"):
            from scipy.special import bdtrc
        odds = _OTHER_WRITERS * at_most / (trials - at_most)
        return bool(bdtrc(matches - 1, trials, odds / (1 + odds)) < _SIGNIFICANCE)


def chances_for_masks(masks: Array, index: SourceIndex) -> list[Chance]:
    """When the queries are the masks: for them all, and for those with a grey pixel.

    Those seldom fit by chance, so a small leak shows among them that the rest would hide.
    """
    count = int(np.clip(_DECOYS_PER_MASK * len(masks), _FEWEST_DECOYS, _MOST_DECOYS))
    drawn, fitted = np.zeros((2, len(_BAND_FLOORS)))
    for bands, pairs in _decoy_fits(masks, index, count):
        fits = np.zeros(len(bands), bool)
        for decoy_rows, _ in pairs:
            fits[decoy_rows] = True
        np.add.at(drawn, bands, 1)
        np.add.at(fitted, bands, fits)
    weights = _masks_per_decoy(masks, drawn)
    return [
        Chance(_bands(masks) < top, float(weights[:top] @ fitted[:top]), weights[:top].max())
        for top in (len(_BAND_FLOORS), _GREY_BANDS)
    ]


def chances_for_wholes(masks: Array, index: SourceIndex) -> list[Chance]:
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
    return [Chance(np.ones(len(spared), bool), float((1 - spared).sum()), weights.max())]


def _decoy_fits(
    masks: Array, index: SourceIndex, count: int
) -> Iterator[tuple[Array, Iterator[tuple[Array, Array]]]]:
    """Batches of decoys: their bands, and their chance fits as pairs of rows."""
    rng = np.random.default_rng(0)
    # One floor for all, as a masking rule has: saturated decoys then come from thick strokes too.
    floor = int(_BAND_FLOORS[_bands(masks).min()])
    ink_counts = count_by_row(index.wholes > floor)
    for start in range(0, count, _DECOYS_AT_ONCE):
        models = masks[rng.integers(len(masks), size=min(_DECOYS_AT_ONCE, count - start))]
        sizes = np.count_nonzero(models, axis=1)
        sources = _likely_sources(models, index.wholes, floor, ink_counts, rng)
        alike = ink_counts[sources] >= sizes
        decoys = Masker(index.wholes[sources[alike]], floor).draw(sizes[alike], rng)
        yield _bands(decoys), _by_chance(index.fits(decoys), sources[alike])


def _likely_sources(
    masks: Array, wholes: Array, floor: int, ink_counts: Array, rng: np.random.Generator
) -> Array:
    """For each mask, one of a few random images, by how likely it is to give such a mask."""
    candidates = rng.integers(len(wholes), size=(len(masks), _CANDIDATE_SOURCES))
    owners, pixels = np.divmod(np.flatnonzero(masks != 0), masks.shape[1])
    sizes = np.bincount(owners)
    on_ink = wholes[candidates[owners], pixels[:, np.newaxis]] > floor
    hits = np.add.reduceat(on_ink, np.cumsum(sizes) - sizes, dtype=np.int64)
    room = ink_counts[candidates] + np.median(ink_counts) / _ODDS_OF_INK + 1
    likelihood = hits * np.log(_ODDS_OF_INK) - sizes[:, np.newaxis] * np.log(room)
    likelihood[ink_counts[candidates] < sizes[:, np.newaxis]] = -np.inf
    drawn = (likelihood + rng.gumbel(size=hits.shape)).argmax(axis=1)
    return np.asarray(candidates[np.arange(len(masks)), drawn])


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
