"""The output formats of `predict`."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from .classifier import Prediction
from .console import printable
from .preprocess import DIGITS

_PROBABILITIES = ",".join(["%.6f"] * DIGITS)


@dataclass(frozen=True)
class Answers:
    """A chunk's results. `rows_before` counts those already written, over all sources."""

    model: str
    source: str
    first_row: int
    rows_before: int
    prediction: Prediction

    def __iter__(self) -> Iterator[tuple[int, int, float, str]]:
        """Each image's row, digit and confidence, and its probabilities as text."""
        digits, probabilities = self.prediction.digits, self.prediction.probabilities
        return zip(
            range(self.first_row, self.first_row + len(digits)),
            digits.tolist(),
            probabilities.max(axis=1).tolist(),
            (_PROBABILITIES % tuple(row) for row in probabilities.tolist()),
            strict=True,
        )


def _table(answers: Answers) -> Iterator[str]:
    if not answers.rows_before:
        yield f"Model: {answers.model}\n\ndigit  confidence      row  source\n"
    source = printable(answers.source)
    for row, digit, confidence, _ in answers:
        yield f"{digit:5}  {confidence:10.1%}  {row:7}  {source}\n"


def _csv(answers: Answers) -> Iterator[str]:
    if not answers.rows_before:
        yield "source,row,label,confidence," + ",".join(f"p{d}" for d in range(DIGITS)) + "\n"
    source = csv_text(answers.source)
    for row, digit, confidence, probabilities in answers:
        yield f"{source},{row},{digit},{confidence:.6f},{probabilities}\n"


def _jsonl(answers: Answers) -> Iterator[str]:
    source, model = json.dumps(answers.source), json.dumps(answers.model)
    for row, digit, confidence, probabilities in answers:
        yield (
            f'{{"source":{source},"row":{row},"label":{digit},"confidence":{confidence:.6f},'
            f'"probabilities":[{probabilities}],"model":{model}}}\n'
        )


def _kaggle(answers: Answers) -> Iterator[str]:
    if not answers.rows_before:
        yield "ImageId,Label\n"
    for number, digit in enumerate(answers.prediction.digits.tolist(), answers.rows_before + 1):
        yield f"{number},{digit}\n"


FORMATS: dict[str, Callable[[Answers], Iterator[str]]] = {
    "table": _table,
    "csv": _csv,
    "jsonl": _jsonl,
    "kaggle": _kaggle,
}


def csv_text(text: str) -> str:
    """A cell that spreadsheets keep as text, whichever separator they split on."""
    if re.match(r"\s*[=+\-@]|[\t\r]", text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if re.search(r'[",;\t\r\n]', text) else text


def encode(text: str) -> bytes:
    """UTF-8, even for a file name that is not."""
    return text.encode(errors="backslashreplace")
