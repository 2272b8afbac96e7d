"""Images of one shape, held in one array."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from runtime.contract import Array

from .mask_detection import find_masks
from .pixel_ops import has_two_levels, in_chunks, resize

LARGEST_SIDE = 128  # An image with more pixels than this square is downscaled as it is read.
_DOWNSCALED_SIDE = 64

# Height, width and channels; and whether the images were downscaled to that shape.
StackKey = tuple[tuple[int, ...], bool]


@dataclass(frozen=True)
class ImageStack:
    """The images of a set that have the same shape.

    Attributes:
        rows: Their rows in the set.
        levels: Their pixel values from 0 to 255, as N×height×width×channels bytes.
        sizes: N×2: each image's original height and width.
        digests: For downscaled images, the SHA-256 of each one's original pixels.
    """

    rows: Array
    levels: Array
    sizes: Array
    digests: Array | None = None

    @classmethod
    def join(cls, stacks: Sequence[ImageStack]) -> ImageStack:
        """Concatenate stacks that have the same key."""
        digests = [stack.digests for stack in stacks if stack.digests is not None]
        return cls(
            np.concatenate([stack.rows for stack in stacks]),
            np.concatenate([stack.levels for stack in stacks]),
            np.concatenate([stack.sizes for stack in stacks]),
            np.concatenate(digests) if digests else None,
        )

    def take(self, chosen: Array) -> ImageStack:
        """Some of the images."""
        digests = None if self.digests is None else self.digests[chosen]
        return ImageStack(self.rows[chosen], self.levels[chosen], self.sizes[chosen], digests)

    @property
    def is_downscaled(self) -> bool:
        return self.digests is not None

    @property
    def key(self) -> StackKey:
        return self.levels.shape[1:], self.is_downscaled

    @property
    def flat(self) -> Array:
        """The images as flat vectors."""
        return self.levels.reshape(len(self.levels), -1)

    @property
    def exact_keys(self) -> Array:
        """Bytes for each image that only its exact copies share: its pixels or its digest."""
        return self.flat if self.digests is None else self.digests

    @cached_property
    def is_blank(self) -> Array:
        """Whether each image is all of one colour."""
        channels = self.levels.shape[3]
        alike = [
            (chunk[:, channels:] == chunk[:, :-channels]).all(axis=1)
            for chunk in in_chunks(self.flat)
        ]
        return np.concatenate(alike)

    @cached_property
    def is_mask(self) -> Array:
        """Whether each image shows only a few scattered pixels."""
        if self.is_downscaled:
            return np.zeros(len(self.rows), bool)
        return find_masks(self.levels) & ~self.is_blank

    @cached_property
    def is_binary(self) -> Array:
        """Whether each image has no more than two levels."""
        return np.concatenate([has_two_levels(chunk) for chunk in in_chunks(self.levels)])

    @property
    def is_whole(self) -> Array:
        return np.asarray(~self.is_mask & ~self.is_blank)


def as_stacks(levels: Array, first_row: int) -> Iterator[ImageStack]:
    """Split a batch into a grey stack and a colour one. RGB with equal channels counts as grey."""
    rows = np.arange(first_row, first_row + len(levels))
    if levels.shape[3] == 1:
        yield _downscaled_if_large(rows, levels)
        return
    red, green, blue = np.moveaxis(levels, 3, 0)
    is_grey = ((red == green) & (green == blue)).all(axis=(1, 2))
    if is_grey.any():
        yield _downscaled_if_large(rows[is_grey], levels[is_grey, :, :, :1])
    if not is_grey.all():
        yield _downscaled_if_large(rows[~is_grey], levels[~is_grey])


def _downscaled_if_large(rows: Array, levels: Array) -> ImageStack:
    levels = np.ascontiguousarray(levels)
    height, width = levels.shape[1:3]
    sizes = np.full((len(rows), 2), (height, width), np.int32)
    if height * width <= LARGEST_SIDE**2:
        return ImageStack(rows, levels, sizes)
    digests = []
    for image in levels:
        digest = hashlib.sha256(sizes[0].tobytes())
        digest.update(image)
        digests.append(np.frombuffer(digest.digest(), np.uint8))
    downscaled = [resize(image, (_DOWNSCALED_SIDE, _DOWNSCALED_SIDE)) for image in levels]
    return ImageStack(rows, np.stack(downscaled), sizes, np.stack(digests))
