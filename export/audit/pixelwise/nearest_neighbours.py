"""Exact nearest-neighbour search, with a k-d tree on the leading PCA components.

Distance in those components is a lower bound on the true distance. A query skips any branch whose
bounding box is too far by that bound, and then any leaf whose members all are. Only the rest are
compared pixel by pixel.
"""

from dataclasses import dataclass

import numpy as np

from runtime.contract import PIXELS, Array
from runtime.threads import for_each

from ..images.pixel_ops import in_chunks
from .hash_join import NO_MATCH

ANY_DISTANCE = 2**40  # A squared distance that no two images reach.
_COMPONENTS = 64
_SPARE_COMPONENTS = 16  # Oversampling, so that subspace iteration converges sooner.
_BOX_COMPONENTS = 16
_LEAF_SIZE = 256
_FIRST_LEAVES = 4
_BASIS_SAMPLE = 3000 * PIXELS  # How many pixel values the PCA is fitted on.
_QUERY_BLOCK = 10_000
_TILE = 512
_SLACK = 2.5  # Added to a squared distance for each pixel value, to cover float32's rounding.
_EXACT_IN_FLOAT32 = 1024  # Up to this length, dot products of centred bytes are exact (≤ 2²⁴).


@dataclass(frozen=True)
class _Leaf:
    rows: Array  # Ascending, so that a tie goes to the first.
    # [−2x, |x|²] for each member x. Its product with [q, 1] is |x − q|² − |q|².
    factors: Array


@dataclass(frozen=True)
class _Branch:
    low: Array
    high: Array
    children: list[_Branch]
    leaf: int | None = None


