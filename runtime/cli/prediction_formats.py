"""The output formats of `predict`."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ..contract import DIGITS, Floats
from ..prediction import Prediction
from ..writing import as_csv, as_text_cell, printable

_DECIMALS = 6


@dataclass(frozen=True)
class Results:
    """The predictions for one chunk. `rows_before` counts the rows written earlier."""

    model: str
    sources: Sequence[str]
    rows: Sequence[int]
    prediction: Prediction
    rows_before: int


def _table(results: Results) -> str:
    lines = []
    if not results.rows_before:
        lines.append(f"Model: {printable(results.model)}\n\ndigit  confidence      row  source\n")
    digits, confidences = results.prediction.digits, results.prediction.confidence
    for digit, confidence, row, source in zip(
        digits.tolist(), confidences.tolist(), results.rows, results.sources, strict=True
    ):
        lines.append(f"{digit:5}  {confidence:10.1%}  {row:7}  {printable(source)}\n")
    return "".join(lines)


def _csv(results: Results) -> str:
    header = ["source", "row", "label", "confidence", *(f"p{digit}" for digit in range(DIGITS))]
    prediction = results.prediction
    cells = {source: as_text_cell(source) for source in set(results.sources)}
    columns = [
        [cells[source] for source in results.sources],
        results.rows,
        prediction.digits.tolist(),
        _as_decimals(prediction.confidence),
        *map(_as_decimals, prediction.probabilities.T),
    ]
    return as_csv([] if results.rows_before else [header]) + as_csv(zip(*columns, strict=True))


def _jsonl(results: Results) -> str:
    encoder = json.JSONEncoder(separators=(",", ":"))
    rounded = results.prediction.probabilities.astype(np.float64).round(_DECIMALS).tolist()
    lines = []
    for source, row, digit, probabilities in zip(
        results.sources, results.rows, results.prediction.digits.tolist(), rounded, strict=True
    ):
        record = {
            "source": source,
            "row": row,
            "label": digit,
            "confidence": max(probabilities),
            "probabilities": probabilities,
            "model": results.model,
        }
        lines.append(encoder.encode(record) + "\n")
    return "".join(lines)


def _kaggle(results: Results) -> str:
    header = [] if results.rows_before else [("ImageId", "Label")]
    numbered = enumerate(results.prediction.digits.tolist(), results.rows_before + 1)
    return as_csv([*header, *numbered])


def _as_decimals(probabilities: Floats) -> list[str]:
    """Format as 0.123456, vectorised: f-strings would take longer than the `points` model."""
    millionths = np.rint(probabilities.astype(np.float64) * 10**_DECIMALS).astype(np.uint32)
    places = 10 ** np.arange(_DECIMALS, -1, -1, dtype=np.uint32)
    figures = millionths[:, np.newaxis] // places % 10 + ord("0")
    letters = np.insert(figures, 1, ord("."), axis=1).astype(np.uint32)
    decimals: list[str] = letters.view(f"U{_DECIMALS + 2}").ravel().tolist()
    return decimals


PREDICTION_FORMATS: dict[str, Callable[[Results], str]] = {
    "table": _table,
    "csv": _csv,
    "jsonl": _jsonl,
    "kaggle": _kaggle,
}
