"""Masked matches, whichever side is the sparse one."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from runtime.preprocess import Array

from .chance import Chance, chance_for_masks, chance_for_wholes
from .exact import NO_MATCH, first_copies
from .tracing import SourceIndex, split_sparse


@dataclass(frozen=True)
class MaskedMatches:
    """For each query: the first reference that fits, and how many different images do."""

    rows: Array
    fits: Array
    chance: Chance


def find_masked(queries: Array, references: Array) -> MaskedMatches:
    rows, fits = np.full(len(queries), len(references)), np.zeros(len(queries), np.int64)
    sparse_queries, whole_queries = split_sparse(queries)
    sparse_references, whole_references = split_sparse(references)
    chance = Chance()

    def record(pairs: Iterable[tuple[Array, Array]]) -> None:
        for query_rows, reference_rows in pairs:
            np.minimum.at(rows, query_rows, reference_rows)
            np.add.at(fits, query_rows, 1)

    if len(sparse_queries) and len(whole_references):
        masks, sources = queries[sparse_queries], np.unique(_firsts(references, whole_references))
        index = SourceIndex(references[sources])
        record((sparse_queries[mask], sources[whole]) for mask, whole in index.fits(masks))
        chance += chance_for_masks(masks, index)
    if len(whole_queries) and len(sparse_references):
        firsts = _firsts(queries, whole_queries)
        masks, sources = references[sparse_references], np.unique(firsts)
        index = SourceIndex(queries[sources])
        record((sources[whole], sparse_references[mask]) for mask, whole in index.fits(masks))
        # Several masks of one whole query are so many proofs, not rival sources.
        rows[whole_queries], fits[whole_queries] = rows[firsts], fits[firsts].clip(max=1)
        chance += chance_for_wholes(masks, index).repeated(len(whole_queries) / len(sources))
    return MaskedMatches(np.where(fits > 0, rows, NO_MATCH), fits, chance)


def _firsts(levels: Array, rows: Array) -> Array:
    """Each row's first copy. A decoy would fit its source's copies, and pass that off as chance."""
    images = levels[rows]
    return np.asarray(rows[first_copies(images, images)])
