"""`Examples`: 28×28 images, their labels, and where each came from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..contract import IMAGE_SHAPE, Array, Digits, Floats
from ..errors import ImageError, InputError
from ..manifest import Origin
from ..preprocess import prepare
from .chunks import CHUNK_ROWS, LABEL_NAMES


@dataclass(frozen=True)
class Examples:
    """Images from a file, a folder or a caller.

    Attributes:
        images: N×28×28, with their values as stored.
        labels: Their digits, or None.
        source: The name of the file or folder.
        first_row: The first image's row in that source.
        origin: The data set that they were masked or drawn from, if the file records it.
        fingerprints: For masks, the hashes of the unmasked digits, if the file records them.
        files: For pictures, each file's name; empty for a picture embedded in a table.
        faults: With `strict=False`, the cause for each unusable picture, by index. Its image is
            left blank.
        unread: The indices in `faults` of files that could not be decoded or labelled. The model
            refused the others for what they show.
        chances: For pictures, N×10: the `numbers` model's probabilities, or zeros if it has none.
    """

    images: Array
    labels: Digits | None = None
    source: str = ""
    first_row: int = 0
    origin: Origin | None = None
    fingerprints: Array | None = None
    files: tuple[str, ...] = ()
    faults: Mapping[int, str] = field(default_factory=dict)
    unread: frozenset[int] = frozenset()
    chances: Floats | None = None

    @classmethod
    def join(cls, chunks: Sequence[Examples]) -> Examples:
        """Concatenate chunks. An optional field is kept only if every chunk has it."""
        files: list[str] = []
        faults: dict[int, str] = {}
        unread: set[int] = set()
        for chunk in chunks if any(chunk.files for chunk in chunks) else ():
            faults |= {len(files) + index: cause for index, cause in chunk.faults.items()}
            unread |= {len(files) + index for index in chunk.unread}
            files += chunk.files or [""] * len(chunk)
        origins = {chunk.origin for chunk in chunks}
        return replace(
            chunks[0],
            images=np.concatenate([chunk.images for chunk in chunks]),
            labels=join_if_all([chunk.labels for chunk in chunks]),
            origin=origins.pop() if len(origins) == 1 else None,
            fingerprints=join_if_all([chunk.fingerprints for chunk in chunks]),
            files=tuple(files),
            faults=faults,
            unread=frozenset(unread),
            chances=join_if_all([chunk.chances for chunk in chunks]),
        )

    def __len__(self) -> int:
        return len(self.images)

    def take(self, rows: slice | Array) -> Examples:
        """Select some rows, with their labels and fingerprints. File names are dropped."""
        labels = None if self.labels is None else self.labels[rows]
        fingerprints = None if self.fingerprints is None else self.fingerprints[rows]
        return Examples(self.images[rows], labels, self.source, 0, self.origin, fingerprints)

    def prepared(self, scale: int | None = None) -> Floats:
        """The images as N×1×28×28 float32, from 0 to 1. Raises `InputError` for a bad one."""
        prepared = np.empty((len(self), *IMAGE_SHAPE), np.float32)
        try:
            for start in range(0, len(self), CHUNK_ROWS):
                rows = slice(start, start + CHUNK_ROWS)
                prepared[rows] = prepare(self.images[rows], scale, start)
        except ImageError as error:
            raise self.error_at(error.index, error.cause) from error
        return prepared

    def place(self, index: int) -> str:
        """Where an image came from: its own file, or its source and its row from 0."""
        if self.files and self.files[index]:
            return self.files[index]
        return f"{self.source}: row {self.first_row + index}"

    def error_at(self, index: int, cause: str) -> InputError:
        """An `InputError` that starts with the image's `place`."""
        return InputError(f"{self.place(index)}: {cause}")

    def require_labels(self) -> Digits:
        """The labels. Raises `InputError`, which says where they go, if there are none."""
        if self.labels is None:
            raise InputError(
                f"{self.source}: has no labels. They go in an array or column named one of "
                f"{', '.join(LABEL_NAMES)}; in an IDX file beside it; or in subfolders named 0 to 9"
            )
        return self.labels


def join_if_all(arrays: Sequence[Array | None]) -> Array | None:
    """Concatenate the arrays, or return None if any of them is None."""
    present = [array for array in arrays if array is not None]
    return np.concatenate(present) if len(present) == len(arrays) else None
