"""Escape the user's text, such as file names, so that no terminal or spreadsheet executes it."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")


def printable(text: str) -> str:
    """A user's text with its control characters spelled out, so that a terminal obeys none."""
    if text.isprintable():
        return text
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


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
