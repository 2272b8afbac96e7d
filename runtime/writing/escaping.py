"""Escape the user's text, such as file names, so that no terminal or spreadsheet executes it."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")


def printable(text: str) -> str:
    """Escape control characters, so that a terminal shows them instead of obeying them."""
    if text.isprintable():
        return text
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def as_text_cell(text: str) -> str:
    """Prefix an apostrophe to text that a spreadsheet would run as a formula."""
    return "'" + text if _FORMULA.match(text) else text


def as_csv(rows: Iterable[Sequence[object]]) -> str:
    """Format rows as CSV, quoting all cells if any holds a semicolon or a tab.

    Some spreadsheets split on those, and the rest of a cell could then start a formula.
    """
    rows = list(rows)
    plain = io.StringIO()
    csv.writer(plain, lineterminator="\n").writerows(rows)
    if not any(mark in plain.getvalue() for mark in ";\t\r"):
        return plain.getvalue()
    quoted = io.StringIO()
    csv.writer(quoted, lineterminator="\n", quoting=csv.QUOTE_ALL).writerows(rows)
    return quoted.getvalue()


def encode(text: str) -> bytes:
    """Encode as UTF-8, escaping the undecodable bytes that a file name may hold."""
    return text.encode(errors="backslashreplace")
