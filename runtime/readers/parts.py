"""A source consists of parts, each a sequence of images that belongs to one split."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from ..errors import InputError
from ..files import File
from .chunks import CHUNK_PICTURES, Chunk, Pictures

# Common names of splits, each mapped to its canonical name.
SPLIT_ALIASES = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["val", "valid", "validation", "dev"], "val"),
    **dict.fromkeys(["test", "testing", "t10k"], "test"),
}
_MOST_NAMED = 8


class Format(Enum):
    """The format of a part's first file."""

    PICTURES = auto()
    NPZ = auto()
    TABLE = auto()
    PARQUET = auto()
    OTHER = auto()


@dataclass(frozen=True)
class Part:
    """One data file, one array of an NPZ, or the pictures of one split.

    Attributes:
        name: The file, or the folder of the pictures.
        files: Every file that it is read from.
        read: Streams its chunks, given whether labels are wanted. Its errors lack the file's name.
        split: Empty if the source has no splits.
        is_aside: Whether it is read only on request, like the `originals` saved beside masks.
        format: A part in a zip is `OTHER`, unless it is pictures or an array of an NPZ.
        row_lines: For a CSV, returns each image's line number, from 1.
    """

    name: str
    files: Sequence[File]
    read: Callable[[bool], Iterator[Chunk]]
    split: str = ""
    is_aside: bool = False
    format: Format = Format.OTHER
    row_lines: Callable[[], list[int]] | None = None

    @property
    def is_pictures(self) -> bool:
        """Whether each of its files is one picture."""
        return self.format is Format.PICTURES


@dataclass(frozen=True)
class Unread:
    """A file or an array that was skipped, why, and whether it might hold images."""

    name: str
    cause: str
    may_hold_images: bool = False


@dataclass
class Contents:
    """What a scan of a file or a folder found. `label_files` are a YOLO export's."""

    parts: list[Part] = field(default_factory=list)
    unread: list[Unread] = field(default_factory=list)
    label_files: list[str] = field(default_factory=list)

    def add(self, other: Contents) -> None:
        self.parts += other.parts
        self.unread += other.unread
        self.label_files += other.label_files


def pictures_part(name: str, files: Sequence[File], split: str = "") -> Part:
    """A part whose files are one picture each."""

    def stream(with_labels: bool) -> Iterator[Chunk]:
        for start in range(0, len(files), CHUNK_PICTURES):
            yield Pictures(files[start : start + CHUNK_PICTURES])

    return Part(name, files, stream, split, format=Format.PICTURES)


def words_of(name: str) -> list[str]:
    """The words of a file's or an array's name, in lower case."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()  # As in trainX.
    spaced = re.sub(r"\b([xy])(?=(tr|te|train|test|val|valid)\b)", r"\1 ", spaced)  # As in xtrain.
    return re.findall(r"[^\W_]+", spaced)


def choose_split(available: Sequence[str], wanted: str) -> str:
    """The available split that `wanted` names, directly or by an alias, such as `dev` for `val`."""
    name = wanted.lower()
    if name in available:
        return name
    meant = SPLIT_ALIASES.get(name, name)
    alike = [split for split in available if SPLIT_ALIASES.get(split) == meant]
    if len(alike) == 1:
        return alike[0]
    if not available:
        raise InputError(f"is a single set, with no split named {wanted}")
    raise InputError(f"has no split named {wanted}, only {some_of(available)}")


def split_named_in(name: str, splits: Sequence[str]) -> str | None:
    """The split that an array's name mentions, directly or by an alias, or None."""

    def meanings(text: str) -> set[str]:
        return {SPLIT_ALIASES.get(word, word) for word in words_of(text)}

    words = set(words_of(name))
    named = [split for split in splits if split and words >= set(words_of(split))]
    named = named or [split for split in splits if split and meanings(name) >= meanings(split)]
    absent = (word for word in words_of(name) if word in SPLIT_ALIASES)
    return max(named, key=len, default=next(absent, None))


def some_of(names: Sequence[str]) -> str:
    """The first few names, and a count of the rest."""
    listed = ", ".join(names[:_MOST_NAMED])
    if len(names) > _MOST_NAMED:
        return f"{listed} and {len(names) - _MOST_NAMED:,} more"
    return listed
