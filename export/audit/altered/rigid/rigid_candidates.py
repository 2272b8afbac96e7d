"""Find the few references that each query may be a copy of, and at which shift."""

from dataclasses import dataclass

import numpy as np

from runtime.contract import Array

from ...images.pixel_ops import in_chunks
from ...pixelwise.hash_join import NO_MATCH
from ..dct_windows import DctWindows
from ..ivf_index import IvfIndex

_OCTAVE_ENDS = (3.5, 5.5, 7.7)  # In frequency: slow waves, middling ones and fast ones.
_CELLS_SEARCHED = 8
_QUERIES_AT_ONCE = 64


@dataclass(frozen=True)
class Candidates:
    """For each query, two shifts (none, and the likeliest other) and references to try at each.

    Attributes:
        shifts: N×2.
        rows: N×2×count, with `NO_MATCH` in spare places.
    """

    shifts: Array
    rows: Array


class RigidCandidateFinder:
    """Looks up references by their signatures."""

    def __init__(self, references: Array, windows: DctWindows) -> None:
        self._windows = windows
        chunks = [self._signatures_at(chunk, windows.unshifted) for chunk in in_chunks(references)]
        self._index = IvfIndex(np.concatenate(chunks))

    def find(self, queries: Array, own_rows: Array, count: int) -> Candidates:
        """`own_rows` has the reference that each query is itself, or `NO_MATCH`."""
        unshifted = np.full(len(queries), self._windows.unshifted)
        shifts = np.column_stack([unshifted, self._likeliest_shifts(queries, own_rows)])
        signatures = np.stack([self._signatures_at(queries, each) for each in shifts.T], axis=1)
        rows, _ = self._index.search(
            signatures.reshape(shifts.size, -1), own_rows.repeat(2), _CELLS_SEARCHED, count
        )
        return Candidates(shifts, rows.reshape(len(queries), 2, count))

    def _likeliest_shifts(self, queries: Array, own_rows: Array) -> Array:
        """A quick look at every shift: in one cell, and for one reference."""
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
    """For waves×waves×N, a unit vector in each row that changes little when an image is altered.

    It has no signs, and no order within a pair of waves, so it is the same in every orientation
    and after inversion. Each octave has the same strength, so brightness and blur hardly show.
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
