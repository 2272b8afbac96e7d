"""Read another program's predictions: `predict`'s CSV, Kaggle's layout or one digit a line."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PureWindowsPath

import numpy as np

from ..contract import DIGITS, Array, Digits
from ..errors import InputError
from ..files import blaming
from ..pictures.decoding import has_picture_suffix
from .chunks import LABEL_NAMES
from .formats.delimited_text import DELIMITERS, as_number, split_cells
from .formats.small_tables import Column, Rows, as_columns, read_lines, split_off_header
from .listing import natural_key
from .parts import words_of
from .sources import SourceName, open_file

_LAYOUTS = "give one digit a line, or a CSV with a column named label"
_PREDICTION_WORDS = {"answer", "guess", "pred", "preds", "predicted", "prediction"}
_NOT_PREDICTION_WORDS = {"correct", "true", "confidence", "probability", "proba", "score"}
_PANDAS_INDEX = re.compile(r"(unnamed: \d+(\.\d+)*)?", re.IGNORECASE)
_INDEX_NAMES = ("", "0", "index")
_ID_WORDS = {"id", "imageid", "row", "index"}


@dataclass(frozen=True)
class Answers:
    """A predicted digit for each image, in the images' order.

    Attributes:
        confidence: Each prediction's probability, if the file has that column.
        pictures: The file name that each prediction is for, if the file has that column.
        may_have_a_header: Whether the first line, such as `0`, could also be a header from pandas.
    """

    digits: Digits
    confidence: Array | None
    pictures: Sequence[str] = ()
    may_have_a_header: bool = False

    def scores_higher_with_a_header(self, labels: Digits) -> bool:
        """Whether the score would rise if line 1 were a header and some answer were missing."""
        if not self.may_have_a_header:
            return False
        unshifted = (self.digits == labels).astype(int)
        shifted = self.digits[1:] == labels[:-1]  # Each answer, moved up one row.
        return bool((np.cumsum(shifted - unshifted[1:]) > unshifted[0]).any())

    def rows_for(self, pictures: Sequence[str]) -> Array:
        """The row of each of these files. Raises `InputError` if one has none."""
        depth, rows = self._rows_by_path_suffix
        found = [rows.get(PureWindowsPath(name).parts[-depth:]) for name in pictures]
        if None in found:
            raise InputError(f"has no answer for {pictures[found.index(None)]}")
        return np.array(found)

    @cached_property
    def _rows_by_path_suffix(self) -> tuple[int, dict[tuple[str, ...], int]]:
        """Index the rows by the shortest path suffix that is unique, since folders get moved."""
        paths = [PureWindowsPath(name).parts for name in self.pictures]  # Accepts either slash.
        for depth in range(1, max(map(len, paths)) + 1):
            rows = {path[-depth:]: row for row, path in enumerate(paths)}
            if len(rows) == len(paths):
                return depth, rows
        raise InputError("has two answers for one picture")


def read_answers(source: SourceName) -> Answers:
    """Read a file of answers, or `-` for stdin. Rows with ids or file names may be in any order.

    Raises:
        InputError: With the file, the line and the cause.
    """
    with open_file(source) as file, blaming(file.name):
        columns, may_have_a_header = _read_columns(read_lines(file))
        answers = _choose_answers(columns)
        digits = answers.numbers
        answers.require(np.isin(digits, range(DIGITS)), "is not a digit from 0 to 9")
        others = [column for column in columns if column is not answers]
        pictures = next((each.cells for each in others if _are_pictures(each)), [])
        if pictures:
            keys = list(map(_path_sort_key, pictures))
            order = np.array(sorted(range(len(keys)), key=keys.__getitem__))
        else:
            order = _order_by_id(others, len(digits))
    confidence = next((each.numbers[order] for each in others if each.name == "confidence"), None)
    if confidence is not None and not ((confidence >= 0) & (confidence <= 1)).all():
        confidence = None  # These are not probabilities, so calibration is not measured.
    in_order = [pictures[row] for row in order] if pictures else ()
    return Answers(digits[order].astype(np.int64), confidence, in_order, may_have_a_header)


def _read_columns(lines: dict[int, str]) -> tuple[list[Column], bool]:
    """The table's columns, and whether its first row could be either a header or an answer."""
    text = "".join(lines.values())
    if "\0" in text or text.lstrip().startswith(("[", "{")):
        raise InputError(f"is not a table of text: {_LAYOUTS}")
    rows = _split_rows(lines)
    above, body = split_off_header(rows, _is_an_answer)
    if not body:
        raise InputError(f"holds no answers: {_LAYOUTS}")
    first = min(body)
    header = above if len(above) >= len(body[first]) else []
    body = {number: cells for number, cells in body.items() if cells != header}

    is_ambiguous = not header and _is_pandas_header(body[first])
    if is_ambiguous and _cannot_be_a_row(body[first], list(body.values())[1:]):
        header, is_ambiguous = body.pop(first), False
    width = max(map(len, [header, *body.values()]))
    if width == 1:
        _refuse_nan(lines, below=max((number for number in rows if number < first), default=0))
    names = ["" if _PANDAS_INDEX.fullmatch(name) else name.lower() for name in header]
    columns = as_columns(names, body, width)
    while len(columns) > 2 and header and not columns[0].name and columns[1].name in _INDEX_NAMES:
        del columns[0]  # Each time that pandas saves a table, it adds another index column.
    return columns, is_ambiguous


