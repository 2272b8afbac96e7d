"""Choose how each picture becomes a digit: by its grid if it has one, and else as a drawing."""

from collections.abc import Sequence
from threading import Lock
from typing import TYPE_CHECKING, Any

import numpy as np

from ..contract import SIDE, Levels
from ..errors import needs_extra
from ..readers import DECODING_ERRORS, File, cause_of, decode_picture, load_picture
from ..threads import for_each
from .given import as_file_or_image, path_of
from .grid import Grid, find_grid, read_grids

if TYPE_CHECKING:
    from PIL.Image import Image

_ENOUGH_SIDE = 360  # A JPEG is decoded at as little as an eighth of its size, down to this.
_WORTH_A_THREAD = 200 * 200  # Pixels. A smaller picture's time goes to Python, which threads share.
_BATCH = 256


def read_digits(pictures: Sequence[Any], threads: int = 1) -> tuple[Levels, dict[int, str]]:
    """The digit in each picture. A clean picture of the 28×28 grid comes back exactly.

    Args:
        pictures: A list of PIL images, which are left as they are, bytes, paths or binary files.
        threads: How many threads may share the large pictures.

    Returns:
        Grey levels, N×28×28, and by index why each unusable picture was left as zeros. A blank
        picture is zeros too, with no cause.

    Raises:
        MissingExtraError: Pillow or scipy is needed and is not installed.
    """
    images, faults = np.zeros((len(pictures), SIDE, SIDE), np.uint8), {}
    for start in range(0, len(pictures), _BATCH):
        batch = _Batch(pictures[start : start + _BATCH])
        batch.read(threads)
        images[start : start + _BATCH] = batch.images
        for index in sorted(batch.faults):
            faults[start + index] = path_of(pictures[start + index]) + batch.faults[index]
    return images, faults


class _Batch:
    """Drawings are read one by one. Grids wait, since they are far faster to read together."""

    def __init__(self, pictures: Sequence[Any]) -> None:
        self.images = np.zeros((len(pictures), SIDE, SIDE), np.uint8)
        self.faults: dict[int, str] = {}
        self._pictures = pictures
        self._grids: dict[int, Grid] = {}
        self._has_large_picture = False
        self._loading = Lock()  # A caller may pass one lazy image twice.

    def read(self, threads: int) -> None:
        done, count = 0, len(self._pictures)
        while done < count and not self._has_large_picture:
            self._read_one(done)
            done += 1
        for_each(self._read_one, range(done, count), threads)

        indices = list(self._grids)
        self.images[indices], are_scans = read_grids(list(self._grids.values()))
        for index in np.compress(are_scans, indices).tolist():
            try:
                self.images[index] = _read_drawing(self._grids[index].picture)
            except DECODING_ERRORS as error:
                self.images[index], self.faults[index] = 0, cause_of(error)

    def _read_one(self, index: int) -> None:
        try:
            picture, lossy = self._decode(as_file_or_image(self._pictures[index]))
            if grid := find_grid(picture, lossy):
                self._grids[index] = grid
            else:
                self.images[index] = _read_drawing(picture)
            if picture.width * picture.height > _WORTH_A_THREAD:
                self._has_large_picture = True
        except DECODING_ERRORS as error:
            self.faults[index] = cause_of(error)

    def _decode(self, picture: "File | Image") -> tuple["Image", bool]:
        if isinstance(picture, File):
            return decode_picture(picture, _ENOUGH_SIDE)
        with self._loading:
            return load_picture(picture), picture.format in ("JPEG", "MPO")


def _read_drawing(picture: "Image") -> Levels:
    with needs_extra("cli"):  # Not sooner: scipy takes longer to import than a grid to answer.
        from .drawings import read_drawing
    return read_drawing(picture)
