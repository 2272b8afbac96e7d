"""From scenes to batches for the finder and for the reader."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from runtime.contract import CHARACTERS, LINE_HEIGHT, VIEW_SIDE, Array, Content
from runtime.cropping import Cropper
from runtime.geometry import Box, line_width, line_window

from ...data.scenes import Rng, Scene
from .network import Finder

_MAP_SIDE = VIEW_SIDE // Finder.STRIDE
_SMALLEST_TARGET = 1.25  # Cells of the heat map. A smaller box could fall between them.
SMALLEST_LEGIBLE = 7.5  # Pixels.
# Lines are stretched to the nearest of a few widths, since torch is slow on each new shape.
_LINE_WIDTHS = np.array([24, 32, 40, 48, 56, 64, 76, 88, 104, 128, 160, 200, 256, 320, 400, 512])
# How far a found box may differ from the true one, in heights. What is added: across and down.
_MAX_CUT, _MAX_ADDED = 0.3, (2, 0.6)


class FinderBatch(NamedTuple):
    """The finder's inputs, and its targets: heat maps, and whether there is any writing."""

    views: Tensor
    maps: Tensor
    presence: Tensor


class ReaderBatch(NamedTuple):
    """The reader's inputs, and its targets: each line's `Content`, and CTC's codes and lengths."""

    lines: Tensor
    contents: Tensor
    codes: Tensor
    lengths: Tensor


def finder_batch(scenes: Sequence[Scene], cropper: Cropper) -> FinderBatch:
    views = [
        cropper.crop(scene.pixels, Box.of(scene.pixels), VIEW_SIDE, VIEW_SIDE) for scene in scenes
    ]
    presence = [float(scene.content != Content.BLANK) for scene in scenes]
    maps = np.array([_target_map(scene) for scene in scenes], np.float32)
    return FinderBatch(
        torch.from_numpy(np.concatenate(views)), torch.from_numpy(maps), torch.tensor(presence)
    )


def _target_map(scene: Scene) -> Array:
    """The target heat map: how much of each of its cells lies in a line's box."""
    if scene.content == Content.BLANK:
        return np.zeros((_MAP_SIDE, _MAP_SIDE))
    corners = np.reshape(scene.boxes, (-1, 2, 2, 1)) * [
        [_MAP_SIDE / side] for side in scene.pixels.shape[::-1]
    ]
    centres, sizes = (
        corners.mean(axis=1),
        np.maximum(corners[:, 1] - corners[:, 0], _SMALLEST_TARGET),
    )
    cover = (sizes / 2 + 0.5 - np.abs(np.arange(_MAP_SIDE) + 0.5 - centres)).clip(0, 1)
    cover /= cover.max(axis=2, keepdims=True).clip(0.01)
    return np.asarray((cover[:, 1, :, None] * cover[:, 0, None, :]).max(axis=0))


def reader_batches(
    scenes: Sequence[Scene],
    found: Sequence[tuple[Box, float]],
    cropper: Cropper,
    columns: int,
    rng: Rng,
) -> Iterator[ReaderBatch]:
    """Lines bucketed by width, narrowest first. A batch has about `columns` columns in all."""
    windows = [
        (line_width(window) * rng.log_normal(0.08), window, scene)
        for scene, (box, presence) in zip(scenes, found, strict=True)
        if _reaches_the_reader(scene, presence, rng)
        for window in [line_window(_box_to_read(scene, box, rng))]
    ]
    windows.sort(key=lambda entry: entry[0])
    while windows:
        middle = windows[min(int(columns / windows[0][0] / 2), len(windows) // 2)][0]
        width = int(_LINE_WIDTHS[np.abs(np.log(_LINE_WIDTHS / middle)).argmin()])
        batch, windows = windows[: columns // width], windows[columns // width :]
        lines = [
            cropper.crop(scene.pixels, window, LINE_HEIGHT, width) for _, window, scene in batch
        ]
        texts = [scene.text for *_, scene in batch]
        yield ReaderBatch(
            torch.from_numpy(np.concatenate(lines)),
            torch.tensor([scene.content for *_, scene in batch]),
            torch.tensor([1 + CHARACTERS.index(each) for each in "".join(texts)], dtype=torch.long),
            torch.tensor([len(text) for text in texts]),
        )


def _reaches_the_reader(scene: Scene, presence: float, rng: Rng) -> bool:
    """Of the blanks, only the finder's false positives, as in use. With all of them, the reader
    would learn to take a plain 1 for a cell's border.
    """
    if scene.content == Content.BLANK:
        return rng.chance(presence)
    return scene.size >= SMALLEST_LEGIBLE or scene.content != Content.NUMBER


def _box_to_read(scene: Scene, found: Box, rng: Rng) -> Box:
    """Mostly the finder's own box, so that the reader learns to make up for its mistakes."""
    lefts, tops, rights, bottoms = zip(*scene.boxes, strict=True)
    true = Box(min(lefts), min(tops), max(rights), max(bottoms))
    size = max(true.height, 1)
    smallest = true.grown(-_MAX_CUT * size, -_MAX_CUT * size / 1.5)
    largest = true.grown(_MAX_ADDED[0] * size, _MAX_ADDED[1] * size)
    is_usable = smallest.within(found) == smallest and found.within(largest) == found
    if scene.content == Content.BLANK or (is_usable and rng.chance(0.65)):
        return found
    spread = rng.choice([0.04, 0.1]) * size
    left, top, right, bottom = (rng.gauss(0.2, 1) * spread for _ in range(4))
    return Box(
        true.left - left,
        true.top - top,
        max(true.right + right, true.left + 1),
        max(true.bottom + bottom, true.top + 0.7 * size),
    )
