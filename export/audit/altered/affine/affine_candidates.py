"""Retrieve the references that a query may be a crop, zoom or stretch of, with a first transform.

Each query is looked up under about a hundred affine maps ("framings"), by its low-frequency DCT
coefficients under each.
"""

from functools import lru_cache
from itertools import product

import numpy as np

from runtime.contract import Array

from ...images.pixel_ops import in_chunks
from ...pixelwise.hash_join import NO_MATCH
from ..ivf_index import IvfIndex
from ..registration import ORIENTATION_MATRICES, grid, sample

_FREQUENCIES = 7
_BASIS_FREQUENCIES = 14  # Enough to represent `_FREQUENCIES` at the tightest framing.
_WINDOW = 0.9  # The share of a side that is described. A taper down-weights its border.
_CELLS_SEARCHED = 2, 8  # For 10,000 references or more; and for few, whose cells are small.
_ROWS_PER_FRAMING = 2
_TURN = np.radians(7)


def _framings() -> Array:
    """Transforms from a reference to a query that shows it zoomed, shifted, stretched or tilted."""
    found = []
    for zoom, moves in [(1, 2), (0.88, 1), (0.77, 2), (1.14, 1), (1.3, 2)]:
        offsets = np.arange(-moves, moves + 1) * 0.1 * max(zoom, 1)
        found += [[zoom, 0, down, 0, zoom, across] for down, across in product(offsets, offsets)]
    halves = product([-0.04, 0.04], repeat=2)  # About half a pixel.
    found += [[1, 0, down, 0, 1, across] for down, across in halves]
    for stretch, side in product([0.77, 0.88, 1.14, 1.3], [-1, 0, 1]):
        offset = side * 0.8 * (stretch - 1)
        found += [[stretch, 0, offset, 0, 1, 0], [1, 0, 0, 0, stretch, offset]]
    for sine in np.sin([-_TURN, _TURN]):
        found.append([1, -sine, 0, sine, 1, 0])
    return np.array([[*each, 0, 0, 1] for each in found], np.float32).reshape(-1, 3, 3)


_FRAMINGS = _framings()
_IS_OFF_CENTRE = np.abs(_FRAMINGS[:, :2, 2]).max(axis=1) > 0.15
_DOWN, _ACROSS = np.indices((_FREQUENCIES, _FREQUENCIES)).reshape(2, -1)
_TRANSPOSED = _ACROSS * _FREQUENCIES + _DOWN
_UPPER = np.flatnonzero((_DOWN <= _ACROSS) & (_ACROSS > 0))
# Each coefficient's sign after no flip, a horizontal one, a vertical one, and both.
_SIGNS = np.array(
    [(-1) ** (_DOWN * flip + _ACROSS * mirror) for flip, mirror in product([0, 1], repeat=2)],
    np.float32,
).T


