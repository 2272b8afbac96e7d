"""Anyone's answers for a file of images: `predict`'s CSV, Kaggle's layout or one digit a line."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..contract import DIGITS, Array, Digits
from ..errors import InputError
from .files import File, blaming
from .stored import LABEL_NAMES
from .text import DELIMITERS, as_number, open_text, split_cells

_MAX_BYTES = 2**28
_ANSWER_NAMES = (*LABEL_NAMES, "answer", "prediction", "predicted", "pred")
_ORDER_NAMES = ("imageid", "image_id", "id", "row", "index")

Line = tuple[int, list[str]]  # Its number from 1, and its cells.


@dataclass(frozen=True)
class Answers:
    """A digit for each image, in the images' order, and its confidence if the file gives one."""

    digits: Digits
    confidence: Array | None


def read_answers(path: str | os.PathLike[str]) -> Answers:
    """Read a file of answers. Rows that are numbered, from 0 or 1, may be in any order.

    Raises:
        InputError: With the file, the line and the cause.
    """
    name = os.fspath(path)
    with blaming(name):
        with Path(path).open("rb") as file:  # Once only, since it may be a pipe.
            content = file.read(_MAX_BYTES + 1)
        with open_text(File.holding(File.holding(content).read(_MAX_BYTES))) as text:
            header, lines = _find_rows(text.read().split("\n"))
        answer, order, confidence = _choose_columns(header, lines)

        digits = _numbers(lines, answer)
        _require(np.isin(digits, range(DIGITS)), lines, answer, "is not a digit from 0 to 9")
        rows = np.arange(len(lines)) if order is None else _in_order(lines, order)
        if confidence is None:
            return Answers(digits[rows].astype(np.int64), None)
        sure = _numbers(lines, confidence)
        _require((sure >= 0) & (sure <= 1), lines, confidence, "is not a confidence from 0 to 1")
        return Answers(digits[rows].astype(np.int64), sure[rows])


def _find_rows(text: Sequence[str]) -> tuple[list[str], list[Line]]:
    """The header's names, if there is one, and the rows under it. Titles and empty rows go."""
    filled = [
        (number, line)
        for number, line in enumerate(text, 1)
        if line.strip(DELIMITERS + '"') and not line.startswith("# ")
    ]
    if not filled:
        raise InputError("holds no answers")
    delimiter = next((mark for mark in DELIMITERS if mark in filled[-1][1].strip()), ",")
    lines = [(number, split_cells(line, delimiter)) for number, line in filled]
    for place, (_, cells) in enumerate(lines):
        names = [cell.lower() for cell in cells]
        if set(names) & set(_ANSWER_NAMES) or names == ["", "0"]:  # The last is a pandas Series.
            return names, [line for line in lines[place + 1 :] if line[1] != cells]
        if all(as_number(cell) is not None for cell in cells):
            return [], lines[place:]
    raise InputError("holds no answers: give one digit a line, or a column named label")


def _choose_columns(header: list[str], lines: list[Line]) -> tuple[int, int | None, int | None]:
    """Where the answers, the rows' numbers and the confidences are."""
    if not lines:
        raise InputError("has a header but no answers")
    named = [place for place, name in enumerate(header) if name in _ANSWER_NAMES]
    if len(named) > 1:
        raise InputError(f"has two columns of answers, {header[named[0]]} and {header[named[1]]}")
    if not named:
        width = max(len(cells) for _, cells in lines)
        if width > 2:
            raise InputError(f"has {width:,} unnamed columns: name the one with the answers label")
        return width - 1, (0 if width == 2 else None), None
    order = next((header.index(name) for name in _ORDER_NAMES if name in header), None)
    if "source" in header and len({cells[header.index("source")] for _, cells in lines}) > 1:
        order = None  # `predict` counts rows within each file.
    return named[0], order, header.index("confidence") if "confidence" in header else None


def _numbers(lines: list[Line], column: int) -> Array:
    cells = (cells[column] if column < len(cells) else "" for _, cells in lines)
    return np.array(list(map(as_number, cells)), np.float64)


def _require(sound: Array, lines: list[Line], column: int, complaint: str) -> None:
    if not sound.all():
        number, cells = lines[sound.argmin()]
        cell = cells[column][:20] if column < len(cells) else ""
        raise InputError(f"line {number}: {cell!r} {complaint}")


def _in_order(lines: list[Line], column: int) -> Array:
    numbers = _numbers(lines, column)
    _require(np.isfinite(numbers), lines, column, "is not a row's number")
    order = np.argsort(numbers, kind="stable")
    expected = np.arange(len(lines)) + (numbers.min() != 0)
    if (wrong := np.flatnonzero(numbers[order] != expected)).size:
        found, wanted = numbers[order[wrong[0]]], expected[wrong[0]]
        fault = (
            f"two answers numbered {found:g}" if found < wanted else f"no answer numbered {wanted}"
        )
        raise InputError(f"has {fault}")
    return order
