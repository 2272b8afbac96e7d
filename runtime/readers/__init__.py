"""Readers for the files that people keep digits in. They only decode; `Classifier` judges."""

from .examples import Examples
from .sources import files_behind, list_splits, read, separate_files, stream

__all__ = ["Examples", "files_behind", "list_splits", "read", "separate_files", "stream"]
