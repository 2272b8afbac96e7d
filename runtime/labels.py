"""Turn whatever a caller holds as labels into checked digits."""

import numpy as np

from .contract import DIGITS, NO_DIGIT, Array, Digits
from .errors import InputError


def as_labels(values: Array, first_row: int = 0) -> Digits | None:
    """Digits, from numbers or their text in a vector or a column, or from one-hot rows.

    Gives None if all are -1, which means unlabelled. Raises `InputError` for anything else,
    counting rows from `first_row`.
    """
    values = one_for_each_row(values)
    if values.dtype.kind == "O":  # As pandas holds text and categories.
        values = np.array(values.tolist())
    if values.dtype.kind not in "iufUS":
        raise InputError(f"the labels must be digits from 0 to 9, not {values.dtype.name}")
    if len(values) and values.dtype.kind in "if" and (values == NO_DIGIT).all():
        return None
    digits = np.arange(DIGITS).astype(values.dtype)
    if (bad := np.flatnonzero(~np.isin(values, digits))).size:
        label = str(values[bad[0]])
        fault = f"{label} is not a digit from 0 to 9" if label else "is missing"
        raise InputError(f"row {first_row + bad[0]}: the label {fault}")
    return values.astype(np.int64)


def one_for_each_row(labels: Array) -> Array:
    """Labels of any kind as a vector, from a vector, a column or one-hot rows."""
    if labels.ndim == 2 and labels.shape[1] > 1 and labels.dtype.kind in "biuf":
        ones = labels == 1
        if (ones.sum(axis=1) == 1).all() and (ones | (labels == 0)).all():
            return np.asarray(ones.argmax(axis=1))
    if labels.ndim == 0 or labels.shape[1:] not in ((), (1,)):
        raise InputError(f"the labels have the wrong shape, {labels.shape}")
    return labels.reshape(-1)


def check_label_count(labels: int, images: int) -> None:
    """Raise `InputError` unless there is a label for each image."""
    if labels != images:
        raise InputError(f"there are {images:,} images but {labels:,} labels")
