"""A set of images of any sizes, with their splits, labels and files."""

import hashlib
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from runtime.contract import Array
from runtime.errors import needs_extra

from .masks import find_masks

NO_LABEL = ""
LARGEST_SIDE = 128  # An image of more pixels than this square is reduced as it is read.
_REDUCED_SIDE = 64
_LUMA = np.array([19595, 38470, 7471], np.float32) / 2**16  # Pillow's, for the same greys.
_VALUES_AT_ONCE = 2**19

# Height, width and channels; and whether the images were reduced to that from larger ones.
Form = tuple[tuple[int, ...], bool]


@dataclass(frozen=True)
class Stack:
    """Those images of a set that have one form.

    Attributes:
        rows: Their rows in the set.
        levels: N×height×width×channels, in bytes.
        sizes: N×2: each one's height and width as stored.
        digests: For reduced images, a hash of each one's pixels as stored.
    """

    rows: Array
    levels: Array
    sizes: Array
    digests: Array | None = None

    @classmethod
    def join(cls, stacks: Sequence["Stack"]) -> "Stack":
        """Stacks of one form, end to end."""
        digests = [stack.digests for stack in stacks if stack.digests is not None]
        return cls(
            np.concatenate([stack.rows for stack in stacks]),
            np.concatenate([stack.levels for stack in stacks]),
            np.concatenate([stack.sizes for stack in stacks]),
            np.concatenate(digests) if digests else None,
        )

    @property
    def is_reduced(self) -> bool:
        return self.digests is not None

    @property
    def form(self) -> Form:
        return self.levels.shape[1:], self.is_reduced

    @property
    def flat(self) -> Array:
        """The levels, with each image in one row."""
        return self.levels.reshape(len(self.levels), -1)

    @property
    def identities(self) -> Array:
        """A row for each image, which only its exact copies share."""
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
        if self.is_reduced:
            return np.zeros(len(self.rows), bool)
        return find_masks(self.levels) & ~self.is_blank

    @cached_property
    def is_binary(self) -> Array:
        """Whether each image has no more than two levels."""
        return np.concatenate([has_two_levels(chunk) for chunk in in_chunks(self.levels)])

    @property
    def is_whole(self) -> Array:
        return np.asarray(~self.is_mask & ~self.is_blank)


def as_stacks(levels: Array, first_row: int) -> Iterator[Stack]:
    """Sort images as read by their form. One whose channels are equal is grey."""
    rows = np.arange(first_row, first_row + len(levels))
    if levels.shape[3] == 1:
        yield _reduced_if_large(rows, levels)
        return
    red, green, blue = np.moveaxis(levels, 3, 0)
    is_grey = ((red == green) & (green == blue)).all(axis=(1, 2))
    if is_grey.any():
        yield _reduced_if_large(rows[is_grey], levels[is_grey, :, :, :1])
    if not is_grey.all():
        yield _reduced_if_large(rows[~is_grey], levels[~is_grey])


def _reduced_if_large(rows: Array, levels: Array) -> Stack:
    levels = np.ascontiguousarray(levels)
    height, width = levels.shape[1:3]
    sizes = np.full((len(rows), 2), (height, width), np.int32)
    if height * width <= LARGEST_SIDE**2:
        return Stack(rows, levels, sizes)
    with needs_extra("cli"):
        from PIL import Image

    digests, reduced = [], []
    for image in levels:
        digest = hashlib.sha256(sizes[0].tobytes())
        digest.update(image)
        digests.append(np.frombuffer(digest.digest(), np.uint8))
        picture = Image.fromarray(image if image.shape[2] == 3 else image[..., 0])
        reduced.append(np.atleast_3d(picture.resize((_REDUCED_SIDE, _REDUCED_SIDE))))
    return Stack(rows, np.stack(reduced), sizes, np.stack(digests))


