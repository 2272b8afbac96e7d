"""The result of an audit."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from runtime.contract import Array
from runtime.readers import Unread

from .altered import DctWindows
from .grouping.duplicate_groups import ORIGINALS
from .images.image_set import NO_LABEL, ImageSet
from .images.pixel_ops import thumbnails_of
from .match_table import Kind, Neighbours

_QUANTILES = {"min": 0, "1%": 0.01, "25%": 0.25, "50%": 0.5, "75%": 0.75, "99%": 0.99, "max": 1}


@dataclass(frozen=True)
class Audit:
    """The matches that an audit found. Each array has one entry per query.

    Attributes:
        queries: The query images, with their labels and files.
        references: The reference images, with their labels and files.
        kinds: Each query's `Kind` of match.
        rows: The row of its match in the concatenated references, or -1.
        changes: For an altered copy or a similar pair, the change in words.
        scores: The correlation between its edges and its match's after alignment, from 0 to 1.
        ambiguous: Whether it is a mask that fits several different images.
        is_leak: Whether its match counts as a leak. One that chance could explain does not.
        expected_by_chance: How many masked matches to expect if nothing leaked; None if no mask was
            compared with a whole image.
        looked_for: The kinds of match that were searched for.
        neighbours: Each query's nearest neighbour, with `nearest=True`; otherwise None.
        unread: The files and arrays in the inputs that were not audited.
    """

    queries: ImageSet
    references: ImageSet
    kinds: Array
    rows: Array
    changes: Array
    scores: Array
    ambiguous: Array
    is_leak: Array
    expected_by_chance: float | None
    looked_for: Sequence[Kind]
    neighbours: Neighbours | None
    unread: Sequence[Unread]

    def count(self, kind: Kind) -> int:
        """How many queries have a match of this kind."""
        return int(np.count_nonzero(self.kinds == kind))

    @property
    def matched(self) -> Array:
        """The query rows with a match of any kind but `SIMILAR`."""
        return np.flatnonzero(~np.isin(self.kinds, (Kind.NONE, Kind.SIMILAR)))

    @property
    def similar(self) -> Array:
        """The query rows that only resemble a reference, with the highest score first."""
        rows = np.flatnonzero(self.kinds == Kind.SIMILAR)
        return np.asarray(rows[np.argsort(-self.scores[rows], kind="stable")])

    @property
    def leaked(self) -> Array:
        """The query rows that are leaks."""
        return np.flatnonzero(self.is_leak)

    @property
    def blank(self) -> Array:
        """The query rows that are all of one colour, and so match nothing."""
        return self.queries.blank_rows

    @property
    def label_conflicts(self) -> Array:
        """The leaked rows whose label differs from their source's. Ambiguous masks are left out."""
        rows = self.leaked[~self.ambiguous[self.leaked]]
        pairs = zip(self.queries.labels[rows], self.references.labels[self.rows[rows]], strict=True)
        return np.asarray(rows[[_are_comparable(*pair) and pair[0] != pair[1] for pair in pairs]])

    @cached_property
    def windows(self) -> DctWindows:
        """The thumbnail size and the shifts that the search for altered copies uses."""
        return DctWindows.for_sets(self.queries, self.references)

    def distance(self, query: int) -> float:
        """The Euclidean distance from a query to its match, or else to its nearest neighbour.

        Pixels run from 0 to 255. A masked match agrees on every visible pixel, so its distance is
        0. Images of different shapes are compared as grey thumbnails.
        """
        if self.kinds[query] in (Kind.EXACT, Kind.MASKED):
            return 0.0
        if self.kinds[query] == Kind.NONE and self.neighbours:
            return float(self.neighbours.distances[query])
        one, other = self.queries.image(query), self.references.image(self.rows[query])
        if one.shape != other.shape:
            one, other = (
                thumbnails_of(each[np.newaxis], self.windows.side) for each in (one, other)
            )
        return float(np.linalg.norm(one.astype(np.float64) - other))

    def summary(self) -> dict[str, Any]:
        """What `--json` prints."""
        names = self.references.names
        splits, _ = self.references.locate(self.rows[self.matched])
        summary = {
            "verdict": "leak" if len(self.leaked) else "clean",
            "queries": len(self.queries),
            "references": len(self.references),
            **{kind.name.lower(): self.count(kind) for kind in Kind if kind},
            "changes": dict(Counter(self.changes[self.kinds == Kind.ALTERED]).most_common()),
            "blank": len(self.blank),
            "expected_by_chance": round(self.expected_by_chance or 0.0, 2),
            "ambiguous": int(self.ambiguous.sum()),
            "leaked": len(self.leaked),
            "label_conflicts": len(self.label_conflicts),
            "by_reference": dict(
                zip(names, np.bincount(splits, minlength=len(names)).tolist(), strict=True)
            ),
            "looked_for": [kind.name.lower() for kind in self.looked_for],
            "unread": [each.name for each in self.unread],
        }
        if self.neighbours:
            summary["nearest"] = self._summarise(self.neighbours)
        return summary

    def _summarise(self, neighbours: Neighbours) -> dict[str, Any]:
        quantiles = np.quantile(neighbours.distances, list(_QUANTILES.values())).round(2)
        ours, theirs = self.queries.labels, self.references.labels[neighbours.rows]
        is_labelled = all(map(_are_comparable, ours, theirs, strict=True))
        return {
            "distances": dict(zip(_QUANTILES, quantiles.tolist(), strict=True)),
            "accuracy": float(np.mean(ours == theirs)) if is_labelled else None,
        }


