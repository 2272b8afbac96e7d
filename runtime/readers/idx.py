"""IDX, the format of the MNIST download."""

import re
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import numpy as np

from ..errors import InputError
from ..preprocess import SIDE, Digits
from .examples import Examples, as_labels, check_label_count, check_size, read_rows, with_labels
from .opening import blaming, open_unpacked

_IMAGES, _LABELS = b"\0\0\x08\x03", b"\0\0\x08\x01"
_BYTE = np.dtype(np.uint8)


def is_idx(start: bytes) -> bool:
    """Whether a file starts as IDX does, in the right byte order or the wrong one."""
    return re.match(rb"\0\0[\x08-\x0e][\x01-\x04]|[\x01\x03]\x08\0\0", start) is not None


def stream_idx(file: IO[bytes], path: Path) -> Iterator[Examples]:
    count, height, width = _read_header(file, _IMAGES)
    check_size(count * height * width)
    if (height, width) != (SIDE, SIDE):
        raise InputError(f"its images are {height}×{width}, not 28×28")
    labels = _read_labels(beside) if (beside := labels_file(path)) else None
    if labels is not None:
        check_label_count(len(labels), count)
    transposed = re.search(r"(?<![a-z])emnist", path.name.lower())
    chunks = (pixels.reshape(-1, SIDE, SIDE) for pixels in read_rows(file, _BYTE, count))
    return with_labels(
        (images.swapaxes(1, 2) if transposed else images for images in chunks), labels
    )


def idx_splits(folder: Path) -> dict[str, Path]:
    """The image files of a downloaded data set, by split. MNIST's `t10k` is its `test`."""
    splits: dict[str, Path] = {}
    if (folder / "raw").is_dir():  # As torchvision keeps them.
        splits = idx_splits(folder / "raw")
    for path in sorted(folder.iterdir()):
        found = re.fullmatch(r"(.+)[-_.]images[-_.]idx3[-_.]ubyte(\.gz)?", path.name.lower())
        if found and path.is_file() and not path.name.startswith("."):
            splits.setdefault(found[1].replace("t10k", "test"), path)
    return dict(sorted(splits.items(), key=lambda split: "train" not in split[0]))


def _read_header(file: IO[bytes], expected: bytes) -> tuple[int, ...]:
    magic = file.read(4)
    if magic == expected[::-1]:
        raise InputError("its IDX header is byte-swapped: IDX numbers must be big-endian")
    if magic == _LABELS != expected:
        raise InputError("is an IDX labels file: name the images file, and its labels are found")
    if magic != expected:
        kind = "images" if expected == _IMAGES else "labels"
        raise InputError(f"is not an IDX file of {kind} in unsigned bytes")
    sizes = struct.Struct(f">{magic[3]}I")
    content = file.read(sizes.size)
    if len(content) < sizes.size:
        raise InputError("is truncated inside its header")
    return sizes.unpack(content)


def labels_file(images_file: Path) -> Path | None:
    """The file beside an IDX images file whose name says `labels` in place of `images`."""

    def plain(name: str) -> str:  # Unpacking tools drop .gz, and some turn a dash into a dot.
        return re.sub(r"[-_.]", "", name.lower().removesuffix(".gz"))

    name = plain(images_file.name)
    if "images" not in name:
        return None
    wanted = name.replace("images", "labels").replace("idx3", "idx1")
    beside = sorted(images_file.parent.iterdir())
    return next((path for path in beside if plain(path.name) == wanted and path.is_file()), None)


def _read_labels(path: Path) -> Digits | None:
    with blaming(f"its labels file {path.name}"), open_unpacked(path) as file:
        (count,) = _read_header(file, _LABELS)
        chunks = [np.empty((0, 1), _BYTE), *read_rows(file, _BYTE, count, width=1)]
        return as_labels(np.concatenate(chunks))
