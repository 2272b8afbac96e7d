"""Detect digits that are stored transposed, as EMNIST's are, and turn them upright."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..contract import IMAGE_SHAPES, SIDE, Array
from ..errors import log
from ..files import DECODING_ERRORS, File
from ..pictures.decoding import decode_picture
from .chunks import Chunk, Pictures, Pixels
from .parts import Part

_SAMPLE_SIZE, _MIN_IMAGES = 256, 8
# In the mean upright digit, the ink's position has a variance of about 33 down and 19 across.
_MIN_VARIANCE, _MIN_RATIO = 26, 1.25
_MAX_CENTRE_OFFSET = 1.5


def undo_emnist_transpose(part: Part, file: File) -> Part:
    """Transpose the part's images back, if the file's name says that they are EMNIST's."""
    name = "/".join(file.place).lower()
    if not re.search(r"(?<![a-z])emnist", name):
        return part
    # EMNIST's own files are transposed. A converted copy may have been fixed already.
    is_original = re.search(r"idx3|(^|/)emnist[^/]*\.csv", name) is not None
    return replace(
        part, read=lambda labels: _upright_chunks(part.read(labels), is_original, file.name)
    )


def _upright_chunks(chunks: Iterator[Chunk], by_default: bool, name: str) -> Iterator[Chunk]:
    turn = None
    for chunk in chunks:
        if isinstance(chunk, Pictures):
            chunk = _decoded(chunk)
        if isinstance(chunk, Pixels) and chunk.images.shape[1:] in IMAGE_SHAPES:
            images = chunk.images.reshape(-1, SIDE, SIDE)
            turned = images.swapaxes(1, 2)
            if turn is None:
                turn = not look_transposed(turned) if by_default else look_transposed(images)
                if turn:
                    log.info("%s is EMNIST's, so its images are transposed to stand upright", name)
            chunk = replace(chunk, images=turned if turn else images)
        yield chunk


def _decoded(chunk: Pictures) -> Chunk:
    """Decode a table's pictures so that they can be transposed, if all are 28×28 greyscale."""
    try:
        pictures = [decode_picture(file)[0] for file in chunk.files]
    except DECODING_ERRORS:  # The error is raised later, with the picture's row.
        return chunk
    if any((picture.mode, picture.size) != ("L", (SIDE, SIDE)) for picture in pictures):
        return chunk
    return Pixels(np.array([np.asarray(picture) for picture in pictures]), chunk.labels)


def look_transposed(images: Array) -> bool:
    """Whether the mean of these 28×28 images is clearly wider than it is tall.

    It must also be wide and centred, so that partial digits, such as top halves, do not count.
    """
    if len(images) < _MIN_IMAGES:
        return False
    places, variances = np.arange(SIDE), []
    with np.errstate(all="ignore"):  # NaN and infinity get their own error later.
        ink = images[:_SAMPLE_SIZE].sum(axis=0, dtype=np.float64)
        for axis in (0, 1):
            shares = ink.sum(axis=axis) / ink.sum()
            centre = shares @ places
            if not abs(centre - SIDE / 2) < _MAX_CENTRE_OFFSET:
                return False
            variances.append(shares @ (places - centre) ** 2)
    across, down = variances
    return bool(across > _MIN_VARIANCE and across > _MIN_RATIO * down)
