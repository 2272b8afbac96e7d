"""Choose the writer for `--write-clean`, from the input's format and the output's suffix."""

from pathlib import Path

from runtime.errors import InputError
from runtime.readers import Format, Source

from ..loading.input_splits import choose_parts
from ..results import Audit, SetAudit
from .drop_list import write_drop_list
from .npz_writer import copy_npz, write_npz
from .table_writer import copy_parquet, copy_table


def check_clean_path(path: Path, source: Source) -> None:
    """Raise `InputError` unless the path's suffix suits the source's format."""
    suffix, form = path.suffix.lower(), _format_of(source)
    suffixes = {
        Format.PICTURES: [".txt", ".csv", ".npz"],
        Format.TABLE: [".csv", ".tsv", ".txt", ".npz"],
        Format.PARQUET: [".parquet", ".npz"],
    }.get(form, [".npz"])
    if suffix not in suffixes:
        raise InputError(f"{path} must end in {' or '.join(suffixes)}, to suit {source.name}")


def write_clean(path: Path, source: Source, split: str | None, result: Audit) -> str:
    """Write a source without its leaked rows, or list the pictures to drop. Nothing is deleted.

    Args:
        path: The output file. Its suffix chooses the format.
        source: The audited input, still open.
        split: The split that was audited, if one was named.
        result: The audit's result.

    Returns:
        A sentence that says what was written.

    Raises:
        InputError: The suffix does not suit the source, or the file cannot be written.
    """
    check_clean_path(path, source)
    is_whole_set = isinstance(result, SetAudit) and split is None
    parts = list(source.parts) if is_whole_set else choose_parts(source, split)
    form, is_kept, suffix = _format_of(source), ~result.is_leak, path.suffix.lower()
    if form is Format.PICTURES and suffix != ".npz":
        return write_drop_list(path, source, result)
    if not is_kept.any():
        return f"Every row leaked, so {path} was not written"
    if form is Format.NPZ:
        splits = dict.fromkeys(part.split for part in parts)
        kept = {name: is_kept[result.queries.rows_of(number)] for number, name in enumerate(splits)}
        copy_npz(path, source.parts, kept)
    elif suffix == ".npz":
        write_npz(path, parts, result)
    elif form is Format.PARQUET:
        copy_parquet(path, parts[0].files[0], is_kept)
    else:
        copy_table(path, parts[0], is_kept)
    was_read = result.queries.sizes.any(axis=1)
    return f"Wrote the {(is_kept & was_read).sum():,} rows that did not leak to {path}"


def _format_of(source: Source) -> Format:
    """`PICTURES`, or the format of the source's single file, or else `OTHER`."""
    if all(part.is_pictures for part in source.parts):
        return Format.PICTURES
    if any(part.files[0].name != source.name or part.is_pictures for part in source.parts):
        return Format.OTHER
    return source.parts[0].format
