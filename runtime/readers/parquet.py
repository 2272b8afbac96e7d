"""Parquet: a column of encoded pictures, as Hugging Face publishes MNIST, or 784 of pixels."""

import io
import re
from collections.abc import Iterator
from typing import IO, Any

import numpy as np

from ..errors import InputError, needs_extra
from ..preprocess import PIXELS, SIDE, Array
from .columns import columns_by_name
from .examples import CHUNK_ROWS, LABEL_NAMES, Examples, as_labels, check_size
from .opening import blaming
from .pictures import decode_picture

with needs_extra("cli"):
    import pyarrow as pa
    import pyarrow.parquet as pq


def stream_parquet(file: IO[bytes]) -> Iterator[Examples]:
    try:
        yield from _stream(pq.ParquetFile(file))
    except pa.ArrowException as error:
        raise InputError(f"is a damaged or truncated Parquet file ({error})") from error


def _stream(table: Any) -> Iterator[Examples]:
    groups = map(table.metadata.row_group, range(table.num_row_groups))
    check_size(
        max(table.metadata.num_rows * PIXELS, sum(group.total_byte_size for group in groups))
    )
    schema = table.schema_arrow
    label = next((name for name in schema.names if name.lower() in LABEL_NAMES), None)
    pictures = [
        field.name for field in schema if re.match(r"(struct<.*bytes: )?\w*binary", str(field.type))
    ]
    columns = None if pictures or len(schema) < PIXELS else columns_by_name(schema.names)
    if columns is None and len(pictures) != 1:
        names = ", ".join(schema.names) if len(schema) < 9 else f"{len(schema):,} other columns"
        raise InputError(f"needs one column of pictures or {PIXELS} of pixels, but has {names}")
    row = 0
    for batch in table.iter_batches(CHUNK_ROWS):
        if columns:
            images = np.column_stack([_values(batch[column]) for column in columns.pixels])
        else:
            images = _decode(batch[pictures[0]].to_pylist(), row)
        labels = as_labels(np.array(_values(batch[label]).tolist()), row) if label else None
        yield Examples(images.reshape(-1, SIDE, SIDE), labels)
        row += len(batch)


def _values(column: Any) -> Array:
    return np.asarray(column.to_numpy(zero_copy_only=False))


def _decode(cells: list[dict[str, Any] | bytes | None], first_row: int) -> Array:
    images = np.empty((len(cells), SIDE, SIDE), np.uint8)
    for index, cell in enumerate(cells):
        with blaming(f"row {first_row + index}"):
            if not (content := cell["bytes"] if isinstance(cell, dict) else cell):
                raise InputError("holds no picture")
            images[index] = decode_picture(io.BytesIO(content))
    return images
