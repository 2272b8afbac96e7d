"""Match masks with whole images, whichever side the masks are on."""

from dataclasses import dataclass

import numpy as np

from runtime.contract import Array

from ..pixelwise.hash_join import NO_MATCH, distinct_rows, first_copies
from .mask_index import MaskIndex, PairBatches
from .significance_test import ChanceEstimate, chances_for_masks, chances_for_whole_images


@dataclass(frozen=True)
class MaskedMatches:
    """Per query: a reference that fits, whether several do, and whether that is significant."""

    rows: Array
    ambiguous: Array
    beyond_chance: Array
    expected: float


def find_masked(
    queries: Array, references: Array, splits: Array, *, queries_are_masks: bool
) -> MaskedMatches:
    """Match flat masks with flat whole images. `splits` gives each reference's split."""
    # Duplicate queries are not independent trials, so each counts once.
    distinct, copy_of = np.unique(first_copies(queries, queries), return_inverse=True)
    queries = queries[distinct]
    if queries_are_masks:
        # Drop duplicate references, or a decoy that fits a copy of its source would count as
        # chance.
        sources = distinct_rows(references)
        index = MaskIndex(references if len(sources) == len(references) else references[sources])
        pairs = ((masks, sources[images]) for masks, images in index.fits(queries))
        chances = chances_for_masks(queries, index)
    else:
        index = MaskIndex(queries)
        pairs = ((images, masks) for masks, images in index.fits(references))
        chances = chances_for_whole_images(references, index)
    rows, fit_counts = _choose_fits(pairs, len(queries), splits)
    # A whole query that several masks fit is not ambiguous: each is more evidence.
    ambiguous = (fit_counts > 1) & queries_are_masks
    beyond_chance = _beyond_chance(fit_counts > 0, chances)
    return MaskedMatches(
        rows[copy_of], ambiguous[copy_of], beyond_chance[copy_of], chances[0].expected
    )


def _choose_fits(pairs: PairBatches, query_count: int, splits: Array) -> tuple[Array, Array]:
    """Each query's first fit, preferring the split with most matches; and its number of fits."""
    fit_counts, split_count = np.zeros(query_count, np.int64), int(splits.max()) + 1
    kept = [np.empty((2, 0), np.int64)]
    for queries, rows in pairs:
        np.add.at(fit_counts, queries, 1)
        kept.append(_first_of_each(queries * split_count + splits[rows], np.stack([queries, rows])))
    fits = np.concatenate(kept, axis=1)
    queries, rows = _first_of_each(fits[0] * split_count + splits[fits[1]], fits)

    popularity = np.bincount(splits[rows], minlength=split_count)
    order = np.argsort(-popularity[splits[rows]], kind="stable")
    queries, rows = _first_of_each(queries[order], np.stack([queries, rows])[:, order])
    chosen = np.full(query_count, NO_MATCH)
    chosen[queries] = rows
    return chosen, fit_counts


def _first_of_each(keys: Array, columns: Array) -> Array:
    """The first column with each key, in the order of the keys."""
    return np.asarray(columns[:, np.unique(keys, return_index=True)[1]])


def _beyond_chance(is_matched: Array, chances: list[ChanceEstimate]) -> Array:
    beyond = np.zeros(len(is_matched), bool)
    for chance in chances:
        if chance.is_exceeded_by(is_matched):
            beyond |= is_matched & chance.among
    return beyond
