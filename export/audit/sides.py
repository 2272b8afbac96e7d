"""The two sides of an audit as grey levels, whatever their formats and scales."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from runtime import InputError
from runtime.contract import PIXELS, Array
from runtime.preprocess import examine, to_bytes
from runtime.readers import (
    CHUNK_ROWS,
    MNIST_WORD,
    SOURCE_VARIABLE,
    Examples,
    Unread,
    open_source,
    stream_parts,
)

from ..data.inputs import Data, as_examples, is_path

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
            images, faults = examine(chunk, scale, any_picture=True)
            if faults:
                raise part.error_at(start + min(faults), faults[min(faults)])
            chunk = to_bytes(images)
        levels[rows] = chunk


def read_query(query: Data, split: str | None) -> Examples:
    _refuse_if_ambiguous(query)
    return as_examples(query, "query", split)


def name_references(
    against: Any, only_split: str | None
) -> tuple[dict[str, Examples], list[Unread]]:
    """Every split of every reference, and what else they hold.

    A split goes by its own name, unless another reference has one of that name.
    """
    if isinstance(against, Mapping):
        named = [(str(name), source) for name, source in against.items()]
    else:
        named = [
            (os.fspath(source) if is_path(source) else f"reference {number}", source)
            for number, source in enumerate(against if isinstance(against, list) else [against])
        ]
    if not named:
        raise InputError("there is no reference to audit against")
    found: list[tuple[str, str, Examples]] = []
    unread: list[Unread] = []
    for name, source in named:
        splits, left = _read_splits(source, name, only_split)
        found += [(name, split, examples) for split, examples in splits]
        unread += left
    splits_found = Counter(split for _, split, _ in found)
    if only_split and not any(splits_found):
        raise InputError(f"no reference has splits, so there is no split {only_split} to choose")
    by_name = {}
    for name, split, examples in found:
        if split:
            name = split if splits_found[split] == 1 else f"{name}:{split}"
        while name in by_name:  # No reference may hide another.
            name += "'"
        by_name[name] = examples
    return by_name, unread


def _read_splits(
    source: Data, name: str, only: str | None
) -> tuple[list[tuple[str, Examples]], Sequence[Unread]]:
    if not is_path(source):
        return [("", as_examples(source, name))], []
    _refuse_if_ambiguous(source)
    with open_source(source) as opened:
        parts = opened.choose(only) if only and opened.splits else opened.parts
        splits = []
        for split in dict.fromkeys(part.split for part in parts):
            own = [part for part in parts if part.split == split]
            chunks = [chunk for part in own for chunk in stream_parts(opened.name, [part])]
            splits.append((split, Examples.join(chunks)))
        return splits, opened.unread


def _refuse_if_ambiguous(source: Data) -> None:
    """Elsewhere the one in the current folder is meant. Here that could pass a leak as clean."""
    if not (isinstance(source, str) and source == MNIST_WORD and os.path.lexists(source)):
        return
    if os.path.realpath(source) != os.path.realpath(os.environ.get(SOURCE_VARIABLE, "/")):
        raise InputError(
            "mnist is ambiguous: it names both MNIST itself and something in the current folder. "
            "Write ./mnist for the one here"
        )
