"""Decode a picture, as it was stored."""

import io
import re
import struct
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

from ..errors import InputError, needs_extra
from .files import File
from .limits import MAX_PICTURE_BYTES, MAX_PIXELS

if TYPE_CHECKING:
    from PIL.Image import Image

# The last two are not decoded, but a folder's user should hear that.
_SUFFIXES = re.compile(r"\.(png|jpe?g|jpe|jfif|bmp|gif|tiff?|webp|p[bgnp]m|avif|heic)\Z")
# Pillow's own search would import five decoders, which takes longer than the prediction.
_DECODERS = re.compile(
    rb"(?P<Png>\x89PNG)|(?P<Jpeg>\xff\xd8\xff)|(?P<Bmp>BM....\0\0)|(?P<Gif>GIF8)"
    rb"|(?P<Ppm>P[1-6]\s+[#\d])|(?P<Tiff>II\*\0|MM\0\*)|(?P<WebP>RIFF....WEBP)",
    re.DOTALL,
)
DECODER_MODULES = [f"PIL.{name}ImagePlugin" for name in _DECODERS.groupindex]
_ORIENTATION = 0x0112  # EXIF's tag.
_TURNS = {
    2: "FLIP_LEFT_RIGHT",
    3: "ROTATE_180",
    4: "FLIP_TOP_BOTTOM",
    5: "TRANSPOSE",
    6: "ROTATE_270",
    7: "TRANSVERSE",
    8: "ROTATE_90",
}
_TOO_LARGE = f"is a picture of over {MAX_PIXELS:,} pixels, which is the limit"


def has_picture_suffix(lower_case_name: str) -> bool:
    return _SUFFIXES.search(lower_case_name) is not None


def is_picture(start: bytes) -> bool:
    return _DECODERS.match(start) is not None


def decode_picture(file: File) -> tuple["Image", bool]:
    """As `open_picture`, with the pixels loaded and turned as the camera asks."""
    picture, lossy = open_picture(file)
    return load_picture(picture), lossy


def open_picture(file: File) -> tuple["Image", bool]:
    """A picture that is not yet decoded, and whether its format loses detail.

    Raises:
        InputError: It is no picture, or too large. Damage may raise any of `DECODING_ERRORS`.
        MissingExtraError: Pillow is not installed.
    """
    content = file.read(MAX_PICTURE_BYTES)
    signature = _DECODERS.match(content)
    if signature is None:
        raise InputError("is not a PNG, JPEG, BMP, GIF, TIFF, WebP or Netpbm picture")
    name = signature.lastgroup
    with needs_extra("cli"):
        import PIL  # noqa: F401
    try:
        picture = _decoder(name)(io.BytesIO(content))
        check_picture_size(*picture.size)
        if name != "Jpeg" and getattr(picture, "is_animated", False):
            raise InputError("holds several pages or frames: save each as its own picture")
    except _pillows_errors() as error:
        raise _restated(error) from error
    return picture, name == "Jpeg" or (name == "WebP" and b"VP8L" not in content[:4096])


def load_picture(picture: "Image") -> "Image":
    """One of Pillow's images with its pixels loaded, or a copy that is turned as its camera asks.

    Raises:
        InputError: It is empty or too large. Damage may raise any of `DECODING_ERRORS`.
    """
    check_picture_size(*picture.size)
    try:
        picture.load()
        # Asking for EXIF that is not there would cost a tenth of a small picture's time.
        orientation = picture.getexif().get(_ORIENTATION) if picture.info else None
        if orientation in _TURNS:  # Pillow's exif_transpose raises for any tag that is badly typed.
            picture = picture.transpose(import_module("PIL.Image").Transpose[_TURNS[orientation]])
    except _pillows_errors() as error:
        raise _restated(error) from error
    return picture


@cache
def _decoder(name: str) -> Any:
    """Pillow's class for this format."""
    return getattr(import_module(f"PIL.{name}ImagePlugin"), f"{name}ImageFile")


def check_picture_size(width: int, height: int) -> None:
    """Raise `InputError` for a picture that is empty or too large."""
    if not 0 < width * height <= MAX_PIXELS:
        raise InputError(_TOO_LARGE if width * height else "is a picture with no pixels")


def _pillows_errors() -> tuple[type[Exception], ...]:
    """A host may have made errors of Pillow's warnings. Its filters are not ours to change."""
    from PIL.Image import DecompressionBombError

    return DecompressionBombError, SyntaxError, TypeError, IndexError, struct.error, Warning


def _restated(error: Exception) -> InputError:
    from PIL.Image import DecompressionBombError

    is_large = isinstance(error, DecompressionBombError)
    return InputError(_TOO_LARGE if is_large else "is a damaged or truncated picture")
