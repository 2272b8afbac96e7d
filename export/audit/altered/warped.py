"""Propose copies that were cropped, padded, stretched, tilted or moved by part of a pixel.

Each candidate is aligned, and its misfit is set against that of the query's honest rivals: the
references that come next, aligned in the same way.
"""

from dataclasses import replace

import numpy as np

from runtime.contract import Array
from runtime.threads import for_each

from ..exact import NO_MATCH, distinct_rows
from ..images import ImageSet
from .alignment import align, band_pass, blur, dot, misfits, without_turns
from .framings import FramingFinder
from .naming import name_warps
from .pairs import Pairs
from .windows import Windows

_SMALLEST_SIDE = 16
_CANDIDATES = 28
_TRIED_FIRST = [0, 1, 2, 20]  # By rank. Most queries need no more: the last is as good a fit.
_RIVAL_RANK = 6  # The closest after a copy are often rougher copies of the same picture.
_FARTHEST_RIVAL = 0.7  # Among thousands of photos, an unrelated one always comes this close.
# Chosen on CIFAR-10's airplanes, with MNIST and Omniglot for honest lookalikes.
_SHARE_OF_RIVAL = 0.27
_SHARE_OF_RIVAL_IF_SIMILAR = 0.45
_FULL_COVERAGE = 0.5
_RESAMPLING_LOSS = 0.003  # A misfit that true copies have too, so that less proves no more.
_ROUNDING_NOISE = 0.03  # Band-passed, in squared levels.

_LARGEST_ZOOM = 1.55
_LARGEST_TILT = np.radians(13)
_LARGEST_SHEAR = 0.15
_LARGEST_OFFSET = 0.5  # A quarter of a side.
_QUERIES_AT_ONCE = 256
_PAIRS_AT_ONCE = 48  # So many fit the processor's cache.


def propose_warped(
    queries: ImageSet,
    query_rows: Array,
    references: ImageSet,
    reference_rows: Array,
    threads: int,
) -> Pairs:
    """Takes what `find_altered` does. A query's likeliest source comes first."""
    side = Windows.suiting(queries, references).side
    if side < _SMALLEST_SIDE or not len(query_rows):
        return Pairs.none()
    sources = references.thumbnails(side)[reference_rows]
    if queries is references:
        own_rows = np.arange(len(sources))
    else:
        own_rows = np.full(len(query_rows), NO_MATCH)
        if len(distinct := distinct_rows(sources)) < len(sources):
            sources, reference_rows = sources[distinct], reference_rows[distinct]
    finder, thumbnails, blocks = FramingFinder(sources), queries.thumbnails(side), {}

    def match_block(start: int) -> None:
        block = slice(start, start + _QUERIES_AT_ONCE)
        found = _match(thumbnails[query_rows[block]], sources, finder, own_rows[block])
        blocks[start] = replace(
            found,
            queries=query_rows[block][found.queries],
            references=reference_rows[found.references],
        )

    for_each(match_block, range(0, len(query_rows), _QUERIES_AT_ONCE), threads)
    return Pairs.join(blocks[start] for start in sorted(blocks))


def _match(queries: Array, references: Array, finder: FramingFinder, own_rows: Array) -> Pairs:
    weights = np.minimum(_edge_coverage(queries) / _FULL_COVERAGE, 1)[:, np.newaxis] ** 2
    floors = _RESAMPLING_LOSS + _ROUNDING_NOISE / _edge_energy(queries)[:, np.newaxis]
    rows, transforms = finder.find(queries, own_rows, _CANDIDATES)
    _, found = _fit(queries, references, rows[:, _TRIED_FIRST], transforms[:, _TRIED_FIRST])
    rivals = found.max(axis=1, keepdims=True).clip(max=_FARTHEST_RIVAL)
    is_hopeful = found + floors < _SHARE_OF_RIVAL_IF_SIMILAR * weights * rivals
    if not len(hopeful := np.flatnonzero(is_hopeful.any(axis=1))):
        return Pairs.none()

    queries, rows, transforms = queries[hopeful], rows[hopeful], transforms[hopeful]
    transforms, found = _fit(queries, references, rows, transforms)
    order = np.arange(len(found))[:, np.newaxis], np.argsort(found, axis=1)
    rows, transforms, found = rows[order], transforms[order], found[order]
    rivals = found[:, _RIVAL_RANK:].clip(max=_FARTHEST_RIVAL)
    shares = (found[:, :-_RIVAL_RANK] + floors[hopeful]) / (weights[hopeful] * rivals + 1e-9)
    # Whatever fits better than a copy does is one too.
    shares = np.minimum.accumulate(shares[:, ::-1], axis=1)[:, ::-1]

    places = np.nonzero(shares < _SHARE_OF_RIVAL_IF_SIMILAR)
    changes = np.array(name_warps(transforms[places]), object)
    is_copy = shares[places] < _SHARE_OF_RIVAL
    pairs = Pairs(hopeful[places[0]], rows[places], transforms[places], changes, is_copy)
    return pairs.take(are_edits(pairs.transforms))


def _fit(queries: Array, references: Array, rows: Array, starts: Array) -> tuple[Array, Array]:
    """For N×candidates: the aligned transforms, and their misfits."""
    transforms, found = starts.copy(), np.ones(rows.shape, np.float32)
    places = np.argwhere(rows != NO_MATCH)
    for start in range(0, len(places), _PAIRS_AT_ONCE):
        chunk = tuple(places[start : start + _PAIRS_AT_ONCE].T)
        ones, others = queries[chunk[0]].astype(np.float32), references[rows[chunk]]
        transforms[chunk], found[chunk] = _fit_pairs(ones, others.astype(np.float32), starts[chunk])
    return transforms, found


def _fit_pairs(ones: Array, others: Array, starts: Array) -> tuple[Array, Array]:
    """For pairs of thumbnails: the aligned transforms, and their misfits."""
    transforms = align(band_pass(ones, 1, 3), band_pass(others, 1, 3), starts, steps=4, stride=2)
    return transforms, misfits(ones, others, transforms)


def are_edits(transforms: Array) -> Array:
    """Whether each is within what people do to a picture. More freedom fits any simple shape."""
    plain = without_turns(transforms)
    zooms = np.linalg.norm(plain[:, :2, :2], axis=1)
    leans = plain[:, 1, 0] / zooms[:, 0], plain[:, 0, 1] / zooms[:, 1]
    return np.asarray(
        (np.abs(np.log(zooms)).max(axis=1) < np.log(_LARGEST_ZOOM))
        & (np.abs(leans[0] - leans[1]) / 2 < _LARGEST_TILT)
        & (np.abs(leans[0] + leans[1]) < _LARGEST_SHEAR)
        & (np.abs(plain[:, :2, 2]).max(axis=1) < _LARGEST_OFFSET)
    )


def _edge_energy(images: Array) -> Array:
    edges = band_pass(images.astype(np.float32))
    return np.asarray(dot(edges, edges) / edges[0].size + 1e-9)


def _edge_coverage(images: Array) -> Array:
    """The share of each image that its edges fill: about 0.15 for a 1, and 0.5 for a photo.

    A stroke or a silhouette has close lookalikes, even if this data happens to hold none.
    """
    slopes = np.hypot(*np.gradient(blur(images.astype(np.float32), 0.6), axis=(1, 2)))
    return np.asarray(slopes.sum(axis=(1, 2)) ** 2 / (dot(slopes, slopes) * slopes[0].size + 1e-9))
