"""Copies that were shifted, turned, resized, recompressed or changed in tone."""

from .search import AlteredCopies, find_altered
from .windows import Windows

__all__ = ["AlteredCopies", "Windows", "find_altered"]