def _refuse_nan(lines: dict[int, str], below: int) -> None:
    """In a table of one column, pandas writes NaN as `""`, which would pass for an empty row."""
    for number, line in lines.items():
        if number > below and line.strip() == '""':
            raise InputError(f"line {number}: an answer is missing, or NaN")


def _split_rows(lines: dict[int, str]) -> Rows:
    """Drop empty lines and comments, and split the rest by the delimiter of the last one."""
    lines = {
        number: line
        for number, line in lines.items()
        if line.strip(DELIMITERS + '"') and not line.startswith("# ")
    }
    last = next(reversed(lines.values()), "").strip()
    delimiter = next((mark for mark in DELIMITERS if mark in last), ",")
    if delimiter == "," and _has_decimal_commas(list(lines.values())):
        delimiter = ";"
    return {number: split_cells(line, delimiter) for number, line in lines.items()}


def _has_decimal_commas(lines: list[str]) -> bool:
    """Whether lines such as `4,0` are the number 4.0, and not an id and an answer.

    They are if the header has one column, or if the first fields are not the row numbers.
    """
    pairs = [line.strip().split(",") for line in lines if "," in line]
    if not pairs or not all(len(pair) == 2 and "".join(pair).isdecimal() for pair in pairs):
        return False
    if any(line.strip().lower() in {*_PREDICTION_WORDS, *LABEL_NAMES} for line in lines):
        return True
    are_whole_digits = all(len(whole) == 1 and not int(fraction or 0) for whole, fraction in pairs)
    firsts = sorted(int(whole or 0) for whole, _ in pairs)
    return are_whole_digits and firsts not in ([*range(len(pairs))], [*range(1, len(pairs) + 1)])


def _is_pandas_header(cells: list[str]) -> bool:
    """Whether the cells are 0, 1, 2…, which pandas writes above unnamed columns."""
    return bool(cells) and cells == list(map(str, range(len(cells))))


def _cannot_be_a_row(first: list[str], others: list[list[str]]) -> bool:
    """Whether `0` or `0,1` must be a header: the other rows are floats, or id 0 comes again."""
    are_floats = bool(others) and not any(cells[-1].isdecimal() for cells in others)
    return are_floats or (len(first) > 1 and any(cells[0] == "0" for cells in others))


def _is_an_answer(cells: list[str]) -> bool:
    """Whether a row is data: all numbers but for one cell, and not a pandas header like `,0`."""
    named = [cell for cell in cells if not _PANDAS_INDEX.fullmatch(cell) and cell != "index"]
    if len(named) < len(cells) and _is_pandas_header(named):
        return False
    numbers = [cell for cell in cells if as_number(cell) is not None]
    return len(numbers) >= max(len(list(filter(None, cells))) - 1, 1)


