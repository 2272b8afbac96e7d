"""Parquet: a column of encoded pictures, as Hugging Face publishes MNIST, or 784 of pixels."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from ...contract import PIXELS, Array
from ...errors import InputError, needs_extra
from ...files import File
from ...files.limits import check_size
from ..chunks import CHUNK_PICTURES, CHUNK_ROWS, Chunk, Pictures, Pixels
from .pixel_columns import columns_by_name, find_label_column

with needs_extra("cli"):
    import pyarrow as pa
    import pyarrow.parquet as pq

_PICTURE_TYPE = r"(struct<.*bytes: )?\w*binary"


def stream_parquet(file: File, with_labels: bool) -> Iterator[Chunk]:
    try:
        with file.open() as content:
            yield from _stream(pq.ParquetFile(content), with_labels)
    except pa.ArrowException as error:
        raise InputError(f"is a damaged or truncated Parquet file ({error})") from error


def _stream(table: Any, with_labels: bool) -> Iterator[Chunk]:
    groups = map(table.metadata.row_group, range(table.num_row_groups))
    check_size(table.metadata.num_rows * PIXELS)
    check_size(sum(group.total_byte_size for group in groups))
    schema = table.schema_arrow
    position = find_label_column(schema.names) if with_labels else None
    label = [] if position is None else [schema.names[position]]
    pictures = [field.name for field in schema if re.match(_PICTURE_TYPE, str(field.type))]
    columns = None if pictures or len(schema) < PIXELS else columns_by_name(schema.names)
    if columns is None and len(pictures) != 1:
        names = ", ".join(schema.names) if len(schema) < 9 else f"{len(schema):,} other columns"
        raise InputError(f"needs one column of pictures or {PIXELS} of pixels, but has {names}")

    if columns:
        batches = table.iter_batches(CHUNK_ROWS)
    else:
        batches = table.iter_batches(CHUNK_PICTURES, columns=pictures + label)
    unpacked = 0
    for batch in batches:
        unpacked += batch.nbytes  # Dictionary encoding makes the header understate the size.
        check_size(unpacked)
        labels = np.array(_values(batch[label[0]]).tolist()) if label else None
        if columns:
            images = np.column_stack([_values(batch[column]) for column in columns.pixels])
            yield Pixels(images, labels)
        else:
            yield Pictures(_as_files(batch[pictures[0]]), labels)


def _values(column: Any) -> Array:
    return np.asarray(column.to_numpy(zero_copy_only=False))


def _as_files(column: Any) -> list[File]:
    cells = column.field("bytes") if pa.types.is_struct(column.type) else column
    return [File.holding(content or b"") for content in cells.to_pylist()]
