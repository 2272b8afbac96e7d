"""Reduce each picture to one 28×28 digit.

A picture of the 28×28 grid itself is recovered pixel for pixel. In any other, the `numbers` model
locates the digit, which is then normalised as MNIST's were.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from threading import Lock
from typing import Any

import numpy as np

from ..contract import DIGITS, SIDE, UNUSABLE, Content, Floats, Levels
from ..inputs import list_pictures
from ..number_engine import shipped_engine
from ..reading import digit_probabilities, interpret
from ..threads import for_each_chunk
from .grid import find_grid, read_grids
from .loading import Picture, load_in_batches, path_prefix
from .mnist_normalisation import normalise_digit
from .numbers import observe

_SURE_OF_A_SIGN = 0.9  # Below this confidence, a dash before a digit counts as a stray mark.
_TO_READ_NUMBERS = ". For more than one digit, use `tenpixels read` or NumberReader"


@dataclass
class PictureDigits:
    """The digit in each of N pictures. A blank or unusable picture's rows are zeros.

    Attributes:
        images: N×28×28.
        chances: N×10, the `numbers` model's probabilities. Zeros for a picture of the grid.
        faults: By index, the cause for each picture that could not be decoded.
        refusals: By index, the cause for each picture that shows something other than one digit.
    """

    images: Levels
    chances: Floats
    faults: dict[int, str] = field(default_factory=dict)
    refusals: dict[int, str] = field(default_factory=dict)


def read_digits(pictures: Any, threads: int = 1) -> tuple[Levels, dict[int, str]]:
    """The digit in each picture. A clean picture of the 28×28 grid comes back exactly.

    Args:
        pictures: One picture or a list, in any form that `NumberReader.read` takes.
        threads: How many threads may share them.

    Returns:
        The images, N×28×28 uint8, and a dict from the index of each unusable picture to its cause.
        Unusable and blank pictures are all zeros, but a blank one has no cause.

    Raises:
        MissingExtraError: Pillow is needed and is not installed.
    """
    found = find_digits(list_pictures(pictures), threads)
    return found.images, dict(sorted((found.faults | found.refusals).items()))


def find_digits(pictures: Sequence[Any], threads: int = 1, sure: float = math.inf) -> PictureDigits:
    """Like `read_digits`, but also returns the `numbers` model's probabilities.

    If a digit's probability is at least `sure`, its image is not needed, and is left as zeros.
    """
    count, lock = len(pictures), Lock()
    found = PictureDigits(
        np.zeros((count, SIDE, SIDE), np.uint8), np.zeros((count, DIGITS), np.float32)
    )

    def read(indices: range) -> None:
        for loaded in load_in_batches(pictures, indices, lock, found.faults):
            _read_drawings(_take_grids(loaded, found), found, sure)

    for_each_chunk(read, count, threads)
    for causes in (found.faults, found.refusals):
        causes.update(
            {index: path_prefix(pictures[index]) + cause for index, cause in causes.items()}
        )
    return found


def _take_grids(pictures: dict[int, Picture], found: PictureDigits) -> dict[int, Picture]:
    """Store the pictures of the 28×28 grid in `found`, and return the remaining pictures."""
    grids = {
        index: grid
        for index, picture in pictures.items()
        if (grid := find_grid(picture.pixels, picture.lossy))
    }
    if grids:
        images, are_scans = read_grids(list(grids.values()))
        for index, image, is_scan in zip(grids, images, are_scans.tolist(), strict=True):
            if not is_scan:
                found.images[index] = image
                del pictures[index]
    return pictures


def _read_drawings(pictures: dict[int, Picture], found: PictureDigits, sure: float) -> None:
    if not pictures:  # Avoid loading the model if every picture was a grid.
        return
    engine = shipped_engine()
    for index, picture, observation in observe(pictures, engine, found.faults):
        reading = interpret(observation, length=1)
        if reading.status == UNUSABLE:
            found.refusals[index] = str(reading.cause)
            if observation.contents[Content.NUMBER] > 0.5:
                found.refusals[index] += _TO_READ_NUMBERS
        elif reading.text.startswith("-") and reading.confidence > _SURE_OF_A_SIGN:
            found.refusals[index] = "shows a negative number" + _TO_READ_NUMBERS
        elif reading.text and observation.box:
            found.chances[index] = digit_probabilities(observation)
            if found.chances[index].max() < sure:
                found.images[index] = normalise_digit(
                    picture.pixels, observation.box, engine.cropper
                )
