"""What every reader gives, and the checks that they share."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import IO, Any

import numpy as np

from ..errors import ImageError, InputError
from ..preprocess import DIGITS, PIXELS, SIDE, Array, Digits, Floats, prepare

CHUNK_ROWS = 2048
MAX_BYTES = 2**32  # Of pixels in one file, once unpacked.
LABEL_NAMES = ("label", "labels", "class", "target", "targets", "digit", "digits", "y")
SPLIT_WORDS = {"train", "training", "val", "valid", "validation", "dev", "test", "testing"}


@dataclass(frozen=True)
class Examples:
    """Images, N×28×28 with their values as stored, and their labels if the file has any."""

    images: Array
    labels: Digits | None = None
    source: str = ""
    first_row: int = 0
    origin: str | None = None  # The data set that `export mask` drew them from.
    files: tuple[str, ...] = ()  # Each image's own file, for a folder of pictures.

    def __len__(self) -> int:
        return len(self.images)

    def chunk(self, rows: slice) -> "Examples":
        labels = None if self.labels is None else self.labels[rows]
        start = self.first_row + (rows.start or 0)
        return Examples(
            self.images[rows], labels, self.source, start, self.origin, self.files[rows]
        )

    def prepared(self, scale: int | None = None, *, any_picture: bool = False) -> Floats:
        """The images as `preprocess.prepare` gives them. An error names the file and the row."""
        prepared = np.empty((len(self), 1, SIDE, SIDE), np.float32)
        try:
            for start in range(0, len(self), CHUNK_ROWS):
                rows = slice(start, start + CHUNK_ROWS)
                prepared[rows] = prepare(self.images[rows], scale, start, any_picture=any_picture)
        except ImageError as error:
            raise self.locate(error) from error
        return prepared

    def place(self, index: int) -> str:
        """Where one of these images is: its file, and its row from 0."""
        return self.files[index] if self.files else f"{self.source}: row {self.first_row + index}"

    def locate(self, error: ImageError) -> InputError:
        """An error about one of these images, restated with its file and row."""
        return InputError(f"{self.place(error.index)}: {error.cause}")

    def require_labels(self) -> Digits:
        if self.labels is None:
            raise InputError(
                f"{self.source}: has no labels. They go in an array or column named one of "
                f"{', '.join(LABEL_NAMES)}; in an IDX file beside it; or in subfolders named 0 to 9"
            )
        return self.labels


def as_labels(values: Array, first_row: int = 0) -> Digits | None:
    """Check labels: digits in a vector or a column, or one-hot rows. All −1 means unlabelled."""
    if values.ndim == 2 and values.shape[1] == DIGITS:
        one_hot = ((values == 1).sum(axis=1) == 1) & ((values == 0).sum(axis=1) == DIGITS - 1)
        if one_hot.all():
            return np.asarray(values.argmax(axis=1), np.int64)
    if values.shape[1:] not in ((), (1,)) or values.ndim == 0:
        raise InputError(f"the labels have the wrong shape, {values.shape}")
    values = values.reshape(-1)
    if values.dtype.kind not in "iufUS":
        raise InputError(f"the labels must be digits from 0 to 9, not {values.dtype.name}")
    if len(values) and values.dtype.kind in "if" and (values == -1).all():
        return None
    digits = np.arange(DIGITS).astype(values.dtype)
    if (bad := np.flatnonzero(~np.isin(values, digits))).size:
        raise InputError(
            f"row {first_row + bad[0]}: the label {values[bad[0]]} is not a digit from 0 to 9"
        )
    return values.astype(np.int64)


def check_label_count(labels: int, images: int) -> None:
    if labels != images:
        raise InputError(f"has {images:,} images but {labels:,} labels")


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"claims {size:,} bytes of data, over the limit of {MAX_BYTES >> 30} GiB")


def choose_split(available: Collection[str], wanted: str | None) -> str:
    """The split that the user named, or the only one."""
    if wanted is None and len(available) == 1:
        return next(iter(available))
    if wanted is not None and (name := wanted.lower().replace("t10k", "test")) in available:
        return name
    names = ", ".join(filter(None, available))
    if wanted is None:
        raise InputError(
            f"has several splits ({names}): name one, as with --split {next(iter(available))}"
        )
    refuse_split(None if names else wanted)
    raise InputError(f"has no split named {wanted}, only {names}")


def refuse_split(wanted: str | None) -> None:
    if wanted is not None:
        raise InputError(f"is a single set, with no split named {wanted}")


def with_labels(
    chunks: Iterable[Array], labels: Digits | None, origin: str | None = None
) -> Iterator[Examples]:
    """Pair a stream of images with labels that were read whole."""
    start = 0
    for images in chunks:
        rows = slice(start, start + len(images))
        yield Examples(images, None if labels is None else labels[rows], origin=origin)
        start = rows.stop


def read_rows(
    file: IO[bytes], dtype: np.dtype[Any], count: int, width: int = PIXELS
) -> Iterator[Array]:
    """Stream `count` rows of raw values, so that a header that lies allocates nothing."""
    row_bytes = width * dtype.itemsize
    check_size(count * row_bytes)
    step = max(CHUNK_ROWS * PIXELS // width, 1)
    for start in range(0, count, step):
        wanted = min(step, count - start) * row_bytes
        content = file.read(wanted)
        if len(content) < wanted:
            row = start + len(content) // row_bytes
            raise InputError(f"row {row}: the file is truncated; its header claims {count:,} rows")
        yield np.frombuffer(content, dtype).reshape(-1, width)
    # Reading to the end is also what makes gzip and zip check their checksums.
    if file.read(1):
        raise InputError(
            f"row {count}: data goes on past the {count:,} rows that its header claims"
        )
