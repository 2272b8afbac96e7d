"""Find test images that are already in the training data, even when masked."""

from .findings import Audit, Kind
from .search import audit

__all__ = ["Audit", "Kind", "audit"]