def _is_named(column: Column, words: Iterable[str]) -> bool:
    return not set(words_of(column.name)).isdisjoint(words)


def _choose_answers(columns: list[Column]) -> Column:
    """The file may hold the true labels too, so a column named as a prediction comes first."""
    predictions = [
        column
        for column in columns
        if _is_named(column, _PREDICTION_WORDS) and not _is_named(column, _NOT_PREDICTION_WORDS)
    ]
    labels = [column for column in columns if _is_named(column, LABEL_NAMES)]
    # Beside another column of digits, a column named label could be the truth or the answers.
    others = [column for column in columns if column not in labels and _may_be_answers(column)]
    named = predictions or (labels + others if labels or len(others) > 1 else [])
    if len(named) > 1:
        raise InputError(
            f"has two columns of answers, {named[0].name} and {named[1].name}: "
            "keep one, or name one prediction"
        )
    if named:
        return named[0]
    if len(columns) > 2 or _is_named(columns[-1], _ID_WORDS):
        raise InputError(f"has no column of answers: {_LAYOUTS}")
    return columns[-1]


def _may_be_answers(column: Column) -> bool:
    are_digits = np.isin(column.numbers, range(DIGITS)).all()
    repeats = len(set(column.cells)) < len(column.cells)
    is_other = _is_named(column, {*_ID_WORDS, "confidence"}) or re.fullmatch(r"p\d", column.name)
    return bool(are_digits and repeats and not is_other)


def _are_pictures(column: Column) -> bool:
    return all(has_picture_suffix(cell.lower().removesuffix(".gz")) for cell in column.cells)


def _order_by_id(columns: list[Column], count: int) -> Array:
    """The order that sorts the rows by their ids, which count from 0 or 1, if they have any."""
    source = next((column.cells for column in columns if column.name == "source"), None)
    named = [column for column in columns if _is_named(column, _ID_WORDS)]
    if source and named and len(set(source)) > 1:  # `predict` counts rows within each file.
        ranks = {name: rank for rank, name in enumerate(sorted(set(source), key=_path_sort_key))}
        return np.lexsort((named[0].numbers, np.array([ranks[name] for name in source])))
    # An unnamed column is a pandas index, so prefer any named column of ids.
    unnamed_last = sorted(columns, key=lambda column: not column.name)
    counting = [each for each in unnamed_last if _is_id_column(each, count, len(columns))]
    column = next(iter(named + counting), None)
    if column is None:
        return np.arange(count)
    numbers = _ids_of(column)
    if np.isnan(column.numbers).all() and (np.diff(numbers) > 0).all():
        return np.arange(count)  # Ascending names such as img_17 may start anywhere, and skip.
    column.require(np.isfinite(numbers), "is not a row number")
    order = np.argsort(numbers, kind="stable")
    expected = np.arange(count) + (numbers.min() != 0)
    if (wrong := np.flatnonzero(numbers[order] != expected)).size:
        found, wanted = numbers[order[wrong[0]]], expected[wrong[0]]
        if found < wanted:
            raise InputError(f"has two answers numbered {found:g}")
        raise InputError(f"has no answer numbered {wanted}")
    return order


def _is_id_column(column: Column, count: int, other_columns: int) -> bool:
    is_the_only_other = other_columns == 1 and not column.name
    ids = _ids_of(column)
    distinct = len(set(ids.tolist()))
    # Tolerate a few duplicate ids, to report them later. Ten values or fewer are probably labels.
    are_ids = np.isfinite(ids).all() and (distinct == count or distinct > max(count / 2, DIGITS))
    return bool(is_the_only_other or are_ids)


def _ids_of(column: Column) -> Array:
    """The integer in each cell, such as 17, 17.0 or img_17. NaN where there is none."""
    found = (re.fullmatch(r"(?:\D*[^\d.,-])?(\d+)(?:[.,]0*)?", cell) for cell in column.cells)
    return np.array([match[1] if match else np.nan for match in found], np.float64)


def _path_sort_key(name: str) -> list[tuple[str, str]]:
    return natural_key(PureWindowsPath(name).parts)
