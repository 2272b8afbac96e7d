"""The output formats of `read`. Each formats a batch of rows, with a header if `is_first`."""

import json
import re
from collections.abc import Callable, Sequence

from ..contract import UNUSABLE
from ..reading import Reading
from ..writing import as_csv, as_text_cell, printable

Rows = Sequence[tuple[str, Reading]]  # Each picture's name, and its reading.
_DECIMALS = 6
_NEGATIVE_NUMBER = re.compile(r"-[0-9.,]+")  # Not a formula, so it needs no apostrophe.


def _table(model: str, rows: Rows, is_first: bool) -> str:
    lines = [f"Model: {printable(model)}\n\n{'text':>20}  confidence  source\n"] if is_first else []
    for source, reading in rows:
        confidence = "" if reading.status == UNUSABLE else f"{reading.confidence:.1%}"
        text = reading.text or f"({reading.status})"
        lines.append(f"{text:>20}  {confidence:>10}  {printable(source)}\n")
    return "".join(lines)


def _csv(model: str, rows: Rows, is_first: bool) -> str:
    header = ["source", "text", "confidence", "status", "cause", "left", "top", "right", "bottom"]
    cells = [
        [
            as_text_cell(source),
            reading.text
            if _NEGATIVE_NUMBER.fullmatch(reading.text)
            else as_text_cell(reading.text),
            f"{reading.confidence:.{_DECIMALS}f}",
            reading.status,
            as_text_cell(reading.cause or ""),
            *(reading.box or [""] * 4),
        ]
        for source, reading in rows
    ]
    return as_csv([header] if is_first else []) + as_csv(cells)


def _jsonl(model: str, rows: Rows, is_first: bool) -> str:
    records = (
        {
            "source": source,
            **vars(reading),
            "confidence": round(reading.confidence, _DECIMALS),
            "model": model,
        }
        for source, reading in rows
    )
    return "".join(json.dumps(record, separators=(",", ":")) + "\n" for record in records)


READING_FORMATS: dict[str, Callable[[str, Rows, bool], str]] = {
    "table": _table,
    "csv": _csv,
    "jsonl": _jsonl,
}
