"""Copies that were cropped, moved, turned, resized, recompressed or changed in tone."""

from .affine.affine_search import SMALLEST_WARPED
from .altered_search import confirm_chained, find_altered, score_pairs
from .dct_windows import Windows
from .image_pairs import Pairs
from .verification.full_size_check import agree_in_place

__all__ = [
    "SMALLEST_WARPED",
    "Pairs",
    "Windows",
    "agree_in_place",
    "confirm_chained",
    "find_altered",
    "score_pairs",
]
