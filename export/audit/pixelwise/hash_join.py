"""Exact copies, by a hash join."""

import numpy as np

from runtime.contract import Array

NO_MATCH = -1


def first_copies(queries: Array, references: Array) -> Array:
    """For each query, the first reference row with the same bytes, or `NO_MATCH`."""
    rows: dict[bytes, int] = {}
    for row, reference in enumerate(references):
        rows.setdefault(reference.tobytes(), row)
    return np.array([rows.get(query.tobytes(), NO_MATCH) for query in queries], np.int64)


def distinct_rows(images: Array) -> Array:
    """The rows that copy no earlier one."""
    return np.flatnonzero(first_copies(images, images) == np.arange(len(images)))