@dataclass(frozen=True)
class SetAudit(Audit):
    """The duplicates within one set, which serves as both the queries and the references.

    One image of each group is kept. The others are `leaked`, and their match is the kept image.

    Attributes:
        groups: The rows of each group of copies, with the kept one first.
    """

    groups: Sequence[Array]

    @property
    def crossing(self) -> list[int]:
        """The indices of the groups that span several splits."""
        splits = (self.queries.locate(group)[0] for group in self.groups)
        return [number for number, each in enumerate(splits) if each.min() != each.max()]

    @property
    def conflicting(self) -> list[int]:
        """The indices of the groups whose images have different labels."""
        labels = (set(self.queries.labels[group]) - {NO_LABEL} for group in self.groups)
        return [number for number, each in enumerate(labels) if len(each) > 1]

    @property
    def in_train(self) -> dict[str, int]:
        """For each other split, how many of its images are in a group with one from `train`."""
        names = self.queries.names
        is_train = np.array(["train" in name for name in names])
        counts = np.zeros(len(names), np.int64)
        for splits in (self.queries.locate(group)[0] for group in self.groups):
            if is_train[splits].any():
                np.add.at(counts, splits, 1)
        others = np.flatnonzero(~is_train) if is_train.any() else ()
        return {names[split]: int(counts[split]) for split in others if names[split] != ORIGINALS}

    def summary(self) -> dict[str, Any]:
        """What `--json` prints."""
        summary, crossing = super().summary(), len(self.crossing)
        if self.groups and not crossing:
            summary["verdict"] = "duplicates"
        return summary | {
            "in_train": self.in_train,
            "groups": len(self.groups),
            "groups_across_splits": crossing,
            "groups_with_label_conflicts": len(self.conflicting),
        }


def _are_comparable(one: str, other: str) -> bool:
    """Whether both labels are numbers or both are names: "3" cannot be checked against "cat"."""
    return NO_LABEL not in (one, other) and one.isdigit() == other.isdigit()


def name_rows(rows: Array, most: int = 10) -> str:
    """The first few rows in words, such as "rows 1, 2 and 3 more"."""
    more = f" and {len(rows) - most:,} more" if len(rows) > most else ""
    noun = "rows" if len(rows) > 1 else "row"
    return f"{noun} {', '.join(map(str, rows[:most]))}{more}"
