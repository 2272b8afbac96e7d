"""What every format's reader gives: a run of images as they were stored."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import IO, Any

import numpy as np

from ..contract import PIXELS, Array
from ..errors import InputError
from ..files import File
from ..files.limits import MAX_PIXELS, check_size
from ..manifest import Origin

CHUNK_ROWS = 2048
CHUNK_PICTURES = 256
LABEL_NAMES = ("label", "labels", "class", "target", "targets", "digit", "digits", "y")
_MOST_CHANNELS = 4


@dataclass(frozen=True)
class Pixels:
    """Images of one shape, in an array.

    Attributes:
        images: One in each row, of any shape and real type.
        labels: Of any kind, one row for each image; None if there are none, or none were wanted.
        origin: The data set that they were masked or drawn from, if the file records it.
        fingerprints: For masks, those of their whole digits, if the file records them.
    """

    images: Array
    labels: Array | None = None
    origin: Origin | None = None
    fingerprints: Array | None = None

    def __len__(self) -> int:
        return len(self.images)


@dataclass(frozen=True)
class Pictures:
    """Pictures that are still encoded. Read them before asking for the next run.

    Attributes:
        files: One for each. In a folder, `File.place` has the subfolders that label it.
        labels: From a table's column, as for `Pixels`.
    """

    files: Sequence[File]
    labels: Array | None = None

    def __len__(self) -> int:
        return len(self.files)


Chunk = Pixels | Pictures


def rows_per_chunk(shape: tuple[int, ...]) -> int:
    """How many images of this shape make a chunk. Raises `InputError` if one is too large."""
    size = math.prod(shape)
    if size > _MOST_CHANNELS * MAX_PIXELS:
        raise InputError(f"has images of over {MAX_PIXELS:,} pixels, which is the limit")
    return min(max(CHUNK_ROWS * PIXELS // max(size, 1), 1), CHUNK_ROWS)


def read_rows(
    file: IO[bytes], dtype: np.dtype[Any], count: int, shape: tuple[int, ...], step: int
) -> Iterator[Array]:
    """Stream `count` rows of raw values, so that a header that lies allocates nothing."""
    row_bytes = math.prod(shape) * dtype.itemsize
    check_size(count * row_bytes)
    if count and not row_bytes:
        raise InputError(f"holds rows with no values, of the shape {shape}")
    for start in range(0, count, step):
        wanted = min(step, count - start) * row_bytes
        content = file.read(wanted)
        if len(content) < wanted:
            row = start + len(content) // row_bytes
            raise InputError(f"row {row}: the file is truncated; its header claims {count:,} rows")
        yield np.frombuffer(content, dtype).reshape(-1, *shape)
    # Reading to the end is also what makes gzip and zip check their checksums.
    if file.read(1):
        raise InputError(
            f"row {count}: data goes on past the {count:,} rows that its header claims"
        )
