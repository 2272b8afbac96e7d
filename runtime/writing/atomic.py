"""Write a file atomically: it appears complete, or not at all."""

import os
import shutil
import stat
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from ..errors import InputError

_PARTIAL_PREFIX = ".tenpixels-"
_PARTIAL_SUFFIX = ".partial"
_ABANDONED_SECONDS = 3600
_MAX_SYMLINKS = 40
_ANY_WRITE = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


def partial_name(ending: str) -> str:
    """A name for a temporary file that exists only during a write."""
    return _PARTIAL_PREFIX + ending


def is_partial(name: str) -> bool:
    """Whether this name came from `partial_name`."""
    return name.startswith(_PARTIAL_PREFIX)


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Open a temporary file that replaces `path` if the block ends without an error.

    A device, a pipe or an open stream such as /dev/stdout is written to directly.

    Raises:
        InputError: `path` is read-only, or in no folder that can be written to.
    """
    descriptor = _open_descriptor(path)
    if descriptor is not None:
        sys.stdout.flush()
        with os.fdopen(os.dup(descriptor), "wb") as stream:
            yield stream
        return
    check_writable(path)
    if path.exists() and not path.is_file():
        with path.open("wb") as device:
            yield device
        return
    # An anonymous file, so that even a killed process leaves nothing behind.
    with tempfile.TemporaryFile(dir=_nearest_folder(real_path(path))) as content:
        yield content
        content.seek(0)
        _put_in_place(content, real_path(path))


def _put_in_place(content: IO[bytes], path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    _delete_stale_partials(path.parent)
    partial = _new_partial(path.parent)
    try:
        with partial.open("xb") as file:
            if path.exists():
                partial.chmod(path.stat().st_mode)
            shutil.copyfileobj(content, file)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        error.filename = str(path)
        raise
    finally:
        with suppress(OSError):
            partial.unlink()


def _delete_stale_partials(folder: Path) -> None:
    """Delete temporary files left by a process that was killed during `_put_in_place`."""
    for partial in folder.glob(partial_name(f"*{_PARTIAL_SUFFIX}")):
        with suppress(OSError):
            if time.time() - partial.stat().st_mtime > _ABANDONED_SECONDS:
                partial.unlink()


def check_writable(path: Path) -> None:
    """Raise `InputError` unless `replacing` can write there."""
    if _open_descriptor(path) is not None:
        return
    real = real_path(path)
    if real.is_symlink():
        raise InputError(f"{path} is a link that leads back to itself")
    if real.is_dir():
        raise InputError(f"{path} is a folder; name a file to write")
    # Check the mode bits too, since `os.access` lets root write to anything.
    if real.exists() and not (os.access(real, os.W_OK) and real.stat().st_mode & _ANY_WRITE):
        raise InputError(f"{path} is read-only, so it was not replaced")
    folder = _nearest_folder(real)
    is_device = real.exists() and not real.is_file()
    if not is_device and not _can_create_files_in(folder):
        raise InputError(f"{path} cannot be written: {folder} is not a writable folder")


def _can_create_files_in(folder: Path) -> bool:
    """Test by creating one. On Windows `os.access` ignores ACLs, and `tempfile` retries forever."""
    trial = _new_partial(folder)
    try:
        trial.touch(exist_ok=False)
    except OSError:
        return False
    trial.unlink(missing_ok=True)
    return True


def _new_partial(folder: Path) -> Path:
    return folder / partial_name(os.urandom(6).hex() + _PARTIAL_SUFFIX)


def _open_descriptor(path: Path) -> int | None:
    """The file descriptor behind a path such as /dev/stdout or /dev/fd/3, following symlinks."""
    for _ in range(_MAX_SYMLINKS):
        if path.name.isdecimal() and real_path(path.parent) == real_path(Path("/dev/fd")):
            return int(path.name)
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return None


def _nearest_folder(path: Path) -> Path:
    return next(folder for folder in path.parents if os.path.lexists(folder))


def real_path(path: Path) -> Path:
    """Like `Path.resolve`, but a symlink loop does not raise in any version of Python."""
    return Path(os.path.realpath(path))
