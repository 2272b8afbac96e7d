"""Write files whole or not at all."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from .errors import InputError
from .readers.sources import files_behind

PARTIAL_PREFIX = ".tenpixels-"


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[str | Path | None]) -> None:
    """Refuse, before any work is done, outputs that would replace an input or each other."""
    targets = [output for output in outputs if output]
    at_risk = any(output.exists() for output in targets)
    sources = [file for source in inputs if source and at_risk for file in files_behind(source)]
    for index, output in enumerate(targets):
        if output.is_dir():
            raise InputError(f"{output} is a folder; name a file to write")
        nearest = next(folder for folder in output.absolute().parents if folder.exists())
        if not output.exists() and not (nearest.is_dir() and os.access(nearest, os.W_OK)):
            raise InputError(f"{output} cannot be written: {nearest} is not a writable folder")
        if output.resolve() in [earlier.resolve() for earlier in targets[:index]]:
            raise InputError(f"{output} is named for two outputs")
        if output.is_file() and any(file.exists() and output.samefile(file) for file in sources):
            raise InputError(f"{output} is an input; write to another file")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only if the block ends without an error."""
    if path.exists() and not path.is_file():  # A device or a pipe must stay what it is.
        with path.open("wb") as device:
            yield device
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(PARTIAL_PREFIX + os.urandom(6).hex())
    try:
        with partial.open("xb") as file:
            if path.exists():
                partial.chmod(path.stat().st_mode)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        if error.filename == str(partial):
            error.filename = str(path)
        raise
    finally:
        with suppress(OSError):
            partial.unlink()
