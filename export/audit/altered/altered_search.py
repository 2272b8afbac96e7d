"""Find altered copies in two stages: propose pairs from thumbnails, then verify at full size."""

from dataclasses import replace

import numpy as np

from runtime.contract import Array

from ..images.image_set import NO_LABEL, ImageSet
from .affine.affine_search import are_plausible_edits, propose_affine
from .affine.image_detail import is_single_gradient
from .change_names import name_affine_changes
from .dct_windows import DctWindows
from .image_pairs import Pairs
from .registration import edge_mismatches, nearest_orientations
from .rigid.rigid_search import propose_rigid
from .verification.full_size_check import verify_pairs

_SMALLEST_SIDE = 4
# Candidates verified per query. There can be many: filled-in forms all look alike.
_MOST_COMPARED = 4
_SAME_SHIFT = 0.02  # Shifts this close count as equal. An image spans −1 to 1.
_LOSSLESS = 3e-4  # An edge mismatch that rounding alone can give.
_PAIRS_AT_ONCE = 64


def find_altered(
    queries: ImageSet,
    query_rows: Array,
    references: ImageSet,
    reference_rows: Array,
    threads: int,
) -> Pairs:
    """Search the given reference rows for sources of the given query rows, likeliest first.

    To search within one set, pass the same set and rows twice. No image then matches itself.
    """
    side = DctWindows.for_sets(queries, references).side
    if not len(query_rows) or not len(reference_rows) or side < _SMALLEST_SIDE:
        return Pairs.none()
    found, verdicts = [], dict[tuple[int, ...], bool]()
    for propose in (propose_rigid, propose_affine):
        proposed = propose(queries, query_rows, references, reference_rows, threads)
        found.append(pairs := _confirm(queries, references, proposed, verdicts, threads))
        if queries is not references:
            query_rows = np.setdiff1d(query_rows, pairs.queries[pairs.is_copy])
    return Pairs.join(found)


def _confirm(
    queries: ImageSet,
    references: ImageSet,
    pairs: Pairs,
    verdicts: dict[tuple[int, ...], bool],
    threads: int,
) -> Pairs:
    """Verify each query's proposals in turn until one passes. The rest become similar pairs.

    Within one set, the first few are all verified. `verdicts` caches the results.
    """
    is_one_set = queries is references
    is_copy = np.zeros(len(pairs), bool)
    is_waiting = pairs.is_copy & ~_may_fit_by_chance(queries, references, pairs)
    ends = np.column_stack([pairs.queries, pairs.references])
    ends = np.sort(ends) if is_one_set else ends
    # The cache key includes orientation and shift, since a pair can fail at one and pass at
    # another.
    shifts = np.rint(np.linalg.norm(pairs.transforms[:, :2, 2], axis=1) / _SAME_SHIFT).astype(int)
    keys = list(
        map(tuple, np.column_stack([ends, nearest_orientations(pairs.transforms), shifts]).tolist())
    )
    waiting = np.flatnonzero(is_waiting)
    for attempt in range(_MOST_COMPARED):
        waiting = waiting[is_waiting[waiting]]
        if attempt == 1:  # Rank the remaining candidates by edge correlation.
            scores = score_pairs(queries, references, pairs.take(waiting))
            waiting = waiting[np.argsort(-scores, kind="stable")]
        turn = waiting[np.unique(pairs.queries[waiting], return_index=True)[1]].tolist()
        new = {keys[number]: number for number in turn if keys[number] not in verdicts}
        some = pairs.take(np.array(list(new.values()), np.int64))
        verdicts.update(zip(new, verify_pairs(queries, references, some, threads), strict=True))
        is_copy[turn], is_waiting[turn] = [verdicts[keys[number]] for number in turn], False
        if not is_one_set:
            is_waiting &= ~np.isin(pairs.queries, pairs.queries[is_copy])
    return replace(pairs, is_copy=is_copy)


def _may_fit_by_chance(queries: ImageSet, references: ImageSet, pairs: Pairs) -> Array:
    """Whether a pair fits only roughly, and is a moved gradient or a flip of another class."""
    side = DctWindows.for_sets(queries, references).side
    is_moved = np.abs(pairs.transforms - np.eye(3)).max(axis=(1, 2)) > _SAME_SHIFT
    is_suspect = is_moved & (
        is_single_gradient(queries.thumbnails(side)[pairs.queries])
        | is_single_gradient(references.thumbnails(side)[pairs.references])
    )
    is_suspect |= _are_other_classes(queries, references, pairs)
    scores = score_pairs(queries, references, pairs.take(is_suspect))
    is_suspect[is_suspect] = 1 - scores > _LOSSLESS
    return np.asarray(is_suspect)


def _are_other_classes(queries: ImageSet, references: ImageSet, pairs: Pairs) -> Array:
    """Whether a pair matches only when flipped or rotated, and has two labels, like b and d."""
    ours, theirs = queries.labels[pairs.queries], references.labels[pairs.references]
    is_suspect = (nearest_orientations(pairs.transforms) != 0) & (ours != theirs)
    if is_suspect.any():  # Ignore labels that only one set uses: they may be synonyms.
        shared = list(set(queries.labels) & set(references.labels) - {NO_LABEL})
        is_suspect &= np.isin(ours, shared) | np.isin(theirs, shared)
    return np.asarray(is_suspect)


def confirm_chained(images: ImageSet, pairs: Pairs, lowest_scores: Array, threads: int) -> Pairs:
    """Verify pairs whose images both copy a third one, given their composed transforms."""
    is_copy = are_plausible_edits(pairs.transforms) & (
        score_pairs(images, images, pairs) >= lowest_scores
    )
    is_copy &= ~_may_fit_by_chance(images, images, pairs)
    pairs = replace(pairs, changes=np.array(name_affine_changes(pairs.transforms), object))
    is_copy[is_copy] = verify_pairs(images, images, pairs.take(is_copy), threads)
    return replace(pairs, is_copy=is_copy)


def score_pairs(queries: ImageSet, references: ImageSet, pairs: Pairs) -> Array:
    """The correlation of each pair's thumbnail edges after alignment, from 0 to 1."""
    side = max(DctWindows.for_sets(queries, references).side, _SMALLEST_SIDE)
    scores = np.empty(len(pairs))
    for start in range(0, len(pairs), _PAIRS_AT_ONCE):
        chunk = slice(start, start + _PAIRS_AT_ONCE)
        ones = queries.thumbnails(side)[pairs.queries[chunk]].astype(np.float32)
        others = references.thumbnails(side)[pairs.references[chunk]].astype(np.float32)
        scores[chunk] = 1 - edge_mismatches(ones, others, pairs.transforms[chunk])
    return scores
