"""One interface to a file on disk, in a zip or in memory, with gzip unpacked transparently."""

import gzip
import io
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import IO, Any

from ..errors import InputError
from .limits import UnpackBudget

_GZIP = b"\x1f\x8b"
_BLOCK = 2**16


@dataclass(frozen=True)
class File:
    """A reference to a file's bytes. It holds no open handle.

    Attributes:
        name: What messages and reports call it.
        place: The components of its path inside the folder or zip that was listed. For a file that
            was named directly, just its own name.
        open_raw: Opens the bytes without unpacking gzip.
        path: Its path on disk, or None if it is in a zip or in memory.
        budget: The size limit that it shares with the other entries of its zip, if it is in one.
    """

    name: str
    place: tuple[str, ...]
    open_raw: Callable[[], AbstractContextManager[IO[bytes]]]
    path: str | None = None
    budget: UnpackBudget | None = None

    @classmethod
    def at(cls, path: str, place: tuple[str, ...]) -> File:
        """The file at a path."""
        return cls(path, place, partial(_open_bytes, path), path)

    @classmethod
    def holding(cls, content: bytes, name: str = "") -> File:
        """Bytes in memory, as a file."""
        return cls(name, ("",), partial(io.BytesIO, content))

    @property
    def plain_name(self) -> str:
        """Its base name in lower case, without `.gz`."""
        return self.place[-1].lower().removesuffix(".gz")

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Open it, unpacking gzip. The content decides, since browsers unpack `.gz` files."""
        with self.open_raw() as packed:
            if not first_bytes(packed).startswith(_GZIP):
                yield packed
                return
            with gzip.open(packed) as unpacked:
                count = partial((self.budget or UnpackBudget()).count, self.name)
                yield io.BufferedReader(_SizeLimitedGzip(unpacked, count), _BLOCK)

    def read(self, limit: int) -> bytes:
        """All its bytes. Raises `InputError` if there are over `limit`."""
        with self.open_raw() as packed:
            content = packed.read(_BLOCK)
        if len(content) < _BLOCK and not content.startswith(_GZIP):  # Fast path for small files.
            return content
        with self.open() as unpacked:
            content = unpacked.read(limit + 1)
        if len(content) > limit:
            raise InputError(f"is over the limit of {limit:,} bytes")
        return content


class _SizeLimitedGzip(io.RawIOBase):
    """A gzip stream that reports each position it reaches to `count`, which enforces the limit."""

    def __init__(self, unpacked: gzip.GzipFile, count: Callable[[int], None]) -> None:
        self._unpacked, self._count = unpacked, count

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = self._unpacked.readinto(memoryview(buffer)[: 16 * _BLOCK])
        self._count(self._unpacked.tell())
        return size

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if whence == io.SEEK_END:
            while self.read(16 * _BLOCK):
                pass
        target = offset if whence == io.SEEK_SET else self._unpacked.tell() + offset
        if target < 0:
            raise OSError("a seek before the start")
        self._count(target)
        return self._unpacked.seek(target)


def _open_bytes(path: str) -> IO[bytes]:
    return open(path, "rb")  # noqa: PTH123 - making a Path costs as much as opening the file.


def first_bytes(file: IO[bytes]) -> bytes:
    """Enough of a file to detect its format. Rewinds the file."""
    file.seek(0)
    start = file.read(512)
    file.seek(0)
    return start
