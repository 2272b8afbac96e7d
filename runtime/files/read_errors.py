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
    getattr(sys.modules.get("lzma"), "LZMAError", EOFError),  # Python may be built without lzma.
)


def cause_of(error: Exception) -> str:
    """Describe one of `DECODING_ERRORS`, in words that can follow the file's name."""
    match error:
        case InputError():
            return str(error)
        case FileNotFoundError():
            return "no such file"
        case EOFError():
            return "is truncated: it ends in the middle of its data"
        case NotImplementedError():
            return (
                "uses an unsupported compression method, such as the Deflate64 of Windows' "
                "large zips: unpack it first"
            )
        case MemoryError():
            return "does not fit in memory"
    return getattr(error, "strerror", None) or f"is damaged or truncated ({error})"


@contextmanager
def blaming(name: str) -> Iterator[None]:
    """Re-raise any of `DECODING_ERRORS` as an `InputError` that starts with `name`."""
    try:
        yield
    except DECODING_ERRORS as error:
        raise InputError(f"{name}: {cause_of(error)}") from error
