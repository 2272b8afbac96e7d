"""The runs of images that a source consists of, and the splits that they belong to."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from ..errors import InputError
from ..files import File
from .chunks import CHUNK_PICTURES, Chunk, Pictures

# The names that splits usually go by, and the one that each means.
SPLIT_ALIASES = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["val", "valid", "validation", "dev"], "val"),
    **dict.fromkeys(["test", "testing", "t10k"], "test"),
}
_MOST_NAMED = 8


class Format(Enum):
    """What a part's first file is."""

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
        files: All that it is read from.
        read: Streams it. It takes whether labels are wanted, and raises errors that name no file.
        split: Empty in a source that is a single set.
        is_aside: Whether it only comes with the source's images, as `originals` come with masks.
        format: Of its first file. A part in a zip is `OTHER`, unless it is pictures or an NPZ's.
        row_lines: For a table, gives the number of each image's line, from 1.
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
    """Something in a source that no part reads, and whether images may be lost with it."""

    name: str
    cause: str
    may_hold_images: bool = False


@dataclass
class Contents:
    """All that is in a file or a folder."""

    parts: list[Part] = field(default_factory=list)
    unread: list[Unread] = field(default_factory=list)
    label_files: list[str] = field(default_factory=list)

    def add(self, other: "Contents") -> None:
        self.parts += other.parts
        self.unread += other.unread
        self.label_files += other.label_files


def pictures_part(name: str, files: Sequence[File], split: str = "") -> Part:
    """Files of one picture each."""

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
    """The split that the user means, under whichever of its usual names."""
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
    """The split that an array's name gives, under whichever of its usual names, or None."""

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
