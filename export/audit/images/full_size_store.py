"""Keep large images out of memory, and load one when a pair needs comparing at full size."""

import math
import tempfile
import threading
from typing import IO

import numpy as np

from runtime.contract import Array
from runtime.errors import InputError
from runtime.files import File, blaming

from ..loading.array_layouts import levels_of_picture
from .pixel_ops import resize, shrunk_to

LARGEST_COMPARED = 1024  # Pixels on the longer side.


class FullSizeImages:
    """A picture on disk is decoded again when needed. Other images go to a temporary file."""

    def __init__(self) -> None:
        self._files: dict[int, File] = {}
        self._spilled: dict[int, tuple[int, tuple[int, ...]]] = {}  # An offset and a shape.
        self._spill: IO[bytes] | None = None

    def __contains__(self, row: int) -> bool:
        return row in self._files or row in self._spilled

    def add(self, row: int, levels: Array, file: File | None = None) -> None:
        """Register a height×width×channels image, and the file that it was decoded from."""
        if file and file.path:
            self._files[row] = file
            return
        levels = _as_compared(levels)
        try:
            with _SPILL_LOCK:
                self._spill = self._spill or tempfile.TemporaryFile()  # noqa: SIM115
                self._spilled[row] = self._spill.seek(0, 2), levels.shape
                self._spill.write(levels.tobytes())
                self._spill.flush()
        except OSError as error:
            raise InputError(
                f"large images cannot be set aside in a temporary file ({error.strerror}): "
                "set TMPDIR to a folder with more room"
            ) from error

    def load(self, row: int) -> Array:
        """One image, height×width×channels, with no side over `LARGEST_COMPARED`."""
        if file := self._files.get(row):
            with blaming(file.name):
                return _as_compared(levels_of_picture(file)[0])
        offset, shape = self._spilled[row]
        assert self._spill
        with _SPILL_LOCK:
            self._spill.seek(offset)
            content = self._spill.read(math.prod(shape))
        return np.frombuffer(content, np.uint8).reshape(shape)

    def close(self) -> None:
        """Forget every image."""
        if self._spill:
            self._spill.close()
        self._files, self._spilled, self._spill = {}, {}, None


_SPILL_LOCK = threading.Lock()  # Not an attribute, so that a finished audit can be pickled.


def _as_compared(levels: Array) -> Array:
    return resize(levels, shrunk_to(levels.shape[:2], LARGEST_COMPARED))
