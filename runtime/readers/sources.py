"""Open whatever a user names: a file, a folder, standard input or the word `mnist`."""

import os
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from ..errors import InputError, log
from ..files import File, blaming
from ..files.limits import check_size
from . import discovery
from .listing import list_folder
from .mnist_download import MNIST_WORD, find_mnist
from .parts import Contents, Part, Unread, choose_split, some_of

SourceName = str | os.PathLike[str]
STDIN = "-"
_MAX_WARNINGS = 8


@dataclass(frozen=True)
class Source:
    """An opened file or folder: the parts that hold images, and what was skipped."""

    name: str
    parts: Sequence[Part]
    unread: Sequence[Unread]
    label_files: Sequence[str] = ()  # Of a YOLO export.

    @property
    def splits(self) -> list[str]:
        """The names of its splits; none if it is a single set."""
        return list(dict.fromkeys(part.split for part in self.parts if part.split))

    def choose(self, split: str | None) -> list[Part]:
        """The parts of one split. Logs a warning for anything that is skipped.

        Args:
            split: Its name. Default: the only one.

        Raises:
            InputError: There is no such split, or there are several and none is named.
        """
        left = []
        if split is not None:
            with blaming(self.name):
                name = choose_split(self.splits, split)
            chosen = [part for part in self.parts if part.split == name]
        else:
            chosen = [part for part in self.parts if not part.is_aside]
            left += [
                f"{part.name} has more images, as the split {part.split}"
                for part in self.parts
                if part.is_aside
            ]
            if len({part.split for part in chosen}) > 1:
                raise InputError(
                    f"{self.name}: has several splits ({some_of(self.splits)}): "
                    f"name one, as with --split {self.splits[0]}"
                )
        self.log_unread(left)
        if len(chosen) > 1:
            log.info("Read as one set: %s", some_of([part.name for part in chosen]))
        return chosen

    def log_unread(self, also: Sequence[str]) -> None:
        """Warn about each skipped file, and then about each line of `also`."""
        left = [*(f"{each.name} {each.cause}" for each in self.unread), *also]
        for line in left[:_MAX_WARNINGS]:
            log.warning("Not read: %s", line)
        if len(left) > _MAX_WARNINGS:
            log.warning("Not read: %s more in %s", f"{len(left) - _MAX_WARNINGS:,}", self.name)


@contextmanager
def open_source(source: SourceName) -> Iterator[Source]:
    """List what a source holds. Its parts can be read, and read again, until the block ends.

    Args:
        source: A file or a folder; `-` for standard input; or `"mnist"` for MNIST itself, unless
            the current folder has something of that name.

    Raises:
        InputError: It is missing, of a format with no reader, or holds no images.
    """
    path = os.fspath(source)
    name = "stdin" if path == STDIN else path
    is_mnist = source == MNIST_WORD and not os.path.lexists(path)
    if is_mnist:
        path = str(find_mnist())
    with open_file(path) as file:
        with blaming(name):
            found = (
                _scan_folder(path, name)
                if file.path and Path(path).is_dir()
                else _scan_single_file(file)
            )
            if not found.parts:
                causes = [f"{Path(each.name).name} {each.cause}" for each in found.unread[:3]]
                raise InputError("; ".join(["holds no pictures, and no file of images", *causes]))
        opened = Source(name, found.parts, found.unread, found.label_files)
        if is_mnist and not {"train", "test"} <= set(opened.splits):
            raise InputError(f"{path} lacks MNIST's train or test images")
        yield opened


@contextmanager
def open_file(source: SourceName) -> Iterator[File]:
    """A `File` for a path or `-`. A pipe is copied to a temporary file, to make it seekable."""
    path = os.fspath(source)
    name = "stdin" if path == STDIN else path
    if not _is_a_stream(path):
        yield File.at(path, (Path(path).name,))
        return
    with tempfile.TemporaryFile() as copy:
        with blaming(name):
            _copy_stream(path, copy)
        yield File(name, (Path(path).name,), lambda: _rewound(copy))


def list_splits(source: SourceName) -> list[str]:
    """The names of a source's splits; none for a single set. Raises `InputError` if unreadable."""
    if _is_a_stream(os.fspath(source)):  # It can be read only once.
        return []
    with open_source(source) as opened:
        return opened.splits


def files_behind(source: SourceName) -> list[Path]:
    """Every file on disk that reading `source` may open, so that no output overwrites one."""
    path = os.fspath(source)
    paths = ["/dev/stdin" if path == STDIN else path]
    if not _is_a_stream(path):
        with suppress(InputError), open_source(source) as opened:  # The real read reports it.
            paths += [file.path for part in opened.parts for file in part.files if file.path]
            paths += opened.label_files
    return list(map(Path, paths))


def _is_a_stream(path: str) -> bool:
    place = Path(path)
    return path == STDIN or (place.exists() and not place.is_file() and not place.is_dir())


def _scan_folder(path: str, name: str) -> Contents:
    files, unread = list_folder(path)
    found = discovery.scan_files(name, files)
    return Contents(found.parts, found.unread + unread, found.label_files)


def _scan_single_file(file: File) -> Contents:
    # Only IDX keeps labels in a sibling file, so skip the slow folder listing for other formats.
    may_be_idx = file.path and "images" in file.plain_name
    beside = sorted(Path(file.name).parent.iterdir()) if may_be_idx else []
    labels = [File.at(str(each), (each.name,)) for each in beside if "label" in each.name.lower()]
    return discovery.scan_file(file, labels)


def _copy_stream(path: str, copy: IO[bytes]) -> None:
    if path == STDIN and sys.stdin is None:
        raise InputError("is closed")
    with nullcontext(sys.stdin.buffer) if path == STDIN else Path(path).open("rb") as stream:
        while block := stream.read(2**20):
            copy.write(block)
            check_size(copy.tell())


@contextmanager
def _rewound(file: IO[bytes]) -> Iterator[IO[bytes]]:
    file.seek(0)
    yield file
