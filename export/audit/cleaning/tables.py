"""Copy some rows of a table, with all their columns."""

import io
import json
import re
from collections.abc import Iterator
from pathlib import Path

from runtime.cli import replacing
from runtime.contract import PIXELS, Array
from runtime.errors import InputError, needs_extra
from runtime.readers import File

_DIGIT = re.compile(r"\d")


def copy_table(path: Path, file: File, is_kept: Array) -> None:
    """Copy a CSV's lines as they are, but for those of the rows that are not kept."""
    long_lines = [number for number, line in enumerate(_lines_of(file)) if _may_be_a_row(line)]
    header_count = len(long_lines) - len(is_kept)
    if header_count not in (0, 1):
        raise InputError(f"{file.name}: its lines are not one for each image: write an NPZ instead")
    rows = zip(long_lines[header_count:], is_kept, strict=True)
    dropped = {number for number, keep in rows if not keep}
    with replacing(path) as output:
        for number, line in enumerate(_lines_of(file)):
            if number not in dropped:
                output.write(line.encode(errors="surrogateescape"))


def _lines_of(file: File) -> Iterator[str]:
    with file.open() as content:
        encoding = json.detect_encoding(content.read(4))
        content.seek(0)
        text = io.TextIOWrapper(content, encoding, "surrogateescape", newline="")
        try:
            yield from iter(text.readline, "")
        finally:
            text.detach()  # Standard input's copy stays open, to be read again.


def _may_be_a_row(line: str) -> bool:
    return len(line) > PIXELS and _DIGIT.search(line) is not None


def copy_parquet(path: Path, file: File, is_kept: Array) -> None:
    """Copy the kept rows of a Parquet file, with its schema."""
    with needs_extra("cli"):
        import pyarrow.parquet as pq

    with file.open() as content, replacing(path) as output:
        pq.write_table(pq.ParquetFile(content).read().filter(is_kept), output)
