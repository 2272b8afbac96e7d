"""Load a user's labelled cells, and split them into a training set and a held-out set."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import cv2
import numpy as np

from runtime import NumberReader
from runtime.bundle import sha256
from runtime.contract import LONGEST_NUMBER, Levels
from runtime.errors import InputError, log
from runtime.files import DECODING_ERRORS, cause_of
from runtime.manifest import Origin
from runtime.pictures import load
from runtime.readers import SourceName, stream_cells
from runtime.scoring import SURE

from ....audit import audit

_ONE_HELD_OUT_IN = 5
_LONGEST_SIDE = 1024  # Pixels. All cells are in memory at once, so larger ones are reduced.
# Blank cells that the model may confidently misread, before their values are doubted.
_FEW_MISTAKES, _MISTAKEN_SHARE = 2, 0.05
_AUDITED_SIZE = 96, 48  # Width and height.


class Cell(NamedTuple):
    """A picture, the SHA-256 of its pixels, and its value, which is empty for a blank."""

    name: str
    pixels: Levels
    checksum: str
    value: str


def load_cells(source: SourceName, split: str | None) -> tuple[list[Cell], int]:
    """Each distinct usable picture once, and how many were skipped. Those are named in the log."""
    copies: dict[str, list[Cell]] = defaultdict(list)
    skipped: list[str] = []

    def skip(problem: str) -> None:
        log.warning(f"Skipped {problem}")
        skipped.append(problem)

    for files, values in stream_cells(source, split, on_bad_value=skip):
        for file, value in zip(files, values, strict=True):
            if len(value) > LONGEST_NUMBER:
                skip(f"{file.name}: its value has over {LONGEST_NUMBER} characters, the limit")
                continue
            try:
                pixels = load(file).pixels
            except DECODING_ERRORS as error:
                skip(f"{file.name}: {cause_of(error)}")
                continue
            checksum = sha256(str(pixels.shape).encode() + pixels.tobytes())
            copies[checksum].append(Cell(file.name, _reduced(pixels), checksum, value))

    cells = []
    for _, same_picture in sorted(copies.items()):  # So the files' order changes nothing.
        if len({_with_points(cell.value) for cell in same_picture}) == 1:
            cells.append(same_picture[0])
            continue
        for cell in same_picture:
            skip(f"{cell.name}: the same picture is there with another value")
    if not cells:
        raise InputError(f"{source}: has no usable cell")
    if repeats := sum(len(copies[cell.checksum]) - 1 for cell in cells):
        log.info(f"Left out {repeats:,} exact copies of other cells")
    return cells, len(skipped)


def refuse_untyped_cells(cells: Sequence[Cell], reader: NumberReader) -> None:
    """An empty value means a blank, so a half-typed sheet would teach that numbers are blanks."""
    blanks = [cell for cell in cells if not cell.value]
    readings = reader.read([cell.pixels for cell in blanks])
    written = sorted(
        cell.name
        for cell, reading in zip(blanks, readings, strict=True)
        if reading.text and reading.confidence > SURE
    )
    if len(written) > max(_FEW_MISTAKES, _MISTAKEN_SHARE * len(blanks)):
        raise InputError(
            f"{len(written):,} of the {len(blanks):,} cells with no value clearly show a number, "
            f"such as {written[0]}. An empty value means a blank cell: "
            "type these values in, or remove the rows that are not typed yet"
        )


def split_cells(cells: Sequence[Cell]) -> tuple[list[Cell], list[Cell]]:
    """The training set, and the held-out set.

    A cell's side depends on its pixels alone. So it stays held out when cells are added, even if
    the tuning then starts from an earlier tuned model.
    """
    training: list[Cell] = []
    held_out: list[Cell] = []
    for cell in cells:
        (training if int(cell.checksum, 16) % _ONE_HELD_OUT_IN else held_out).append(cell)
    leaked = _near_copies(held_out, training) if training and held_out else set()
    if leaked:
        log.info(f"Left out of the scores: {len(leaked):,} near copies of training cells")
    return training, [cell for row, cell in enumerate(held_out) if row not in leaked]


def describe_cells(cells: Sequence[Cell]) -> dict[str, Any]:
    """For a manifest. It gives away no picture, value or file name."""
    content = " ".join(f"{cell.checksum}={cell.value}" for cell in cells)
    return {"origin": Origin.USER, "images": len(cells), "sha256": sha256(content.encode())}


def _near_copies(held_out: Sequence[Cell], training: Sequence[Cell]) -> set[int]:
    """The rows of the held-out cells that are training cells again: resaved, resized or shifted."""
    found = audit(_thumbnails(held_out), _thumbnails(training), scale=255)
    return {
        row
        for row in found.leaked.tolist()
        if _with_points(held_out[row].value) == _with_points(training[found.rows[row]].value)
    }


def _thumbnails(cells: Sequence[Cell]) -> Levels:
    """Grey and of one size, so that a resized copy lines up with its original."""
    small = (cv2.resize(cell.pixels, _AUDITED_SIZE, interpolation=cv2.INTER_AREA) for cell in cells)
    return np.array(
        [cv2.cvtColor(each, cv2.COLOR_RGB2GRAY) if each.ndim == 3 else each for each in small]
    )


def _with_points(value: str) -> str:
    return value.replace(",", ".")


def _reduced(pixels: Levels) -> Levels:
    if (scale := _LONGEST_SIDE / max(pixels.shape)) >= 1:
        return pixels
    height, width = (max(round(scale * side), 1) for side in pixels.shape[:2])
    return np.asarray(cv2.resize(pixels, (width, height), interpolation=cv2.INTER_AREA), np.uint8)
