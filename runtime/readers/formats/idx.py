"""IDX, the format of the MNIST download."""

import re
import struct
from collections.abc import Iterable, Iterator
from itertools import repeat
from typing import IO, Any

import numpy as np

from ...contract import Array
from ...errors import InputError
from ...files import File, blaming
from ...labels import check_label_count
from ..chunks import Pixels, read_rows, rows_per_chunk

# Also matches a byte-swapped header, so that it gets its own error.
SIGNATURE = re.compile(rb"\0\0[\x08-\x0e][\x01-\x04]|[\x01\x03]\x08\0\0")
_IMAGES = b"\0\0\x08\x03"
_BYTE = np.dtype(np.uint8)
# MNIST's labels are bytes. QMNIST's are rows of eight integers, with the digit first.
_LABEL_TYPES: dict[bytes, np.dtype[Any]] = {
    b"\0\0\x08\x01": _BYTE,
    b"\0\0\x0c\x02": np.dtype(">i4"),
}
_MOST_LABEL_COLUMNS = 64


def holds_labels(start: bytes) -> bool:
    return start[:4] in _LABEL_TYPES


def split_of(file: File) -> str:
    """The split in a file's name: whatever precedes `images`, with `t10k` as `test`."""
    found = re.match(r"(.+)[-_.]images", file.plain_name)
    return found[1].replace("t10k", "test") if found else ""


def find_labels(images: File, beside: Iterable[File]) -> File | None:
    """The file with the same name, but with `labels` in place of `images`."""

    def bare(file: File) -> str:  # Unpacking tools turn a dash into a dot.
        return re.sub(r"[-_.]|idx\d|ubyte$|int$", "", file.plain_name)

    if "images" not in bare(images):
        return None
    wanted = bare(images).replace("images", "labels")
    return next((file for file in beside if bare(file) == wanted), None)


def stream_idx(images: File, labels: File | None, with_labels: bool) -> Iterator[Pixels]:
    with images.open() as content:
        magic = content.read(4)
        if magic == _IMAGES[::-1]:
            raise InputError("its IDX header is byte-swapped: IDX numbers must be big-endian")
        if holds_labels(magic):
            raise InputError(
                "is an IDX labels file: name the images file, and its labels are found"
            )
        if magic != _IMAGES:
            raise InputError("is not an IDX file of images in unsigned bytes")
        count, height, width = _read_sizes(content, magic)
        step = rows_per_chunk((height, width))
        runs = _stream_labels(labels, count, step) if labels and with_labels else repeat(None)
        for rows in read_rows(content, _BYTE, count, (height, width), step):
            yield Pixels(rows, next(runs))
        next(runs, None)  # Read the labels to the end, so that gzip verifies their checksum.


def _stream_labels(labels: File, images: int, step: int) -> Iterator[Array]:
    with blaming(f"its labels file {labels.place[-1]}"), labels.open() as content:
        magic = content.read(4)
        if not holds_labels(magic):
            raise InputError("is not an IDX file of labels")
        count, width, *_ = *_read_sizes(content, magic), 1
        check_label_count(count, images)
        if width > _MOST_LABEL_COLUMNS:
            raise InputError(f"has {width:,} values for each image, too many for labels")
        for rows in read_rows(content, _LABEL_TYPES[magic], count, (width,), step):
            yield rows[:, 0]


def _read_sizes(content: IO[bytes], magic: bytes) -> tuple[int, ...]:
    sizes = struct.Struct(f">{magic[3]}I")
    header = content.read(sizes.size)
    if len(header) < sizes.size:
        raise InputError("is truncated inside its header")
    return sizes.unpack(header)
