"""Cluster the matches within one set into groups: an image to keep, and its copies."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from runtime.contract import Array

from ..altered import Pairs, confirm_chained, find_altered, score_pairs
from ..images.image_set import ImageSet
from ..match_table import Kind, MatchTable
from ..pixelwise.hash_join import NO_MATCH
from ..pixelwise.near_threshold import are_near
from .keep_priority import sort_by_keep_priority

ORIGINALS = "originals"  # The array that holds the whole image behind each row's mask.
_IDENTITY = np.eye(3, dtype=np.float32)
_CHAIN_SLACK = 0.01  # A two-link chain's ends may score this much below what its links imply.


class _Link(NamedTuple):
    """An edge of the match graph: `row` copies another image, and `transform` maps it there."""

    row: int
    kind: Kind
    change: str
    score: float
    transform: Array


def find_originals(images: ImageSet) -> Array:
    """For each row of the split `originals`, the row of its own mask; elsewhere `NO_MATCH`."""
    owners = np.full(len(images), NO_MATCH)
    if ORIGINALS in images.names and len(images.names) == 2:
        number = images.names.index(ORIGINALS)
        originals, others = images.rows_of(number), images.rows_of(1 - number)
        if len(originals) == len(others):
            owners[originals] = others
    return owners


def group_copies(
    images: ImageSet, altered: bool, radius: float | None, threads: int
) -> tuple[MatchTable, list[Array]]:
    """Each copy's match with the kept image of its group; and the groups, kept image first.

    A search returns only a few matches per image, so it is repeated on the kept images until it
    finds no more.
    """
    grouper = _Grouper(images, radius, threads)
    first = last = grouper.search(images, altered)
    groups: dict[int, list[_Link]] = {}
    is_kept = np.ones(len(images), bool)
    while grouper.has_link_among(is_kept):
        groups = grouper.group()
        is_kept[:] = True
        is_kept[[link.row for group in groups.values() for link in group]] = False
        last = grouper.search(images.only(is_kept), altered)

    matches = MatchTable(images, images, threads)
    matches.expected_by_chance = first.expected_by_chance
    uncounted = np.flatnonzero((last.kinds != Kind.NONE) & ~last.is_leak)
    matches.record(last.kinds[uncounted], uncounted, last.rows[uncounted], is_leak=False)
    matches.changes[uncounted], matches.scores[uncounted] = (
        last.changes[uncounted],
        last.scores[uncounted],
    )
    for kept, group in groups.items():
        for link in group:
            matches.record(link.kind, link.row, kept)
            matches.changes[link.row], matches.scores[link.row] = link.change, link.score
    matches.ambiguous = first.ambiguous & (matches.kinds == Kind.MASKED)
    rows = [np.array([kept, *(link.row for link in group)]) for kept, group in groups.items()]
    return matches, sorted(rows, key=min)


class _Grouper:
    """Collects the match graph, and clusters it greedily around the images to keep."""

    def __init__(self, images: ImageSet, radius: float | None, threads: int) -> None:
        self._images, self._radius, self._threads = images, radius, threads
        self._owners = find_originals(images)
        self._links: dict[int, dict[int, _Link]] = defaultdict(dict)
        self._altered = Pairs.none()

    def search(self, images: ImageSet, altered: bool) -> MatchTable:
        """Add the links among these images. The returned table also has the uncounted matches."""
        matches = MatchTable(images, images, self._threads)
        matches.add_exact()
        matches.add_masked(is_left_out=self._owners != NO_MATCH)
        matches.add_near(self._radius)
        is_uncounted = (matches.kinds == Kind.NEAR) & ~matches.is_leak
        if altered or is_uncounted.any():
            rows = images.whole_rows
            rows = rows[~matches.is_leak[rows]]  # Exact and near copies are already linked.
            found = find_altered(images, rows, images, rows, self._threads)
            earlier, later = np.sort([found.queries, found.references], axis=0)
            is_near = found.is_copy & is_uncounted[later] & (matches.rows[later] == earlier)
            matches.is_leak[later[is_near]] = True
            if altered:
                self._add_altered(images, found.take(found.is_copy & ~is_near))
                # A pair may be found from either side, but is listed once.
                similar = found.take(~found.is_copy & (self._owners[later] != earlier))
                matches.add_similar(similar.from_later_rows())
        for row in np.flatnonzero(matches.is_leak).tolist():
            link = _Link(row, Kind(matches.kinds[row]), "", matches.scores[row], _IDENTITY)
            self._add(int(matches.rows[row]), link)
        return matches

    def _add_altered(self, images: ImageSet, copies: Pairs) -> None:
        self._altered = Pairs.join([self._altered, copies])
        links = _links_of(copies, score_pairs(images, images, copies))
        for source, link in zip(copies.references.tolist(), links, strict=True):
            self._add(source, link)

    def _add(self, source: int, link: _Link) -> None:
        if self._owners[source] != link.row and self._owners[link.row] != source:
            inverse = _IDENTITY if link.transform is _IDENTITY else np.linalg.inv(link.transform)
            self._links[source].setdefault(link.row, link)
            self._links[link.row].setdefault(source, link._replace(row=source, transform=inverse))

    def has_link_among(self, is_kept: Array) -> bool:
        """Whether any two of the marked rows are linked."""
        return any(is_kept[row] and is_kept[list(each)].any() for row, each in self._links.items())

    def group(self) -> dict[int, list[_Link]]:
        """For each kept row that has copies, the links from them to it."""
        rows = np.array(sorted(self._links), np.int64)
        groups, placed = {}, set()
        for kept in sort_by_keep_priority(self._images, rows, self._altered).tolist():
            if kept in placed:
                continue
            placed.add(kept)
            group = []
            joining = [link for link in self._links[kept].values() if link.row not in placed]
            tried = {link.row for link in joining}
            while joining:  # A copy of a copy joins only if it matches the kept image too.
                group += joining
                placed.update(link.row for link in joining)
                chains = {
                    second.row: (first, second)
                    for first in joining
                    for second in self._links[first.row].values()
                    if second.row not in placed
                    and (second.row not in tried or second.kind == Kind.EXACT)
                }
                tried.update(chains)
                joining = self._direct_links(kept, list(chains.values()))
            if group:
                groups[kept] = group
        return groups

    def _direct_links(self, kept: int, chains: list[tuple[_Link, _Link]]) -> list[_Link]:
        """Verify the far end of each two-link chain against the kept image, and link it if so."""
        links, doubtful, lowest_scores = [], [], []
        for first, second in chains:
            if second.kind == Kind.EXACT:
                links.append(first._replace(row=second.row))
            elif first.kind == Kind.EXACT:
                links.append(second)
            elif Kind.MASKED not in (first.kind, second.kind):
                doubtful.append(second._replace(transform=first.transform @ second.transform))
                lowest_scores.append(first.score + second.score - 1 - _CHAIN_SLACK)
        if not doubtful:
            return links
        images, rows = self._images, np.array([link.row for link in doubtful])
        transforms = np.stack([link.transform for link in doubtful])
        pairs = Pairs.of(rows, np.full(len(rows), kept), transforms)
        image = images.image(kept)
        is_near = np.array(
            [are_near(images.image(each.row), image, self._radius) for each in doubtful]
        )
        is_near &= (images.sizes[rows] == image.shape[:2]).all(axis=1)
        pairs = confirm_chained(images, pairs, np.where(is_near, 0, lowest_scores), self._threads)
        found = _links_of(pairs, score_pairs(images, images, pairs))
        for link, near, is_copy in zip(found, is_near, pairs.is_copy, strict=True):
            if near and (is_copy or self._radius is not None):
                links.append(link._replace(kind=Kind.NEAR, change=""))
            elif is_copy and len(self._altered):
                links.append(link)
        return links


def _links_of(pairs: Pairs, scores: Array) -> list[_Link]:
    fields = pairs.queries.tolist(), pairs.changes, scores.tolist(), pairs.transforms
    return [_Link(row, Kind.ALTERED, *rest) for row, *rest in zip(*fields, strict=True)]
