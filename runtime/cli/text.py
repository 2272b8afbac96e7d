"""Results as text."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..scoring import Accuracy

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")


def describe_accuracy(accuracy: Accuracy) -> str:
    """A percentage with its 95% interval, padded to line up; a dash if there were no images."""
    return _with_interval(accuracy.value, accuracy.interval) if accuracy.total else "      –"


def describe_summary(summary: Mapping[str, Any]) -> str:
    """The same for the accuracy in an `Evaluation.summary`, such as a manifest records."""
    return _with_interval(summary["accuracy"], summary["interval"])


def _with_interval(value: float, interval: Sequence[float]) -> str:
    return f"{value:7.2%}  (95% interval {interval[0]:.1%} to {interval[1]:.1%})"


def as_text_cell(text: str) -> str:
    """A user's text, marked so that a spreadsheet does not take it for a formula."""
    return "'" + text if _FORMULA.match(text) else text


def as_csv(rows: Iterable[Sequence[object]]) -> str:
    """Lines of CSV whose cells stay whole, whichever separator a spreadsheet splits on."""
    rows = list(rows)
    plain = io.StringIO()
    csv.writer(plain, lineterminator="\n").writerows(rows)
    if not any(mark in plain.getvalue() for mark in ";\t\r"):
        return plain.getvalue()
    quoted = io.StringIO()
    csv.writer(quoted, lineterminator="\n", quoting=csv.QUOTE_ALL).writerows(rows)
    return quoted.getvalue()


def encode(text: str) -> bytes:
    """UTF-8, even for a file name that is not."""
    return text.encode(errors="backslashreplace")
