"""CSV and TSV, streamed, as programs and spreadsheets save them."""

import csv
import io
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import IO

import numpy as np

from ..errors import InputError
from ..preprocess import PIXELS, SIDE, Array
from .columns import Columns, columns_by_content, columns_by_name
from .examples import Examples, as_labels
from .opening import first_bytes

_DELIMITERS = "\t;|, "  # In order of precedence: commas may be decimal, and spaces padding.
_BLOCK_CHARACTERS = 2**21
_MAX_LINE = 2**20
_MAX_TITLE_LINES = 100
_MAX_TITLE_CELLS = 100
_NOT_A_TABLE = "is none of NPZ, NPY, IDX, Parquet, a picture or a table with 784 pixel columns"


@dataclass(frozen=True)
class _Dialect:
    delimiter: str
    header: list[str] | None
    width: int
    first_line: int  # Of the data, from 1.


def stream_table(file: IO[bytes]) -> Iterator[Examples]:
    with io.TextIOWrapper(file, json.detect_encoding(first_bytes(file)), "replace") as text:
        dialect = _find_dialect(text)
        columns = columns_by_name(dialect.header) if dialect.header else None
        if columns is None:
            everything = Columns(range(dialect.width))
            columns = columns_by_content(dialect.width, _blocks(text, dialect, everything))
        row = 0
        for values in _blocks(text, dialect, columns):
            labels = None if columns.label is None else as_labels(values[:, PIXELS], row)
            yield Examples(_narrow(values[:, :PIXELS]).reshape(-1, SIDE, SIDE), labels)
            row += len(values)


def _narrow(pixels: Array) -> Array:
    return pixels.astype(
        np.uint8 if pixels.dtype.kind == "i" and pixels.max() < 256 else np.float32
    )


def _find_dialect(text: IO[str]) -> _Dialect:
    """Pass over titles, comments and empty rows, to the header or the first row of numbers."""
    for number in range(1, _MAX_TITLE_LINES + 1):
        line = _read_line(text)
        if "\0" in line:
            break
        wide = (mark for mark in _DELIMITERS if line.count(mark) >= PIXELS - 1)
        delimiter = next(wide, None) or max(_DELIMITERS, key=line.count)
        is_comment, line = line.startswith("# "), line.removeprefix("# ")  # Or numpy's header.
        cells = _split(line, delimiter)
        filled = list(filter(None, cells))
        numbers = [value for value in map(_number, filled) if value is not None]
        is_numeric = len(numbers) > max(len(filled) / 2, 1)
        if len(filled) < _MAX_TITLE_CELLS and (not is_numeric or delimiter == " " or is_comment):
            continue
        if len(cells) < PIXELS:
            raise InputError(
                f"line {number}: has {len(cells)} columns, but an image needs {PIXELS}"
            )
        if {"0.1", "0.10", "0.100"} <= set(cells):
            raise InputError(
                f"line {number}: is an image that pandas took for a header and renamed: "
                "read the original with header=None"
            )
        is_numbered = len(set(numbers)) >= PIXELS and max(numbers) >= PIXELS - 1
        if is_numeric and not is_numbered:
            return _Dialect(delimiter, None, len(cells), number)
        width = len(cells) if delimiter == " " else line.count(delimiter) + 1  # With unnamed ones.
        return _Dialect(delimiter, cells, width, number + 1)
    raise InputError(_NOT_A_TABLE)


def _blocks(text: IO[str], dialect: _Dialect, columns: Columns) -> Iterator[Array]:
    """From the top: rows of the pixels and then the label."""
    wanted = [*columns.pixels, *([] if columns.label is None else [columns.label])]
    text.seek(0)
    for _ in range(dialect.first_line - 1):
        text.readline()
    line, row = dialect.first_line, 0
    while block := text.read(_BLOCK_CHARACTERS) + _read_line(text):
        values = _parse_regular(block, dialect)
        if values is None:
            values = _parse_by_line(block, dialect, wanted, line, row)
        else:
            values = values.take(wanted, axis=1)
        if len(values):
            yield values
        line, row = line + block.count("\n"), row + len(values)
    if row == 0:
        raise InputError("has a header but no rows")


def _parse_regular(block: str, dialect: _Dialect) -> Array | None:
    """Rows of nothing but numbers, at C speed. None for a block with anything else."""
    if block.isspace():
        return None
    if dialect.delimiter != ",":
        block = block.replace(",", ".")
    only_digits = not block.encode().translate(None, f"0123456789\n{dialect.delimiter}".encode())
    with suppress(ValueError):
        values = np.loadtxt(
            block.split("\n"),
            np.int64 if only_digits else np.float32,
            comments=None,
            delimiter=None if dialect.delimiter == " " else dialect.delimiter,
            quotechar='"',
            ndmin=2,
        )
        if values.shape[1] == dialect.width:
            return values
    return None


def _parse_by_line(
    block: str, dialect: _Dialect, wanted: Sequence[int], first_line: int, first_row: int
) -> Array:
    """Passes over empty rows, comments and repeated headers, and names any other fault."""
    rows: list[Array] = []
    needed = max(wanted) + 1
    for number, line in enumerate(block.split("\n"), first_line):
        cells = _split(line, dialect.delimiter)
        # A whole row that starts with # is no comment: it starts with an error such as #N/A.
        is_comment = line.startswith("#") and len(cells) < _MAX_TITLE_CELLS
        if not cells or cells == dialect.header or is_comment:
            continue
        place = f"row {first_row + len(rows)} (line {number})"
        if not needed <= len(cells) <= dialect.width:
            raise InputError(f"{place}: has {len(cells)} values, not {dialect.width}")
        values = [_number(cells[column]) for column in wanted]
        if None in values:
            column = wanted[values.index(None)]
            content = f"holds {cells[column][:20]!r}, not a number" if cells[column] else "is empty"
            raise InputError(f"{place}: column {column + 1} {content}")
        with np.errstate(over="ignore"):
            rows.append(np.array(values, np.float32))
    return np.array(rows)


def _read_line(text: IO[str]) -> str:
    line = text.readline(_MAX_LINE)
    if len(line) == _MAX_LINE:
        raise InputError(f"has a line of over {_MAX_LINE:,} characters, so it {_NOT_A_TABLE}")
    return line


def _split(line: str, delimiter: str) -> list[str]:
    """A line's cells, without the empty ones that spreadsheets leave at its end."""
    try:
        line = re.sub(r"\s+", " ", line.strip()) if delimiter == " " else line
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=delimiter != " "), [])
    except csv.Error as error:
        raise InputError(f"{_NOT_A_TABLE} ({error})") from error
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _number(cell: str) -> float | None:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return {"true": 1.0, "false": 0.0}.get(cell.lower())
