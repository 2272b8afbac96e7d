"""Altered copies: cropped, shifted, rotated, resized, recompressed or changed in tone."""

from .affine.affine_search import SMALLEST_AFFINE_SIDE
from .altered_search import confirm_chained, find_altered, score_pairs
from .dct_windows import DctWindows
from .image_pairs import Pairs
from .verification.full_size_check import agree_as_stored

__all__ = [
    "SMALLEST_AFFINE_SIDE",
    "DctWindows",
    "Pairs",
    "agree_as_stored",
    "confirm_chained",
    "find_altered",
    "score_pairs",
]
