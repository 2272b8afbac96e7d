"""Propose rigid copies: whole-pixel shifts, flips and right angles, with any tone or size.

These changes have few degrees of freedom, so a true copy fits almost exactly. That identifies it
even among thousands of similar 1s.
"""

from itertools import compress

import numpy as np

from runtime.contract import Array

from ...images.image_set import ImageSet
from ...pixelwise.hash_join import NO_MATCH, distinct_rows
from ..change_names import name_rigid_changes, name_tone_change
from ..dct_windows import DctWindows
from ..image_pairs import Pairs, RigidFits
from ..registration import ORIENTATION_MATRICES
from ..tone_curves import differ_only_in_tone
from .thumbnail_matcher import PAIRS_AT_ONCE, ThumbnailMatcher


def propose_rigid(
    queries: ImageSet,
    query_rows: Array,
    references: ImageSet,
    reference_rows: Array,
    threads: int,
) -> Pairs:
    """Unverified pairs, with each query's likeliest source first. See `find_altered`."""
    windows = DctWindows.for_sets(queries, references)
    sources = references.thumbnails(windows.side)[reference_rows]
    if queries is references:
        matcher = ThumbnailMatcher(sources, sources, windows, own_rows=np.arange(len(sources)))
    else:
        if len(distinct := distinct_rows(sources)) < len(sources):
            sources, reference_rows = sources[distinct], reference_rows[distinct]
        thumbnails = queries.thumbnails(windows.side)[query_rows]
        matcher = ThumbnailMatcher(thumbnails, sources, windows, np.full(len(query_rows), NO_MATCH))

    def rows_of(pairs: RigidFits) -> Array:
        return np.column_stack([query_rows[pairs.queries], reference_rows[pairs.references]])

    pairs, closest = matcher.match(threads)
    found, origins = rows_of(pairs).T
    differs_in_size = (queries.sizes[found] != references.sizes[origins]).any(axis=1)
    changes = []
    for start in range(0, len(found), PAIRS_AT_ONCE):
        chunk = slice(start, start + PAIRS_AT_ONCE)
        some = pairs.take(chunk)
        is_shifted = some.shifts != windows.unshifted
        changes += name_rigid_changes(
            some, *matcher.align(some), is_shifted, differs_in_size[chunk]
        )
    if queries.sizes.max() > windows.side:
        # Downscaling blends a binarised image's pixels, so its thumbnail fails the tone test.
        images = [(queries.image(one), references.image(other)) for one, other in rows_of(closest)]
        is_copy = np.array([differ_only_in_tone(*pair) for pair in images], bool)
        pairs = RigidFits.join([pairs, closest.take(is_copy)])
        changes += [name_tone_change(*pair) for pair in compress(images, is_copy)]
    transforms = ORIENTATION_MATRICES[pairs.orientations] @ windows.translations(pairs.shifts)
    found, origins = rows_of(pairs).T
    return Pairs(found, origins, transforms, np.array(changes, object), np.ones(len(found), bool))
