"""Trace sparse images to the whole images that hold every one of their pixels."""

from collections.abc import Iterator

import numpy as np

from runtime.contract import PIXELS, Array
from runtime.preprocess import count_by_row
from runtime.strokes import is_whole

_ALWAYS_SPARSE = 30  # No MNIST digit has so few pixels.
_NEVER_SPARSE = 100
_LEVELS = 256
_ROWS_AT_ONCE = 8192
_PAIRS_AT_ONCE = 2_000_000


def split_sparse(levels: Array) -> tuple[Array, Array]:
    """The rows that are masks, and the rows that are whole. A blank image is neither."""
    counts = count_by_row(levels != 0)
    sparse = counts <= _NEVER_SPARSE
    unsure = np.flatnonzero(sparse & (counts > _ALWAYS_SPARSE))
    sparse[unsure] = ~is_whole(levels[unsure] > 0)
    return np.flatnonzero(sparse & (counts > 0)), np.flatnonzero(~sparse)


class SourceIndex:
    """For each pixel and grey level, the whole images that have that level there."""

    def __init__(self, wholes: Array) -> None:
        self.wholes = wholes
        lists, counts = [], []
        for column in np.ascontiguousarray(wholes.T):
            inked = np.flatnonzero(column != 0).astype(np.int32)
            lists.append(inked[np.argsort(column[inked], kind="stable")])
            counts.append(np.bincount(column[inked], minlength=_LEVELS))
        self._rows, self._counts = np.concatenate(lists), np.concatenate(counts)
        self._starts = np.cumsum(self._counts) - self._counts

    def fits(self, masks: Array) -> Iterator[tuple[Array, Array]]:
        """Every pair of a mask and a whole image that it fits, as rows, in bounded batches."""
        for start in range(0, len(masks), _ROWS_AT_ONCE):
            for mask_rows, whole_rows in self._fits(masks[start : start + _ROWS_AT_ONCE]):
                yield mask_rows + start, whole_rows

    def _fits(self, masks: Array) -> Iterator[tuple[Array, Array]]:
        owners, pixels = np.divmod(np.flatnonzero(masks != 0), PIXELS)
        keys = pixels * _LEVELS + masks[owners, pixels]
        keys = keys[np.lexsort((self._counts[keys], owners))]  # Each mask's rarest pixel first.
        sizes = np.bincount(owners, minlength=len(masks))
        firsts = np.cumsum(sizes) - sizes
        candidates = self._counts[keys[firsts]]
        cuts = np.flatnonzero(np.diff(np.cumsum(candidates) // _PAIRS_AT_ONCE)) + 1
        for batch in np.split(np.arange(len(masks)), cuts):
            counts = candidates[batch]
            mask_rows = np.repeat(batch, counts)
            offsets = self._starts[keys[firsts[batch]]] - (np.cumsum(counts) - counts)
            whole_rows = self._rows[np.repeat(offsets, counts) + np.arange(len(mask_rows))]
            for rank in range(1, sizes[batch].max()):
                # A mask with no pixels left checks its last one again.
                pixel, level = np.divmod(keys[firsts + np.minimum(rank, sizes - 1)], _LEVELS)
                agrees = self.wholes[whole_rows, pixel[mask_rows]] == level[mask_rows]
                mask_rows, whole_rows = mask_rows[agrees], whole_rows[agrees]
            yield mask_rows, whole_rows
