"""Tell pictures from arrays, in whatever a caller passes."""

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from .errors import InputError


def as_pictures(images: Any) -> list[Any] | None:
    """A list of the pictures, if `images` is one or holds some. None for anything else."""
    if _is_picture(images):
        return [images]
    if isinstance(images, Mapping):
        raise InputError(f"images cannot be a {type(images).__name__}: pass one of its values")
    if getattr(images, "ndim", 1) != 1 or not isinstance(images, Iterable):
        return None
    items = list(images) if isinstance(images, Iterator) else images
    first = next((item for item in items if item is not None), None)
    is_a_row_of_text = isinstance(first, str) and first.isdecimal()
    if _is_picture(first) and not is_a_row_of_text:
        return list(items)
    if first is not None and items is not images:
        raise InputError("arrays must come in a list or an array, not one at a time")
    return None if items is images else []


def _is_picture(item: Any) -> bool:
    """Encoded bytes, a path, an open file, or a PIL image, which is known without importing PIL."""
    is_named_or_encoded = isinstance(item, str | os.PathLike | bytes | bytearray | memoryview)
    return is_named_or_encoded or hasattr(item, "read") or hasattr(item, "getbands")
