"""Pictures as a program holds them: PIL images, bytes, paths and open files."""

import os
from typing import TYPE_CHECKING, Any

from ..errors import InputError
from ..readers import File

if TYPE_CHECKING:
    from PIL.Image import Image


def as_file_or_image(picture: Any) -> "File | Image":
    """Raises `InputError` for what is no picture, or is closed."""
    if isinstance(picture, File):
        return picture
    if hasattr(picture, "getbands"):  # A PIL image.
        if getattr(picture, "tile", None) and getattr(picture, "fp", None) is None:
            raise InputError("is a PIL image whose file was closed before it was loaded")
        image: Image = picture
        return image
    if isinstance(picture, str) and picture.startswith("data:"):
        raise InputError("is a data URL: pass its bytes, from base64.b64decode")
    if isinstance(picture, str | os.PathLike):
        return File.at(os.fspath(picture), ("",))
    if hasattr(picture, "read"):
        if getattr(picture, "closed", False) or hasattr(picture, "encoding"):
            raise InputError("is a file that is not open to read bytes")
        if not (picture := picture.read()):
            raise InputError("is a file that is empty, or at its end: call its seek(0)")
    if not isinstance(picture, bytes | bytearray | memoryview):
        raise InputError(f"is a {type(picture).__name__} among pictures")
    return File.holding(bytes(picture))


def path_of(picture: Any) -> str:
    """What a cause should start with, if the picture was given by its path."""
    is_path = isinstance(picture, str | os.PathLike) and not str(picture).startswith("data:")
    return f"{os.fspath(picture)}: " if is_path else ""
