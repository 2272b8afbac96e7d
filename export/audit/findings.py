"""The result of an audit."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np

from runtime.contract import Array
from runtime.readers import Unread

from .sides import NO_LABEL, Collection

_QUANTILES = {"min": 0, "1%": 0.01, "25%": 0.25, "50%": 0.5, "75%": 0.75, "99%": 0.99, "max": 1}


class Kind(IntEnum):
    """How a query matches a reference."""

    NONE = 0
    EXACT = 1
    MASKED = 2
    NEAR = 3


@dataclass(frozen=True)
class Neighbours:
    """Each query's nearest reference row, and the Euclidean distance in grey levels."""

    rows: Array
    distances: Array


@dataclass(frozen=True)
class Audit:
    """The arrays have an entry for each query. `rows` index `references`."""

    queries: Collection
    references: Collection
    kinds: Array
    rows: Array
    ambiguous: Array
    is_leak: Array
    expected_by_chance: float | None  # None where no masked match is possible.
    neighbours: Neighbours | None
    unread: Sequence[Unread]  # What the references hold besides images.

    def count(self, kind: Kind) -> int:
        """How many queries have a match of this kind."""
        return int(np.count_nonzero(self.kinds == kind))

    @property
    def matched(self) -> Array:
        """The query rows with a match of any kind."""
        return np.flatnonzero(self.kinds != Kind.NONE)

    @property
    def leaked(self) -> Array:
        """The query rows that are leaks: masked ones only if they clearly exceed chance."""
        return np.flatnonzero(self.is_leak)

    @property
    def label_conflicts(self) -> Array:
        """The leaked rows whose one source has another label."""
        rows = self.leaked[~self.ambiguous[self.leaked]]
        ours, theirs = self.queries.labels[rows], self.references.labels[self.rows[rows]]
        return np.asarray(rows[(ours != theirs) & (ours != NO_LABEL) & (theirs != NO_LABEL)])

    def summary(self) -> dict[str, Any]:
        """What `--json` prints."""
        names = self.references.names
        parts = np.bincount(
            self.references.locate(self.rows[self.matched])[0], minlength=len(names)
        )
        return {
            "verdict": "leak" if len(self.leaked) else "clean",
            "queries": len(self.queries),
            "references": len(self.references),
            **{kind.name.lower(): self.count(kind) for kind in Kind if kind},
            "expected_by_chance": round(self.expected_by_chance or 0.0, 2),
            "ambiguous": int(self.ambiguous.sum()),
            "leaked": len(self.leaked),
            "label_conflicts": len(self.label_conflicts),
            "by_reference": dict(zip(names, parts.tolist(), strict=True)),
            "unread": [each.name for each in self.unread],
            **({"nearest": self._summarise(self.neighbours)} if self.neighbours else {}),
        }

    def _summarise(self, neighbours: Neighbours) -> dict[str, Any]:
        quantiles = np.quantile(neighbours.distances, list(_QUANTILES.values())).round(2)
        ours, theirs = self.queries.labels, self.references.labels[neighbours.rows]
        labelled = NO_LABEL not in ours and NO_LABEL not in theirs
        return {
            "distances": dict(zip(_QUANTILES, quantiles.tolist(), strict=True)),
            "accuracy": float(np.mean(ours == theirs)) if labelled else None,
        }


def name_rows(rows: Array, most: int = 10) -> str:
    more = f" and {len(rows) - most:,} more" if len(rows) > most else ""
    noun = "rows" if len(rows) > 1 else "row"
    return f"{noun} {', '.join(map(str, rows[:most]))}{more}"
