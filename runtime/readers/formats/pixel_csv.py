"""CSV and TSV of pixels, streamed: an image in each row, or one image as 28 rows of 28."""

import re
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import islice

import numpy as np

from ...contract import PIXELS, SIDE, Array
from ...errors import InputError
from ...files import File
from ..chunks import Pixels
from .delimited_text import DELIMITERS, NOT_A_TABLE, as_number, open_text, read_line, split_cells
from .pixel_columns import Columns, columns_by_content, columns_by_name
from .unsupported import NotDataError, refuse_by_text_line

_BLOCK_CHARACTERS = 2**21
_MAX_TITLE_LINES = 100
_MAX_TITLE_CELLS = 100
_MAX_SKIPPED_LINES = 2**21  # Twice the rows of a spreadsheet.
_GRID_WIDTHS = (SIDE, SIDE + 1)  # Without an index, and with one.
# An empty row or a comment. A long line that starts with # is a row, with an error such as #N/A.
_SKIPPED_LINE = re.compile(r'[\s,;|"]*|#.{0,784}')

Rows = tuple[Array, Array | None]  # Pixels, and labels.


@dataclass(frozen=True)
class Table:
    """A CSV file's layout, as `find_table` detected it."""

    file: File
    delimiter: str
    header: list[str] | None
    width: int
    first_line: int  # Of the data, from 1.

    def stream(self, with_labels: bool) -> Iterator[Pixels]:
        if self.width < PIXELS:
            yield Pixels(_to_compact_dtype(self._grid()[np.newaxis]))
            return
        columns = columns_by_name(self.header) if self.header else None
        if columns is None:
            with closing(self._blocks(Columns(range(self.width)), lenient=True)) as blocks:
                everything = (values for values, _ in blocks)
                columns = columns_by_content(self.width, everything, with_labels)
        for pixels, labels in self._blocks(columns if with_labels else Columns(columns.pixels)):
            yield Pixels(_to_compact_dtype(pixels).reshape(-1, SIDE, SIDE), labels)

    def row_lines(self) -> list[int]:
        """The line number of each data row, from 1."""
        with open_text(self.file) as text:
            lines = enumerate(iter(text.readline, ""), 1)
            return [
                number
                for number, line in islice(lines, self.first_line - 1, None)
                if self._cells_of(line.removesuffix("\n")) is not None
            ]

    def _cells_of(self, line: str) -> list[str] | None:
        """None for an empty row, a comment or a repeated header."""
        if _SKIPPED_LINE.fullmatch(line):
            return None
        cells = split_cells(line.removeprefix("# "), self.delimiter)
        return None if cells == self.header else cells

    def _grid(self) -> Array:
        columns = Columns(range(self.width - SIDE, self.width))
        with closing(self._blocks(columns)) as blocks:
            rows = np.concatenate([values for values, _ in islice(blocks, SIDE + 1)])
        if len(rows) != SIDE:
            raise InputError(
                f"has {SIDE} columns but not {SIDE} rows: a table holds one image as 28 lines of "
                f"28 numbers, or an image in each line of {PIXELS}"
            )
        return rows

    def _blocks(self, columns: Columns, lenient: bool = False) -> Generator[Rows]:
        """Parse the data in blocks. If `lenient`, a cell that is not a number becomes NaN."""
        line, row = self.first_line, 0
        with open_text(self.file) as text:
            for _ in range(self.first_line - 1):
                text.readline()
            while block := text.read(_BLOCK_CHARACTERS) + read_line(text):
                lines = block.count("\n")
                # A data row has at least 28 characters, so this is a lower bound on skipped lines.
                if line + lines - row - len(block) // SIDE > _MAX_SKIPPED_LINES:
                    raise InputError(f"has over {_MAX_SKIPPED_LINES:,} empty lines, the limit")
                rows = self._parse_with_numpy(block, columns)
                if rows is None:
                    rows = self._parse_by_line(block, columns, line, row, lenient)
                if len(rows[0]):
                    yield rows
                line, row = line + lines, row + len(rows[0])
        if row == 0:
            raise InputError("has a header but no rows")

    def _parse_with_numpy(self, block: str, columns: Columns) -> Rows | None:
        """The fast path, for a block of nothing but numbers. None for any other block."""
        if block.isspace():
            return np.empty(0), None
        if self.delimiter != ",":
            block = block.replace(",", ".")
        only_digits = not block.encode().translate(None, f"0123456789\n{self.delimiter}".encode())
        with suppress(ValueError):
            values = np.loadtxt(
                block.split("\n"),
                np.int64 if only_digits else np.float32,
                comments=None,
                delimiter=None if self.delimiter == " " else self.delimiter,
                quotechar='"',
                ndmin=2,
            )
            if values.shape[1] == self.width and not self._may_repeat_header(values):
                labels = None if columns.label is None else values[:, columns.label].copy()
                return values.take(columns.pixels, axis=1), labels
        return None

    def _may_repeat_header(self, values: Array) -> bool:
        """Whether a row equals a numeric header, as happens where CSV files were concatenated."""
        numbers = [as_number(cell) for cell in self.header or ()]
        if len(numbers) != self.width or None in numbers:
            return False
        return bool((values[values[:, -1] == numbers[-1]] == numbers).all(axis=1).any())

    def _parse_by_line(
        self, block: str, columns: Columns, first_line: int, first_row: int, lenient: bool
    ) -> Rows:
        """The slow path: skips empty rows, comments and repeated headers, and locates errors."""
        rows: list[Array] = []
        labels: list[str] = []
        needed = max(columns.pixels) + 1
        for number, line in enumerate(block.split("\n"), first_line):
            if (cells := self._cells_of(line)) is None:
                continue
            place = f"row {first_row + len(rows)} (line {number})"
            ends_in_empty_cells = line.count(self.delimiter) + 1 >= self.width
            if len(cells) > self.width or (
                len(cells) < max(needed, self.width - 1 if self.header else self.width)
                and not ends_in_empty_cells
            ):
                raise InputError(f"{place}: has {len(cells)} values, not {self.width}")
            cells += [""] * (self.width - len(cells))
            rows.append(_as_numbers(cells, columns.pixels, place, lenient))
            if columns.label is not None:
                labels.append(cells[columns.label])
        return np.array(rows), None if columns.label is None else _as_label_array(labels)


