"""Propose copies that were cropped, padded, stretched, tilted or shifted by part of a pixel.

Each candidate is aligned by an affine fit. A ratio test then compares its edge mismatch with that
of a runner-up: a lower-ranked candidate, aligned in the same way.
"""

from dataclasses import replace

import numpy as np

from runtime.contract import Array
from runtime.threads import for_each

from ...images.image_set import ImageSet
from ...pixelwise.hash_join import NO_MATCH, distinct_rows
from ..change_names import name_affine_changes
from ..dct_windows import DctWindows
from ..image_pairs import Pairs
from ..letterbox import unpadded_thumbnails
from ..registration import align, band_pass, edge_mismatches, without_orientation
from .affine_candidates import AffineCandidateFinder
from .image_detail import distinctiveness, noise_floor

SMALLEST_AFFINE_SIDE = 16
_CANDIDATES = 28
# Candidates are aligned in rounds. Most queries are ruled out after the first few.
_LIKELY_RANKS, _LIKELY_COSINE = 5, 0.87
_FAR_RANK = 20
_USUAL_CANDIDATES = 16
_RUNNER_UP_RANK = 6  # Ranks below the copy. Closer ones are often other copies of the same picture.
_FARTHEST_RUNNER_UP = 0.7  # Among thousands of photos, an unrelated one always comes this close.
_ABSENT_RUNNER_UP = 0.5  # Assumed when there are too few references to supply a runner-up.
# Chosen on CIFAR-10's airplanes, with MNIST and Omniglot as negatives.
_RATIO = 0.27
_RATIO_IF_SIMILAR = 0.45
_WORTH_POLISHING = 0.25

_LARGEST_ZOOM = 1.55
_LARGEST_TILT = np.radians(13)
_LARGEST_SHEAR = 0.15
_LARGEST_OFFSET = 0.5  # A quarter of a side.
_QUERIES_AT_ONCE = 256
_PAIRS_AT_ONCE = 48  # This many fit in the CPU cache.


def propose_affine(
    queries: ImageSet,
    query_rows: Array,
    references: ImageSet,
    reference_rows: Array,
    threads: int,
) -> Pairs:
    """Unverified pairs, with each query's likeliest source first. See `find_altered`."""
    side = DctWindows.for_sets(queries, references).side
    if side < SMALLEST_AFFINE_SIDE or not len(query_rows):
        return Pairs.none()
    sources, to_references = unpadded_thumbnails(references, side)
    thumbnails, to_queries = sources, to_references
    sources = sources[reference_rows]
    if queries is references:
        own_rows = np.arange(len(sources))
    else:
        thumbnails, to_queries = unpadded_thumbnails(queries, side)
        own_rows = np.full(len(query_rows), NO_MATCH)
        if len(distinct := distinct_rows(sources)) < len(sources):
            sources, reference_rows = sources[distinct], reference_rows[distinct]
    finder, blocks = AffineCandidateFinder(sources), {}

    def match_block(start: int) -> None:
        block = slice(start, start + _QUERIES_AT_ONCE)
        found = _match(thumbnails[query_rows[block]], sources, finder, own_rows[block])
        ones, others = query_rows[block][found.queries], reference_rows[found.references]
        transforms = to_references[others] @ found.transforms @ np.linalg.inv(to_queries[ones])
        changes = np.array(name_affine_changes(transforms), object)
        # Stretch plus tilt can fit any edge or ridge, and a thumbnail-sized image has no finer
        # detail to verify.
        is_free = np.array(["stretched, tilted" in change for change in changes], bool)
        is_copy = found.is_copy & ~(is_free & (queries.sizes[ones].max(axis=1) <= side))
        blocks[start] = Pairs(ones, others, transforms, changes, is_copy)

    for_each(match_block, range(0, len(query_rows), _QUERIES_AT_ONCE), threads)
    return Pairs.join(blocks[start] for start in sorted(blocks))


