"""Digits on the 28×28 grid, with where each came from."""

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
        fingerprints: For masks, those of their whole digits, if the file records them.
        files: For pictures, the name of each; empty for one in a table's cell.
        faults: For pictures read with `strict=False`: why each unusable one is so, by index.
            Its image is blank.
        unread: Those of the `faults` that are the file's, and no refusal of what it shows.
        chances: For pictures, N×10: the line reader's probabilities, or zeros if it gave none.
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
    def join(cls, chunks: Sequence["Examples"]) -> "Examples":
        """Chunks end to end. What only some of them record is dropped."""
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

    def take(self, rows: slice | Array) -> "Examples":
        """Some of the images, with their labels and fingerprints, and no record of their places."""
        labels = None if self.labels is None else self.labels[rows]
        fingerprints = None if self.fingerprints is None else self.fingerprints[rows]
        return Examples(self.images[rows], labels, self.source, 0, self.origin, fingerprints)

    def prepared(self, scale: int | None = None) -> Floats:
        """The images as graphs take them. Raises `InputError` with the place and the cause."""
        prepared = np.empty((len(self), *IMAGE_SHAPE), np.float32)
        try:
            for start in range(0, len(self), CHUNK_ROWS):
                rows = slice(start, start + CHUNK_ROWS)
                prepared[rows] = prepare(self.images[rows], scale, start)
        except ImageError as error:
            raise self.error_at(error.index, error.cause) from error
        return prepared

    def place(self, index: int) -> str:
        """Where one of these images is: its own file, or its source and its row from 0."""
        if self.files and self.files[index]:
            return self.files[index]
        return f"{self.source}: row {self.first_row + index}"

    def error_at(self, index: int, cause: str) -> InputError:
        """An error about one of these images, which names its place."""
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
    """What each chunk has of something, end to end; None if any chunk lacks it."""
    present = [array for array in arrays if array is not None]
    return np.concatenate(present) if len(present) == len(arrays) else None
