"""Turn the many exceptions of reading a file into one `InputError` that names it."""

import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from ..errors import InputError

DECODING_ERRORS = (
    EOFError,
    MemoryError,
    OSError,
    RuntimeError,
    ValueError,
    zipfile.BadZipFile,
    zlib.error,
    getattr(sys.modules.get("lzma"), "LZMAError", EOFError),  # zipfile loads it, if Python has it.
)


def cause_of(error: Exception) -> str:
    """One of `DECODING_ERRORS` in words that follow a file's name."""
    match error:
        case InputError():
            return str(error)
        case FileNotFoundError():
            return "no such file"
        case EOFError():
            return "is truncated: it ends in the middle of its data"
        case NotImplementedError():
            return (
                "is packed by a method that is not read, such as the Deflate64 of Windows' "
                "large zips: unpack it first"
            )
        case MemoryError():
            return "does not fit in memory"
    return getattr(error, "strerror", None) or f"is damaged or truncated ({error})"


@contextmanager
def blaming(name: str) -> Iterator[None]:
    """Restate whatever goes wrong in decoding as one error that starts with the file's name."""
    try:
        yield
    except DECODING_ERRORS as error:
        raise InputError(f"{name}: {cause_of(error)}") from error
