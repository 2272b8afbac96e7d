"""Decide which columns of a table are the pixels, and which is the label."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ...contract import DIGITS, PIXELS, Array
from ...errors import InputError
from ..chunks import LABEL_NAMES

# Names such as x3_y0 and row0_col3, after each number is replaced by 0.
_COLUMN_FIRST = re.compile(r"(.*[\W_])?(x|c|col|column)[\W_]*0[\W_]*(y|r|row)[\W_]*0\W*")
_ROW_FIRST = re.compile(r"(.*[\W_])?(y|r|row)[\W_]*0[\W_]*(x|c|col|column)[\W_]*0\W*")
_ADD_A_HEADER = "add a header that names the label column `label`"


@dataclass(frozen=True)
class Columns:
    """The positions of the pixel columns, in row-major order, and of the label column."""

    pixels: Sequence[int]
    label: int | None = None


def columns_by_name(header: Sequence[str]) -> Columns | None:
    """The pixels are the 784 columns whose names differ only in a number. None if ambiguous."""
    names = [name.strip(" #\"'").lower() for name in header]
    patterns = [re.sub(r"\d+", "0", name) for name in names]
    [(pattern, count)] = Counter(filter(None, patterns)).most_common(1)
    label = find_label_column(names)
    if count > PIXELS and label is None:  # Such as V1 to V785.
        return None
    if count != PIXELS:
        raise InputError(f"has {count:,} pixel columns, but an image needs {PIXELS}")
    numbers = {
        position: tuple(map(int, re.findall(r"\d+", name)))
        for position, name in enumerate(names)
        if patterns[position] == pattern
    }
    if len(set(numbers.values())) not in (1, PIXELS):
        raise InputError("has two pixel columns of the same name")
    return Columns(_in_reading_order(numbers, pattern), label)


def find_label_column(names: Sequence[str]) -> int | None:
    """The position of the one column that is named as a label, if there is one."""
    labels = [position for position, name in enumerate(names) if name.lower() in LABEL_NAMES]
    if len(labels) > 1:
        raise InputError(f"has two label columns, {names[labels[0]]} and {names[labels[1]]}")
    return labels[0] if labels else None


def _in_reading_order(numbers: dict[int, tuple[int, ...]], pattern: str) -> list[int]:
    """Sort the pixel columns into row-major order, by the numbers in their names.

    In a name with two numbers, the first is the row. It is the column if the name says so, as in
    `x3_y0`, or if the name does not say and the first number varies fastest.
    """
    backwards = {position: pair[::-1] for position, pair in numbers.items()}
    first_runs_fastest = list(backwards.values()) == sorted(backwards.values())
    if _COLUMN_FIRST.fullmatch(pattern) or (
        first_runs_fastest and not _ROW_FIRST.fullmatch(pattern)
    ):
        numbers = backwards
    return sorted(numbers, key=numbers.__getitem__)


def columns_by_content(width: int, blocks: Iterable[Array], with_labels: bool) -> Columns:
    """For a table with no header. Corner pixels are nearly always 0, unlike an index or a label."""
    spare = width - PIXELS
    start = max(spare - 1, 0)  # Of two spare columns, the first is an index.
    for number, values in enumerate(blocks):
        if spare == 0:
            if (values[:, 0] >= 1).mean() > 0.5 and not values[:, 1].any():
                raise InputError(
                    f"has a label or an index, and then only {PIXELS - 1} pixel columns"
                )
            return Columns(range(PIXELS))
        if number == 0:
            never_repeats = len(np.unique(values[:, 0])) == len(values)
            if spare > 2 or (spare == 2 and not never_repeats):
                break
            if spare == 1 and never_repeats and _is_index(values[:, 0], with_labels):
                return Columns(range(1, width))
        first, last = values[:, start], values[:, -1]
        label_first, label_last = bool(first.any()), bool(last.any())
        if label_first and label_last:
            label_first, label_last = _are_digits(first), _are_digits(last)
        if label_first and not label_last:
            return Columns(range(start + 1, width), start)
        if label_last and not label_first:
            return Columns(range(start, width - 1), width - 1)
    raise InputError(
        f"has {width:,} unnamed columns, and its values do not show which {PIXELS} are the pixels: "
        + _ADD_A_HEADER
    )


def _is_index(column: Array, with_labels: bool) -> bool:
    """Whether a first column of unique values is an index, and not the labels."""
    if not _are_digits(column):
        return True
    counts_up = len(column) > 1 and column[0] in (0, 1) and bool((np.diff(column) == 1).all())
    if counts_up and with_labels:
        raise InputError(
            f"is ambiguous: its first column counts from {column[0]:g} to {column[-1]:g}, so it "
            f"may be labels or an index. If it is labels, {_ADD_A_HEADER}; if not, drop it"
        )
    return counts_up


def _are_digits(column: Array) -> bool:
    return bool(np.isin(column, range(DIGITS)).all())
