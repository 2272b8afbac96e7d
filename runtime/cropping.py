"""Cut a window out of a picture of any size, with the crop graph of a `numbers` bundle."""

import math
from typing import Any

import numpy as np

from .contract import Array, Floats
from .geometry import Box

SMALL_PICTURE = 128 * 128  # Pixels. Shrinking a smaller one first costs more than it saves.
# Average pooling leaves at least this many input rows and columns for each one of the crop. numpy
# pools rows quickly and columns slowly, so columns are pooled only to limit the filter's size.
ROWS_PER_ROW, COLUMNS_PER_COLUMN = 2, 64


class Cropper:
    """Runs the crop graph, on only the part of a large picture that it needs."""

    def __init__(self, session: Any) -> None:
        self._session = session

    def crop(self, pixels: Array, window: Box, rows: int, columns: int) -> Floats:
        """1×1×rows×columns, grey and standardised, from H×W or H×W×3 levels of 0 to 255."""
        if pixels.shape[0] * pixels.shape[1] > SMALL_PICTURE:
            pixels, window = _shrink(pixels, window, rows, columns)
        planes = pixels.transpose(2, 0, 1)[None] if pixels.ndim == 3 else pixels[None, None]
        feeds = {
            "pixels": planes.astype(np.float32, order="C"),
            "window": np.array([window], np.float32),
            "size": np.array([rows, columns], np.float32),
        }
        crop: Floats = self._session.run(["crop"], feeds)[0]
        return crop


def _shrink(pixels: Array, window: Box, rows: int, columns: int) -> tuple[Array, Box]:
    """The pixels under the resampling filter, pooled if they are many, and the window in them."""
    reached = window.grown(window.width / columns + 1, window.height / rows + 1)
    left, top = max(int(reached.left), 0), max(int(reached.top), 0)
    pixels = pixels[top : math.ceil(reached.bottom), left : math.ceil(reached.right)]
    down = max(len(pixels) // (rows * ROWS_PER_ROW), 1)
    across = max(pixels.shape[1] // (columns * COLUMNS_PER_COLUMN), 1)
    pixels = _pool_rows(_pool_rows(pixels, down).swapaxes(0, 1), across).swapaxes(0, 1)
    x, y = (window.left - left) / across, (window.top - top) / down
    return pixels, Box(x, y, x + window.width / across, y + window.height / down)


def _pool_rows(pixels: Array, group: int) -> Array:
    """The mean of each `group` consecutive rows."""
    if group == 1:
        return pixels
    groups = pixels[: len(pixels) // group * group].reshape(-1, group, *pixels.shape[1:])
    # Integers are summed several times as fast as floats, and 257 bytes fit 16 bits.
    kind = np.uint16 if pixels.dtype == np.uint8 and group <= 257 else np.float32
    return np.asarray(groups.sum(axis=1, dtype=kind) * np.float32(1 / group))
