"""List the files in a folder or a zip."""

import os
import re
import zipfile
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path, PureWindowsPath

from ..files import File
from ..files.limits import UnpackBudget
from .formats.unsupported import refuse_by_zip_entries
from .parts import Unread

_MAC_LEFTOVERS = ("._", ".DS_Store", "__MACOSX")


def list_folder(folder: str) -> tuple[list[File], list[Unread]]:
    """The files at any depth, and the entries that were skipped. Symlink loops are safe."""
    files, unread = [], []
    real = Path(os.path.realpath(folder))
    entered = {str(parent) for parent in real.parents}
    waiting: deque[tuple[str, tuple[str, ...]]] = deque([(str(Path(folder)), ())])
    while waiting:
        path, place = waiting.popleft()
        if (target := os.path.realpath(path)) in entered:
            unread.append(Unread(path, "is a link to a parent folder, or to one already read"))
            continue
        entered.add(target)
        with os.scandir(path) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
        for entry in entries:
            name, inner = entry.path.removeprefix(f".{os.sep}"), (*place, entry.name)
            if entry.name.startswith(_MAC_LEFTOVERS):
                continue
            if entry.name.startswith("."):
                unread.append(Unread(name, "is hidden"))
            elif entry.is_symlink() and Path(name).is_dir():
                waiting.append((name, inner))  # Links go last, so that real paths win.
            elif entry.is_dir(follow_symlinks=False):
                waiting.appendleft((name, inner))
            elif entry.is_file(follow_symlinks=False) or _can_be_opened(Path(name)):
                files.append(File.at(name, inner))
            else:
                unread.append(Unread(name, "is a pipe or a device", may_hold_images=True))
    return files, unread


def _can_be_opened(path: Path) -> bool:
    """False for a pipe or a device, which could block. A broken link fails when it is read."""
    return path.is_file() or not path.exists()


@contextmanager
def list_zip(file: File) -> Iterator[tuple[list[File], list[Unread]]]:
    """Like `list_folder`, for a zip. Its files can be read until the block ends."""
    budget = file.budget or UnpackBudget()
    with file.open() as content, zipfile.ZipFile(content) as archive:
        refuse_by_zip_entries(archive.namelist())
        files, unread = [], []
        for entry in archive.infolist():
            name, place = f"{file.name}/{entry.filename}", PureWindowsPath(entry.filename).parts
            if entry.is_dir() or any(word.startswith(_MAC_LEFTOVERS) for word in place):
                continue
            budget.count(name, entry.file_size)
            if not place or any(word.startswith(".") for word in place):
                unread.append(Unread(name, "is hidden"))
            else:
                files.append(File(name, place, partial(archive.open, entry), None, budget))
        # Drop a single top-level folder, so that its name is not taken for a split or a label.
        if len({each.place[0] for each in files}) == 1 and len(files[0].place) > 1:
            files = [replace(each, place=each.place[1:] or each.place) for each in files]
        yield files, unread


def natural_key(path: Sequence[str]) -> list[tuple[str, str]]:
    """A natural sort key for a path's components: 2.png comes before 10.png."""
    return [(re.sub("[0-9]+", lambda run: run[0].zfill(20), name.lower()), name) for name in path]
