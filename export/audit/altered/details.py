"""Look again at pairs, for what their grey thumbnails do not show."""

import numpy as np

from runtime.contract import Array

from ..images import NO_LABEL, ImageSet
from ..pixels import grey_of, has_two_levels
from .fitting import Fits
from .judging import LOSSLESS
from .tones import count_misplaced

_FEWEST_CORNERS = 100
_MISPLACED_FOR_A_CORNER = 0.05  # Another program's greys round a few pixels the other way.
_STRONG_COLOUR = 20  # Levels away from grey, on average.
_SAME_HUE = 0.5  # The cosine between two colours.


def differ_only_in_tone(queries: ImageSet, references: ImageSet, rows: Array) -> Array:
    """For pairs of rows, whether the pixels keep their order at full size.

    Reducing a binarised image blends its pixels, so its thumbnail is in order with none.
    """
    agree = np.zeros(len(rows), bool)
    for number, (query, reference) in enumerate(rows):
        one, other = queries.image(query), references.image(reference)
        if one.shape[:2] == other.shape[:2]:
            misplaced, corners = count_misplaced(
                grey_of(one[np.newaxis]), grey_of(other[np.newaxis])
            )
            allowed = _MISPLACED_FOR_A_CORNER * corners[0]
            agree[number] = corners[0] >= _FEWEST_CORNERS and misplaced[0] <= allowed
    return agree


def name_tone(query: Array, reference: Array) -> str:
    """The change between a pair that differs only in tone."""
    is_binary = any(has_two_levels(image[np.newaxis])[0] for image in (query, reference))
    return "binarised" if is_binary else "brightness"


def are_other_classes(queries: ImageSet, references: ImageSet, rows: Array, pairs: Fits) -> Array:
    """Whether a pair matches only roughly and turned, and is labelled apart, as b and d are."""
    ours, theirs = queries.labels[rows[:, 0]], references.labels[rows[:, 1]]
    is_suspect = (pairs.orientations != 0) & (pairs.mismatches > LOSSLESS) & (ours != theirs)
    if not is_suspect.any():
        return np.asarray(is_suspect)
    # Two sets may also just name their classes differently.
    shared = set(queries.labels) & set(references.labels) - {NO_LABEL}
    return np.asarray(is_suspect & (np.isin(ours, list(shared)) | np.isin(theirs, list(shared))))


def differ_in_hue(queries: ImageSet, references: ImageSet, rows: Array, pairs: Fits) -> Array:
    """Whether both images of a pair are strongly coloured, and differently."""
    differ = np.zeros(len(rows), bool)
    if not all(
        any(s.levels.shape[3] == 3 for s in each.stacks.values()) for each in (queries, references)
    ):
        return differ
    for number, (query, reference) in enumerate(rows):
        one, other = _colour_of(queries.image(query)), _colour_of(references.image(reference))
        strengths = np.linalg.norm(one), np.linalg.norm(other)
        if min(strengths) > _STRONG_COLOUR:
            cosine = one @ other / np.prod(strengths)
            differ[number] = (-cosine if pairs.is_inverted[number] else cosine) < _SAME_HUE
    return differ


def _colour_of(levels: Array) -> Array:
    """How far the mean is from grey, in each channel."""
    mean = np.resize(levels.mean(axis=(0, 1)), 3)
    return np.asarray(mean - mean.mean())
