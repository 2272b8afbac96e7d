"""Queries beside the references that they may copy."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from runtime.contract import Array


@dataclass(frozen=True)
class Pairs:
    """The arrays have an entry for each pair.

    Attributes:
        queries: Their rows.
        references: Their rows.
        transforms: From each query to its reference.
        changes: In words.
        is_copy: If not, the pair is only similar.
    """

    queries: Array
    references: Array
    transforms: Array
    changes: Array
    is_copy: Array

    @classmethod
    def of(cls, queries: Array, references: Array, transforms: Array | None = None) -> "Pairs":
        """Pairs that are yet to be judged. By default, they lie as they are."""
        if transforms is None:
            transforms = np.tile(np.eye(3, dtype=np.float32), (len(queries), 1, 1))
        changes = np.full(len(queries), "", object)
        return cls(queries, references, transforms, changes, np.zeros(len(queries), bool))

    @classmethod
    def none(cls) -> "Pairs":
        """No pair at all."""
        return cls.of(np.empty(0, np.int64), np.empty(0, np.int64))

    @classmethod
    def join(cls, runs: Iterable["Pairs"]) -> "Pairs":
        """Runs of pairs, end to end."""
        fields = zip(*(vars(run).values() for run in (cls.none(), *runs)), strict=True)
        return cls(*map(np.concatenate, fields))

    def __len__(self) -> int:
        return len(self.queries)

    def take(self, chosen: Array | slice) -> "Pairs":
        """Some of the pairs."""
        return Pairs(*(field[chosen] for field in vars(self).values()))

    def first_of_each_query(self) -> "Pairs":
        """One pair for each query, in the order of their rows."""
        return self.take(np.unique(self.queries, return_index=True)[1])

    def from_later_rows(self) -> "Pairs":
        """The same pairs of one set, each with its later row as the query."""
        earlier, later = np.sort([self.queries, self.references], axis=0)
        is_swapped = (later != self.queries)[:, np.newaxis, np.newaxis]
        transforms = np.where(is_swapped, np.linalg.inv(self.transforms), self.transforms)
        return Pairs(later, earlier, transforms, self.changes, self.is_copy)
