"""Copy some rows of a table, with all their columns."""

import io
import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from runtime.contract import Array
from runtime.errors import needs_extra
from runtime.files import File
from runtime.readers import Part
from runtime.writing import replacing


def copy_table(path: Path, part: Part, is_kept: Array) -> None:
    """Copy a text table line by line, leaving out the dropped rows."""
    assert part.row_lines
    dropped = set() if is_kept.all() else set(np.array(part.row_lines())[~is_kept].tolist())
    with replacing(path) as output:
        for number, line in enumerate(_lines_of(part.files[0]), 1):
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
            text.detach()  # Leave the stream open: a copy of stdin may be read again.


def copy_parquet(path: Path, file: File, is_kept: Array) -> None:
    """Copy the kept rows of a Parquet file, with its schema."""
    with needs_extra("cli"):
        import pyarrow.parquet as pq

    with file.open() as content, replacing(path) as output:
        pq.write_table(pq.ParquetFile(content).read().filter(is_kept), output)
