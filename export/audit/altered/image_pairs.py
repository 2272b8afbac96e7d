"""Queries beside the references that they may copy."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from runtime.contract import Array

from ..images.pixel_ops import identity_transforms


class Columns:
    """A base for dataclasses whose fields are parallel arrays, like the columns of a table."""

    @classmethod
    def join(cls, tables: Iterable[Self], axis: int = 0) -> Self:
        """Concatenate one or more tables."""
        fields = zip(*(vars(table).values() for table in tables), strict=True)
        return cls(*(np.concatenate(field, axis) for field in fields))

    def take(self, chosen: Array | slice) -> Self:
        """Index every column alike."""
        return type(self)(*(field[chosen] for field in vars(self).values()))


@dataclass(frozen=True)
class Pairs(Columns):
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
            transforms = identity_transforms(len(queries))
        changes = np.full(len(queries), "", object)
        return cls(queries, references, transforms, changes, np.zeros(len(queries), bool))

    @classmethod
    def none(cls) -> "Pairs":
        """No pair at all."""
        return cls.of(np.empty(0, np.int64), np.empty(0, np.int64))

    def __len__(self) -> int:
        return len(self.queries)

    def first_of_each_query(self) -> "Pairs":
        """One pair for each query, in the order of their rows."""
        return self.take(np.unique(self.queries, return_index=True)[1])

    def from_later_rows(self) -> "Pairs":
        """The same pairs of one set, each with its later row as the query."""
        earlier, later = np.sort([self.queries, self.references], axis=0)
        is_swapped = (later != self.queries)[:, np.newaxis, np.newaxis]
        transforms = np.where(is_swapped, np.linalg.inv(self.transforms), self.transforms)
        return Pairs(later, earlier, transforms, self.changes, self.is_copy)


@dataclass(frozen=True)
class RigidFits(Columns):
    """Queries beside references. The arrays have one shape, with an entry for each pair.

    Attributes:
        queries: Their rows.
        references: Their rows, or `NO_MATCH`.
        shifts: Of the query's window.
        orientations: That turn the query's window into the reference's.
        is_inverted: Whether one is dark where the other is light.
        mismatches: The share of the spectrum that is unexplained, from 0 to 1.
        plain_mismatches: The same, without allowing for resizing.
    """

    queries: Array
    references: Array
    shifts: Array
    orientations: Array
    is_inverted: Array
    mismatches: Array
    plain_mismatches: Array
