"""Tell pictures from arrays, in whatever a caller passes."""

import os
from collections.abc import Iterable, Iterator, Mapping
from numbers import Number
from typing import Any

import numpy as np

from .contract import PIXELS, SIDE, Array
from .errors import InputError
from .preprocess import as_batch

_COLOUR_CHANNELS = (3, 4)
_TALLEST_CHECKED = 2000  # Rows.


def as_items(images: Any, strict: bool = True) -> list[Any] | None:
    """A list of items to judge one by one. None for one array, or for what makes one.

    That is a picture or a list with any. Unless `strict`, it is also a list of unlike arrays.
    """
    if type(images) is np.ndarray and images.ndim > 1 and images.shape[-1] not in _COLOUR_CHANNELS:
        if images.ndim == 2 and len(images) > SIDE and images.shape[1] == PIXELS:
            _refuse_a_drawing(images)
        return None  # The usual case, where a lone mask would feel each further check.
    if is_picture(images):
        return [images]
    if isinstance(images, Mapping):
        raise InputError(f"images cannot be a {type(images).__name__}: pass one of its values")
    if getattr(images, "ndim", 1) == 4 and images.shape[3] in _COLOUR_CHANNELS:
        return list(images)
    if getattr(images, "ndim", 1) != 1 or not isinstance(images, Iterable):
        return None
    items = list(images)
    if len(items) == PIXELS and all(map(_is_a_value, items[:SIDE])):
        return None  # One image, as a row.
    if any(is_picture(item) and not _is_a_value(item) for item in items):
        return items
    if isinstance(images, Iterator):
        if any(item is not None for item in items):
            raise InputError("arrays must come in a list or an array, not one at a time")
        return items
    return None if strict or _make_one_array(items) else items


def _is_a_value(item: Any) -> bool:
    return isinstance(item, Number | np.bool_) or (isinstance(item, str) and item.isdecimal())


def _make_one_array(items: list[Any]) -> bool:
    try:
        as_batch(items)
    except InputError:
        return False
    return True


def _refuse_a_drawing(rows: Array) -> None:
    """A grey picture 784 wide has a batch's shape, but margins of paper, and rows that run on."""
    if rows.dtype.kind not in "buif" or 0 < np.count_nonzero(rows[0]) < PIXELS:
        return
    ink = np.abs(rows[:_TALLEST_CHECKED] - np.median(rows[0]).astype(np.float32))
    marked = ink > ink.max() / 2
    down, across = marked[1:] & marked[:-1], marked[:, 1:] & marked[:, :-1]
    has_strokes = down.sum() > 0.8 * marked.sum() and across.sum() > 0.6 * marked.sum()
    # In a batch of digits, ink comes back after 28 columns, with paper halfway.
    recurs = marked[:, SIDE:] & marked[:, :-SIDE] & ~marked[:, SIDE // 2 : -SIDE // 2]
    if has_strokes and recurs.sum() < 0.2 * marked.sum() and not marked[:2].any():
        raise InputError(
            f"this array of {len(rows)}×{PIXELS} looks like one grey drawing, not a batch. To have "
            "it read as a picture, pass it as H×W×3; if it is a batch, as N×28×28"
        )


def list_pictures(pictures: Any) -> list[Any]:
    """One picture or many, as a list. Here an H×W array is a picture too."""
    if isinstance(pictures, Mapping):
        raise InputError(f"pictures cannot be a {type(pictures).__name__}: pass its values")
    shape = getattr(pictures, "shape", ())
    is_grey = len(shape) == 2 or tuple(shape[2:]) == (1,)
    is_one = is_grey or is_picture(pictures) or not isinstance(pictures, Iterable)
    return [pictures] if is_one or getattr(pictures, "ndim", 1) == 0 else list(pictures)


def is_picture(item: Any) -> bool:
    """Encoded bytes, a path, an open file, a colour array, or a PIL image, known without PIL."""
    if isinstance(item, str | os.PathLike | bytes | bytearray | memoryview):
        return True
    if getattr(item, "ndim", 0) == 3:
        return item.shape[2] in _COLOUR_CHANNELS
    return hasattr(item, "read") or hasattr(item, "getbands")
