"""Decode a picture into ink on a background of zeros, and find its 28×28 grid if it has one."""

import re
import struct
import warnings
from importlib import import_module
from typing import IO, TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError, needs_extra
from ..preprocess import SIDE, Array, Floats, has_strokes
from .opening import first_bytes

if TYPE_CHECKING:
    from PIL.Image import Image

# The last two are not decoded, but a folder's user should hear that.
SUFFIXES = re.compile(
    r"\.(png|jpe?g|jpe|jfif|bmp|gif|tiff?|webp|p[bgnp]m|avif|heic)", re.IGNORECASE
)
MAX_PIXELS = 64_000_000
# Pillow's own search would import five decoders, which takes longer than the prediction.
_DECODERS = re.compile(
    rb"(?P<Png>\x89PNG)|(?P<Jpeg>\xff\xd8\xff)|(?P<Bmp>BM....\0\0)|(?P<Gif>GIF8)"
    rb"|(?P<Ppm>P[1-6]\s+[#\d])|(?P<Tiff>II\*\0|MM\0\*)|(?P<WebP>RIFF....WEBP)",
    re.DOTALL,
)

SPECKLE = 0.25  # Of the brightest ink.
FAINTEST_INK = 0.1
_STRAY_PIXELS = 20  # No MNIST digit has this many faint pixels away from its strokes.
_FEWEST_DRAWN = 25  # A smaller clump of pixels may be a mask.
_BLOCK_NOISE = (
    0.05  # The share of an enlarged mask's energy that compression may move off its grid.
)


def is_picture(start: bytes) -> bool:
    return _DECODERS.match(start) is not None


def decode_picture(file: IO[bytes]) -> NDArray[np.uint8]:
    """Grey levels, 28×28. A clean picture of the grid, of any polarity, comes back exactly."""
    picture, lossy = _load(file)
    ink = _ink(_channels(picture))
    grid = _find_grid(ink)
    if grid is not None:
        grid = _remove_speckle(grid, lossy)
    if grid is None or _is_misplaced_digit(grid):
        with needs_extra("cli"):
            from .drawings import fit_drawing
        grid = fit_drawing(ink)
    return np.rint(grid * 255).astype(np.uint8)


def _load(file: IO[bytes]) -> tuple["Image", bool]:
    """The picture, upright, and whether its format loses detail."""
    signature = _DECODERS.match(first_bytes(file))
    if signature is None:
        raise InputError("is not a PNG, JPEG, BMP, GIF, TIFF, WebP or Netpbm picture")
    name = signature.lastgroup
    with needs_extra("cli"):
        from PIL import ExifTags, Image
    too_large = InputError(f"is a picture of over {MAX_PIXELS:,} pixels, which is the limit")
    try:
        with warnings.catch_warnings(action="ignore"):
            picture = getattr(import_module(f"PIL.{name}ImagePlugin"), f"{name}ImageFile")(file)
            if picture.width * picture.height > MAX_PIXELS:
                raise too_large
            if name != "Jpeg" and getattr(picture, "is_animated", False):
                raise InputError("holds several pages or frames: save each as its own picture")
            picture.load()
            if ExifTags.Base.Orientation in picture.getexif():
                import_module("PIL.ImageOps").exif_transpose(picture, in_place=True)
    except Image.DecompressionBombError as error:
        raise too_large from error
    except (SyntaxError, TypeError, IndexError, struct.error) as error:
        raise InputError("is a damaged or truncated picture") from error
    file.seek(0)
    return picture, name == "Jpeg" or (name == "WebP" and b"VP8L" not in file.read(4096))


def _channels(picture: "Image") -> Array:
    """Channels × height × width, from 0 to 255, with no transparency left."""
    if picture.mode.startswith(("I", "F")):  # Pillow's own conversion would clip these.
        deep = np.asarray(picture, np.float32)[np.newaxis]
        if not 0 <= deep.min() <= deep.max() <= 65535:
            raise InputError("is a picture with values outside 0 to 65,535")
        return deep * next(255 / top for top in (1, 255, 65535) if deep.max() <= top)
    if not picture.has_transparency_data:
        plain = picture if picture.mode == "L" else picture.convert("RGB")
        return np.atleast_3d(np.asarray(plain)).transpose(2, 0, 1)
    layers = np.asarray(picture.convert("RGBA")).transpose(2, 0, 1)
    colours, opacity = layers[:3], layers[3] / np.float32(255)
    # Back the picture with whichever of black and white its ink shows against.
    is_light = (colours * opacity).sum() > 127.5 * 3 * opacity.sum()
    return np.asarray(colours * opacity + (0 if is_light else 255) * (1 - opacity))


def _ink(channels: Array) -> Floats:
    """How far each pixel is from the paper's colour, from 0 to 1. The border shows the paper."""
    ink = np.zeros(channels.shape[1:], np.float32)
    for channel in channels:
        border = np.concatenate([channel[0], channel[-1], channel[:, 0], channel[:, -1]])
        paper = np.float32(np.sort(border)[len(border) // 2])
        np.maximum(ink, np.abs(channel - paper) / max(paper, 255 - paper), out=ink)
    return ink


def _find_grid(ink: Floats) -> Floats | None:
    height, width = ink.shape
    if (height, width) == (SIDE, SIDE):
        return ink
    if height % SIDE or width % SIDE:
        return None
    blocks = ink.reshape(SIDE, height // SIDE, SIDE, width // SIDE)
    if (blocks == blocks[:, :1, :, :1]).all():
        return blocks[:, 0, :, 0]
    # Compression ripples the blocks. Only a mask needs them back: strokes can be fitted instead.
    grid: Floats = blocks.mean(axis=(1, 3))
    on_grid = np.square(grid).mean() > (1 - _BLOCK_NOISE) * np.square(ink).mean()
    return grid if on_grid and not has_strokes(grid > SPECKLE * grid.max()) else None


def _remove_speckle(grid: Floats, lossy: bool) -> Floats:
    """A clean picture keeps its faint pixels; a speckled one, only those that edge a stroke."""
    strong = grid > max(SPECKLE * grid.max(), FAINTEST_INK * lossy)
    padded = np.zeros((SIDE + 2, SIDE + 2), bool)
    padded[1:-1, 1:-1] = strong
    beside = padded[:-2] | padded[1:-1] | padded[2:]
    near = beside[:, :-2] | beside[:, 1:-1] | beside[:, 2:]
    if not lossy and np.count_nonzero(grid[~near]) < _STRAY_PIXELS:
        return grid
    return np.where(near if has_strokes(strong) else strong, grid, np.float32(0))


def _is_misplaced_digit(grid: Floats) -> bool:
    """Whether these are strokes drawn on a 28×28 canvas, far from where MNIST would put them."""
    inked = grid > FAINTEST_INK
    rows, columns = grid.sum(axis=1), grid.sum(axis=0)
    size = max(np.count_nonzero(inked.any(axis=0)), np.count_nonzero(inked.any(axis=1)))
    offsets = np.arange(SIDE) - SIDE // 2
    centred = max(abs(rows @ offsets), abs(columns @ offsets)) <= 2 * rows.sum()
    return (
        not (centred and 12 <= size <= 24)
        and inked.sum() >= _FEWEST_DRAWN
        and bool(has_strokes(inked))
    )
