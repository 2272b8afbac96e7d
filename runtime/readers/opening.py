"""Open a file or standard input as seekable, unpacked bytes."""

import gzip
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, cast

from ..errors import InputError

STDIN = Path("-")


@contextmanager
def open_unpacked(path: Path) -> Iterator[IO[bytes]]:
    """Gzip is known by its content, since browsers unpack downloads and keep the name."""
    with ExitStack() as stack:
        file: IO[bytes] = (
            sys.stdin.buffer if path == STDIN else stack.enter_context(path.open("rb"))
        )
        if path == STDIN or not file.seekable():
            pipe, file = file, stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(pipe, file)
        if first_bytes(file).startswith(b"\x1f\x8b"):
            file = cast(IO[bytes], stack.enter_context(gzip.open(file)))
        yield file


def first_bytes(file: IO[bytes]) -> bytes:
    file.seek(0)
    start = file.read(64)
    file.seek(0)
    return start


@contextmanager
def blaming(name: str) -> Iterator[None]:
    """Restate whatever goes wrong in decoding as one error that starts with the file's name."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    except FileNotFoundError as error:
        raise InputError(f"{name}: no such file") from error
    except EOFError as error:
        raise InputError(f"{name}: is truncated: it ends in the middle of its data") from error
    except (OSError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        cause = getattr(error, "strerror", None) or f"is damaged or truncated ({error})"
        raise InputError(f"{name}: {cause}") from error
