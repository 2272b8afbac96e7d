"""Choose how to write what an audit leaves of a source."""

from collections.abc import Sequence
from pathlib import Path

from runtime.cli import as_csv, as_text_cell, encode, printable, replacing
from runtime.errors import InputError
from runtime.readers import Source

from ..findings import Audit, SetAudit
from ..reading import choose_parts
from .arrays import copy_npz, write_npz
from .tables import copy_parquet, copy_table


def check_clean_path(path: Path, source: Source) -> None:
    """Raise `InputError` unless `write_clean` can write this source in the form of this path."""
    suffix, form = path.suffix.lower(), _form_of(source)
    suffixes = {
        "pictures": [".txt", ".csv", ".npz"],
        "table": [".csv", ".tsv", ".txt", ".npz"],
        "parquet": [".parquet", ".npz"],
    }.get(form, [".npz"])
    if suffix not in suffixes:
        raise InputError(f"{path} must end in {' or '.join(suffixes)}, to suit {source.name}")


def write_clean(path: Path, source: Source, split: str | None, result: Audit) -> str:
    """Write what is left of a source, or for pictures the files to drop. Nothing is deleted.

    Args:
        path: Its suffix chooses the form.
        source: What was audited, still open.
        split: As given to the audit.
        result: Of that audit.

    Returns:
        A sentence that says what was written.

    Raises:
        InputError: The suffix does not suit the source, or the file cannot be written.
    """
    check_clean_path(path, source)
    is_whole_set = isinstance(result, SetAudit) and split is None
    parts = list(source.parts) if is_whole_set else choose_parts(source, split)
    form, is_kept, suffix = _form_of(source), ~result.is_leak, path.suffix.lower()
    if form == "pictures" and suffix != ".npz":
        _write_files_to_drop(path, [result.queries.files[row] for row in result.leaked])
        return f"Listed the {len(result.leaked):,} files to drop in {path}. None was deleted"
    if not is_kept.any():
        return f"Every row leaked, so {path} was not written"
    if form == "npz":
        splits = dict.fromkeys(part.split for part in parts)
        kept = {name: is_kept[result.queries.rows_of(number)] for number, name in enumerate(splits)}
        copy_npz(path, source.parts, kept)
    elif suffix == ".npz":
        write_npz(path, parts, result)
    elif form == "parquet":
        copy_parquet(path, parts[0].files[0], is_kept)
    else:
        copy_table(path, parts[0].files[0], is_kept)
    was_read = result.queries.sizes.any(axis=1)
    return f"Wrote the {(is_kept & was_read).sum():,} rows that did not leak to {path}"


def _form_of(source: Source) -> str:
    """`pictures`; or `npz`, `parquet` or `table` for one such file; or else `other`."""
    if all(part.is_pictures for part in source.parts):
        return "pictures"
    file = source.parts[0].files[0]
    if any(part.files[0].name != source.name for part in source.parts):
        return "other"
    with file.open() as content:
        start = content.read(4)
    if start.startswith(b"PK"):
        inner = [each for part in source.parts for each in part.files[1:]]
        is_npz = all(len(each.place) == 1 and each.name.endswith(".npy") for each in inner)
        return "npz" if is_npz else "other"
    if start == b"PAR1":
        return "parquet"
    return "other" if start.startswith((b"\x93NUM", b"\0\0")) else "table"


def _write_files_to_drop(path: Path, files: Sequence[str]) -> None:
    """As a CSV with a header, or as a name in each line."""
    if path.suffix.lower() == ".csv":
        text = as_csv([["file"], *([as_text_cell(file)] for file in files)])
    else:  # A line break in a name must not make two names of it.
        text = "".join(f"{printable(file)}\n" for file in files)
    with replacing(path) as output:
        output.write(encode(text))
