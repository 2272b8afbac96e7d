"""A set of images of any sizes, with their splits, labels and files."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from runtime.contract import Array

from .full_size_store import FullSizeImages
from .image_stack import ImageStack, StackKey
from .pixel_ops import in_chunks, thumbnails_of

NO_LABEL = ""


@dataclass(frozen=True)
class ImageSet:
    """The queries or the references: one or more named splits, concatenated.

    Attributes:
        names: Each split's name.
        starts: Each split's first row.
        labels: Each row's label as text, or `NO_LABEL`.
        files: Each row's file name; empty for an array in memory.
        is_picture: For each row, whether its file is a single picture, not an array or a table.
        stacks: The images, grouped by shape. An unreadable picture has a row but no image.
        full_size: The originals of the downscaled images. Open only while the audit runs.
        links: For each row whose file is a symbolic link, the chain of paths that it follows.
    """

    names: list[str]
    starts: Array
    labels: Array
    files: list[str]
    is_picture: Array
    stacks: dict[StackKey, ImageStack]
    full_size: FullSizeImages
    links: dict[int, list[str]]
    _thumbnails: dict[int, Array] = field(default_factory=dict, init=False, repr=False)

    def __len__(self) -> int:
        return len(self.labels)

    def locate(self, rows: Array) -> tuple[Array, Array]:
        """Each row's split, and its row within that split."""
        splits = np.searchsorted(self.starts, rows, side="right") - 1
        return splits, rows - self.starts[splits]

    def rows_of(self, split: int) -> Array:
        """The rows of the split with this index."""
        return np.arange(*np.r_[self.starts, len(self)][split : split + 2])

    def image(self, row: int) -> Array:
        """One image as height×width×channels bytes. A large image comes downscaled."""
        stacks, places = self._places
        return np.asarray(stacks[row].levels[places[row]])

    def at_full_size(self, row: int) -> Array:
        """One image at its original size, up to `LARGEST_COMPARED` pixels a side."""
        return self.full_size.load(row) if row in self.full_size else self.image(row)

    def only(self, is_kept: Array) -> ImageSet:
        """A set with the same row numbers, but with images only in the marked rows."""
        stacks = {key: stack.take(is_kept[stack.rows]) for key, stack in self.stacks.items()}
        return replace(self, stacks={key: each for key, each in stacks.items() if len(each.rows)})

    @cached_property
    def _places(self) -> tuple[Array, Array]:
        """Each row's stack, and its index in that stack."""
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

    @cached_property
    def usual_size(self) -> list[int]:
        """The median height and width."""
        sizes = self.sizes[self.sizes.any(axis=1)]
        return list(map(int, np.median(sizes, axis=0))) if len(sizes) else [1, 1]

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

    def _rows_where(self, marks_of: Callable[[ImageStack], Array]) -> Array:
        marks = np.zeros(len(self), bool)
        for stack in self.stacks.values():
            marks[stack.rows] = marks_of(stack)
        return np.flatnonzero(marks)

    def thumbnails(self, side: int) -> Array:
        """Every image in grey, resized to a square: N×side×side, in bytes."""
        stacks = list(self.stacks.values())
        if stacks and stacks[0].levels.shape == (len(self), side, side, 1):
            return stacks[0].levels[..., 0]
        if side in self._thumbnails:
            return self._thumbnails[side]
        thumbnails = np.zeros((len(self), side, side), np.uint8)
        for stack in stacks:
            chunks = [thumbnails_of(chunk, side) for chunk in in_chunks(stack.levels)]
            thumbnails[stack.rows] = np.concatenate(chunks)
        self._thumbnails[side] = thumbnails
        return thumbnails
