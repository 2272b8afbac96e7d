"""The table of each query's best match, and the searches that fill it in."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from runtime.contract import Array

from .altered import DctWindows, Pairs, agree_as_stored, find_altered, score_pairs
from .images.image_set import ImageSet
from .images.image_stack import ImageStack
from .images.pixel_ops import grey_of, in_chunks
from .masked.mask_search import find_masked
from .pixelwise.chance_matches import (
    binary_matches_may_be_chance,
    masks_alike_by_chance,
    near_misses_explain,
)
from .pixelwise.hash_join import NO_MATCH, first_copies
from .pixelwise.near_threshold import NEAR_MISS, near_limits
from .pixelwise.nearest_neighbours import ANY_DISTANCE, NeighbourIndex


class Kind(IntEnum):
    """How a query matches a reference, strongest first."""

    NONE = 0
    EXACT = 1
    MASKED = 2
    NEAR = 3
    ALTERED = 4
    SIMILAR = 5  # Looks like a copy but is unproven, so never a leak.


@dataclass(frozen=True)
class Neighbours:
    """Each query's nearest reference row, and the Euclidean distance to it."""

    rows: Array
    distances: Array


class MatchTable:
    """Each query's best match so far. A search skips the queries that have already leaked.

    A match that chance could explain is recorded but *uncounted*: its `is_leak` is false. When a
    set is matched against itself, an exact or near copy points to an earlier row.

    Attributes:
        kinds, rows, changes, scores, ambiguous, is_leak, expected_by_chance: As in `Audit`.
    """

    def __init__(self, queries: ImageSet, references: ImageSet, threads: int) -> None:
        self.queries, self.references, self._threads = queries, references, threads
        self.kinds = np.full(len(queries), Kind.NONE)
        self.rows = np.full(len(queries), NO_MATCH)
        self.changes = np.full(len(queries), "", object)
        self.scores = np.zeros(len(queries))
        self.ambiguous = np.zeros(len(queries), bool)
        self.is_leak = np.zeros(len(queries), bool)
        self.expected_by_chance: float | None = None

    def record(
        self,
        kind: Kind | Array,
        queries: Array | int,
        rows: Array | int,
        is_leak: Array | bool = True,
    ) -> None:
        """Set the match of some queries, replacing any earlier one."""
        self.kinds[queries], self.rows[queries] = kind, rows
        self.is_leak[queries], self.ambiguous[queries] = is_leak, False
        self.changes[queries], self.scores[queries] = "", 1

    def _record_pairs(self, kind: Kind, pairs: Pairs) -> None:
        self.record(kind, pairs.queries, pairs.references, is_leak=kind != Kind.SIMILAR)
        self.changes[pairs.queries] = pairs.changes
        self.scores[pairs.queries] = score_pairs(self.queries, self.references, pairs)

    def add_exact(self) -> None:
        """Match identical pixels. Blank images match nothing."""
        for queries, references in self._same_shape_stacks():
            places = first_copies(queries.exact_keys, references.exact_keys)
            is_found = (places != NO_MATCH) & ~queries.is_blank
            if queries is references:
                is_found &= places != np.arange(len(places))
            self.record(Kind.EXACT, queries.rows[is_found], references.rows[places[is_found]])
            if queries is not references and is_found.any() and not queries.is_downscaled:
                self._discount_chance_exact(queries, references, is_found)

    def _discount_chance_exact(
        self, queries: ImageStack, references: ImageStack, is_found: Array
    ) -> None:
        if (is_found & queries.is_mask).any():
            masks, others = queries.flat[queries.is_mask], references.flat[references.is_mask]
            is_chance = masks_alike_by_chance(masks, others, is_found[queries.is_mask])
            self.is_leak[queries.rows[queries.is_mask][is_chance]] = False
        is_binary = queries.is_whole & queries.is_binary
        matched, others = queries.flat[is_binary & is_found], queries.flat[is_binary & ~is_found]
        if len(matched) and binary_matches_may_be_chance(matched, others, references.flat):
            self.is_leak[queries.rows[is_binary & is_found]] = False

    def add_masked(self, is_left_out: Array | None = None) -> None:
        """Match masks on either side with whole images, except those marked in `is_left_out`."""
        for queries, references in self._same_shape_stacks():
            if self.is_leak[queries.rows].all():
                continue
            is_source = references.is_whole
            if is_left_out is not None:
                is_source &= ~is_left_out[references.rows]
            self._add_masked(queries, queries.is_mask, references, is_source, True)
            if queries is not references:
                self._add_masked(queries, queries.is_whole, references, references.is_mask, False)

    def _add_masked(
        self,
        queries: ImageStack,
        is_tried: Array,
        references: ImageStack,
        is_used: Array,
        are_masks: bool,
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
        """Match within a Euclidean radius. Only the default radius is checked against chance."""
        is_open = ~self.is_leak & (self.kinds != Kind.EXACT)
        for queries, references in self._same_shape_stacks():
            places = np.flatnonzero(is_open[queries.rows] & ~queries.is_blank)
            if queries.is_downscaled or not len(places):
                continue
            tried, limits = queries.rows[places], near_limits(queries.levels[places], radius)
            reach = np.rint(limits * NEAR_MISS**2) if radius is None else limits
            if neighbours and _all_have_one_shape(self.queries, self.references):
                found, squares = neighbours.rows[tried], np.rint(neighbours.distances[tried] ** 2)
            else:
                ends = places if queries is references else None
                found, squares = NeighbourIndex(references.flat).search(
                    queries.flat[places], reach, self._threads, ends=ends, enough=limits
                )
            is_in_reach = (found != NO_MATCH) & (squares <= reach)
            is_near = is_in_reach & (squares <= limits)
            if radius is None:
                close = np.flatnonzero(is_near)
                is_near[close] = _agree(queries, places[close], references, found[close])
                close = close[~is_near[close]]
                self.add_similar(Pairs.of(tried[close], references.rows[found[close]]))
            self._record_pairs(Kind.NEAR, Pairs.of(tried[is_near], references.rows[found[is_near]]))
            if is_near.any() and near_misses_explain((is_in_reach & ~is_near).sum(), is_near.sum()):
                are_whole = queries.is_whole[places] & references.is_whole[found]
                self.is_leak[tried[is_near & are_whole]] = False

    def add_altered(self, only_uncounted: bool) -> None:
        """Match altered copies. An uncounted exact or near match counts if it is found here too."""
        is_uncounted = np.isin(self.kinds, (Kind.EXACT, Kind.NEAR)) & ~self.is_leak
        is_open = is_uncounted if only_uncounted else ~self.is_leak
        if not is_open.any():
            return
        tried = self.queries.whole_rows[is_open[self.queries.whole_rows]]
        sources = self.references.whole_rows
        found = find_altered(self.queries, tried, self.references, sources, self._threads)
        copies = found.take(found.is_copy).first_of_each_query()
        self.is_leak[copies.queries] = True
        self._record_pairs(Kind.ALTERED, copies.take(~is_uncounted[copies.queries]))
        self.add_similar(found)

    def add_similar(self, pairs: Pairs) -> None:
        """Give each query that is still unmatched its highest-scoring pair, as `SIMILAR`."""
        pairs = pairs.take(self.kinds[pairs.queries] == Kind.NONE)
        ranking = np.argsort(-score_pairs(self.queries, self.references, pairs), kind="stable")
        self._record_pairs(Kind.SIMILAR, pairs.take(ranking).first_of_each_query())

    def find_neighbours(self) -> Neighbours:
        """Search the stored pixels if all images have one shape, and otherwise grey thumbnails."""
        if _all_have_one_shape(self.queries, self.references):
            [(query_stack, reference_stack)] = self._same_shape_stacks()
            queries, references = query_stack.flat, reference_stack.flat
        else:
            side = DctWindows.for_sets(self.queries, self.references).side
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

    def _same_shape_stacks(self) -> Iterator[tuple[ImageStack, ImageStack]]:
        for key, queries in self.queries.stacks.items():
            if key in self.references.stacks:
                yield queries, self.references.stacks[key]


def _agree(
    queries: ImageStack, query_places: Array, references: ImageStack, places: Array
) -> Array:
    """Whether each close pair differs only by noise, with no local difference in content."""
    agree, start = np.empty(len(places), bool), 0
    for chunk in in_chunks(queries.levels[query_places]) if len(places) else ():
        run = slice(start, start + len(chunk))
        start = run.stop
        agree[run] = agree_as_stored(grey_of(chunk), grey_of(references.levels[places[run]]))
    return agree


def _all_have_one_shape(queries: ImageSet, references: ImageSet) -> bool:
    """Whether every row of both sets was read, and all the images have the same shape."""
    if len(queries.stacks) != 1 or queries.stacks.keys() != references.stacks.keys():
        return False
    [key] = queries.stacks
    return all(len(images.stacks[key].rows) == len(images) for images in (queries, references))
