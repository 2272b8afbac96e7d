"""Look again at pairs, for what their grey thumbnails do not show."""

import numpy as np

from runtime.contract import Array

from ..images.image_set import ImageSet
from ..images.pixel_ops import grey_of, has_two_levels
from .tone_curves import count_misplaced

_FEWEST_CORNERS = 100
_MISPLACED_FOR_A_CORNER = 0.05  # Another program's greys round a few pixels the other way.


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
