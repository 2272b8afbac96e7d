"""Small operations on batches of images."""

import math

import numpy as np

from runtime.contract import Array
from runtime.errors import needs_extra

_LUMA = np.array([19595, 38470, 7471], np.float32) / 2**16  # Pillow's RGB-to-grey weights.
_VALUES_AT_ONCE = 2**19


def identity_transforms(count: int) -> Array:
    """N×3×3 affine matrices that move nothing."""
    return np.tile(np.eye(3, dtype=np.float32), (count, 1, 1))


def thumbnails_of(levels: Array, side: int) -> Array:
    """A batch of images in grey, resized to side×side."""
    grey = levels @ _LUMA if levels.shape[3] == 3 else levels[..., 0].astype(np.float32)
    height, width = grey.shape[1:]
    if (height, width) != (side, side):
        grey = resize_matrix(height, side) @ grey @ resize_matrix(width, side).T
    return np.asarray((grey + 0.5).clip(0, 255).astype(np.uint8))


def grey_of(levels: Array) -> Array:
    """An image or a batch in grey, without its channel axis."""
    if levels.shape[-1] == 1:
        return levels[..., 0]
    return np.asarray((levels @ _LUMA + 0.5).astype(np.uint8))


def has_two_levels(images: Array) -> Array:
    """Whether each image has no more than two levels."""
    flat = images.reshape(len(images), math.prod(images.shape[1:]))
    low, high = flat.min(axis=1, keepdims=True), flat.max(axis=1, keepdims=True)
    return np.asarray(((flat == low) | (flat == high)).all(axis=1))


def resize_matrix(length: int, new_length: int, method: str = "BICUBIC") -> Array:
    """The matrix that resizes an image along one axis, with one of Pillow's filters."""
    with needs_extra("cli"):
        from PIL import Image

    identity = Image.fromarray(np.eye(length, dtype=np.float32))
    return np.asarray(identity.resize((length, new_length), Image.Resampling[method]))


def in_chunks(images: Array) -> list[Array]:
    """Split a batch into chunks that are small enough to convert to floats."""
    step = _VALUES_AT_ONCE // max(math.prod(images.shape[1:]), 1) + 1
    return [images[start : start + step] for start in range(0, max(len(images), 1), step)]


def resize(image: Array, shape: tuple[int, ...]) -> Array:
    """Resize one image, with or without a channel axis, to this height and width."""
    if image.shape[:2] == shape:
        return image
    if image.shape[2:] == (1,):
        return resize(image[..., 0], shape)[..., np.newaxis]
    with needs_extra("cli"):
        from PIL import Image

    return np.asarray(Image.fromarray(image).resize((shape[1], shape[0]), Image.Resampling.BICUBIC))


def shrunk_to(shape: tuple[int, ...], longest: int) -> tuple[int, ...]:
    """A shape with the same aspect ratio, and no side over `longest`."""
    factor = min(longest / max(shape), 1)
    return tuple(max(round(side * factor), 1) for side in shape)
