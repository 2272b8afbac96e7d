"""Choose a reader by a file's content, and number the rows that it gives."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..errors import InputError
from .arrays import npz_splits, stream_npy, stream_npz
from .examples import Examples, check_size, choose_split, refuse_split
from .folders import find_pictures, folder_splits, require_pictures, stream_pictures
from .idx import is_idx, labels_file, stream_idx
from .opening import STDIN, blaming, first_bytes, open_unpacked
from .pictures import decode_picture, is_picture

Source = str | os.PathLike[str]
_ZIP = b"PK\x03\x04"
_WRONG_FILES = {
    (b"<!doctype", b"<html", b"<?xml", b"<head"): "is a web page or XML, so its download failed",
    (b"version https://git-lfs",): "is a Git LFS pointer, not the data: run `git lfs pull`",
    (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"): "is a pickle, which is never loaded",
}


def read(source: Source, split: str | None = None) -> Examples:
    """All the examples in a file or a folder."""
    chunks = list(stream(source, split))
    labels = [chunk.labels for chunk in chunks if chunk.labels is not None]
    return replace(
        chunks[0],
        images=np.concatenate([chunk.images for chunk in chunks]),
        labels=np.concatenate(labels) if labels else None,
        files=tuple(file for chunk in chunks for file in chunk.files),
    )


def stream(source: Source, split: str | None = None) -> Iterator[Examples]:
    """The examples in a file or a folder, in order, a few thousand at a time. `-` is stdin."""
    path = Path(source)
    name = "stdin" if path == STDIN else os.fspath(source)
    rows = size = 0
    with blaming(name):
        for chunk in _decode(*_enter_split(path, split)):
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
            return list(folder_splits(path))
        if path == STDIN or not path.is_file():  # A pipe can be read only once.
            return []
        with open_unpacked(path) as file:
            splits = npz_splits(file) if first_bytes(file).startswith(_ZIP) else []
    return list(filter(None, splits))


def separate_files(source: Source, split: str | None = None) -> list[tuple[str, str | None]]:
    """A source as arguments to `stream` that can fail apart: each picture of a folder is one."""
    with blaming(os.fspath(source)):
        path, inner_split = _enter_split(Path(source), split)
        if path.is_dir():
            refuse_split(inner_split)
            return [(str(picture), None) for picture in require_pictures(path)]
    return [(os.fspath(source), split)]


def files_behind(source: Source) -> list[Path]:
    """Every file that reading `source` may open, so that no output replaces one."""
    path = Path(source)
    if path == STDIN:
        return [Path("/dev/stdin")]
    if path.is_dir():
        splits = [file for split in folder_splits(path).values() for file in files_behind(split)]
        return [*splits, *find_pictures(path)]
    return [path, *filter(None, [labels_file(path)])] if path.is_file() else []


def _enter_split(path: Path, split: str | None) -> tuple[Path, str | None]:
    if path.is_dir() and (splits := folder_splits(path)):
        return splits[choose_split(splits, split)], None
    return path, split


def _decode(path: Path, split: str | None) -> Iterator[Examples]:
    if path.is_dir():
        refuse_split(split)
        yield from stream_pictures(path)
        return
    with open_unpacked(path) as file:
        start = first_bytes(file)
        if start.startswith(_ZIP):
            yield from stream_npz(file, split)
            return
        refuse_split(split)
        if start.startswith(b"\x93NUMPY"):
            yield from stream_npy(file)
        elif is_idx(start):
            yield from stream_idx(file, path)
        elif start.startswith(b"PAR1"):
            from .parquet import stream_parquet

            yield from stream_parquet(file)
        elif is_picture(start):
            yield Examples(
                decode_picture(file)[np.newaxis], files=() if path == STDIN else (str(path),)
            )
        else:
            from .tables import stream_table

            _refuse_wrong_file(start)
            yield from stream_table(file)


def _refuse_wrong_file(start: bytes) -> None:
    if not start:
        raise InputError("is empty")
    for signatures, cause in _WRONG_FILES.items():
        if start.lstrip().lower().startswith(signatures):
            raise InputError(cause)
