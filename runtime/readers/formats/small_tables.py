"""Small text tables, read whole: answer files, and lists of pictures with their values."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ...contract import Array
from ...errors import InputError
from ...files import File
from .delimited_text import as_number, open_text

Rows = dict[int, list[str]]  # Each row's cells, by line number.
_MAX_BYTES = 2**28


class Column(NamedTuple):
    """A column's name, which may be empty, its cells, and the line number of each cell."""

    name: str
    cells: list[str]
    lines: list[int]

    @property
    def numbers(self) -> Array:
        """The cells as floats, with NaN for any that is not a number."""
        return np.array(list(map(as_number, self.cells)), np.float64)

    def require(self, is_valid: Array | Sequence[bool], problem: str) -> None:
        """Raise `InputError` with the line and the content of the first invalid cell."""
        if not np.all(is_valid):
            row = np.argmin(is_valid)
            raise InputError(f"line {self.lines[row]}: {self.cells[row][:40]!r} {problem}")


def read_lines(file: File) -> dict[int, str]:
    """The lines, by number from 1."""
    with open_text(File.holding(file.read(_MAX_BYTES))) as text:
        return dict(enumerate(text.read().split("\n"), 1))


def split_off_header(rows: Rows, is_data: Callable[[list[str]], bool]) -> tuple[list[str], Rows]:
    """Skip titles and empty rows, up to the first row of data.

    Returns:
        The row just above the data, which may be a header, and all rows from the data on.
    """
    above: list[str] = []
    body: Rows = {}
    for number, cells in rows.items():
        if cells and (body or is_data(cells)):
            body[number] = cells
        elif cells:
            above = cells
    return above, body


def as_columns(header: list[str], rows: Rows, width: int) -> list[Column]:
    """Transpose the rows, padding short ones with empty cells."""
    padded = [cells + [""] * (width - len(cells)) for cells in (header, *rows.values())]
    return [Column(name, cells, list(rows)) for name, *cells in zip(*padded, strict=True)]
