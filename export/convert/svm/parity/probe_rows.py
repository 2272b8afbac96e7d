"""Make unusual rows from the sample, to test the preprocessing beyond the training data."""

from collections.abc import Iterator
from copy import deepcopy
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.feature_extraction.text import CountVectorizer

from ..decision.svm_parameters import dense
from ..graph.graph_builder import TEXT
from .input_sample import Sample, take

_ROWS = 48  # The second half have missing values.
_FACTORS = (0.0, -1.0, 3.0, 1.25)
_SEPARATORS = (" ", "  ", "\t", ", ", " - ", "\n\n", "'", "é ", " a ")


def probe_rows(model: Any, sample: Sample) -> Sample | None:
    """The made-up rows that scikit-learn accepts, or None if it refuses them all."""
    rows = deepcopy(take(sample.rows, np.arange(_ROWS) % sample.rows.shape[0]))
    vectorizers = list(_vectorizers_in(model, set()))
    factors = np.resize(_FACTORS, _ROWS)[:, None] * _missing_value_mask(rows.shape[-1])
    if len(rows.shape) == 1:
        rows = _reworded(rows, vectorizers)
    elif hasattr(rows, "columns"):
        for place, (_, column) in enumerate(rows.items()):
            if column.dtype.kind == "f":
                rows.isetitem(place, (column * factors[:, place]).astype(column.dtype))
            elif (
                column.map(lambda cell: isinstance(cell, str) and " " in cell).any() and vectorizers
            ):
                rows.isetitem(place, _reworded(column, vectorizers))
    elif all(tensor.dtype != TEXT for tensor in sample.inputs):
        rows = (dense(rows) * factors).astype(sample.inputs[0].dtype)
        rows = type(sample.rows)(rows) if hasattr(sample.rows, "tocsr") else rows
    accepted = [row for row in range(_ROWS) if _is_accepted(model, take(rows, [row]))]
    return Sample(take(rows, accepted), sample.inputs) if accepted else None


def _missing_value_mask(width: int) -> Any:
    """Ones and NaN. Some rows have a single NaN, since only some columns may allow it."""
    random, half, quarter = np.random.default_rng(0), _ROWS // 2, _ROWS // 4
    gaps = np.ones((_ROWS, width))
    gaps[range(half, half + quarter), np.resize(random.permutation(width), quarter)] = np.nan
    gaps[-quarter:][random.random((quarter, width)) < 0.4] = np.nan
    return gaps


def _reworded(texts: Any, vectorizers: list[Any]) -> Any:
    """Add the vectorizers' terms and stop words to texts, with repeats, capitals and odd spaces."""
    random = np.random.default_rng(0)
    terms = [term for each in vectorizers for term in getattr(each, "vocabulary_", ())] or [""]
    stop_words = sorted({word for each in vectorizers for word in each.get_stop_words() or ()})
    fillers = [*_SEPARATORS, *(f" {word} " for word in stop_words[:: len(stop_words) // 9 + 1])]

    def reword(text: str) -> str:
        more = [terms[place] for place in random.integers(len(terms), size=4)]
        words = " ".join([*str(text).split()[:50], *more, more[0], more[0]]).split(" ")
        cases = random.choice(["lower", "upper", "title"], len(words), p=[0.8, 0.1, 0.1])
        return "".join(
            getattr(word, case)() + (random.choice(fillers) if random.random() < 0.4 else " ")
            for case, word in zip(cases, words, strict=True)
        )

    return np.array(["", *map(reword, list(texts)[1:])], object)


def _vectorizers_in(thing: Any, seen: set[int]) -> Iterator[Any]:
    if isinstance(thing, CountVectorizer):
        yield thing
    elif isinstance(thing, BaseEstimator | list | tuple) and id(thing) not in seen:
        seen.add(id(thing))
        for part in vars(thing).values() if isinstance(thing, BaseEstimator) else thing:
            yield from _vectorizers_in(part, seen)


def _is_accepted(model: Any, row: Any) -> bool:
    try:
        with np.errstate(all="ignore"):
            model.predict(deepcopy(row))
    except ValueError:  # Such as NaN, an unknown category, or the logarithm of a negative number.
        return False
    return True
