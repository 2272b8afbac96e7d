"""Tables of query–reference pairs, which the stages of the search pass on."""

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
    """Pairs in which the query may be a copy of the reference.

    Attributes:
        queries: The query rows.
        references: The reference rows.
        transforms: The affine map from each query to its reference.
        changes: Each change in words.
        is_copy: Whether the pair is a copy, and not merely similar.
    """

    queries: Array
    references: Array
    transforms: Array
    changes: Array
    is_copy: Array

    @classmethod
    def of(cls, queries: Array, references: Array, transforms: Array | None = None) -> Pairs:
        """Unverified pairs. The transforms default to the identity."""
        if transforms is None:
            transforms = identity_transforms(len(queries))
        changes = np.full(len(queries), "", object)
        return cls(queries, references, transforms, changes, np.zeros(len(queries), bool))

    @classmethod
    def none(cls) -> Pairs:
        """An empty table."""
        return cls.of(np.empty(0, np.int64), np.empty(0, np.int64))

    def __len__(self) -> int:
        return len(self.queries)

    def first_of_each_query(self) -> Pairs:
        """Each query's first pair, sorted by query row."""
        return self.take(np.unique(self.queries, return_index=True)[1])

    def from_later_rows(self) -> Pairs:
        """For pairs within one set: swap them as needed to make the later row the query."""
        earlier, later = np.sort([self.queries, self.references], axis=0)
        is_swapped = (later != self.queries)[:, np.newaxis, np.newaxis]
        transforms = np.where(is_swapped, np.linalg.inv(self.transforms), self.transforms)
        return Pairs(later, earlier, transforms, self.changes, self.is_copy)


@dataclass(frozen=True)
class RigidFits(Columns):
    """How well queries fit their candidates under a rigid change. All arrays have one shape.

    Attributes:
        queries: The query rows.
        references: The reference rows, or `NO_MATCH`.
        shifts: The shift of the query's window, as an index into `DctWindows.shifts`.
        orientations: The index into `ORIENTATIONS` that maps the query onto the reference.
        is_inverted: Whether one image is dark where the other is light.
        mismatches: The share of the spectrum's energy that the fit leaves unexplained, from 0 to 1.
        plain_mismatches: The same, without modelling the blur of resizing.
    """

    queries: Array
    references: Array
    shifts: Array
    orientations: Array
    is_inverted: Array
    mismatches: Array
    plain_mismatches: Array
