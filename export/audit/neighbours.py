"""Exact nearest neighbours, with most pairs ruled out by cheap lower bounds.

The references are split into leaves along their principal components. A query skips a leaf if the
leaf's bounding box is too far, then if all its members are too far in those components alone. Only
what is left is compared pixel by pixel.
"""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from runtime.contract import PIXELS, Array
from runtime.errors import needs_extra

from .exact import NO_MATCH

with needs_extra("cli"):
    from threadpoolctl import threadpool_limits

_COMPONENTS = 64
_BOX_COMPONENTS = 16
_LEAF_SIZE = 256
_FIRST_LEAVES = 4
_BASIS_SAMPLE = 3000
_QUERY_BLOCK = 10_000
_TILE = 512
_SLACK = 2000  # In a squared distance: more than float32 can lose in a bound.
FARTHEST = PIXELS * 255**2


@dataclass(frozen=True)
class _Leaf:
    rows: Array  # Ascending, so that a tie goes to the first.
    factors: (
        Array  # A query's coordinates and a 1, times this: its bounds, less its squared length.
    )
    low: Array
    high: Array


class NeighbourIndex:
    def __init__(self, references: Array) -> None:
        self._references = references
        with threadpool_limits(1, "blas"):  # BLAS's own threads only spin on matrices this small.
            self._basis, self._origin = _principal_components(references)
            self._leaves = _split(self._project(references), np.arange(len(references)))
        self._centres = np.array([leaf.factors[:-1].mean(axis=1) / -2 for leaf in self._leaves])

    def search(self, queries: Array, limits: Array, threads: int) -> tuple[Array, Array]:
        """Each query's nearest row and squared distance; `NO_MATCH` if that is over its limit."""
        blocks = max(-(-len(queries) // _QUERY_BLOCK), threads)
        parts = np.array_split(queries, blocks), np.array_split(limits, blocks)
        with threadpool_limits(1, "blas"), ThreadPoolExecutor(threads) as pool:
            rows, squares = map(np.concatenate, zip(*pool.map(self._search, *parts), strict=True))
        return np.where(rows < len(self._references), rows, NO_MATCH), squares

    def _project(self, levels: Array) -> Array:
        coordinates = np.empty((len(levels), _COMPONENTS), np.float32)
        for start in range(0, len(levels), _TILE):
            rows = slice(start, start + _TILE)
            coordinates[rows] = levels[rows].astype(np.float32) @ self._basis - self._origin
        return coordinates

    def _search(self, queries: Array, limits: Array) -> tuple[Array, Array]:
        best_rows, best = np.full(len(queries), len(self._references)), limits.astype(np.int64)
        coordinates = self._project(queries)
        lengths = np.einsum("ij,ij->i", coordinates, coordinates)
        padded = np.column_stack([coordinates, np.ones(len(queries), np.float32)])
        leading = np.ascontiguousarray(coordinates[:, :_BOX_COMPONENTS].T)

        def visit(leaf: _Leaf, chosen: Array) -> None:
            tiles = np.array_split(chosen, len(chosen) // _TILE + 1)
            bounds = np.concatenate(
                [(leaf.factors.T @ padded[tile].T).min(axis=0) for tile in tiles]
            )
            chosen = chosen[bounds + lengths[chosen] <= best[chosen] + _SLACK]
            if len(chosen):
                members, squares = _closest(queries[chosen], self._references[leaf.rows])
                rows = leaf.rows[members]
                better = (squares < best[chosen]) | (
                    (squares == best[chosen]) & (rows < best_rows[chosen])
                )
                best[chosen[better]], best_rows[chosen[better]] = squares[better], rows[better]

        # The likeliest leaves go first, since a near neighbour in hand rules out most of the rest.
        to_centres = (self._centres**2).sum(axis=1) - 2 * coordinates @ self._centres.T
        first = np.argsort(to_centres, axis=1)[:, :_FIRST_LEAVES].T
        is_first = [(first == number).any(axis=0) for number in range(len(self._leaves))]
        for leaf, wanted in zip(self._leaves, is_first, strict=True):
            visit(leaf, np.flatnonzero(wanted))
        for leaf, visited in zip(self._leaves, is_first, strict=True):
            gaps = leading - leading.clip(leaf.low, leaf.high)
            in_reach = np.einsum("ij,ij->j", gaps, gaps) <= best + _SLACK
            visit(leaf, np.flatnonzero(in_reach & ~visited))
        return best_rows, best


def _principal_components(references: Array) -> tuple[Array, Array]:
    """A basis, and the mean in it. Roughly is enough: any orthonormal basis gives valid bounds."""
    sample = references[:: len(references) // _BASIS_SAMPLE + 1].astype(np.float32)
    mean = sample.mean(axis=0)
    sample -= mean
    covariance = (sample.T @ sample).astype(np.float64)
    subspace = np.random.default_rng(0).normal(size=(PIXELS, _COMPONENTS + 16))
    for _ in range(3):
        subspace = np.linalg.qr(covariance @ subspace)[0]
    rotation = np.linalg.eigh(subspace.T @ covariance @ subspace)[1][:, ::-1]
    basis = (subspace @ rotation[:, :_COMPONENTS]).astype(np.float32)
    return basis, mean @ basis


def _split(coordinates: Array, rows: Array) -> list[_Leaf]:
    leading = coordinates[rows, :_BOX_COMPONENTS]
    if len(rows) > _LEAF_SIZE:
        middle = len(rows) // 2
        order = rows[np.argpartition(leading[:, leading.var(axis=0).argmax()], middle)]
        return _split(coordinates, order[:middle]) + _split(coordinates, order[middle:])
    rows = np.sort(rows)
    members = coordinates[rows]
    factors = np.vstack([-2 * members.T, (members**2).sum(axis=1)])
    return [_Leaf(rows, factors, leading.min(axis=0)[:, None], leading.max(axis=0)[:, None])]


def _closest(queries: Array, references: Array) -> tuple[Array, Array]:
    """Each query's nearest of these, and the squared distance, with no rounding at all."""
    # Centred on 128, every sum of products is an integer under 2²⁴, which float32 holds exactly.
    left, right = (np.subtract(side, 128, dtype=np.float32) for side in (queries, references))
    left_lengths, right_lengths = (
        np.einsum("ij,ij->i", side, side).astype(np.int32) for side in (left, right)
    )
    squares = right_lengths - 2 * (left @ right.T).astype(np.int32)
    return squares.argmin(axis=1), squares.min(axis=1) + left_lengths
