"""Pictures of numbers, and the values that they are labelled with."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from ..errors import InputError
from ..files import File, blaming, first_bytes
from ..pictures.decoding import has_picture_suffix
from .chunks import CHUNK_PICTURES, Pictures
from .formats.delimited_text import DELIMITERS, open_text, read_line, split_cells
from .parts import Part, words_of
from .sources import SourceName, open_file, open_source

_BLANK_NAMES = ("", "blank", "empty")
_VALUE = re.compile(r"[0-9.,-]*[0-9][0-9.,-]*")
_VALUE_COLUMNS = {"value", "label", "text", "number", "truth"}
_LAYOUTS = "cells are pictures in subfolders named by their value, or a CSV of file and value"


class Cells(NamedTuple):
    """Pictures, and the text of each. A blank one's is empty."""

    files: Sequence[File]
    values: Sequence[str]


def stream_pictures(source: SourceName) -> Iterator[Sequence[File]]:
    """All the pictures in a file, a folder or a zip, some at a time. Raises `InputError`."""
    with open_source(source) as opened:
        yield from _pictures_of(opened.name, opened.parts)
        opened.log_unread(
            [f"{part.name} holds arrays" for part in opened.parts if not part.is_pictures]
        )


def stream_cells(source: SourceName, split: str | None = None) -> Iterator[Cells]:
    """Labelled pictures, some at a time.

    Args:
        source: A folder or a zip whose subfolders are named by value, or a table of file and value.
        split: The split to read, of a folder with several.

    Raises:
        InputError: With the file, the line and the cause.
    """
    if not Path(source).is_dir():
        with open_file(source) as table, blaming(table.name):
            cells = _of_table(table) if _is_text(table) else None
        if cells:
            for start in range(0, len(cells.files), CHUNK_PICTURES):
                rows = slice(start, start + CHUNK_PICTURES)
                yield Cells(cells.files[rows], cells.values[rows])
            return
    with open_source(source) as opened:
        for files in _pictures_of(opened.name, opened.choose(split)):
            yield Cells(files, [_folder_value(file) for file in files])


def _pictures_of(name: str, parts: Sequence[Part]) -> Iterator[Sequence[File]]:
    if not any(part.is_pictures for part in parts):
        raise InputError(f"{name}: holds arrays, not pictures. `predict` names the digits in those")
    for part in parts:
        for chunk in part.read(False) if part.is_pictures else ():
            if isinstance(chunk, Pictures):
                yield chunk.files


def _as_value(text: str) -> str | None:
    text = re.sub(r"\s|^'", "", text).replace("\N{MINUS SIGN}", "-")
    if text.lower() in _BLANK_NAMES:
        return ""
    return text if _VALUE.fullmatch(text) else None


def _folder_value(file: File) -> str:
    value = _as_value(file.place[-2]) if len(file.place) > 1 else None
    if value is None:
        raise InputError(f"{file.name}: its subfolder is not named a number or blank: {_LAYOUTS}")
    return value


def _is_text(file: File) -> bool:
    with file.open() as content:
        return not first_bytes(content).startswith(b"PK")


def _is_a_picture(cell: str) -> bool:
    return has_picture_suffix(cell.lower())


def _of_table(table: File) -> Cells:
    """Rows start at the first that names a picture. The one above it may be a header."""
    with open_text(table) as text:
        lines = list(iter(lambda: read_line(text), ""))
    first, delimiter = _first_row(lines)
    rows = [(number, split_cells(line, delimiter)) for number, line in enumerate(lines, 1)]
    above = [cells for _, cells in rows[:first] if cells]
    rows = [(number, cells) for number, cells in rows[first:] if cells]
    header = above[-1] if above and len(above[-1]) > 1 else []
    file_column = next(column for column, cell in enumerate(rows[0][1]) if _is_a_picture(cell))
    width = len(header) or max(min(len(cells) for _, cells in rows), 2)
    value_column = _value_column(header, width, file_column)

    folder, files, values = Path(table.path or "").parent, [], []
    for number, cells in rows:
        if len(cells) > width:
            raise InputError(
                f"line {number}: has {len(cells)} cells, not {width}. "
                "Put a value with a comma in quotes"
            )
        name, cell = ((cells[column:] or [""])[0] for column in (file_column, value_column))
        if not _is_a_picture(name):
            raise InputError(f"line {number}: {name[:40]!r} is not the name of a picture")
        if (value := _as_value(cell)) is None:
            raise InputError(f"line {number}: {cell[:40]!r} is not a number, or blank")
        path = folder / PureWindowsPath(name).as_posix()  # Takes both slashes.
        files.append(File.at(str(path), (path.name,)))
        values.append(value)
    if not any(values) and not header:
        raise InputError(f"has no values: {_LAYOUTS}")
    return Cells(files, values)


def _first_row(lines: Sequence[str]) -> tuple[int, str]:
    """The index of the first line that names a picture, and the table's delimiter."""
    for first, line in enumerate(lines):
        if any(map(_is_a_picture, re.split(f'[{DELIMITERS}"\r\n]', line))):
            for delimiter in DELIMITERS:
                rows = (split_cells(each, delimiter) for each in lines[first:] if delimiter in each)
                if any(map(_is_a_picture, next(rows, []))):
                    return first, delimiter
    raise InputError(f"has no row with a picture's name and a value: {_LAYOUTS}")


def _value_column(header: Sequence[str], width: int, file_column: int) -> int:
    others = [column for column in range(width) if column != file_column]
    if header and len(others) > 1:
        others = [column for column in others if header[column]]  # pandas' index has no name.
    if header and len(others) > 1:
        others = [column for column in others if _VALUE_COLUMNS & set(words_of(header[column]))]
    if len(others) != 1:
        raise InputError(
            "has several columns that may be the value: name just one of them value, in a header. "
            "Put a value with a comma in quotes"
        )
    return others[0]
