"""The chunks of raw images that every format's reader yields, and how to stream them."""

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
    """A chunk of images of one shape, as an array.

    Attributes:
        images: One image per row, of any shape and numeric type.
        labels: One per image, of any type. None if there are none, or they were not requested.
        origin: The data set that they were masked or drawn from, if the file records it.
        fingerprints: For masks, the hashes of the unmasked digits, if the file records them.
    """

    images: Array
    labels: Array | None = None
    origin: Origin | None = None
    fingerprints: Array | None = None

    def __len__(self) -> int:
        return len(self.images)


@dataclass(frozen=True)
class Pictures:
    """A chunk of image files, not yet decoded. They may be unreadable after the next chunk.

    Attributes:
        files: One per picture. In a folder, `File.place` has the subfolders that label it.
        labels: From a table's label column, if they came from a table.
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
    """Stream `count` rows of raw values, `step` at a time, so a false count allocates nothing."""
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
