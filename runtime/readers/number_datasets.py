"""Read pictures of numbers for `read`, and with their labels for `evaluate` and tuning."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from ..errors import InputError
from ..files import File, blaming, first_bytes
from ..pictures.decoding import has_picture_suffix
from .chunks import CHUNK_PICTURES, Pictures
from .formats.delimited_text import DELIMITERS, split_cells
from .formats.small_tables import Column, as_columns, read_lines, split_off_header
from .parts import Part, words_of
from .sources import SourceName, open_file, open_source

_BLANK_NAMES = ("blank", "empty")
_VALUE_COLUMNS = {"value", "label", "text", "number", "truth"}
_QUOTE_COMMAS = "Put a value with a comma in quotes"
_LAYOUTS = "give pictures in subfolders named by their value, or a CSV of file and value"

OnBadValue = Callable[[str], None]


class Cells(NamedTuple):
    """Pictures of numbers, and each one's true text, which is empty for a blank."""

    files: Sequence[File]
    values: Sequence[str]


def stream_pictures(source: SourceName) -> Iterator[Sequence[File]]:
    """The pictures in a file, a folder or a zip, in chunks. Raises `InputError`."""
    with open_source(source) as opened:
        yield from _pictures_of(opened.name, opened.parts)
        opened.log_unread(
            [f"{part.name} holds arrays" for part in opened.parts if not part.is_pictures]
        )


def stream_cells(
    source: SourceName, split: str | None = None, on_bad_value: OnBadValue | None = None
) -> Iterator[Cells]:
    """Labelled pictures of numbers, in chunks.

    Args:
        source: A folder or a zip whose subfolders are named by value, or a table of file and value.
        split: The split to read, of a folder with several.
        on_bad_value: If given, a row with no picture, or whose value is no number, is left out,
            and this is told the place and the cause. Otherwise it is an error.

    Raises:
        InputError: With the file, the line and the cause.
    """
    on_bad_value = on_bad_value or _refuse
    if not Path(source).is_dir():
        with open_file(source) as table, blaming(table.name):
            listed = None if _is_a_zip(table) else _read_table(table)
        if listed:
            cells = _with_table_values(*listed, table, on_bad_value)
            for start in range(0, len(cells.files), CHUNK_PICTURES):
                rows = slice(start, start + CHUNK_PICTURES)
                yield Cells(cells.files[rows], cells.values[rows])
            return
    with open_source(source) as opened:
        for files in _pictures_of(opened.name, opened.choose(split)):
            yield _with_folder_values(files, on_bad_value)


def _pictures_of(name: str, parts: Sequence[Part]) -> Iterator[Sequence[File]]:
    if not any(part.is_pictures for part in parts):
        raise InputError(f"{name}: holds arrays, not pictures. Use `predict` for arrays")
    for part in parts:
        for chunk in part.read(False) if part.is_pictures else ():
            if isinstance(chunk, Pictures):
                yield chunk.files


def _clean_value(text: str) -> str:
    """Drop spaces and a spreadsheet's leading apostrophe. A word for blank becomes empty."""
    text = re.sub(r"\s|^'", "", text).replace("\N{MINUS SIGN}", "-")
    return "" if text.lower() in _BLANK_NAMES else text


def _is_a_value(text: str) -> bool:
    return not text or re.fullmatch(r"[0-9.,-]*[0-9][0-9.,-]*", text) is not None


def _refuse(problem: str) -> None:
    raise InputError(problem)


def _with_folder_values(files: Sequence[File], on_bad_value: OnBadValue) -> Cells:
    kept, values = [], []
    for file in files:
        if len(file.place) > 1 and _is_a_value(value := _clean_value(file.place[-2])):
            kept.append(file)
            values.append(value)
        else:
            on_bad_value(f"{file.name}: its subfolder is not named a number or blank: {_LAYOUTS}")
    return Cells(kept, values)


def _with_table_values(
    names: Column, texts: Column, table: File, on_bad_value: OnBadValue
) -> Cells:
    folder, kept, values = Path(table.path or "").parent, [], []
    for name, text, line in zip(names.cells, texts.cells, texts.lines, strict=True):
        if not _is_a_picture(name):
            on_bad_value(f"{table.name}: line {line}: {name[:40]!r} is not the name of a picture")
        elif not _is_a_value(value := _clean_value(text)):
            on_bad_value(f"{table.name}: line {line}: {text[:40]!r} is not a number or a blank")
        else:
            path = folder / PureWindowsPath(name).as_posix()  # Either slash.
            kept.append(File.at(str(path), (path.name,)))
            values.append(value)
    return Cells(kept, values)


def _is_a_zip(file: File) -> bool:
    with file.open() as content:
        return first_bytes(content).startswith(b"PK")


def _is_a_picture(cell: str) -> bool:
    return has_picture_suffix(cell.lower())


def _names_a_picture(cells: list[str]) -> bool:
    return any(map(_is_a_picture, cells))


def _read_table(table: File) -> tuple[Column, Column]:
    """A table's file names and values. The data starts at the first row that names a picture."""
    lines = read_lines(table)
    delimiter = _find_delimiter(lines.values())
    rows = {number: split_cells(line, delimiter) for number, line in lines.items()}
    above, rows = split_off_header(rows, _names_a_picture)
    header = above if len(above) > 1 else []
    width = len(header) or max(min(map(len, rows.values())), 2)
    for number, cells in rows.items():
        if len(cells) > width:
            advice = _QUOTE_COMMAS if delimiter == "," else "Give each column a name, in a header"
            raise InputError(f"line {number}: has {len(cells)} cells, not {width}. {advice}")

    columns = as_columns(header, rows, width)
    names = next(column for column in columns if _is_a_picture(column.cells[0]))
    texts = _value_column([column for column in columns if column is not names])
    if not any(map(_clean_value, texts.cells)) and not header:
        raise InputError(f"has no values: {_LAYOUTS}")
    return names, texts


def _find_delimiter(lines: Collection[str]) -> str:
    """The first one that separates a picture's name from the rest of a line."""
    for mark in DELIMITERS:
        if any(mark in line and _names_a_picture(split_cells(line, mark)) for line in lines):
            return mark
    raise InputError(f"has no row with a picture's name and a value: {_LAYOUTS}")


def _value_column(columns: list[Column]) -> Column:
    if len(columns) > 1:
        columns = [column for column in columns if column.name]  # pandas' index has no name.
    if len(columns) > 1:
        columns = [column for column in columns if _VALUE_COLUMNS & set(words_of(column.name))]
    if len(columns) != 1:
        raise InputError(
            "has several columns that may be the value: name just one of them value, in a header. "
            + _QUOTE_COMMAS
        )
    return columns[0]
