"""Masked matches, whichever side is the sparse one."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from runtime.contract import Array

from .chance import Chance, chances_for_masks, chances_for_wholes
from .exact import NO_MATCH, first_copies
from .sides import Collection
from .tracing import SourceIndex, split_sparse


@dataclass(frozen=True)
class MaskedMatches:
    """For each query: a reference that fits, whether others do, and whether it is beyond chance.

    `expected` is None unless one side has masks and the other whole images.
    """

    rows: Array
    ambiguous: Array
    beyond_chance: Array
    expected: float | None


def find_masked(queries: Array, references: Collection) -> MaskedMatches:
    # Copies of a query are one trial of chance, not several.
    distinct, copy_of = np.unique(first_copies(queries, queries), return_inverse=True)
    queries, levels = queries[distinct], references.levels
    sparse_queries, whole_queries = split_sparse(queries)
    sparse_references, whole_references = split_sparse(levels)
    first_by_part = np.full((len(queries), len(references.names)), len(references))
    fits, beyond_chance = np.zeros(len(queries), np.int64), np.zeros(len(queries), bool)
    expected = []

    def record(pairs: Iterable[tuple[Array, Array]], tried: Array, chances: list[Chance]) -> None:
        for query_rows, rows in pairs:
            np.minimum.at(first_by_part, (query_rows, references.locate(rows)[0]), rows)
            np.add.at(fits, query_rows, 1)
        matched = fits[tried] > 0
        for chance in chances:
            beyond_chance[tried] |= matched & chance.among & chance.is_exceeded_by(matched)
        expected.append(chances[0].expected)

    if len(sparse_queries) and len(whole_references):
        # A decoy would fit its source's copies, and pass that off as chance.
        wholes = levels[whole_references]
        sources = whole_references[np.unique(first_copies(wholes, wholes))]
        masks, index = queries[sparse_queries], SourceIndex(levels[sources])
        pairs = ((sparse_queries[mask], sources[whole]) for mask, whole in index.fits(masks))
        record(pairs, sparse_queries, chances_for_masks(masks, index))
    if len(whole_queries) and len(sparse_references):
        masks, index = levels[sparse_references], SourceIndex(queries[whole_queries])
        pairs = (
            (whole_queries[whole], sparse_references[mask]) for mask, whole in index.fits(masks)
        )
        record(pairs, whole_queries, chances_for_wholes(masks, index))
        # Several masks of one whole query are so many proofs, not rival sources.
        fits[whole_queries] = fits[whole_queries].clip(max=1)

    rows = np.where(fits > 0, _from_likeliest_part(first_by_part, len(references)), NO_MATCH)
    total = sum(expected) if expected else None
    return MaskedMatches(rows[copy_of], fits[copy_of] > 1, beyond_chance[copy_of], total)


def _from_likeliest_part(first_by_part: Array, absent: int) -> Array:
    """Where a mask fits in several parts, the one that most masks fit in is the better guess."""
    found = first_by_part != absent
    parts = (found * found.sum(axis=0)).argmax(axis=1)
    return np.asarray(first_by_part[np.arange(len(parts)), parts])
