"""Readers for the files that people keep digits in. They only decode; `Classifier` judges."""

from .examples import Examples
from .sources import list_splits, read, stream

__all__ = ["Examples", "list_splits", "read", "stream"]