class NeighbourIndex:
    """A search tree over references that are flat byte vectors."""

    def __init__(self, references: Array) -> None:
        self.references = references
        self._basis, self._origin = _principal_components(references)
        self.leaves: list[_Leaf] = []
        self.root = self._grow(self.project(references), np.arange(len(references)))
        self.centres = np.array([leaf.factors[:, :-1].mean(axis=0) / -2 for leaf in self.leaves])

    def search(
        self,
        queries: Array,
        limits: Array,
        threads: int,
        *,
        ends: Array | None = None,
        enough: Array | None = None,
    ) -> tuple[Array, Array]:
        """Each query's nearest row, or `NO_MATCH` if none is in range; and the squared distance.

        Args:
            queries: Flat byte vectors.
            limits: Each query's largest squared distance.
            threads: How many threads share the queries.
            ends: If given, each query may match only the rows before its entry.
            enough: If given, a query stops early when its closest leaves hold a row within this
                squared distance. Among many near copies, finding the very nearest is slow.
        """
        if ends is None:
            ends = np.full(len(queries), len(self.references))
        if enough is None:
            enough = np.full(len(queries), -1)
        rows, squares = np.empty((2, len(queries)), np.int64)
        count = max(len(queries) // _QUERY_BLOCK, threads)
        step = len(queries) // count + 1

        def search_block(start: int) -> None:
            block = slice(start, start + step)
            search = _Search(self, queries[block], limits[block], ends[block])
            rows[block], squares[block] = search.run(enough[block])

        for_each(search_block, range(0, len(queries), step), threads)
        return rows, squares

    def project(self, levels: Array) -> Array:
        """The coordinates of some images in the principal components."""
        chunks = [chunk.astype(np.float32) @ self._basis for chunk in in_chunks(levels)]
        coordinates = np.concatenate(chunks)
        coordinates -= self._origin
        return coordinates

    def _grow(self, coordinates: Array, rows: Array) -> _Branch:
        leading = coordinates[rows, :_BOX_COMPONENTS]
        if len(rows) > _LEAF_SIZE:
            middle = len(rows) // 2
            widest = leading[:: len(rows) // _LEAF_SIZE].var(axis=0).argmax()
            order = rows[np.argpartition(leading[:, widest], middle)]
            one, other = (self._grow(coordinates, half) for half in np.split(order, [middle]))
            low, high = np.minimum(one.low, other.low), np.maximum(one.high, other.high)
            return _Branch(low, high, [one, other])
        rows = np.sort(rows)
        members = coordinates[rows]
        self.leaves.append(_Leaf(rows, np.column_stack([-2 * members, (members**2).sum(axis=1)])))
        return _Branch(leading.min(axis=0), leading.max(axis=0), [], len(self.leaves) - 1)


class _Search:
    """The state of the search for one block of queries."""

    def __init__(self, index: NeighbourIndex, queries: Array, limits: Array, ends: Array) -> None:
        self._index, self._queries, self._ends = index, queries, ends
        self._rows = np.full(len(queries), len(index.references))
        self._squares = limits.astype(np.int64)
        self._slack = _SLACK * queries.shape[1]
        coordinates = index.project(queries)
        self._lengths = np.einsum("ij,ij->i", coordinates, coordinates)
        self._padded = np.column_stack([coordinates, np.ones(len(queries), np.float32)])
        self._leading = np.ascontiguousarray(coordinates[:, :_BOX_COMPONENTS].T)
        self._first_visitors = _visitors_by_leaf(coordinates, index.centres)

    def run(self, enough: Array) -> tuple[Array, Array]:
        # The likeliest leaves go first, since a near neighbour in hand rules out most of the rest.
        for leaf, visitors in zip(self._index.leaves, self._first_visitors, strict=True):
            self._visit(leaf, visitors)
        absent = len(self._index.references)
        is_open = (self._rows == absent) | (self._squares > enough)
        self._descend(self._index.root, np.flatnonzero(is_open))
        return np.where(self._rows == absent, NO_MATCH, self._rows), self._squares

    def _descend(self, branch: _Branch, chosen: Array) -> None:
        gaps = self._leading.take(chosen, axis=1)
        gaps -= gaps.clip(branch.low[:, np.newaxis], branch.high[:, np.newaxis])
        chosen = chosen[np.einsum("ij,ij->j", gaps, gaps) <= self._squares[chosen] + self._slack]
        if branch.leaf is not None:
            is_new = np.isin(chosen, self._first_visitors[branch.leaf], invert=True, kind="table")
            self._visit(self._index.leaves[branch.leaf], chosen[is_new])
        for child in branch.children if len(chosen) else ():
            self._descend(child, chosen)

    def _within_bounds(self, leaf: _Leaf, chosen: Array) -> tuple[Array, Array]:
        """The queries, and the rows of this leaf, that the lower bound does not rule out."""
        reach = (self._squares[chosen] + self._slack - self._lengths[chosen]).astype(np.float32)
        is_hopeful, is_wanted = np.zeros(len(chosen), bool), np.zeros(len(leaf.rows), bool)
        for start in range(0, len(chosen), _TILE):
            tile = slice(start, start + _TILE)
            is_close = leaf.factors @ self._padded.take(chosen[tile], axis=0).T <= reach[tile]
            is_hopeful[tile] = is_close.any(axis=0)
            is_wanted |= is_close.any(axis=1)
        return chosen[is_hopeful], leaf.rows[is_wanted]

    def _visit(self, leaf: _Leaf, chosen: Array) -> None:
        chosen, rows = self._within_bounds(leaf, chosen)
        if not len(chosen):
            return
        squares = _squared_distances(self._queries[chosen], self._index.references[rows])
        if rows[-1] >= self._ends[chosen].min():
            squares[rows >= self._ends[chosen, np.newaxis]] = 2 * ANY_DISTANCE
        rows, squares = rows[squares.argmin(axis=1)], squares.min(axis=1)
        is_closer = squares < self._squares[chosen]
        is_as_close_and_earlier = (squares == self._squares[chosen]) & (rows < self._rows[chosen])
        is_better = is_closer | is_as_close_and_earlier
        self._squares[chosen[is_better]] = squares[is_better]
        self._rows[chosen[is_better]] = rows[is_better]


def _visitors_by_leaf(coordinates: Array, centres: Array) -> list[Array]:
    """For each leaf, the queries for which its centroid is one of the closest few."""
    count, lengths = min(_FIRST_LEAVES, len(centres)), (centres**2).sum(axis=1)
    closest = np.empty((len(coordinates), count), np.int64)
    for start in range(0, len(coordinates), _TILE):
        distances = lengths - 2 * coordinates[start : start + _TILE] @ centres.T
        for rank in range(count):
            closest[start : start + _TILE, rank] = leaves = distances.argmin(axis=1)
            distances[np.arange(len(leaves)), leaves] = np.inf
    leaves = closest.reshape(-1)
    ends = np.cumsum(np.bincount(leaves, minlength=len(centres)))
    return np.split(np.argsort(leaves, kind="stable") // count, ends[:-1])


def _principal_components(references: Array) -> tuple[Array, Array]:
    """An approximate PCA basis, and the mean in it. Any orthonormal basis gives valid bounds."""
    size = max(_BASIS_SAMPLE // references.shape[1], _LEAF_SIZE)
    sample = references[:: len(references) // size + 1].astype(np.float32)
    mean = sample.mean(axis=0)
    sample -= mean
    subspace: Array = sample[: _COMPONENTS + _SPARE_COMPONENTS].T
    for _ in range(2):
        subspace = sample.T @ (sample @ subspace.astype(np.float32))
        subspace = np.linalg.qr(subspace.astype(np.float64))[0]
    coordinates = (sample @ subspace.astype(np.float32)).astype(np.float64)
    rotation = np.linalg.eigh(coordinates.T @ coordinates)[1][:, ::-1]
    basis = (subspace @ rotation[:, :_COMPONENTS]).astype(np.float32)
    return basis, mean @ basis


def _squared_distances(queries: Array, references: Array) -> Array:
    """The exact squared distance between every query and every reference."""
    precision = np.float32 if queries.shape[1] <= _EXACT_IN_FLOAT32 else np.float64
    queries, references = (
        np.subtract(each, 128, dtype=precision) for each in (queries, references)
    )
    squares = (queries @ references.T).astype(np.int64)
    squares *= -2
    squares += np.einsum("ij,ij->i", queries, queries).astype(np.int64)[:, np.newaxis]
    squares += np.einsum("ij,ij->i", references, references).astype(np.int64)
    return np.asarray(squares)