def _match(
    queries: Array, references: Array, finder: AffineCandidateFinder, own_rows: Array
) -> Pairs:
    weights, floors = (each(queries)[:, np.newaxis] for each in (distinctiveness, noise_floor))
    rows, transforms, cosines = finder.find(queries, own_rows, _CANDIDATES, weights[:, 0])
    found, ranks = np.full(rows.shape, np.inf, np.float32), np.arange(_CANDIDATES)

    def fit(is_chosen: Array, polish: bool = False) -> None:
        chosen = np.where(is_chosen, rows, NO_MATCH)
        aligned, lower = _fit(queries, references, chosen, transforms, polish)
        is_better = is_chosen & (lower < found)
        transforms[is_better], found[is_better] = aligned[is_better], lower[is_better]

    def may_be_within(ratio: float, runners_up: Array | float) -> Array:
        limits = ratio * weights * np.minimum(runners_up, _FARTHEST_RUNNER_UP)
        return np.asarray(found.min(axis=1, keepdims=True) + floors < limits)

    # A plain image needs a very close fit, so only its top candidates are worth aligning.
    fit((ranks == 0) | ((ranks < _LIKELY_RANKS * weights) & (cosines > _LIKELY_COSINE)))
    is_open = may_be_within(_RATIO_IF_SIMILAR, _FARTHEST_RUNNER_UP)
    fit(is_open & (ranks == _FAR_RANK))
    farthest = np.where(np.isinf(found), 0, found).max(axis=1, keepdims=True)
    is_open &= may_be_within(_RATIO_IF_SIMILAR, farthest)
    for count in (_USUAL_CANDIDATES, _CANDIDATES):
        is_new = is_open & (ranks < count) & (np.isinf(found) | (count == _USUAL_CANDIDATES))
        fit(is_new & (np.isinf(found) | (found < _WORTH_POLISHING)))
        fit(is_new & (found < _WORTH_POLISHING), polish=True)
        ratios = _ratios_to_runners_up(found, weights, floors)
        is_open &= ratios.min(axis=1, keepdims=True) >= _RATIO
        is_open &= may_be_within(_RATIO, _FARTHEST_RUNNER_UP)

    order = np.arange(len(found))[:, np.newaxis], np.argsort(found, axis=1)
    rows, transforms = rows[order], transforms[order]
    places = np.nonzero(ratios < _RATIO_IF_SIMILAR)
    pairs = Pairs.of(places[0], rows[places], transforms[places])
    pairs = replace(pairs, is_copy=ratios[places] < _RATIO)
    return pairs.take(are_plausible_edits(pairs.transforms))


def _ratios_to_runners_up(found: Array, weights: Array, floors: Array) -> Array:
    """Each query's sorted mismatches, divided by their runners-up's. Infinite if not fitted."""
    found = np.sort(found, axis=1)
    runners_up = found[:, _RUNNER_UP_RANK:]
    runners_up = np.where(np.isinf(runners_up), 0, runners_up.clip(max=_FARTHEST_RUNNER_UP))
    ratios = (found[:, :-_RUNNER_UP_RANK] + floors) / (weights * runners_up + 1e-9)
    # If a candidate passes, so does every better one.
    return np.asarray(np.minimum.accumulate(ratios[:, ::-1], axis=1)[:, ::-1])


def _fit(
    queries: Array, references: Array, rows: Array, starts: Array, polish: bool = False
) -> tuple[Array, Array]:
    """Align N×candidates pairs, and return the transforms and their edge mismatches.

    Coarse edges converge from farther away. `polish` uses fine edges, which are more precise.
    """
    band, steps, stride = ((0.6, 1.5), 2, 1) if polish else ((1, 3), 3, 2)
    transforms, found = starts.copy(), np.full(rows.shape, _ABSENT_RUNNER_UP, np.float32)
    places = np.argwhere(rows != NO_MATCH)
    for start in range(0, len(places), _PAIRS_AT_ONCE):
        chunk = tuple(places[start : start + _PAIRS_AT_ONCE].T)
        ones = queries[chunk[0]].astype(np.float32)
        others = references[rows[chunk]].astype(np.float32)
        edges = band_pass(ones, *band), band_pass(others, *band)
        transforms[chunk] = align(*edges, starts[chunk], steps, stride)
        found[chunk] = edge_mismatches(ones, others, transforms[chunk])
    return transforms, found


def are_plausible_edits(transforms: Array) -> Array:
    """Whether each transform is within the range of usual edits. Wilder ones fit any shape."""
    plain = without_orientation(transforms)
    zooms = np.linalg.norm(plain[:, :2, :2], axis=1)
    leans = plain[:, 1, 0] / zooms[:, 0], plain[:, 0, 1] / zooms[:, 1]
    return np.asarray(
        (np.abs(np.log(zooms)).max(axis=1) < np.log(_LARGEST_ZOOM))
        & (np.abs(leans[0] - leans[1]) / 2 < _LARGEST_TILT)
        & (np.abs(leans[0] + leans[1]) < _LARGEST_SHEAR)
        & (np.abs(plain[:, :2, 2]).max(axis=1) < _LARGEST_OFFSET)
    )
