"""Join the matches within one set into groups of copies."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from runtime.contract import Array

from .altered import find_altered
from .exact import NO_MATCH
from .images import ImageSet
from .matches import Kind, Matches

ORIGINALS = "originals"  # The array that holds the whole image behind each row's mask.


class _Link(NamedTuple):
    row: int
    kind: Kind
    change: str


def find_originals(images: ImageSet) -> Array:
    """For each row of the split `originals`, the row that it belongs to; else `NO_MATCH`."""
    owners = np.full(len(images), NO_MATCH)
    if ORIGINALS in images.names and len(images.names) == 2:
        number = images.names.index(ORIGINALS)
        originals, others = images.rows_of(number), images.rows_of(1 - number)
        if len(originals) == len(others):
            owners[originals] = others
    return owners


def group_copies(matches: Matches, altered: bool, threads: int) -> list[Array]:
    """The groups, each with the image to keep first. `matches` is left with the others' links."""
    images, links = matches.queries, _find_links(matches, altered, threads)
    ambiguous = matches.ambiguous.copy()
    matches.record(Kind.NONE, np.flatnonzero(matches.is_leak), NO_MATCH, is_leak=False)

    # A whole image is kept before a mask, and then one that is trained on before one that is not.
    rows = np.array(sorted(links), np.int64)
    is_held_out = np.array(["train" not in name for name in images.names])[images.locate(rows)[0]]
    is_mask = np.isin(rows, images.mask_rows)
    groups, seen = [], set()
    for kept in rows[np.lexsort((is_held_out, is_mask))].tolist():
        if kept in seen:
            continue
        group = [kept]
        seen.add(kept)
        matches.record(Kind.NONE, kept, NO_MATCH, is_leak=False)
        for member in group:  # It grows as it is read, so this is a breadth-first search.
            for link in links[member]:
                if link.row not in seen:
                    seen.add(link.row)
                    group.append(link.row)
                    matches.record(link.kind, link.row, member)
                    matches.changes[link.row] = link.change
        groups.append(np.array(group))
    matches.ambiguous = ambiguous & (matches.kinds == Kind.MASKED)
    return sorted(groups, key=min)


def _find_links(matches: Matches, altered: bool, threads: int) -> dict[int, list[_Link]]:
    """Each row's links, in both directions."""
    images = matches.queries
    pairs = [
        (row, int(matches.rows[row]), Kind(matches.kinds[row]), "")
        for row in np.flatnonzero(matches.is_leak).tolist()
    ]
    is_doubted = (matches.kinds == Kind.NEAR) & ~matches.is_leak
    if altered or is_doubted.any():
        rows = images.whole_rows
        rows = rows[~matches.is_leak[rows]]  # An exact or near copy is in its source's group.
        found = find_altered(images, rows, images, rows, threads)
        ends = zip(found.queries.tolist(), found.references.tolist(), found.changes, strict=True)
        for one, other, change in ends:
            if is_doubted[later := max(one, other)] and matches.rows[later] == min(one, other):
                pairs.append((one, other, Kind.NEAR, ""))
            elif altered:
                pairs.append((one, other, Kind.ALTERED, change))

    owners = find_originals(images)
    links = defaultdict(list)
    for one, other, kind, change in pairs:
        if owners[one] != other and owners[other] != one:
            links[one].append(_Link(other, kind, change))
            links[other].append(_Link(one, kind, change))
    return links
