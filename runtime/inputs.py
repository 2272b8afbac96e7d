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
    """The input as a list of items to handle separately, or None if it is one batch array.

    A picture, or a list with a picture in it, gives items. Unless `strict`, so does a ragged list.
    """
    if type(images) is np.ndarray and images.ndim > 1 and images.shape[-1] not in _COLOUR_CHANNELS:
        if images.ndim == 2 and len(images) > SIDE and images.shape[1] == PIXELS:
            _refuse_a_drawing(images)
        return None  # The usual case. Further checks would slow a lone mask noticeably.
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
    """A grey picture 784 wide has a batch's shape. Its strokes continue from row to row."""
    if rows.dtype.kind not in "buif" or 0 < np.count_nonzero(rows[0]) < PIXELS:
        return
    ink = np.abs(rows[:_TALLEST_CHECKED] - np.float32(np.sort(rows[0])[PIXELS // 2]))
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
    if is_picture(pictures) or has_channels_first(pictures) or not isinstance(pictures, Iterable):
        return [pictures]
    shape, dtype = getattr(pictures, "shape", None), getattr(pictures, "dtype", None)
    if shape is None or getattr(dtype, "kind", "") in ("O", "S", "U", "T"):
        return list(pictures)
    is_a_stack = len(shape) == 4 or (len(shape) == 3 and shape[2] > max(_COLOUR_CHANNELS))
    return list(pictures) if is_a_stack else [pictures]


def has_channels_first(item: Any) -> bool:
    """A torch tensor of C×H×W. In numpy, that shape is a stack of grey pictures."""
    is_a_tensor = hasattr(item, "detach") and item.ndim == 3
    return is_a_tensor and item.shape[0] in (1, *_COLOUR_CHANNELS) and item.shape[2] > 4


def is_picture(item: Any) -> bool:
    """Encoded bytes, a path, an open file, a colour array, or a PIL image, known without PIL."""
    if isinstance(item, str | os.PathLike | bytes | bytearray | memoryview):
        return True
    if getattr(item, "ndim", 0) == 3:
        return item.shape[2] in _COLOUR_CHANNELS
    return hasattr(item, "read") or hasattr(item, "getbands")
