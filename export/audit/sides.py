"""The two sides of an audit as grey levels, whatever their formats and scales."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from runtime.errors import InputError
from runtime.preprocess import PIXELS, SIDE, Array, as_batch, to_bytes
from runtime.readers import Examples, list_splits, read
from runtime.readers.examples import CHUNK_ROWS, as_labels, check_label_count

from ..mnist import SOURCE_VARIABLE, find_mnist

NO_LABEL = -1


@dataclass(frozen=True)
class Collection:
    """Named parts end to end: `levels` is N×784 in bytes, and `labels` may hold `NO_LABEL`."""

    names: list[str]
    starts: Array
    levels: Array
    labels: Array

    @classmethod
    def of(cls, parts: Mapping[str, Examples], scale: int | None) -> "Collection":
        sizes = [len(part) for part in parts.values()]
        starts = np.cumsum([0, *sizes[:-1]])
        levels, labels = np.empty((sum(sizes), PIXELS), np.uint8), np.full(sum(sizes), NO_LABEL)
        for start, part in zip(starts, parts.values(), strict=True):
            _fill_levels(levels[start : start + len(part)], part, scale)
            if part.labels is not None:
                labels[start : start + len(part)] = part.labels
        return cls(list(parts), starts, levels, labels)

    def __len__(self) -> int:
        return len(self.levels)

    def locate(self, rows: Array) -> tuple[Array, Array]:
        """Each row's part, and its row within that part."""
        parts = np.searchsorted(self.starts, rows, side="right") - 1
        return parts, rows - self.starts[parts]


def _fill_levels(levels: Array, part: Examples, scale: int | None) -> None:
    for start in range(0, len(part), CHUNK_ROWS):
        rows = slice(start, start + CHUNK_ROWS)
        chunk = part.images[rows].reshape(-1, PIXELS)
        if chunk.dtype != np.uint8 or scale == 1 or (chunk.max(axis=1) == 1).any():
            chunk = to_bytes(part.chunk(rows).prepared(scale, any_picture=True))
        levels[rows] = chunk


def as_examples(source: Any, name: str, split: str | None = None) -> Examples:
    """From a path, `Examples`, an array of images, or a tuple of images and labels."""
    if isinstance(source, Examples):
        return source
    if _is_path(source):
        return read(resolve(source), split)
    images, labels = source if isinstance(source, tuple) else (source, None)
    images = as_batch(images).reshape(-1, SIDE, SIDE)
    if not len(images):
        raise InputError(f"{name} holds no images")
    if labels is not None:
        check_label_count(len(labels), len(images))
    return Examples(images, None if labels is None else as_labels(np.asarray(labels)), name)


def name_references(against: Any, only_split: str | None) -> dict[str, Examples]:
    """Each split is a part, under its own name unless another source has a split of that name."""
    if isinstance(against, Mapping):
        named = [(str(name), source) for name, source in against.items()]
    else:
        named = [
            (os.fspath(source) if _is_path(source) else f"reference {number}", source)
            for number, source in enumerate(against if isinstance(against, list) else [against])
        ]
    if not named:
        raise InputError("there is no reference to audit against")
    found = [(name, *part) for name, source in named for part in _parts(source, name, only_split)]
    splits = [split for _, split, _ in found]
    if only_split and not any(splits):
        raise InputError(f"no reference has splits, so there is no split {only_split} to choose")
    return {
        name if split is None else split if splits.count(split) == 1 else f"{name}:{split}": part
        for name, split, part in found
    }


def _parts(source: Any, name: str, only: str | None) -> list[tuple[str | None, Examples]]:
    splits = list_splits(source := resolve(source)) if _is_path(source) else []
    chosen: Sequence[str | None] = ([only] if only else splits) if splits else [None]
    return [(split, as_examples(source, name, split)) for split in chosen]


def _is_path(source: Any) -> bool:
    return isinstance(source, str | os.PathLike)


def resolve(source: str | os.PathLike[str]) -> str | os.PathLike[str]:
    """The word `mnist` stands for MNIST itself."""
    if source != "mnist":
        return source
    local = Path("mnist").resolve()
    if local.exists() and local != Path(os.environ.get(SOURCE_VARIABLE, "/")).resolve():
        raise InputError(
            "mnist is ambiguous: it names both MNIST itself and something in the current folder. "
            "Write ./mnist for the one here"
        )
    return find_mnist()
