"""Decide which columns of a table are the pixels, and which is the label."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from ..preprocess import DIGITS, PIXELS, Array
from .examples import LABEL_NAMES


@dataclass(frozen=True)
class Columns:
    """Positions in a row. `pixels` are in the image's order; other columns are ignored."""

    pixels: Sequence[int]
    label: int | None = None


def columns_by_name(header: Sequence[str]) -> Columns | None:
    """The pixels are the 784 columns that are named alike. None if the names say nothing."""
    names = [name.strip(" #\"'").lower() for name in header]
    shapes = [re.sub(r"\d+", "0", name) for name in names]
    [(shape, count)] = Counter(filter(None, shapes)).most_common(1)
    labels = [position for position, name in enumerate(names) if name in LABEL_NAMES]
    if count > PIXELS and not labels:  # Such as V1 to V785.
        return None
    if count != PIXELS:
        raise InputError(f"has {count:,} pixel columns, but an image needs {PIXELS}")
    if len(labels) > 1:
        raise InputError(f"has two label columns, {names[labels[0]]} and {names[labels[1]]}")
    numbers = {
        position: tuple(map(int, re.findall(r"\d+", name)))
        for position, name in enumerate(names)
        if shapes[position] == shape
    }
    if len(set(numbers.values())) not in (1, PIXELS):
        raise InputError("has two pixel columns of the same name")
    # Names such as x3_y0 are in order already. Any other order comes of sorting the columns.
    backwards = [key[::-1] for key in numbers.values()]
    in_order = backwards == sorted(backwards)
    pixels = list(numbers) if in_order else sorted(numbers, key=numbers.__getitem__)
    return Columns(pixels, labels[0] if labels else None)


def columns_by_content(width: int, blocks: Iterable[Array]) -> Columns:
    """For a table with no names. A corner pixel is nearly always 0; an index or label is not."""
    spare, start = width - PIXELS, None
    for values in blocks:
        if spare == 0:
            if (values[:, 0] >= 1).mean() > 0.5 and not values[:, 1].any():
                raise InputError(
                    f"has a label or an index, and then only {PIXELS - 1} pixel columns"
                )
            return Columns(range(PIXELS))
        if start is None:
            start = int(_is_index(values[:, 0]))
            if spare - start > 1:
                break
            if spare == start:
                return Columns(range(start, width))
        first, last = values[:, start], values[:, -1]
        label_first, label_last = first.any(), last.any()
        if label_first and label_last:
            label_first, label_last = (np.isin(end, range(DIGITS)).all() for end in (first, last))
        if label_first != label_last:
            if label_first:
                return Columns(range(start + 1, width), start)
            return Columns(range(start, width - 1), width - 1)
    raise InputError(
        f"has {width:,} unnamed columns, and its values do not show which {PIXELS} are the pixels: "
        "add a header that names the label column `label`"
    )


def _is_index(column: Array) -> bool:
    if len(column) > DIGITS:  # Labels would have to repeat.
        return len(np.unique(column)) == len(column)
    return len(column) > 2 and column[0] in (0, 1) and bool((np.diff(column) == 1).all())
