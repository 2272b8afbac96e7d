"""List the pictures to drop, and the label files that go with them."""

from pathlib import Path

from runtime.errors import log
from runtime.readers import Source, label_file_of, some_of
from runtime.writing import as_csv, as_text_cell, encode, printable, replacing

from ..images.symlinks import find_link_targets
from ..results import Audit


def write_drop_list(path: Path, source: Source, result: Audit) -> str:
    """Write a CSV with a header, or one name per line. Returns a sentence for the user."""
    rows = rows_to_drop(result)
    pictures = [result.queries.files[row] for row in rows]
    labels = _label_files(source, result.queries.files, rows)
    if path.suffix.lower() == ".csv":
        columns = [["file", *pictures], ["label_file", *labels]][: 1 + any(labels)]
        text = as_csv([list(map(as_text_cell, cells)) for cells in zip(*columns, strict=True)])
    else:  # Escape line breaks, so that a name never spans two lines.
        names = (name for pair in zip(pictures, labels, strict=True) for name in pair if name)
        text = "".join(f"{printable(name)}\n" for name in dict.fromkeys(names))
    with replacing(path) as output:
        output.write(encode(text))
    count = len(set(filter(None, labels)))
    also = f", and their {count:,} label files," if count else ""
    return f"Listed the {len(pictures):,} files to drop{also} in {path}. None was deleted"


def rows_to_drop(result: Audit) -> list[int]:
    """The leaked rows, except files that a symbolic link among the references points to."""
    leaked: list[int] = result.leaked.tolist()
    if result.references is result.queries:  # Grouping already keeps a file before its links.
        return leaked
    needed = {target for _, target in find_link_targets(result.references, result.queries)}
    if spared := [result.queries.files[row] for row in leaked if row in needed]:
        log.warning(
            "Leaked, but not listed to drop, since links among the references point to them: %s. "
            "Move each in place of its link",
            some_of(spared),
        )
    return [row for row in leaked if row not in needed]


def _label_files(source: Source, pictures: list[str], rows: list[int]) -> list[str]:
    """Each row's YOLO label file; empty if it has none, or if a kept picture shares it."""
    listed, dropped = set(map(Path, source.label_files)), set(rows)
    staying = {
        Path(name).with_suffix("") for row, name in enumerate(pictures) if row not in dropped
    }
    names = [pictures[row] for row in rows]
    return [
        "" if Path(name).with_suffix("") in staying else label_file_of(name, listed) or ""
        for name in names
    ]
