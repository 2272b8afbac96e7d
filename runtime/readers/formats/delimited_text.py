"""Split delimited text into lines and cells, in any Unicode encoding."""

import csv
import io
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from ...files import File, first_bytes
from .unsupported import NotDataError

DELIMITERS = "\t;|, "  # In order of precedence: commas may be decimal, and spaces padding.
NOT_A_TABLE = "is none of NPZ, NPY, IDX, Parquet, a picture or a table with 784 pixel columns"
_MAX_LINE = 2**20


@contextmanager
def open_text(file: File) -> Iterator[IO[str]]:
    with file.open() as content:
        text = io.TextIOWrapper(content, json.detect_encoding(first_bytes(content)), "replace")
        try:
            yield text
        finally:
            text.detach()  # Leave the file open: a copy of stdin is read more than once.


def read_line(text: IO[str]) -> str:
    line = text.readline(_MAX_LINE)
    if len(line) == _MAX_LINE:
        raise NotDataError(f"has a line of over {_MAX_LINE:,} characters, so it {NOT_A_TABLE}")
    return line


def split_cells(line: str, delimiter: str) -> list[str]:
    """A line's cells, without the trailing empty ones that spreadsheets add."""
    try:
        line = re.sub(r"\s+", " ", line.strip()) if delimiter == " " else line
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=delimiter != " "), [])
    except csv.Error as error:
        raise NotDataError(f"{NOT_A_TABLE} ({error})") from error
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def as_number(cell: str) -> float | None:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return {"true": 1.0, "false": 0.0}.get(cell.lower())
