"""Decode a picture, as it was stored."""

import io
import re
import struct
from importlib import import_module
from typing import TYPE_CHECKING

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
_TOO_LARGE = f"is a picture of over {MAX_PIXELS:,} pixels, which is the limit"


def has_picture_suffix(lower_case_name: str) -> bool:
    return _SUFFIXES.search(lower_case_name) is not None


def is_picture(start: bytes) -> bool:
    return _DECODERS.match(start) is not None


def decode_picture(file: File) -> tuple["Image", bool]:
    """A picture, turned as its camera asks, and whether its format loses detail.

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
        from PIL import ExifTags, Image
    try:
        decoder = getattr(import_module(f"PIL.{name}ImagePlugin"), f"{name}ImageFile")
        picture = decoder(io.BytesIO(content))
        if picture.width * picture.height > MAX_PIXELS:
            raise InputError(_TOO_LARGE)
        if name != "Jpeg" and getattr(picture, "is_animated", False):
            raise InputError("holds several pages or frames: save each as its own picture")
        picture.load()
        if ExifTags.Base.Orientation in picture.getexif():
            import_module("PIL.ImageOps").exif_transpose(picture, in_place=True)
    except Image.DecompressionBombError as error:
        raise InputError(_TOO_LARGE) from error
    # A host may have made errors of Pillow's warnings. Its filters are not ours to change.
    except (SyntaxError, TypeError, IndexError, struct.error, Warning) as error:
        raise InputError("is a damaged or truncated picture") from error
    return picture, name == "Jpeg" or (name == "WebP" and b"VP8L" not in content[:4096])
