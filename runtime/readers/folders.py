"""Folders: of pictures, with labels from digit-named subfolders, or of a data set's splits."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ..errors import InputError
from .examples import SPLIT_WORDS, Examples
from .idx import idx_splits
from .opening import blaming
from .pictures import SUFFIXES, decode_picture

_CHUNK_FILES = 512


def folder_splits(folder: Path) -> dict[str, Path]:
    """IDX image files, or subfolders such as `train` and `test`."""
    entries = [path for path in _visible(folder) if path.is_dir() or _is_picture(path)]
    named = {path.name.lower(): path for path in entries if path.name.lower() in SPLIT_WORDS}
    return idx_splits(folder) or (named if len(named) >= min(len(entries), 2) else {})


def find_pictures(folder: Path) -> list[Path]:
    """At any depth, in natural order: 2.png comes before 10.png."""
    found = []
    for path in _visible(folder):
        if _is_picture(path):
            found.append(path)
        elif path.is_dir() and not folder.resolve().is_relative_to(path.resolve()):
            found += find_pictures(path)
    return found


def require_pictures(folder: Path) -> list[Path]:
    if pictures := find_pictures(folder):
        return pictures
    raise InputError("is a folder with no pictures or IDX files: name a file in it")


def stream_pictures(folder: Path) -> Iterator[Examples]:
    pictures = require_pictures(folder)
    labels = [_label_of(path.relative_to(folder)) for path in pictures]
    if None in labels and set(labels) != {None}:
        stray = pictures[labels.index(None)].relative_to(folder)
        raise InputError(f"{stray}: is in no digit-named subfolder, though other pictures are")
    for start in range(0, len(pictures), _CHUNK_FILES):
        rows = slice(start, start + _CHUNK_FILES)
        images = []
        for path in pictures[rows]:
            with blaming(str(path.relative_to(folder))), path.open("rb") as file:
                images.append(decode_picture(file))
        digits = None if labels[0] is None else np.array(labels[rows], np.int64)
        yield Examples(np.array(images), digits, files=tuple(map(str, pictures[rows])))


def _label_of(path: Path) -> int | None:
    digits = [part for part in path.parent.parts if re.fullmatch("[0-9]", part)]
    return int(digits[-1]) if digits else None


def _is_picture(path: Path) -> bool:
    return SUFFIXES.fullmatch(path.suffix) is not None


def _visible(folder: Path) -> list[Path]:
    def natural(path: Path) -> tuple[str, str]:
        return re.sub("[0-9]+", lambda run: run[0].zfill(20), path.name.lower()), path.name

    names = (path for path in folder.iterdir() if not path.name.startswith((".", "__MACOSX")))
    return sorted(names, key=natural)
