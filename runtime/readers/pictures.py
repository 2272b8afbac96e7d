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
DECODER_MODULES = ["PIL.ImageOps", *(f"PIL.{name}ImagePlugin" for name in _DECODERS.groupindex)]
_ORIENTATION = 0x0112  # EXIF's tag.
_TOO_LARGE = f"is a picture of over {MAX_PIXELS:,} pixels, which is the limit"


def has_picture_suffix(lower_case_name: str) -> bool:
    return _SUFFIXES.search(lower_case_name) is not None


def is_picture(start: bytes) -> bool:
    return _DECODERS.match(start) is not None


def decode_picture(file: File, enough_side: int | None = None) -> tuple["Image", bool]:
    """A picture, turned as its camera asks, and whether its format loses detail.

    Args:
        file: The picture's file.
        enough_side: If given, a large JPEG is decoded at a half, a quarter or an eighth of its
            size, which is several times as fast, as long as both sides keep this many pixels.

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
        _check_size(picture)
        if name != "Jpeg" and getattr(picture, "is_animated", False):
            raise InputError("holds several pages or frames: save each as its own picture")
    except _pillows_errors() as error:
        raise _restated(error) from error
    if name == "Jpeg" and enough_side and min(picture.size) >= 2 * enough_side:
        picture.draft(None, (enough_side, enough_side))
    lossy = name == "Jpeg" or (name == "WebP" and b"VP8L" not in content[:4096])
    return load_picture(picture), lossy


def load_picture(picture: "Image") -> "Image":
    """One of Pillow's images with its pixels loaded, or a copy that is turned as its camera asks.

    Raises:
        InputError: It is empty or too large. Damage may raise any of `DECODING_ERRORS`.
    """
    _check_size(picture)
    try:
        picture.load()
        # Asking for EXIF that is not there would cost a tenth of a small picture's time.
        if picture.info and picture.getexif().get(_ORIENTATION, 1) != 1:
            picture = import_module("PIL.ImageOps").exif_transpose(picture)
    except _pillows_errors() as error:
        raise _restated(error) from error
    return picture


@cache
def _decoder(name: str) -> Any:
    """Pillow's class for this format."""
    return getattr(import_module(f"PIL.{name}ImagePlugin"), f"{name}ImageFile")


def _check_size(picture: "Image") -> None:
    width, height = picture.size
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
