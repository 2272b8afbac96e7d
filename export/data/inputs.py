"""Take data in any form that a caller holds: a path, an array, or images with their labels."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from numbers import Integral
from typing import Any, TypeGuard

import numpy as np

from runtime import InputError
from runtime.contract import SIDE
from runtime.files import blaming
from runtime.labels import as_labels, check_label_count
from runtime.preprocess import as_batch
from runtime.readers import CHUNK_ROWS, Examples, SourceName, open_source, read, stream_parts

# A path or "mnist"; images in any form that `Classifier` takes; (images, labels); or `Examples`.
Data = Any


def is_path(data: object) -> TypeGuard[SourceName]:
    return isinstance(data, str | os.PathLike)


def as_examples(data: Data, name: str, split: str | None = None) -> Examples:
    """All of `data`, which errors call `name` unless it is a file. Arrays are not copied."""
    if is_path(data):
        return read(data, split)
    if split is not None:
        raise InputError(f"{name} is no file, so it has no split named {split}")
    if isinstance(data, Examples):
        return data
    images, labels = data if _is_labelled(data) else (data, None)
    with blaming(name):
        images = as_batch(images).reshape(-1, SIDE, SIDE)
        if not len(images):
            raise InputError("holds no images")
        if labels is not None:
            labels = np.atleast_1d(labels)
            check_label_count(len(labels), len(images))
            labels = as_labels(labels)
    return Examples(images, labels, name)


@contextmanager
def open_chunks(
    data: Data, name: str, split: str | None
) -> Iterator[Callable[[], Iterator[Examples]]]:
    """A function that streams `data` from its start, each time that it is called."""
    if not is_path(data):
        examples = as_examples(data, name, split)
        yield lambda: _in_chunks(examples)
        return
    with open_source(data) as source:
        parts = source.choose(split)
        yield lambda: stream_parts(source.name, parts)


def check_whole_number(name: str, value: Any, lowest: int, highest: int = 2**31 - 1) -> None:
    """Raise `InputError` unless the argument called `name` is a whole number in this range."""
    is_whole = isinstance(value, Integral) and not isinstance(value, bool)
    if not (is_whole and lowest <= value <= highest):
        raise InputError(f"{name} must be a whole number from {lowest} to {highest}, not {value!r}")


def _is_labelled(data: Data) -> bool:
    """Whether this is a pair of images and labels, and not two images."""
    if not (isinstance(data, tuple | list) and len(data) == 2):
        return False
    # Read without copying: a nested list of images may be large.
    first, second = map(_leading_shape, data)
    return first != second


def _leading_shape(item: Any) -> tuple[int, ...]:
    if isinstance(item, list | tuple) and item:
        return len(item), *_leading_shape(item[0])
    return tuple(getattr(item, "shape", ()))


def _in_chunks(examples: Examples) -> Iterator[Examples]:
    for start in range(0, len(examples), CHUNK_ROWS):
        rows = slice(start, start + CHUNK_ROWS)
        yield replace(examples.take(rows), first_row=examples.first_row + start)
