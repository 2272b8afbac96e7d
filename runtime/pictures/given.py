"""Pictures as a program holds them: PIL images, bytes, paths and open files."""

import os
from collections.abc import Sequence
from typing import Any

from ..contract import Levels
from ..errors import InputError
from ..readers import File
from .digits import read_digits


def read_given(pictures: Sequence[Any], threads: int) -> tuple[Levels, dict[int, str]]:
    """As `read_digits`. A cause starts with the picture's path, if it has one."""
    files = list(map(_as_file, pictures))
    images, causes = read_digits(files, threads)
    for index, cause in causes.items():
        if isinstance(pictures[index], str | os.PathLike):
            causes[index] = f"{os.fspath(pictures[index])}: {cause}"
    return images, causes


def _as_file(picture: Any) -> Any:
    if isinstance(picture, str | os.PathLike):
        return File.at(os.fspath(picture), ("",))
    if hasattr(picture, "getbands"):  # A PIL image, which is decoded already.
        return picture
    if hasattr(picture, "read"):
        try:
            picture = picture.read()
        except (OSError, ValueError) as error:
            raise InputError(f"a picture's file must be open to read bytes: {error}") from error
        if isinstance(picture, str):
            raise InputError("a picture's file must be open to read bytes, not text")
    return File.holding(bytes(picture))
