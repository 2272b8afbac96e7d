"""Read the splits of the queries and the references, and list whatever was left unread."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from runtime import InputError
from runtime.contract import IMAGE_SHAPES, Array
from runtime.files import blaming
from runtime.labels import check_label_count
from runtime.readers import (
    MNIST_WORD,
    SOURCE_VARIABLE,
    Examples,
    Part,
    Source,
    Unread,
    open_source,
    some_of,
)

from ...data.inputs import Data, is_path
from ..images.image_set import ImageSet
from .image_set_builder import ImageSetBuilder


@contextmanager
def opened(data: Data) -> Iterator[Any]:
    """Open a path as a `Source`. Any other input passes through unchanged."""
    if not is_path(data):
        yield data
        return
    _refuse_if_ambiguous(data)
    with open_source(data) as source:
        yield source


def choose_parts(source: Source, split: str | None) -> list[Part]:
    """The parts of the named split. By default, all but side arrays such as `originals`."""
    if split is not None:
        # The audit lists unread files itself.
        return Source(source.name, source.parts, []).choose(split)
    parts = [part for part in source.parts if not part.is_aside]
    if len({part.split for part in parts}) > 1:
        raise InputError(
            f"{source.name}: has several splits ({some_of(source.splits)}): "
            f"name one, as with --split {source.splits[0]}"
        )
    return parts


def read_query(
    query: Data, split: str | None, scale: int | None, threads: int
) -> tuple[ImageSet, list[Unread]]:
    """Read one split of an `opened` input. Also returns what could not be read."""
    builder = ImageSetBuilder(scale, threads)
    if not isinstance(query, Source):
        name = _add_arrays(builder, query, "query", split)
        return builder.finish([name]), []
    _add_split(builder, query, choose_parts(query, split))
    return builder.finish([query.name]), [*query.unread, *builder.unread]


def read_set(
    data: Data, split: str | None, scale: int | None, threads: int
) -> tuple[ImageSet, list[Unread]]:
    """Read every split of an `opened` input, or the named one. Also returns what is unread."""
    if split is not None or not isinstance(data, Source | Mapping):
        return read_query(data, split, scale, threads)
    return read_references(data, None, scale, threads)


def read_references(
    against: Any, only_split: str | None, scale: int | None, threads: int
) -> tuple[ImageSet, list[Unread]]:
    """Read every split of every reference. Also returns what could not be read."""
    builder = ImageSetBuilder(scale, threads)
    found: list[tuple[str, str]] = []
    for name, reference in _by_name(against):
        with opened(reference) as source:
            if not isinstance(source, Source):
                _add_arrays(builder, source, name, None)
                found.append((name, ""))
                continue
            is_chosen = only_split and source.splits
            parts = choose_parts(source, only_split) if is_chosen else source.parts
            for split in dict.fromkeys(part.split for part in parts):
                _add_split(builder, source, [part for part in parts if part.split == split])
                found.append((name, split))
            builder.unread += source.unread
    if not found:
        raise InputError("there is no reference to audit against")
    if only_split and not any(split for _, split in found):
        raise InputError(f"no reference has splits, so there is no split {only_split} to choose")
    return builder.finish(_name_splits(found)), builder.unread


def _by_name(against: Any) -> Iterator[tuple[str, Data]]:
    if isinstance(against, Mapping):
        yield from ((str(name), reference) for name, reference in against.items())
        return
    # A list of PIL images is one set. Taken as a list of sets, each pixel row would be an image.
    are_sets = isinstance(against, list) and not any(hasattr(each, "getbands") for each in against)
    for number, reference in enumerate(against if are_sets else [against]):
        if isinstance(reference, Source):
            yield reference.name, reference
        else:
            yield os.fspath(reference) if is_path(reference) else f"reference {number}", reference


def _name_splits(found: Sequence[tuple[str, str]]) -> list[str]:
    """Name each split, adding its reference's name if two references share a split name."""
    uses = Counter(split for _, split in found)
    names: dict[str, None] = {}
    for name, split in found:
        if split:
            name = split if uses[split] == 1 else f"{name}:{split}"
        while name in names:  # Names must be unique.
            name += "'"
        names[name] = None
    return list(names)


def _add_split(builder: ImageSetBuilder, source: Source, parts: Sequence[Part]) -> None:
    before = len(builder)
    builder.start_split()
    for part in parts:
        builder.add_part(part)
    if len(builder) == before:
        raise InputError(f"{source.name}: holds no images")


def _add_arrays(builder: ImageSetBuilder, data: Data, name: str, split: str | None) -> str:
    """Add in-memory images as one split, and return its name."""
    if split is not None:
        raise InputError(f"{name} is not a file, so it has no split named {split}")
    if isinstance(data, Examples):
        name, data = data.source or name, (data.images, data.labels)
    images, labels = data if _is_labelled(data) else (data, None)
    builder.start_split()
    with blaming(name):
        runs = _as_runs(images)
        counts = [len(run) for run in runs]
        if not sum(counts):
            raise InputError("holds no images")
        if labels is not None:
            labels = np.atleast_1d(labels)
            check_label_count(len(labels), sum(counts))
        for run, end in zip(runs, np.cumsum(counts), strict=True):
            builder.add_array(run, None if labels is None else labels[end - len(run) : end])
    return name


def _is_labelled(data: Data) -> bool:
    """Whether this is a pair of images and labels, and not a tuple of two images."""
    if not (isinstance(data, tuple) and len(data) == 2):
        return False
    shape = getattr(data[0], "shape", None)
    return shape is None or shape != getattr(data[1], "shape", None)


def _as_runs(images: Any) -> list[Array]:
    """Batches of one shape each: a whole array, or each image of a list on its own."""
    if (
        isinstance(images, list | tuple)
        and images
        and not isinstance(images[0], list | int | float)
    ):
        return [_as_array(image)[np.newaxis] for image in images]
    batch = _as_array(images)
    is_one_image = batch.shape in IMAGE_SHAPES and batch.shape[1:] not in IMAGE_SHAPES
    return [batch[np.newaxis] if is_one_image or batch.ndim == 0 else batch]


def _as_array(images: Any) -> Array:
    if hasattr(images, "detach"):  # A torch tensor, whose dtype numpy may lack.
        images = images.detach().cpu().float()
    array = np.asarray(np.ma.filled(images, 0))
    if array.dtype.kind not in "buifO":
        raise InputError(f"images must hold real numbers, not {array.dtype}")
    return array


def _refuse_if_ambiguous(source: Data) -> None:
    """Other commands prefer a local `mnist`. Here a wrong guess could report a leak as clean."""
    if not (isinstance(source, str) and source == MNIST_WORD and os.path.lexists(source)):
        return
    if os.path.realpath(source) != os.path.realpath(os.environ.get(SOURCE_VARIABLE, "/")):
        raise InputError(
            "mnist is ambiguous: it names both MNIST itself and something in the current folder. "
            "Write ./mnist for the one here"
        )
