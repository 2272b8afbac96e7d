"""Decode an image file with Pillow, with a size limit and clear errors."""

import io
import re
import struct
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

from ..errors import InputError, needs_extra
from ..files import File
from ..files.limits import MAX_PICTURE_BYTES, MAX_PIXELS
from ..forking import no_fork

if TYPE_CHECKING:
    from PIL.Image import Image

_SUFFIXES = re.compile(
    r"\.(png|jpe?g|jpe|jfif|bmp|gif|tiff?|webp|p[bgnp]m|avif|hei[cf]|jp2|j2k|jxl|qoi|tga|pcx)\Z"
)
# File signatures. `Image.open` would import five decoders, which takes longer than a prediction.
_DECODERS = re.compile(
    rb"(?P<Png>\x89PNG)|(?P<Jpeg>\xff\xd8\xff)|(?P<Bmp>BM....\0\0)|(?P<Gif>GIF8)"
    rb"|(?P<Ppm>P[1-6]\s+[#\d])|(?P<Tiff>II[*+]\0|MM\0[*+])|(?P<WebP>RIFF....WEBP)",
    re.DOTALL,
)
# Pillow opens these only with the right version, build or plug-in.
_OTHER_FORMATS = {
    rb"....ftypavi[fs]": "AVIF, which this build of Pillow lacks",
    rb"....ftyp(he[iv][cxms]|m[is]f1)": "HEIC, which Pillow opens only with pillow-heif",
    rb"\0\0\0\x0cjP  |\xff\x4f\xff\x51": "JPEG 2000, which this Pillow was built without",
    rb"\0\0\0\x0cJXL |\xff\x0a": "JPEG XL, which needs a plug-in for Pillow",
    rb"qoif": "QOI, which this Pillow does not open",
}
_NEVER_OPENED = {"EPS", "WMF"}  # Unsafe: Pillow renders these by running external code.
DECODER_MODULES = [f"PIL.{name}ImagePlugin" for name in _DECODERS.groupindex]
_ORIENTATION = 0x0112  # EXIF's tag.
_EXIF_TRANSPOSES = {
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
    return bool(_DECODERS.match(start) or _other_format(start))


def _other_format(start: bytes) -> str | None:
    names = (name for mark, name in _OTHER_FORMATS.items() if re.match(mark, start, re.DOTALL))
    return next(names, None)


def decode_picture(file: File) -> tuple[Image, bool]:
    """`open_picture`, then `load_picture`."""
    picture, lossy = open_picture(file)
    return load_picture(picture), lossy


def open_picture(file: File) -> tuple[Image, bool]:
    """Read a picture's header. Returns the lazy PIL image, and whether its format is lossy.

    Raises:
        InputError: It is no picture, or too large. Damage may raise any of `DECODING_ERRORS`.
        MissingExtraError: Pillow is not installed.
    """
    content = file.read(MAX_PICTURE_BYTES)
    signature = _DECODERS.match(content)
    name = signature.lastgroup if signature else None
    with needs_extra("cli"), no_fork:
        import PIL.Image  # noqa: F401
    try:
        with no_fork:  # Pillow imports more of itself as it meets each format.
            picture = _decoder(name)(io.BytesIO(content)) if name else _open_any(content)
        check_picture_size(*picture.size)
        if name != "Jpeg" and getattr(picture, "is_animated", False):
            raise InputError("holds several pages or frames: save each as its own picture")
    except _pillow_errors() as error:
        raise _as_input_error(error) from error
    return picture, name == "Jpeg" or picture.format in ("AVIF", "HEIF") or (
        name == "WebP" and b"VP8L" not in content[:4096]
    )


def load_picture(picture: Image) -> Image:
    """Decode a PIL image's pixels. If its EXIF has an orientation, return an upright copy.

    Raises:
        InputError: It is empty or too large. Damage may raise any of `DECODING_ERRORS`.
    """
    check_picture_size(*picture.size)
    try:
        picture.load()
        # Skip the EXIF lookup if there is no metadata: it is a tenth of a small picture's time.
        with no_fork:  # Pillow imports its EXIF parser here.
            orientation = picture.getexif().get(_ORIENTATION) if picture.info else None
        # `ImageOps.exif_transpose` would raise if any other tag had the wrong type.
        if orientation in _EXIF_TRANSPOSES:
            picture = picture.transpose(
                import_module("PIL.Image").Transpose[_EXIF_TRANSPOSES[orientation]]
            )
    except _pillow_errors() as error:
        raise _as_input_error(error) from error
    return picture


@cache
def _decoder(name: str) -> Any:
    """Pillow's class for this format."""
    return getattr(import_module(f"PIL.{name}ImagePlugin"), f"{name}ImageFile")


def _open_any(content: bytes) -> Image:
    """Open a less common format, letting Pillow try each of its decoders."""
    from PIL import Image, UnidentifiedImageError

    Image.init()
    formats = [name for name in Image.ID if name not in _NEVER_OPENED]
    try:
        return Image.open(io.BytesIO(content), formats=formats)
    except UnidentifiedImageError as error:
        if name := _other_format(content):
            raise InputError(f"is {name}: save it as JPEG or PNG") from error
        raise InputError("is not a PNG, a JPEG or any other picture that Pillow opens") from error


def check_picture_size(width: int, height: int) -> None:
    """Raise `InputError` for a picture that is empty or too large."""
    if not 0 < width * height <= MAX_PIXELS:
        raise InputError(_TOO_LARGE if width * height else "is a picture with no pixels")


def _pillow_errors() -> tuple[type[Exception], ...]:
    """What Pillow raises for bad data. Warnings count, since the host app may raise them too."""
    from PIL.Image import DecompressionBombError

    return DecompressionBombError, SyntaxError, TypeError, IndexError, struct.error, Warning


def _as_input_error(error: Exception) -> InputError:
    from PIL.Image import DecompressionBombError

    is_large = isinstance(error, DecompressionBombError)
    return InputError(_TOO_LARGE if is_large else "is a damaged or truncated picture")
