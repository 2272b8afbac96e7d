"""`read` and `stream`: a source as 28×28 images, labelled 0 to 9."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace

import numpy as np

from ..contract import IMAGE_SHAPES, NO_DIGIT, SIDE, Digits
from ..errors import InputError
from ..files import File, blaming
from ..files.limits import check_size
from ..labels import as_labels
from ..pictures import find_digits
from .chunks import Pictures, Pixels
from .emnist_transpose import look_transposed
from .examples import Examples
from .folder_labels import folder_digit
from .parts import Part
from .sources import SourceName, open_source


def read(source: SourceName, split: str | None = None, *, labels: bool = True) -> Examples:
    """Read a whole source into one `Examples`. Arguments and errors are as for `stream`."""
    return Examples.join(list(stream(source, split, labels=labels)))


def stream(
    source: SourceName,
    split: str | None = None,
    *,
    labels: bool = True,
    strict: bool = True,
    threads: int = 1,
) -> Iterator[Examples]:
    """The examples in a source, in order, a few thousand at a time.

    Args:
        source: A file or a folder, `-` for standard input, or `"mnist"`.
        split: The split to read, of a source with several.
        labels: If false, labels are not read, so a missing or invalid one is no error.
        strict: If false, an unusable picture is left blank, with its cause in `Examples.faults`.
        threads: How many threads decode pictures.

    Raises:
        InputError: With the file, the row and the cause.
    """
    with open_source(source) as opened:
        parts = opened.choose(split)
        yield from stream_parts(opened.name, parts, labels=labels, strict=strict, threads=threads)


def stream_parts(
    name: str, parts: Sequence[Part], *, labels: bool = True, strict: bool = True, threads: int = 1
) -> Iterator[Examples]:
    """Like `stream`, for some parts of an open source. Errors call them `name`."""
    for chunk in _chain_parts(name, parts, labels, threads):
        if strict and chunk.faults:
            raise chunk.error_at(*min(chunk.faults.items()))
        yield chunk


def _chain_parts(
    name: str, parts: Sequence[Part], labels: bool, threads: int
) -> Iterator[Examples]:
    rows, is_labelled = 0, None
    with blaming(name):
        for part in parts:
            with nullcontext() if part.name == name else blaming(part.name):
                for chunk in _as_digits(part, labels, threads):
                    if is_labelled not in (None, chunk.labels is not None):
                        raise InputError(f"row {rows}: some images have labels and some have none")
                    is_labelled = chunk.labels is not None
                    yield replace(chunk, source=name, first_row=rows)
                    rows += len(chunk)
        if rows == 0:
            raise InputError("holds no images")


def _as_digits(part: Part, with_labels: bool, threads: int) -> Iterator[Examples]:
    by_folder = with_labels and any(folder_digit(file) != NO_DIGIT for file in part.files)
    rows = size = 0
    for stored in part.read(with_labels):
        labels = None if stored.labels is None else as_labels(stored.labels, rows)
        if isinstance(stored, Pictures):
            chunk = _from_pictures(stored.files, labels, by_folder, threads)
        else:
            if labels is None and by_folder:
                labels = np.full(len(stored), max(map(folder_digit, part.files)))
            chunk = _from_pixels(stored, labels, is_first=rows == 0)
        rows, size = rows + len(chunk), size + chunk.images.nbytes
        check_size(size)
        yield chunk


def _from_pixels(stored: Pixels, labels: Digits | None, is_first: bool) -> Examples:
    shape = stored.images.shape[1:]
    if shape not in IMAGE_SHAPES:
        size = "×".join(map(str, shape)) or "one number"
        raise InputError(f"the images have the wrong shape, {size}: each must be 28×28 or 784")
    images = stored.images.reshape(-1, SIDE, SIDE)
    if is_first and look_transposed(images):
        raise InputError(
            "its digits lie on their side, as in EMNIST or a column-major file: "
            "transpose them, or put emnist in the file's name to have them transposed"
        )
    return Examples(images, labels, origin=stored.origin, fingerprints=stored.fingerprints)


def _from_pictures(
    files: Sequence[File], labels: Digits | None, by_folder: bool, threads: int
) -> Examples:
    found = find_digits(files, threads)
    if labels is None and by_folder:
        labels = np.array(list(map(folder_digit, files)), np.int64)
        for index in np.flatnonzero(labels == NO_DIGIT).tolist():
            found.faults[index] = (
                "is in no digit-named subfolder, though other pictures are. "
                "For whole numbers, use --model numbers"
            )
            found.images[index] = 0
    return Examples(
        found.images,
        labels,
        files=tuple(file.name for file in files),
        faults=found.refusals | found.faults,
        unread=frozenset(found.faults),
        chances=found.chances,
    )
