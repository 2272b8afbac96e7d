"""What has been matched so far, and the searches that add to it."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from runtime.contract import Array

from .altered import Windows, find_altered
from .exact import NO_MATCH, first_copies
from .images import ImageSet, Stack
from .masked import find_masked
from .near import near_limits
from .neighbours import ANY_DISTANCE, NeighbourIndex


class Kind(IntEnum):
    """How a query matches a reference, strongest first."""

    NONE = 0
    EXACT = 1
    MASKED = 2
    NEAR = 3
    ALTERED = 4


@dataclass(frozen=True)
class Neighbours:
    """Each query's nearest reference row, and the Euclidean distance in levels."""

    rows: Array
    distances: Array


class Matches:
    """For each query, its match. Each search looks only at the queries that are no leak yet.

    If the queries are the references, an exact or near copy is matched with an earlier row.

    Attributes:
        kinds, rows, changes, ambiguous, is_leak, expected_by_chance: As in `Audit`.
    """

    def __init__(self, queries: ImageSet, references: ImageSet, threads: int) -> None:
        self.queries, self.references, self._threads = queries, references, threads
        self.kinds = np.full(len(queries), Kind.NONE)
        self.rows = np.full(len(queries), NO_MATCH)
        self.changes = np.full(len(queries), "", object)
        self.ambiguous = np.zeros(len(queries), bool)
        self.is_leak = np.zeros(len(queries), bool)
        self.expected_by_chance: float | None = None

    def record(self, kind: Kind, queries: Array, rows: Array, is_leak: Array | bool = True) -> None:
        """Give some queries their references, in place of any match that they had."""
        self.kinds[queries], self.rows[queries] = kind, rows
        self.is_leak[queries], self.ambiguous[queries] = is_leak, False

    def add_exact(self) -> None:
        for queries, references in self._stacks_of_one_form():
            places = first_copies(queries.identities, references.identities)
            is_found = (places != NO_MATCH) & ~queries.is_blank
            if queries is references:
                is_found &= places != np.arange(len(places))
            self.record(Kind.EXACT, queries.rows[is_found], references.rows[places[is_found]])

    def add_masked(self, is_left_out: Array | None = None) -> None:
        """`is_left_out` marks references that no mask is to be traced to."""
        for queries, references in self._stacks_of_one_form():
            if self.is_leak[queries.rows].all():
                continue
            is_source = references.is_whole
            if is_left_out is not None:
                is_source &= ~is_left_out[references.rows]
            self._add_masked(queries, queries.is_mask, references, is_source, True)
            if queries is not references:
                self._add_masked(queries, queries.is_whole, references, references.is_mask, False)

    def _add_masked(
        self, queries: Stack, is_tried: Array, references: Stack, is_used: Array, are_masks: bool
    ) -> None:
        is_tried = is_tried & ~self.is_leak[queries.rows]
        if not is_tried.any() or not is_used.any():
            return
        tried, used = queries.rows[is_tried], references.rows[is_used]
        splits, _ = self.references.locate(used)
        found = find_masked(
            queries.flat[is_tried], references.flat[is_used], splits, queries_are_masks=are_masks
        )
        fits = found.rows != NO_MATCH
        self.record(Kind.MASKED, tried[fits], used[found.rows[fits]], found.beyond_chance[fits])
        self.ambiguous[tried] = found.ambiguous
        self.expected_by_chance = (self.expected_by_chance or 0.0) + found.expected

    def add_near(self, radius: float | None, neighbours: Neighbours | None = None) -> None:
        """`neighbours` saves a search, if they were found among the pixels as stored."""
        for queries, references in self._stacks_of_one_form():
            places = np.flatnonzero(~self.is_leak[queries.rows] & ~queries.is_blank)
            if queries.is_reduced or not len(places):
                continue
            tried, levels = queries.rows[places], queries.levels[places]
            limits = near_limits(levels, radius)
            if neighbours and _have_one_form(self.queries, self.references):
                rows = neighbours.rows[tried]
                is_near = np.rint(neighbours.distances[tried] ** 2) <= limits
            else:
                found, _ = NeighbourIndex(references.flat).search(
                    levels.reshape(len(levels), -1),
                    limits,
                    self._threads,
                    ends=places if queries is references else None,
                    any_will_do=True,
                )
                rows, is_near = references.rows[found], found != NO_MATCH
            self.record(Kind.NEAR, tried[is_near], rows[is_near])

    def add_altered(self) -> None:
        if self.is_leak.all():
            return
        tried = self.queries.rows_that("is_whole")
        sources = self.references.rows_that("is_whole")
        found = find_altered(
            self.queries, tried[~self.is_leak[tried]], self.references, sources, self._threads
        )
        queries, closest = np.unique(found.queries, return_index=True)
        self.record(Kind.ALTERED, queries, found.references[closest])
        self.changes[queries] = [found.changes[pair] for pair in closest]

    def find_neighbours(self) -> Neighbours:
        """Among the pixels as stored if all have one form, and else among grey thumbnails."""
        if _have_one_form(self.queries, self.references):
            [(query_stack, reference_stack)] = self._stacks_of_one_form()
            queries, references = query_stack.flat, reference_stack.flat
        else:
            side = Windows.suiting(self.queries, self.references).side
            queries, references = (
                each.thumbnails(side).reshape(len(each), -1)
                for each in (self.queries, self.references)
            )
        rows, squares = self.rows.copy(), np.zeros(len(queries), np.int64)
        tried = np.flatnonzero(self.kinds != Kind.EXACT)
        if len(tried):
            rows[tried], squares[tried] = NeighbourIndex(references).search(
                queries[tried], np.full(len(tried), ANY_DISTANCE), self._threads
            )
        return Neighbours(rows, np.sqrt(squares))

    def _stacks_of_one_form(self) -> Iterator[tuple[Stack, Stack]]:
        for form, queries in self.queries.stacks.items():
            if form in self.references.stacks:
                yield queries, self.references.stacks[form]


def _have_one_form(queries: ImageSet, references: ImageSet) -> bool:
    forms = {*queries.stacks, *references.stacks}
    return len(forms) == 1 and all(
        len(stack.rows) == len(images)
        for images in (queries, references)
        for stack in images.stacks.values()
    ) and bool(queries.stacks and references.stacks)
