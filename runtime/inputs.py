"""Tell pictures from arrays, in whatever a caller passes."""

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from .errors import InputError

_COLOUR_CHANNELS = (3, 4)


def as_pictures(images: Any) -> list[Any] | None:
    """A list of the pictures, if `images` is one or holds some. None for anything else."""
    if type(images) is np.ndarray and images.ndim > 1 and images.shape[-1] not in _COLOUR_CHANNELS:
        return None  # The usual case, where a lone mask would feel each further check.
    if _is_picture(images):
        return [images]
    if isinstance(images, Mapping):
        raise InputError(f"images cannot be a {type(images).__name__}: pass one of its values")
    if getattr(images, "ndim", 1) == 4 and images.shape[3] in _COLOUR_CHANNELS:
        return list(images)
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


def list_pictures(pictures: Any) -> list[Any]:
    """One picture or many, as a list. Here an H×W array is a picture too."""
    if isinstance(pictures, Mapping):
        raise InputError(f"pictures cannot be a {type(pictures).__name__}: pass its values")
    shape = getattr(pictures, "shape", ())
    is_grey = len(shape) == 2 or tuple(shape[2:]) == (1,)
    is_one = is_grey or _is_picture(pictures) or not isinstance(pictures, Iterable)
    return [pictures] if is_one or getattr(pictures, "ndim", 1) == 0 else list(pictures)


def _is_picture(item: Any) -> bool:
    """Encoded bytes, a path, an open file, a colour array, or a PIL image, known without PIL."""
    if isinstance(item, str | os.PathLike | bytes | bytearray | memoryview):
        return True
    if getattr(item, "ndim", 0) == 3:
        return item.shape[2] in _COLOUR_CHANNELS
    return hasattr(item, "read") or hasattr(item, "getbands")
