"""Tell pictures from arrays, in whatever a caller passes."""

import os
from collections.abc import Iterable
from typing import Any

from .errors import InputError


def as_pictures(images: Any) -> list[Any] | None:
    """A list of the pictures, if `images` is one or holds some. None for anything else.

    Raises `InputError` for pictures among other things.
    """
    if _is_picture(images):
        return [images]
    if getattr(images, "ndim", 1) != 1 or not isinstance(images, Iterable):
        return None
    items = iter(images)
    first = next(items, None)
    if not _is_picture(first):
        return None
    pictures = [first, *items]
    for index, item in enumerate(pictures):
        if not _is_picture(item):
            raise InputError(
                f"a batch is all pictures or all arrays, but image {index} is a "
                f"{type(item).__name__} among pictures"
            )
    return pictures


def _is_picture(item: Any) -> bool:
    """Encoded bytes, a path, an open file, or a PIL image, which is known without importing PIL."""
    is_named_or_encoded = isinstance(item, str | os.PathLike | bytes | bytearray | memoryview)
    return is_named_or_encoded or hasattr(item, "read") or hasattr(item, "getbands")
