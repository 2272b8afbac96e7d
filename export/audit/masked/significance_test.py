"""A binomial test of whether there are more masked matches than chance would give.

The chance rate is estimated with decoy masks: a decoy that fits any image other than its own source
does so by chance.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from runtime.contract import Array
from runtime.errors import needs_extra

from .decoy_masks import DecoySampler
from .mask_index import MaskIndex, PairBatches

# Masks are binned by their dimmest pixel, with these bin edges. The chance rate is estimated per
# bin, since saturated masks fit by chance most often.
_FLOORS = np.array([0, 127, 249, 254])
_BRIGHTNESSES = len(_FLOORS)
_GREY_BRIGHTNESSES = 2
_DECOYS_PER_MASK = 3
_FEWEST_DECOYS, _MOST_DECOYS = 10_000, 40_000
_VALUES_AT_ONCE = 8_000_000
_DOMAIN_SHIFT_ODDS = 1.3  # Data from other writers may match by chance with odds this much higher.
_SIGNIFICANCE = 1e-3


@dataclass(frozen=True)
class ChanceEstimate:
    """Of the queries marked in `among`, `expected` would match by chance."""

    among: Array
    expected: float
    masks_per_decoy: float

    def is_exceeded_by(self, is_matched: Array) -> bool:
        trials, matches = self.among.sum(), is_matched[self.among].sum()
        standard_error = (self.expected * self.masks_per_decoy) ** 0.5
        at_most = self.expected + 2 * standard_error + self.masks_per_decoy
        if matches <= at_most:
            return False
        with needs_extra("cli"):
            from scipy.special import bdtrc
        odds = _DOMAIN_SHIFT_ODDS * at_most / (trials - at_most)
        probability_of_so_many = bdtrc(matches - 1, trials, odds / (1 + odds))
        return bool(probability_of_so_many < _SIGNIFICANCE)


def chances_for_masks(masks: Array, index: MaskIndex) -> list[ChanceEstimate]:
    """Two estimates for query masks: over all of them, and over those with a grey pixel.

    Masks with a grey pixel seldom fit by chance, so a small leak is easier to detect among them.
    """
    count = int(np.clip(_DECOYS_PER_MASK * len(masks), _FEWEST_DECOYS, _MOST_DECOYS))
    drawn, fitted = np.zeros(_BRIGHTNESSES), np.zeros(_BRIGHTNESSES)
    for brightnesses, pairs in _decoy_fits(masks, index, count):
        fits = np.zeros(len(brightnesses), bool)
        for decoy_rows, _ in pairs:
            fits[decoy_rows] = True
        np.add.at(drawn, brightnesses, 1)
        np.add.at(fitted, brightnesses, fits)
    weights = _masks_per_decoy(masks, drawn)
    chances = []
    for limit in (_BRIGHTNESSES, _GREY_BRIGHTNESSES):
        expected = float(weights[:limit] @ fitted[:limit])
        chances.append(
            ChanceEstimate(_brightnesses(masks) < limit, expected, weights[:limit].max())
        )
    return chances


def chances_for_whole_images(masks: Array, index: MaskIndex) -> list[ChanceEstimate]:
    """The estimate for whole queries: how many some unrelated mask would fit."""
    count = max(_DECOYS_PER_MASK * len(masks), _FEWEST_DECOYS)
    drawn, fitted = np.zeros(_BRIGHTNESSES), np.zeros((len(index.images), _BRIGHTNESSES))
    for brightnesses, pairs in _decoy_fits(masks, index, count):
        np.add.at(drawn, brightnesses, 1)
        for decoy_rows, image_rows in pairs:
            np.add.at(fitted, (image_rows, brightnesses[decoy_rows]), 1)
    # For each image, the probability that no mask fits it, in a set as large as the real one.
    weights = _masks_per_decoy(masks, drawn)
    spared = ((1 - weights.clip(max=1)) ** fitted).prod(axis=1)
    return [ChanceEstimate(np.ones(len(spared), bool), float((1 - spared).sum()), weights.max())]


def _decoy_fits(masks: Array, index: MaskIndex, count: int) -> Iterator[tuple[Array, PairBatches]]:
    """Batches of decoys: their brightness bins, and the unrelated images that they fit."""
    # Masking uses one threshold for all images, so the decoys do too.
    sampler = DecoySampler(index.images, int(_FLOORS[_brightnesses(masks).min()]))
    step = _VALUES_AT_ONCE // masks.shape[1]
    for start in range(0, count, step):
        decoys, sources = sampler.sample_like(masks, min(step, count - start))
        yield _brightnesses(decoys), _by_chance(index.fits(decoys), sources)


def _by_chance(pairs: PairBatches, sources: Array) -> PairBatches:
    for decoy_rows, image_rows in pairs:
        is_unrelated = image_rows != sources[decoy_rows]
        yield decoy_rows[is_unrelated], image_rows[is_unrelated]


def _brightnesses(masks: Array) -> Array:
    just_under_faintest = (masks - np.uint8(1)).min(axis=1)  # Zeros wrap round to 255.
    return np.asarray(np.searchsorted(_FLOORS, just_under_faintest, side="right") - 1)


def _masks_per_decoy(masks: Array, drawn: Array) -> Array:
    counts = np.bincount(_brightnesses(masks), minlength=_BRIGHTNESSES)
    return np.asarray(counts / np.maximum(drawn, 1))