class AffineCandidateFinder:
    """An index of the references' square thumbnails."""

    def __init__(self, references: Array) -> None:
        self._basis, self._framed, unframed = _projections(references.shape[1])
        spectra = [self._reduce(chunk) @ unframed for chunk in in_chunks(references)]
        self._spectra = _unit(np.concatenate(spectra))
        self._mean = _magnitudes(self._spectra).mean(axis=0) * 0.9
        fewest, most = _CELLS_SEARCHED
        self._cells = int(np.clip(fewest * (10_000 / len(references)) ** 0.5, fewest, most))
        self._index = IvfIndex(self._signatures(self._spectra))

    def find(
        self, queries: Array, own_rows: Array, count: int, efforts: Array
    ) -> tuple[Array, Array, Array]:
        """N×count distinct rows, best first or `NO_MATCH`; their transforms; and their cosines.

        To save time, a query whose `efforts` entry is 0.5 or less searches half as many cells, and
        one fewer again at the framings that are far off centre.
        """
        spectra = _unit((self._reduce(queries) @ self._framed).reshape(-1, _FREQUENCIES**2))
        signatures, excluded = self._signatures(spectra), own_rows.repeat(len(_FRAMINGS))
        fewer = self._cells // 2 - _IS_OFF_CENTRE
        cells = np.where(efforts[:, np.newaxis] > 0.5, self._cells, fewer).ravel()
        rows = np.full((len(spectra), _ROWS_PER_FRAMING), NO_MATCH)
        for number in np.unique(cells[cells > 0]).tolist():
            some = cells == number
            rows[some], _ = self._index.search(
                signatures[some], excluded[some], number, _ROWS_PER_FRAMING
            )
        # Re-rank with the signed coefficients, which are more selective and give the orientation.
        found = self._spectra.take(rows, axis=0)
        cosines = [
            (found * each[:, np.newaxis]).reshape(-1, _FREQUENCIES**2) @ _SIGNS
            for each in (spectra, spectra.take(_TRANSPOSED, axis=1))
        ]
        likeness = np.abs(np.concatenate([each.T for each in cosines]))
        rows = rows.reshape(len(queries), -1)
        best = np.where(rows == NO_MATCH, -1, likeness.max(axis=0).reshape(rows.shape))

        chosen, each = np.empty((len(queries), count), np.int64), np.arange(len(queries))
        closeness = np.empty(chosen.shape, np.float32)
        for rank in range(count):
            chosen[:, rank] = places = best.argmax(axis=1)
            closeness[:, rank] = best[each, places]
            best[rows == rows[each, places, np.newaxis]] = -1
        turns = likeness[:, each[:, np.newaxis] * rows.shape[1] + chosen].argmax(axis=0)
        transforms = (
            ORIENTATION_MATRICES[turns] @ np.linalg.inv(_FRAMINGS)[chosen // _ROWS_PER_FRAMING]
        )
        rows = np.where(closeness < 0, NO_MATCH, np.take_along_axis(rows, chosen, axis=1))
        return rows, transforms, closeness

    def _reduce(self, thumbnails: Array) -> Array:
        reduced = self._basis @ thumbnails.astype(np.float32) @ self._basis.T
        return np.asarray(reduced.reshape(len(thumbnails), -1))

    def _signatures(self, spectra: Array) -> Array:
        return _unit(_magnitudes(spectra) - self._mean)


def _magnitudes(spectra: Array) -> Array:
    """Coefficient magnitudes, invariant to flips, transposition and inversion."""
    one, other = (np.abs(spectra.take(each, axis=1)) for each in (_UPPER, _TRANSPOSED[_UPPER]))
    return np.concatenate([np.maximum(one, other), np.minimum(one, other)], axis=1)


def _unit(rows: Array) -> Array:
    return np.asarray(rows / np.sqrt(np.einsum("ij,ij->i", rows, rows) + 1e-9)[:, np.newaxis])


@lru_cache(maxsize=4)
def _projections(side: int) -> tuple[Array, Array, Array]:
    """A 1-D DCT basis, and matrices from its coefficients to the framed and unframed spectra."""
    basis = _dct_basis(_BASIS_FREQUENCIES, side)
    patterns = np.einsum("ai,bj->abij", basis, basis).reshape(-1, side, side)
    taper = np.sin((np.arange(side) + 0.5) * np.pi / side) ** 0.75
    window = np.outer(taper, taper).ravel()
    functions = np.kron(*[_dct_basis(_FREQUENCIES, side)] * 2) * window
    functions -= functions.sum(axis=1, keepdims=True) * window / window.sum()  # Remove the mean.
    functions *= np.hypot(_DOWN, _ACROSS)[:, np.newaxis]  # Whiten, or smooth images all look alike.
    points = np.diag(np.array([_WINDOW, _WINDOW, 1], np.float32)) @ grid(side, side)

    def project(framing: Array) -> Array:
        framed, _ = sample(patterns, np.tile(framing, (len(patterns), 1, 1)), points)
        return np.asarray(framed @ functions.T.astype(np.float32))

    return basis, np.hstack([project(each) for each in _FRAMINGS]), project(ORIENTATION_MATRICES[0])


def _dct_basis(count: int, length: int) -> Array:
    functions = np.cos(np.outer(np.arange(count), np.arange(length) + 0.5) * np.pi / length)
    return np.asarray(functions / np.linalg.norm(functions, axis=1, keepdims=True), np.float32)
