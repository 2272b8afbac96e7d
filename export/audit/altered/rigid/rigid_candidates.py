"""Retrieve each query's likeliest sources and shift, by nearest-neighbour search on the DCT."""

from dataclasses import dataclass

import numpy as np

from runtime.contract import Array

from ...images.pixel_ops import in_chunks
from ...pixelwise.hash_join import NO_MATCH
from ..dct_windows import DctWindows
from ..ivf_index import IvfIndex

_OCTAVE_ENDS = (3.5, 5.5, 7.7)  # The upper frequencies of the low, middle and high bands.
_CELLS_SEARCHED = 8
_QUERIES_AT_ONCE = 64


@dataclass(frozen=True)
class Candidates:
    """For each query: the zero shift and its likeliest other shift, and candidates at each.

    Attributes:
        shifts: N×2 indices into `DctWindows.shifts`.
        rows: N×2×count reference rows, padded with `NO_MATCH`.
    """

    shifts: Array
    rows: Array


class RigidCandidateFinder:
    """An index of the references' DCT signatures."""

    def __init__(self, references: Array, windows: DctWindows) -> None:
        self._windows = windows
        chunks = [self._signatures_at(chunk, windows.unshifted) for chunk in in_chunks(references)]
        self._index = IvfIndex(np.concatenate(chunks))

    def find(self, queries: Array, own_rows: Array, count: int) -> Candidates:
        """`count` candidates per shift. `own_rows` excludes each query's own reference row."""
        unshifted = np.full(len(queries), self._windows.unshifted)
        shifts = np.column_stack([unshifted, self._likeliest_shifts(queries, own_rows)])
        signatures = np.stack([self._signatures_at(queries, each) for each in shifts.T], axis=1)
        rows, _ = self._index.search(
            signatures.reshape(shifts.size, -1), own_rows.repeat(2), _CELLS_SEARCHED, count
        )
        return Candidates(shifts, rows.reshape(len(queries), 2, count))

    def _likeliest_shifts(self, queries: Array, own_rows: Array) -> Array:
        """Each query's best non-zero shift, by a cheap top-1 search at every shift."""
        shift_count = len(self._windows.shifts)
        chunks = np.array_split(queries, len(queries) // _QUERIES_AT_ONCE + 1)
        signatures = [_signatures(self._windows.spectra_at_every_shift(each)) for each in chunks]
        _, cosines = self._index.search(
            np.concatenate(signatures), own_rows.repeat(shift_count), 1, 1
        )
        cosines = cosines.reshape(len(queries), shift_count)
        cosines[:, self._windows.unshifted] = NO_MATCH
        return np.asarray(cosines.argmax(axis=1))

    def _signatures_at(self, thumbnails: Array, shifts: Array | int) -> Array:
        return _signatures(np.moveaxis(self._windows.spectra(thumbnails, shifts), 0, -1))


def _signatures(spectra: Array) -> Array:
    """From F×F×N spectra, N unit vectors that are nearly invariant to rigid changes.

    Absolute values remove flips and inversion, and sorting each transposed pair of coefficients
    removes transposition. Normalising each frequency band removes brightness and most blur.
    """
    down, across = np.triu_indices(len(spectra))
    octaves = np.searchsorted(_OCTAVE_ENDS, np.hypot(down, across))
    pieces = []
    for octave in np.unique(octaves[octaves < len(_OCTAVE_ENDS)]):
        is_member = (octaves == octave) & (across > 0)
        rows, columns = down[is_member], across[is_member]
        one, other = np.abs(spectra[rows, columns]), np.abs(spectra[columns, rows])
        values = np.concatenate([np.maximum(one, other), np.minimum(one, other)[rows != columns]])
        values /= np.sqrt(len(_OCTAVE_ENDS) * np.einsum("ij,ij->j", values, values) + 1e-2)
        pieces.append(values)
    return np.ascontiguousarray(np.concatenate(pieces).T)
