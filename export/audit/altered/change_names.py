"""Name the change between a copy and its source."""

import numpy as np

from runtime.contract import Array

from ..images.pixel_ops import has_two_levels
from .image_pairs import RigidFits
from .registration import nearest_orientations, without_orientation
from .tone_curves import count_misplaced

# In the order of `ORIENTATIONS`.
_ORIENTATION_NAMES = (
    "",
    "mirrored",
    "flipped",
    "rotated",
    "transposed",
    "rotated",
    "rotated",
    "transposed",
)
_BLURRED = 0.5  # A pair is "resized" if modelling the blur cuts its mismatch to this share.
_CHANGE_OF_CONTRAST = 0.1
_FEW_LEVELS = 10
_VISIBLE = 0.025  # The smallest change worth naming, as a share of a side or in radians.


def name_rigid_changes(
    pairs: RigidFits, queries: Array, references: Array, is_shifted: Array, differs_in_size: Array
) -> list[str]:
    """Words such as "shifted, inverted" for each pair, given its aligned windows.

    They are a best guess, and do not say which of the two was made from the other.
    """
    keeps_order = count_misplaced(queries, references)[0] == 0
    is_blurred = ~keeps_order & (pairs.mismatches < _BLURRED * pairs.plain_mismatches)
    is_resized = differs_in_size | is_blurred
    is_binarised = keeps_order & (has_two_levels(queries) != has_two_levels(references))
    is_lighter = np.abs(queries.mean(axis=(1, 2)) - references.mean(axis=(1, 2))) > _FEW_LEVELS
    contrasts = np.stack([queries.std(axis=(1, 2)), references.std(axis=(1, 2))])
    is_fainter = contrasts.min(axis=0) + 1 < (1 - _CHANGE_OF_CONTRAST) * contrasts.max(axis=0)
    differs_in_tone = np.where(
        keeps_order,
        (queries != references).any(axis=(1, 2)),
        is_lighter | (is_fainter & ~is_resized),  # Resizing lowers contrast too.
    )
    marks = {
        "shifted": is_shifted,
        "resized": is_resized,
        "inverted": pairs.is_inverted,
        "binarised": is_binarised,
        "brightness": differs_in_tone & ~is_binarised,
        "recompressed": ~keeps_order & ~is_resized & ~differs_in_tone,
    }
    return _in_words(pairs.orientations, marks)


def name_affine_changes(transforms: Array) -> list[str]:
    """Words such as "mirrored, cropped" for each transform. Padding is also named "cropped"."""
    plain = without_orientation(transforms)
    down, across = np.log(np.linalg.norm(plain[:, :2, :2], axis=1)).T
    is_stretched = np.abs(down - across) > 2 * _VISIBLE
    is_cropped = ~is_stretched & (np.abs(down + across) > 2 * _VISIBLE)
    is_tilted = np.abs(plain[:, 1, 0] - plain[:, 0, 1]) > 2 * _VISIBLE
    marks = {
        "cropped": is_cropped,
        "stretched": is_stretched,
        "tilted": is_tilted,
        "shifted": ~is_cropped
        & ~is_stretched
        & (np.abs(plain[:, :2, 2]).max(axis=1) > _VISIBLE / 2),
    }
    return _in_words(nearest_orientations(transforms), marks)


def _in_words(orientations: Array, marks: dict[str, Array]) -> list[str]:
    names = []
    for pair, orientation in enumerate(orientations):
        words = [
            _ORIENTATION_NAMES[orientation],
            *(word for word, marked in marks.items() if marked[pair]),
        ]
        names.append(", ".join(filter(None, words)) or "fine detail")
    return names


def name_tone_change(query: Array, reference: Array) -> str:
    """The word for a pair that differs only by a tone curve."""
    is_binary = any(has_two_levels(image[np.newaxis])[0] for image in (query, reference))
    return "binarised" if is_binary else "brightness"
