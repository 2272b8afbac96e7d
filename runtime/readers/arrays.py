"""NPY and NPZ, streamed, and never through pickle."""

import math
import re
import tokenize
import zipfile
from collections.abc import Iterator
from typing import IO, Any

import numpy as np

from ..errors import InputError
from ..preprocess import IMAGE_SHAPES, PIXELS, SIDE, Array
from .examples import (
    CHUNK_ROWS,
    LABEL_NAMES,
    SPLIT_WORDS,
    Examples,
    as_labels,
    check_label_count,
    check_size,
    choose_split,
    read_rows,
    with_labels,
)

_IMAGE_WORDS = ("images", "image", "x", "data", "pixels", "0")
_LABEL_WORDS = (*LABEL_NAMES, "1")

Header = tuple[tuple[int, ...], bool, np.dtype[Any]]


def stream_npy(file: IO[bytes]) -> Iterator[Examples]:
    header = _read_header(file)
    return map(Examples, _stream_images(file, header))


def npz_splits(file: IO[bytes]) -> list[str]:
    with zipfile.ZipFile(file) as archive:
        return list(_find_splits(archive))


def stream_npz(file: IO[bytes], split: str | None) -> Iterator[Examples]:
    with zipfile.ZipFile(file) as archive:
        splits = _find_splits(archive)
        images_entry, labels_entry = splits[choose_split(splits, split)]
        has_origin = "origin.npy" in archive.namelist()
        origin = str(_load(archive, "origin.npy")) if has_origin else None
        with archive.open(images_entry) as entry:
            header = _read_header(entry)
            count, labels = _count_images(header), None
            if labels_entry:
                values = _load(archive, labels_entry)
                labels = as_labels(values.reshape(1) if values.ndim == 0 else values)
                check_label_count(len(np.atleast_1d(values)), count)
            yield from with_labels(_stream_images(entry, header), labels, origin)


def _find_splits(archive: zipfile.ZipFile) -> dict[str, tuple[str, str | None]]:
    """Each split's entries for images and labels, from names such as `images` or `x_train`."""
    names = [name for name in archive.namelist() if name.endswith(".npy")]
    if not names:
        raise InputError("is a zip archive with no arrays: unpack it, or save a workbook as CSV")
    roles: dict[str, dict[str, str]] = {}
    for name in names:
        words = set(re.split(r"[_\W]", name.lower().removesuffix(".npy"))) - {"arr"}
        role = "_".join(sorted(words - SPLIT_WORDS))
        roles.setdefault("_".join(sorted(words & SPLIT_WORDS)), {})[role] = name
    splits = {}
    for split, entries in roles.items():
        images, labels = (
            next((entries[word] for word in words if word in entries), None)
            for words in (_IMAGE_WORDS, _LABEL_WORDS)
        )
        if images:
            splits[split] = images, labels
    if not splits and len(names) > 1:
        keys = ", ".join(name.removesuffix(".npy") for name in names)
        raise InputError(f"has no array named images or x_train, only {keys}")
    if "" in splits and len(splits) > 1:  # As in X and X_test.
        splits["all" if "train" in splits else "train"] = splits.pop("")
    return splits or {"": (names[0], None)}


def _read_header(file: IO[bytes]) -> Header:
    layout = np.lib.format
    major, _ = layout.read_magic(file)
    read = layout.read_array_header_1_0 if major == 1 else layout.read_array_header_2_0
    try:
        shape, by_column, dtype = read(file)
    except (SyntaxError, TypeError, tokenize.TokenError) as error:
        raise InputError("has a damaged array header") from error
    if dtype.hasobject:
        raise InputError("holds pickled Python objects, which are never loaded: save plain numbers")
    if min(shape, default=0) < 0:
        raise InputError("has a damaged array header")
    check_size(math.prod(shape) * dtype.itemsize)
    return shape, by_column, dtype


def _count_images(header: Header) -> int:
    shape, _, dtype = header
    if dtype.kind not in "buif":
        raise InputError(f"the images must hold real numbers, not {dtype.name}")
    if shape[1:] in IMAGE_SHAPES:
        return shape[0]
    if shape in IMAGE_SHAPES:
        return 1
    raise InputError(f"the images have the wrong shape, {shape}: each must be 28×28 or 784")


def _stream_images(file: IO[bytes], header: Header) -> Iterator[Array]:
    count = _count_images(header)
    _, by_column, dtype = header
    if by_column:  # Fortran order spreads each image over the whole file.
        whole = _read_whole(file, header).reshape(count, PIXELS)
        chunks = (whole[start : start + CHUNK_ROWS] for start in range(0, count, CHUNK_ROWS))
        return (rows.reshape(-1, SIDE, SIDE) for rows in chunks)
    return (rows.reshape(-1, SIDE, SIDE) for rows in read_rows(file, dtype, count))


def _load(archive: zipfile.ZipFile, name: str) -> Array:
    with archive.open(name) as entry:
        return _read_whole(entry, _read_header(entry))


def _read_whole(file: IO[bytes], header: Header) -> Array:
    shape, by_column, dtype = header
    values = [np.empty((0, 1), dtype), *read_rows(file, dtype, math.prod(shape), width=1)]
    return np.concatenate(values).reshape(shape, order="F" if by_column else "C")
