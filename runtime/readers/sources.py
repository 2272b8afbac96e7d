"""Choose a reader by a file's content, and number the rows that it gives."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..errors import InputError
from .arrays import npz_splits, stream_npy, stream_npz
from .examples import Examples, check_size, choose_split
from .idx import idx_splits, is_idx, stream_idx
from .opening import STDIN, blaming, first_bytes, open_unpacked

Source = str | os.PathLike[str]
_ZIP = b"PK"


def read(source: Source, split: str | None = None) -> Examples:
    """All the examples in a file or a folder."""
    chunks = list(stream(source, split))
    labels = [chunk.labels for chunk in chunks if chunk.labels is not None]
    return replace(
        chunks[0],
        images=np.concatenate([chunk.images for chunk in chunks]),
        labels=np.concatenate(labels) if labels else None,
    )


def stream(source: Source, split: str | None = None) -> Iterator[Examples]:
    """The examples in a file or a folder, in order, a few thousand at a time. `-` is stdin."""
    path, name = Path(source), os.fspath(source)
    rows = size = 0
    with blaming(name):
        for chunk in _decode(path, split):
            if rows == 0:
                unlabelled = chunk.labels is None
            elif unlabelled != (chunk.labels is None):
                raise InputError(f"row {rows}: some images have labels and some have none")
            check_size(size := size + chunk.images.nbytes)
            yield replace(chunk, source=name, first_row=rows)
            rows += len(chunk)
        if rows == 0:
            raise InputError("holds no images")


def list_splits(source: Source) -> list[str]:
    """The names of a source's splits; none for a source that is a single set."""
    path = Path(source)
    with blaming(os.fspath(source)):
        if path.is_dir():
            return list(idx_splits(path))
        if path == STDIN or not path.is_file():  # A pipe can be read only once.
            return []
        with open_unpacked(path) as file:
            splits = npz_splits(file) if first_bytes(file).startswith(_ZIP) else []
    return list(filter(None, splits))


def _decode(path: Path, split: str | None) -> Iterator[Examples]:
    if path.is_dir():
        if not (splits := idx_splits(path)):
            raise InputError("is a folder with no IDX files")
        path, split = splits[choose_split(splits, split)], None
    with open_unpacked(path) as file:
        start = first_bytes(file)
        if start.startswith(_ZIP):
            yield from stream_npz(file, split)
            return
        choose_split([""], split)
        if start.startswith(b"\x93NUMPY"):
            yield from stream_npy(file)
        elif is_idx(start):
            yield from stream_idx(file, path)
        else:
            raise InputError("is not an NPZ, NPY or IDX file")
