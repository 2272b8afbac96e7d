"""Copies that were cropped, moved, turned, resized, recompressed or changed in tone."""

from .comparison import agree_in_place
from .pairs import Pairs
from .search import confirm_chained, find_altered, score_pairs
from .windows import Windows

__all__ = ["Pairs", "Windows", "agree_in_place", "confirm_chained", "find_altered", "score_pairs"]