@dataclass(frozen=True)
class ImageSet:
    """The queries, or the references: named splits, end to end.

    Attributes:
        names: Of each split.
        starts: The first row of each split.
        labels: For each row, as text; `NO_LABEL` if it has none.
        files: For each row, the name of its file; empty for an array in memory.
        is_picture: For each row, whether that file holds it alone.
        stacks: The images, by form. A picture that could not be read has a row but no image.
    """

    names: list[str]
    starts: Array
    labels: Array
    files: list[str]
    is_picture: Array
    stacks: dict[Form, Stack]

    def __len__(self) -> int:
        return len(self.labels)

    def locate(self, rows: Array) -> tuple[Array, Array]:
        """Each row's split, and its row within that split."""
        splits = np.searchsorted(self.starts, rows, side="right") - 1
        return splits, rows - self.starts[splits]

    def rows_of(self, split: int) -> Array:
        """All the rows of a split, which is given by its number."""
        return np.arange(*np.r_[self.starts, len(self)][split : split + 2])

    def image(self, row: int) -> Array:
        """One image's levels, height×width×channels. A large one comes reduced."""
        stacks, places = self._places
        return np.asarray(stacks[row].levels[places[row]])

    @cached_property
    def _places(self) -> tuple[Array, Array]:
        """Each row's stack, and its place there."""
        stacks, places = np.empty(len(self), object), np.zeros(len(self), np.int64)
        for stack in self.stacks.values():
            stacks[stack.rows], places[stack.rows] = stack, np.arange(len(stack.rows))
        return stacks, places

    @cached_property
    def sizes(self) -> Array:
        """N×2: each image's height and width as stored."""
        sizes = np.zeros((len(self), 2), np.int32)
        for stack in self.stacks.values():
            sizes[stack.rows] = stack.sizes
        return sizes

    @property
    def blank_rows(self) -> Array:
        return self._rows_where(lambda stack: stack.is_blank)

    @property
    def mask_rows(self) -> Array:
        return self._rows_where(lambda stack: stack.is_mask)

    @property
    def whole_rows(self) -> Array:
        """The rows that are neither blank nor masks."""
        return self._rows_where(lambda stack: stack.is_whole)

    def _rows_where(self, marks_of: Callable[[Stack], Array]) -> Array:
        marks = np.zeros(len(self), bool)
        for stack in self.stacks.values():
            marks[stack.rows] = marks_of(stack)
        return np.flatnonzero(marks)

    def thumbnails(self, side: int) -> Array:
        """Every image in grey, resized to a square: N×side×side, in bytes."""
        stacks = list(self.stacks.values())
        if stacks and stacks[0].levels.shape == (len(self), side, side, 1):
            return stacks[0].levels[..., 0]
        thumbnails = np.zeros((len(self), side, side), np.uint8)
        for stack in stacks:
            chunks = [thumbnails_of(chunk, side) for chunk in in_chunks(stack.levels)]
            thumbnails[stack.rows] = np.concatenate(chunks)
        return thumbnails


def thumbnails_of(levels: Array, side: int) -> Array:
    """Images of one form in grey, resized to a square."""
    grey = levels @ _LUMA if levels.shape[3] == 3 else levels[..., 0].astype(np.float32)
    height, width = grey.shape[1:]
    if (height, width) != (side, side):
        grey = resizing(height, side) @ grey @ resizing(width, side).T
    return np.asarray((grey + 0.5).clip(0, 255).astype(np.uint8))


def has_two_levels(images: Array) -> Array:
    """Whether each image has no more than two levels."""
    flat = images.reshape(len(images), math.prod(images.shape[1:]))
    low, high = flat.min(axis=1, keepdims=True), flat.max(axis=1, keepdims=True)
    return np.asarray(((flat == low) | (flat == high)).all(axis=1))


def resizing(length: int, new_length: int, method: str = "BICUBIC") -> Array:
    """The matrix that resizes an image along one axis, by one of Pillow's methods."""
    with needs_extra("cli"):
        from PIL import Image

    identity = Image.fromarray(np.eye(length, dtype=np.float32))
    return np.asarray(identity.resize((length, new_length), Image.Resampling[method]))


def in_chunks(images: Array) -> list[Array]:
    """Runs of images that are small enough to work on as floats."""
    step = _VALUES_AT_ONCE // max(math.prod(images.shape[1:]), 1) + 1
    return [images[start : start + step] for start in range(0, max(len(images), 1), step)]
