"""From scenes to batches for the finder and for the reader."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from runtime.contract import CHARACTERS, LINE_HEIGHT, VIEW_SIDE, Array, Content
from runtime.cropping import Cropper
from runtime.geometry import Box, line_width, line_window

from ...data.scenes import Dice, Scene
from .network import Finder

_CELLS = VIEW_SIDE // Finder.CELL
_SMALLEST_TARGET = 1.25  # Cells. A smaller box could fall between them.
_SMALLEST_LEGIBLE = 7.5  # Pixels.
# Lines are stretched to the nearest of a few widths, as torch is slow to meet a new shape.
_LINE_WIDTHS = np.array([24, 32, 40, 48, 56, 64, 76, 88, 104, 128, 160, 200, 256, 320, 400, 512])
_MOST_CUT, _MOST_ADDED = 0.3, (2, 0.6)  # Of a usable box, in heights: across and down.


class Views(NamedTuple):
    """What the finder is given, the map that it should make, and whether there is writing."""

    views: Tensor
    maps: Tensor
    presence: Tensor


class Lines(NamedTuple):
    """What the reader is given, what each line holds, and its characters' codes, end to end."""

    lines: Tensor
    contents: Tensor
    codes: Tensor
    lengths: Tensor


def finder_batch(scenes: Sequence[Scene], cropper: Cropper) -> Views:
    views = [
        cropper.crop(scene.pixels, Box.of(scene.pixels), VIEW_SIDE, VIEW_SIDE) for scene in scenes
    ]
    presence = [float(scene.content != Content.BLANK) for scene in scenes]
    maps = np.array([_target_map(scene) for scene in scenes], np.float32)
    return Views(
        torch.from_numpy(np.concatenate(views)), torch.from_numpy(maps), torch.tensor(presence)
    )


def _target_map(scene: Scene) -> Array:
    """How much of each cell is in a line's box."""
    if scene.content == Content.BLANK:
        return np.zeros((_CELLS, _CELLS))
    corners = np.reshape(scene.boxes, (-1, 2, 2, 1)) * [
        [_CELLS / side] for side in scene.pixels.shape[::-1]
    ]
    centres, sizes = (
        corners.mean(axis=1),
        np.maximum(corners[:, 1] - corners[:, 0], _SMALLEST_TARGET),
    )
    cover = (sizes / 2 + 0.5 - np.abs(np.arange(_CELLS) + 0.5 - centres)).clip(0, 1)
    cover /= cover.max(axis=2, keepdims=True).clip(0.01)
    return np.asarray((cover[:, 1, :, None] * cover[:, 0, None, :]).max(axis=0))


def reader_batches(
    scenes: Sequence[Scene],
    found: Sequence[tuple[Box, float]],
    cropper: Cropper,
    columns: int,
    dice: Dice,
) -> Iterator[Lines]:
    """Batches of lines of one width, and of about so many columns in all, narrowest first."""
    windows = [
        (line_width(window) * dice.factor(0.08), window, scene)
        for scene, (box, presence) in zip(scenes, found, strict=True)
        if _is_for_the_reader(scene, presence, dice)
        for window in [line_window(_box_to_read(scene, box, dice))]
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
        yield Lines(
            torch.from_numpy(np.concatenate(lines)),
            torch.tensor([scene.content for *_, scene in batch]),
            torch.tensor([1 + CHARACTERS.index(each) for each in "".join(texts)], dtype=torch.long),
            torch.tensor([len(text) for text in texts]),
        )


def _is_for_the_reader(scene: Scene, presence: float, dice: Dice) -> bool:
    """It gets only the blanks that fool the finder, as in use. Or every bare 1 would be a line."""
    if scene.content == Content.BLANK:
        return dice.chance(presence)
    return scene.size >= _SMALLEST_LEGIBLE or scene.content != Content.NUMBER


def _box_to_read(scene: Scene, found: Box, dice: Dice) -> Box:
    """Mostly the finder's own box, so that the reader learns to make up for its mistakes."""
    lefts, tops, rights, bottoms = zip(*scene.boxes, strict=True)
    true = Box(min(lefts), min(tops), max(rights), max(bottoms))
    size = max(true.height, 1)
    least = true.grown(-_MOST_CUT * size, -_MOST_CUT * size / 1.5)
    most = true.grown(_MOST_ADDED[0] * size, _MOST_ADDED[1] * size)
    is_usable = least.within(found) == least and found.within(most) == found
    if scene.content == Content.BLANK or (is_usable and dice.chance(0.65)):
        return found
    spread = dice.choice([0.04, 0.1]) * size
    left, top, right, bottom = (dice.gauss(0.2, 1) * spread for _ in range(4))
    return Box(
        true.left - left,
        true.top - top,
        max(true.right + right, true.left + 1),
        max(true.bottom + bottom, true.top + 0.7 * size),
    )
