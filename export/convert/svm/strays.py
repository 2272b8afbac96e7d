"""Rows made up from the sample, to try the steps in front of an SVM where no training row goes."""

from copy import deepcopy
from typing import Any

import numpy as np

from .nodes import TEXT
from .parameters import dense
from .sample import Sample, take

_ROWS = 24
_FACTORS = (0.0, -1.0, 3.0, 1.25)


def stray_rows(model: Any, sample: Sample) -> Sample | None:
    """Those that scikit-learn answers for. None if it refuses them all."""
    rows = deepcopy(take(sample.rows, np.arange(_ROWS) % sample.rows.shape[0]))
    factors = np.resize(_FACTORS, _ROWS)
    if len(rows.shape) == 1:
        rows = np.array([_oddly_worded(text, row) for row, text in enumerate(rows)], object)
    elif hasattr(rows, "columns"):
        for name in rows.select_dtypes("floating"):
            rows[name] = (rows[name] * factors).astype(rows[name].dtype)
    elif all(tensor.dtype != TEXT for tensor in sample.inputs):
        rows = (dense(rows) * factors[:, None]).astype(sample.inputs[0].dtype)
        rows = type(sample.rows)(rows) if hasattr(sample.rows, "tocsr") else rows
    answered = [row for row in range(_ROWS) if _is_answered(model, take(rows, [row]))]
    return Sample(take(rows, answered), sample.inputs) if answered else None


def _oddly_worded(text: str, row: int) -> str:
    """With an accent on a word, a word of one letter, capitals, or a word said again."""
    first, _, rest = text.partition(" ")
    return [f"{first}é {rest}", f"{first} a {rest}", text.upper(), f"{first} {text}"][row % 4]


def _is_answered(model: Any, row: Any) -> bool:
    try:
        with np.errstate(all="ignore"):
            model.predict(deepcopy(row))
    except ValueError:  # Such as an unknown category, or the logarithm of a negative number.
        return False
    return True
