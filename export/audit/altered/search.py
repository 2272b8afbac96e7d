"""Look for the altered copies of one set of images in another, or in itself."""

from dataclasses import dataclass

import numpy as np

from runtime.contract import Array

from ..exact import NO_MATCH, distinct_rows
from ..images import ImageSet
from .details import are_other_classes, differ_in_hue, differ_only_in_tone, name_tone
from .fitting import Fits
from .matching import PAIRS_AT_ONCE, Matcher
from .naming import name_changes
from .windows import Windows

_SMALLEST_SIDE = 4


@dataclass(frozen=True)
class AlteredCopies:
    """Pairs of a query and a reference. A query's likeliest source comes first."""

    queries: Array
    references: Array
    changes: list[str]


def find_altered(
    queries: ImageSet,
    query_rows: Array,
    references: ImageSet,
    reference_rows: Array,
    threads: int,
) -> AlteredCopies:
    """Look for some rows of the queries among some rows of the references.

    If the two are one set, the rows must be the same too, and no image matches itself.
    """
    windows = Windows.suiting(queries, references)
    if not len(query_rows) or not len(reference_rows) or windows.side < _SMALLEST_SIDE:
        return AlteredCopies(np.empty(0, np.int64), np.empty(0, np.int64), [])
    sources = references.thumbnails(windows.side)[reference_rows]
    if queries is references:
        matcher = Matcher(sources, sources, windows, own_rows=np.arange(len(sources)))
    else:
        if len(distinct := distinct_rows(sources)) < len(sources):
            sources, reference_rows = sources[distinct], reference_rows[distinct]
        thumbnails = queries.thumbnails(windows.side)[query_rows]
        matcher = Matcher(thumbnails, sources, windows, np.full(len(query_rows), NO_MATCH))

    def rows_of(pairs: Fits) -> Array:
        return np.column_stack([query_rows[pairs.queries], reference_rows[pairs.references]])

    pairs, closest = matcher.match(threads)
    for is_ruled_out in (are_other_classes, differ_in_hue):
        pairs = pairs.take(~is_ruled_out(queries, references, rows_of(pairs), pairs))
    found, origins = rows_of(pairs).T
    differs_in_size = (queries.sizes[found] != references.sizes[origins]).any(axis=1)
    changes = []
    for start in range(0, len(found), PAIRS_AT_ONCE):
        chunk = slice(start, start + PAIRS_AT_ONCE)
        some = pairs.take(chunk)
        is_shifted = some.shifts != windows.unshifted
        changes += name_changes(some, *matcher.align(some), is_shifted, differs_in_size[chunk])
    if queries.sizes.max() > windows.side:
        closest = closest.take(~differ_in_hue(queries, references, rows_of(closest), closest))
        by_tone = rows_of(closest)[differ_only_in_tone(queries, references, rows_of(closest))]
        found, origins = np.concatenate([rows_of(pairs), by_tone]).T
        changes += [
            name_tone(queries.image(one), references.image(other)) for one, other in by_tone
        ]
    return AlteredCopies(found, origins, changes)
