"""The output formats of `predict`."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from .bundle import Bundle
from .classifier import Prediction
from .console import printable
from .preprocess import DIGITS


@dataclass(frozen=True)
class Format:
    """A header, and for each source a template for `str.format` of the values in `rows`."""

    header: str
    template: Callable[[str], str]

    def lines(
        self, source: str, first_row: int, written: int, prediction: Prediction
    ) -> Iterator[str]:
        """`written` counts the rows before these, over all sources."""
        fill = self.template(source).format
        probabilities = prediction.probabilities
        columns = (
            range(written + 1, written + 1 + len(probabilities)),
            range(first_row, first_row + len(probabilities)),
            prediction.digits.tolist(),
            probabilities.max(axis=1).tolist(),
            *probabilities.T.tolist(),
        )
        return map(fill, *columns)


_ID, _ROW, _LABEL, _CONFIDENCE = "{0}", "{1}", "{2}", "{3:.6f}"
_PROBABILITIES = [f"{{{4 + digit}:.6f}}" for digit in range(DIGITS)]


def choose_format(name: str, bundle: Bundle) -> Format:
    match name:
        case "csv":
            names = ["source", "row", "label", "confidence", *(f"p{d}" for d in range(DIGITS))]
            numbers = ",".join([_ROW, _LABEL, _CONFIDENCE, *_PROBABILITIES])
            return Format(
                ",".join(names) + "\n", lambda source: f"{_literal(csv_text(source))},{numbers}\n"
            )
        case "jsonl":
            rest = (
                f'"row": {_ROW}, "label": {_LABEL}, "confidence": {_CONFIDENCE}, '
                f'"probabilities": [{", ".join(_PROBABILITIES)}], '
                f'"model": {_literal(json.dumps(str(bundle)))}'
            )
            return Format(
                "", lambda source: f'{{{{"source": {_literal(json.dumps(source))}, {rest}}}}}\n'
            )
        case "kaggle":
            return Format("ImageId,Label\n", lambda source: f"{_ID},{_LABEL}\n")
        case _:
            return Format(
                f"Model: {bundle}\n\ndigit  confidence      row  source\n",
                lambda source: "{2:5}  {3:10.1%}  {1:7}  " + _literal(printable(source)) + "\n",
            )


def csv_text(text: str) -> str:
    """A cell that spreadsheets keep as text, whichever separator they split on."""
    if re.match(r"\s*[=+\-@]|[\t\r]", text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if re.search(r'[",;\t\r\n]', text) else text


def _literal(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")
