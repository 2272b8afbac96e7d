"""Run the searches, strongest kind first."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from runtime.contract import Array
from runtime.errors import InputError
from runtime.preprocess import check_scale
from runtime.readers import Unread
from runtime.threads import check_threads

from .exact import NO_MATCH, first_copies
from .findings import Audit, Kind, Neighbours
from .masked import find_masked
from .neighbours import FARTHEST, NeighbourIndex
from .sides import Collection, name_references, read_query

NEAR_RADIUS = 120.0  # ±3 levels of noise move an image 84 at most; MNIST test is 211 from train.
_SHARE_OF_INK = 0.15
_FEWEST_INKED = 6  # With fewer, unrelated masks land on the same pixels.
_NOISE_LEVEL = 32
_ROWS_AT_ONCE = 4096


def audit(
    query: Any,
    against: Any,
    *,
    nearest: bool = False,
    radius: float = NEAR_RADIUS,
    split: str | None = None,
    against_split: str | None = None,
    scale: int | None = None,
    threads: int = 1,
) -> Audit:
    """Look for each query image among the references.

    Either side is a path, `"mnist"`, `Examples`, an array of images, or a tuple of images and
    labels. `against` may also be a list of those, or a dict of them by name. `scale` states the
    query's range; the references' is always inferred.
    """
    check_threads(threads)
    check_scale(scale)
    if not 0 <= radius < float("inf"):
        raise InputError(f"the radius must be a distance from 0, not {radius}")
    examples = read_query(query, split)
    queries = Collection.of({examples.source: examples}, scale)
    parts, unread = name_references(against, against_split)
    references = Collection.of(parts, None)

    rows = first_copies(queries.levels, references.levels)
    kinds = np.where(rows == NO_MATCH, Kind.NONE, Kind.EXACT)
    is_leak, ambiguous = kinds == Kind.EXACT, np.zeros(len(queries), bool)

    rest = np.flatnonzero(~is_leak)
    masked = find_masked(queries.levels[rest], references)
    kinds[rest[masked.rows != NO_MATCH]] = Kind.MASKED
    rows[rest], ambiguous[rest], is_leak[rest] = masked.rows, masked.ambiguous, masked.beyond_chance

    closest, squares = rows.copy(), np.zeros(len(queries), np.int64)
    # A masked match that may be chance must not hide a near copy.
    searched = rest if nearest else np.flatnonzero(~is_leak)
    if len(searched):
        images = queries.levels[searched]
        reach = _near_limits(images, radius)
        limits = np.full(len(images), FARTHEST) if nearest else reach
        closest[searched], squares[searched] = NeighbourIndex(references.levels).search(
            images, limits, threads
        )
        in_reach = (closest[searched] != NO_MATCH) & (squares[searched] <= reach)
        near = searched[in_reach & ~is_leak[searched]]
        rows[near], kinds[near] = closest[near], Kind.NEAR
        is_leak[near], ambiguous[near] = True, False

    if not is_leak.any():
        _refuse_if_images_were_left(unread)
    neighbours = Neighbours(closest, np.sqrt(squares)) if nearest else None
    return Audit(
        queries, references, kinds, rows, ambiguous, is_leak, masked.expected, neighbours, unread
    )


def _refuse_if_images_were_left(unread: Sequence[Unread]) -> None:
    for each in unread:
        if each.may_hold_images:
            raise InputError(
                f"no leak was found, but {each.name} was not read, so there is no verdict: "
                f"it {each.cause}"
            )


def _near_limits(images: Array, radius: float) -> Array:
    """Squared. Small beside the image's own ink, so that two dark images are not near for that."""
    limits = np.empty(len(images), np.int64)
    for start in range(0, len(images), _ROWS_AT_ONCE):
        chunk = images[start : start + _ROWS_AT_ONCE]
        ink = np.square(chunk, dtype=np.float32).sum(axis=1)
        share = _SHARE_OF_INK * radius / NEAR_RADIUS
        enough = np.count_nonzero(chunk > _NOISE_LEVEL, axis=1) >= _FEWEST_INKED
        limits[start : start + _ROWS_AT_ONCE] = enough * np.minimum(
            share**2 * ink, min(radius**2, FARTHEST)
        )
    return limits
