"""Approximate nearest neighbours by cosine similarity, with an inverted file (IVF) index."""

import math
from collections.abc import Iterator

import numpy as np

from runtime.contract import Array

from ..pixelwise.hash_join import NO_MATCH

_CELLS_PER_ROOT = 1.5  # Times √N. Choosing a cell then costs about as much as searching it.
_SCORES_AT_ONCE = 2**17
_FEW = 8  # Up to this k, repeated argmax finds the top k faster than argpartition.


class IvfIndex:
    """Unit vectors ("signatures"), clustered into cells by spherical k-means."""

    def __init__(self, signatures: Array) -> None:
        cell_count = min(math.ceil(_CELLS_PER_ROOT * len(signatures) ** 0.5), len(signatures))
        sample = np.random.default_rng(0).choice(len(signatures), cell_count, replace=False)
        self._centres = signatures[sample]
        # One iteration is enough to balance the cells.
        for cell, rows in _grouped(self._closest_cells(signatures, 1)[:, 0]):
            total = signatures[rows].sum(axis=0)
            self._centres[cell] = total / max(np.linalg.norm(total), 1e-9)
        self._cells = {
            cell: (rows, np.ascontiguousarray(signatures[rows].T))
            for cell, rows in _grouped(self._closest_cells(signatures, 1)[:, 0])
        }

    def search(
        self, signatures: Array, excluded: Array, cells: int, count: int
    ) -> tuple[Array, Array]:
        """Each signature's `count` best rows within its `cells` closest cells, and their cosines.

        `excluded` gives one row that each may not match. Short results are padded with `NO_MATCH`.
        """
        closest = self._closest_cells(signatures, cells)
        rows: Array = np.full((closest.size, count), NO_MATCH, np.int32)
        cosines: Array = np.full((closest.size, count), -1, np.float32)
        has_exclusions = (excluded != NO_MATCH).any()
        for cell, visits in _grouped(closest.reshape(-1)):
            if cell not in self._cells:
                continue
            members, columns = self._cells[cell]
            for tile in _tiles(len(visits), len(members)):
                visitors = visits[tile] // closest.shape[1]
                scores = signatures.take(visitors, axis=0) @ columns
                if has_exclusions:
                    scores[excluded[visitors, np.newaxis] == members] = -1
                best = _largest(scores, count)
                places = visits[tile], slice(best.shape[1])
                rows[places] = members[best]
                cosines[places] = scores[np.arange(len(best))[:, np.newaxis], best]
        rows, cosines = rows.reshape(len(closest), -1), cosines.reshape(len(closest), -1)
        if cells > 1:
            best = _largest(cosines, count)
            rows, cosines = (np.take_along_axis(each, best, axis=1) for each in (rows, cosines))
        return np.where(cosines < 0, NO_MATCH, rows), cosines

    def _closest_cells(self, signatures: Array, count: int) -> Array:
        tiles = _tiles(len(signatures), len(self._centres))
        return np.concatenate(
            [_largest(signatures[tile] @ self._centres.T, count) for tile in tiles]
        )


def _largest(scores: Array, count: int) -> Array:
    """The indices of each row's `count` largest scores, unsorted."""
    count = min(count, scores.shape[1])
    if count == 1:
        return np.asarray(scores.argmax(axis=1, keepdims=True))
    if count > _FEW:
        return np.argpartition(scores, -count, axis=1)[:, -count:].copy()
    left, rows = scores.copy(), np.arange(len(scores))
    places = np.empty((len(scores), count), np.int64)
    for rank in range(count):
        places[:, rank] = best = left.argmax(axis=1)
        left[rows, best] = -np.inf
    return places


def _grouped(cells: Array) -> Iterator[tuple[int, Array]]:
    """Each distinct cell, and the indices at which it occurs."""
    order = np.argsort(cells.astype(np.uint16), kind="stable")
    for places in np.split(order, np.flatnonzero(np.diff(cells[order])) + 1):
        yield int(cells[places[0]]), places


def _tiles(count: int, width: int) -> list[slice]:
    """Slices of rows whose scores fit in the CPU cache."""
    step = _SCORES_AT_ONCE // width + 1
    return [slice(start, start + step) for start in range(0, count, step)]
