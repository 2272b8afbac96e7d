"""Copies that were cropped, moved, turned, resized, recompressed or changed in tone."""

from .comparison import agree_in_place
from .pairs import Pairs
from .search import confirm_chained, find_altered, score_pairs
from .warped import SMALLEST_WARPED
from .windows import Windows

__all__ = [
    "SMALLEST_WARPED",
    "Pairs",
    "Windows",
    "agree_in_place",
    "confirm_chained",
    "find_altered",
    "score_pairs",
]