def find_table(file: File) -> Table:
    """Skip titles, comments and empty rows, to find the header or the first row of numbers.

    Raises `NotDataError` if the text is not a table of pixels.
    """
    with open_text(file) as text:
        for number in range(1, _MAX_TITLE_LINES + 1):
            line = read_line(text)
            if not line or "\0" in line:
                break
            refuse_by_text_line(line)
            if table := _table_starting_at(file, line, number):
                return table
    raise NotDataError(NOT_A_TABLE)


def _table_starting_at(file: File, line: str, number: int) -> Table | None:
    """The table whose header or first row is this line. None if the line is a title."""
    delimiter = _find_delimiter(line)
    is_comment, line = line.startswith("# "), line.removeprefix("# ")  # numpy writes headers so.
    cells = split_cells(line, delimiter)
    filled = list(filter(None, cells))
    numbers = [value for value in map(as_number, filled) if value is not None]
    is_numeric = len(numbers) > max(len(filled) / 2, 1)

    if is_numeric and len(cells) in _GRID_WIDTHS and not is_comment:
        is_header = _are_column_numbers(numbers, SIDE)
        return None if is_header else Table(file, delimiter, None, len(cells), number)
    is_short = len(filled) < _MAX_TITLE_CELLS
    may_be_prose = not is_numeric or delimiter == " " or is_comment
    if is_short and may_be_prose:
        return None
    if len(cells) < PIXELS:
        cause = f"line {number}: has {len(cells)} columns, but an image needs {PIXELS}"
        raise NotDataError(cause) if is_short else InputError(cause)
    if {"0.1", "0.10", "0.100"} <= set(cells):
        raise InputError(
            f"line {number}: is an image that pandas took for a header and renamed: "
            "read the original with header=None"
        )
    if is_numeric and not _are_column_numbers(numbers, PIXELS):
        return Table(file, delimiter, None, len(cells), number)
    # Count the delimiters, since `cells` lacks any unnamed columns at the end.
    width = len(cells) if delimiter == " " else line.count(delimiter) + 1
    return Table(file, delimiter, cells, width, number + 1)


def _find_delimiter(line: str) -> str:
    for columns in (PIXELS, SIDE):
        for mark in DELIMITERS:
            if line.count(mark) >= columns - 1:
                return mark
    return max(DELIMITERS, key=line.count)


def _are_column_numbers(numbers: Sequence[float], columns: int) -> bool:
    """Whether the numbers count the columns from 0 or 1, as pandas' default header does."""
    return set(range(1, columns)) <= set(numbers) and len(set(numbers)) >= columns


def _as_numbers(cells: Sequence[str], wanted: Sequence[int], place: str, lenient: bool) -> Array:
    values = [as_number(cells[column]) for column in wanted]
    if None in values and not lenient:
        column = wanted[values.index(None)]
        content = f"holds {cells[column][:20]!r}, not a number" if cells[column] else "is empty"
        raise InputError(f"{place}: column {column + 1} {content}")
    with np.errstate(over="ignore"):
        return np.array(values, np.float32)


def _as_label_array(labels: Sequence[str]) -> Array:
    """A numeric array if every label is a number. Otherwise strings, with 7.0 written as 7."""
    numbers = list(map(as_number, labels))
    if None not in numbers:
        return np.array(numbers)
    pairs = zip(labels, numbers, strict=True)
    return np.array([label[:100] if number is None else f"{number:g}" for label, number in pairs])


def _to_compact_dtype(pixels: Array) -> Array:
    are_bytes = pixels.dtype.kind == "i" and pixels.max() < 256
    return pixels.astype(np.uint8 if are_bytes else np.float32)
