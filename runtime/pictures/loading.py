"""Load a picture from an array, a PIL image, bytes, a path, an open file or a data URL."""

import binascii
import os
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import unquote

import numpy as np

from ..contract import SIDE, Levels
from ..errors import InputError
from ..files import DECODING_ERRORS, File, cause_of
from ..inputs import has_channels_first
from ..preprocess import as_array
from .decoding import load_picture, open_picture
from .pixels import pixels_of_array, pixels_of_image

if TYPE_CHECKING:
    from PIL.Image import Image

_MIN_DECODED_SIDE = 360  # A JPEG is downscaled by up to 8, but not below this many pixels.
_BATCH_BYTES = 2**20
_LONGEST_PATH = 400  # A longer string is probably base64 data, so messages shorten it.


class Picture(NamedTuple):
    """A decoded, upright picture.

    Attributes:
        pixels: uint8, H×W or H×W×3.
        lossy: Whether it came from a lossy format.
        reduction: The factor by which it was downscaled while decoding, or 1.
        file: If it was downscaled, its file, so that it can be decoded again at full size.
    """

    pixels: Levels
    lossy: bool = False
    reduction: float = 1
    file: File | None = None


def load(
    picture: Any, lock: AbstractContextManager[Any] | None = None, *, whole: bool = False
) -> Picture:
    """Decode a picture. A large JPEG is downscaled while decoding, which is several times as fast.

    Args:
        picture: In any form that `NumberReader.read` takes.
        lock: Held while a PIL image loads, since two threads may be given the same one.
        whole: If true, decode at full size.

    Raises:
        InputError: It is no picture, or too large. Damage may raise any of `DECODING_ERRORS`.
    """
    if hasattr(picture, "getbands"):
        with lock or nullcontext():
            return _of_image(picture)
    if hasattr(picture, "ndim") and not isinstance(picture, str | bytes | memoryview):
        array = as_array(picture)
        return Picture(
            pixels_of_array(np.moveaxis(array, 0, 2) if has_channels_first(picture) else array)
        )
    image, lossy = open_picture(file := _as_file(picture))
    width, height = image.size
    may_be_a_grid = width == height and width % SIDE == 0
    if min(width, height) >= 2 * _MIN_DECODED_SIDE and not (whole or may_be_a_grid):
        image.draft(None, (_MIN_DECODED_SIDE, _MIN_DECODED_SIDE))
    reduction = width / image.width
    return Picture(
        pixels_of_image(load_picture(image)), lossy, reduction, file if reduction > 1 else None
    )


def load_in_batches(
    pictures: Sequence[Any],
    indices: range,
    lock: AbstractContextManager[Any],
    faults: dict[int, str],
) -> Iterator[dict[int, Picture]]:
    """Load the pictures at `indices`, in batches of about a megabyte, each keyed by index.

    A picture that fails to load is left out, and its cause is added to `faults`.
    """
    batch, size = {}, 0
    for index in indices:
        try:
            batch[index] = load(pictures[index], lock)
        except DECODING_ERRORS as error:
            faults[index] = cause_of(error)
        else:
            size += batch[index].pixels.size
        if size > _BATCH_BYTES or index == indices[-1]:
            yield batch
            batch, size = {}, 0


def _of_image(image: Image) -> Picture:
    if getattr(image, "tile", None) and getattr(image, "fp", None) is None:
        raise InputError("is a PIL image whose file was closed before it was loaded")
    return Picture(pixels_of_image(load_picture(image)), image.format in ("JPEG", "MPO"))


def _as_file(picture: Any) -> File:
    if isinstance(picture, File):
        return picture
    if _is_data_url(picture):
        try:
            return File.holding(binascii.a2b_base64(unquote(picture.partition(";base64,")[2])))
        except ValueError as error:
            raise InputError("is a data URL whose base64 is damaged") from error
    if isinstance(picture, str | os.PathLike):
        return File.at(os.fspath(picture), ("",))
    if hasattr(picture, "read"):
        if getattr(picture, "closed", False) or hasattr(picture, "encoding"):
            raise InputError("is a file that is closed or in text mode: open it with 'rb'")
        if not (picture := picture.read()):
            raise InputError("is a file that is empty, or at its end: call its seek(0)")
    if not isinstance(picture, bytes | bytearray | memoryview):
        raise InputError(f"has the type {type(picture).__name__}, which is not a picture")
    return File.holding(bytes(picture))


def path_prefix(picture: Any) -> str:
    """`"PATH: "` to start an error message with, or nothing if the picture is not a path."""
    if not isinstance(picture, str | os.PathLike) or _is_data_url(picture):
        return ""
    path = str(picture)
    return f"{path if len(path) <= _LONGEST_PATH else path[:40] + '…'}: "


def _is_data_url(picture: Any) -> bool:
    return isinstance(picture, str) and picture.startswith("data:")
