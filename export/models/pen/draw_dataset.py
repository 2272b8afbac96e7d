"""Draw a data set of whole digits, with the pen as it is or fitted to masks."""

import os
from pathlib import Path

import numpy as np

from runtime import InputError
from runtime.contract import IMAGE_SHAPE, PIXELS, Digits, Levels
from runtime.manifest import Origin
from runtime.masks import is_whole
from runtime.preprocess import to_bytes
from runtime.readers import CHUNK_ROWS
from runtime.writing import check_outputs

from ...data import pen
from ...data.datasets import Dataset
from ...data.inputs import Data, check_whole_number, is_path
from ...data.npz_writer import save_npz
from ...data.styles import STYLES
from ..cli_defaults import MOST_DRAWINGS
from .em_fitting import fit_hands

_FRACTIONS = (np.arange(256) / 255).astype(np.float16)


def draw(
    count: int = 60_000,
    seed: int = 0,
    *,
    fit: Data = None,
    split: str | None = None,
    scale: int | None = None,
    out: str | os.PathLike[str] | None = None,
) -> tuple[Levels, Digits]:
    """Draw labelled whole digits with a model of pen strokes.

    Args:
        count: How many, up to 2,000,000. Each digit is equally likely.
        seed: The same seed gives the same digits.
        fit: Labelled masks to fit the pen to first: a path, or `(images, labels)`.
        split: The split of `fit` to read, of a file with several.
        scale: 1 or 255, to state the range of `fit`.
        out: Also write the digits to this NPZ in the olympiad's layout, with the origin `pen`.

    Returns:
        The images, count×28×28 in bytes, and their labels.

    Raises:
        InputError: An argument cannot be used, or `fit` holds whole digits or lacks a digit.
    """
    check_whole_number("count", count, 1, MOST_DRAWINGS)
    check_whole_number("seed", seed, 0, 2**63)
    if fit is None and (split is not None or scale is not None):
        raise InputError("--split and --scale describe the masks of --fit, which is not given")
    if out is not None:
        check_outputs([Path(out)], [fit] if is_path(fit) else [])

    rng = np.random.default_rng(seed)
    if fit is None:
        images, labels = pen.draw(STYLES, count, rng)
    else:
        masks = _read_masks(fit, split, scale)
        fitted = fit_hands(to_bytes(masks.images).reshape(-1, PIXELS), masks.labels, rng)
        images, labels = pen.draw_by_hand([hand for hands in fitted for hand in hands], count, rng)

    if out is not None:
        chunks = (
            _FRACTIONS.take(images[start : start + CHUNK_ROWS]).reshape(-1, *IMAGE_SHAPE)
            for start in range(0, count, CHUNK_ROWS)
        )
        save_npz(Path(out), chunks, int(count), labels=labels, origin=Origin.PEN.value)
    return images, labels


def _read_masks(fit: Data, split: str | None, scale: int | None) -> Dataset:
    masks = Dataset.read(fit, split, scale, name="fit")
    # Whatever learns from drawings is taken to have seen no whole digit, so that must be true.
    if (whole := np.flatnonzero(is_whole(masks.images))).size:
        raise InputError(
            f"{masks.source}: holds whole digits, the first at row {whole[0]}, but the pen is "
            "fitted to masks; `tenpixels mask` makes them"
        )
    masks.require_each_digit()
    return masks
