"""Discover the images in a file, a folder or a zip, detecting each file's format by content."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby

from ..errors import InputError
from ..files import DECODING_ERRORS, File, cause_of, first_bytes
from ..pictures.decoding import has_picture_suffix, is_picture
from .chunks import Chunk
from .emnist_transpose import undo_emnist_transpose
from .formats import idx, npy
from .formats.npz import npy_part, pair_arrays
from .formats.unsupported import NotDataError, UnsupportedFormatError, refuse_by_signature
from .formats.yolo_labels import find_label_files
from .listing import list_zip, natural_key
from .parts import SPLIT_ALIASES, Contents, Format, Part, Unread, pictures_part
from .split_assignment import assign_splits

_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_PARQUET = b"PAR1"
_MAX_ZIP_DEPTH = 2  # An NPZ in a zip.
# In a folder, an unreadable file with one of these suffixes is an error, not just skipped.
_BINARY_SUFFIXES = (".npz", ".npy", ".parquet", ".zip", "ubyte")
_TABLE_SUFFIXES = (".csv", ".tsv")


def scan_file(file: File, beside: Sequence[File], depth: int = 0) -> Contents:
    """List what one file holds. An IDX file's labels are looked for among the files `beside` it."""
    start = _first_bytes_of(file)
    if start.startswith(_ZIP):
        return _scan_zip(file, depth)
    if is_picture(start):
        return Contents([pictures_part(file.name, [file])])
    if start.startswith(npy.SIGNATURE):
        part = npy_part(npy.NpyArray.of(file))
    elif idx.SIGNATURE.match(start):
        labels = idx.find_labels(file, beside)
        files = [file, labels] if labels else [file]
        part = Part(file.name, files, partial(idx.stream_idx, file, labels))
    elif start.startswith(_PARQUET):
        part = Part(file.name, [file], partial(_stream_parquet, file), format=Format.PARQUET)
    elif has_picture_suffix(file.plain_name) and b"\0" in start:  # TGA, for one, has no signature.
        refuse_by_signature(start)
        return Contents([pictures_part(file.name, [file])])
    else:
        from .formats.pixel_csv import find_table

        refuse_by_signature(start)
        table = find_table(file)
        part = Part(file.name, [file], table.stream, format=Format.TABLE, row_lines=table.row_lines)
    return Contents([undo_emnist_transpose(part, file)])


def scan_files(name: str, files: Sequence[File], depth: int = 0) -> Contents:
    """List what the files of a folder or a zip hold, and assign their splits."""
    files = sorted(files, key=lambda file: natural_key(file.place))
    pictures = [file for file in files if has_picture_suffix(file.plain_name)]
    others = [file for file in files if not has_picture_suffix(file.plain_name)]
    found = Contents(label_files=[file.name for file in find_label_files(pictures, others)])
    labelling = set(found.label_files)
    others = [file for file in others if file.name not in labelling]
    for _, neighbours in groupby(sorted(others, key=_folder_of), _folder_of):
        found.add(_scan_one_folder(list(neighbours), pictures, depth))
    return replace(found, parts=assign_splits(name, pictures, _set_copies_aside(found.parts)))


def _scan_one_folder(files: list[File], pictures: list[File], depth: int) -> Contents:
    """Scan sibling files together, since images may have their labels in a separate file.

    A picture that has no picture's suffix is appended to `pictures`.
    """
    found, arrays, labels = Contents(), [], []
    for file in files:
        try:
            start = _first_bytes_of(file)
            if is_picture(start):
                pictures.append(file)
            elif start.startswith(npy.SIGNATURE):
                arrays.append(npy.NpyArray.of(file))
            elif idx.holds_labels(start):
                labels.append(file)
            elif idx.SIGNATURE.match(start):
                [part] = scan_file(file, files).parts
                found.parts.append(replace(part, split=idx.split_of(file)))
            else:
                found.add(scan_file(file, files, depth))
        except DECODING_ERRORS as error:
            found.add(_record_failure(file, error))

    paired = pair_arrays(arrays)
    for part in paired.parts:  # NPY files form one set, unless they are named for splits.
        split = part.split if part.split in SPLIT_ALIASES else ""
        found.parts.append(
            undo_emnist_transpose(replace(part, split=split, is_aside=False), part.files[0])
        )
    used = {file.plain_name for part in found.parts for file in part.files}
    orphans = [file for file in labels if file.plain_name not in used]
    found.unread += paired.unread
    found.unread += [
        Unread(file.name, "holds labels, but no images file beside it matches") for file in orphans
    ]
    return found


def _set_copies_aside(parts: Sequence[Part]) -> list[Part]:
    """Avoid reading data twice where an archive lies near the files unpacked from it."""
    firsts: dict[tuple[str, ...], File] = {}
    marked = []
    for part in sorted(parts, key=lambda part: len(part.files[0].place)):
        file = part.files[0]
        unpacked = part.split, file.plain_name.removesuffix(".zip")
        here_and_above = [(*unpacked, *file.place[:depth]) for depth in range(len(file.place))]
        is_copy = any(firsts.get(key, file) is not file for key in here_and_above)
        firsts.setdefault(here_and_above[-1], file)
        marked.append(replace(part, split="copies", is_aside=True) if is_copy else part)
    return marked


def _record_failure(file: File, error: Exception) -> Contents:
    """Defer a damaged data file's error until its split is read. List any other file as unread."""
    may_hold_images = not isinstance(error, NotDataError)
    suffixes = _BINARY_SUFFIXES + _TABLE_SUFFIXES if may_hold_images else _BINARY_SUFFIXES
    if isinstance(error, UnsupportedFormatError) or not file.plain_name.endswith(suffixes):
        return Contents(unread=[Unread(file.name, cause_of(error), may_hold_images)])

    def fail(with_labels: bool) -> Iterator[Chunk]:
        raise InputError(cause_of(error)) from error

    return Contents([Part(file.name, [file], fail)])


def _scan_zip(file: File, depth: int) -> Contents:
    """Each part reopens the zip when it is read, so that thousands of zips need no open handles."""
    if depth == _MAX_ZIP_DEPTH:
        raise UnsupportedFormatError("is a zip inside a zip inside a zip: unpack them")

    def inside(files: list[File]) -> Contents:
        if not all(len(each.place) == 1 and each.plain_name.endswith(".npy") for each in files):
            found = scan_files(file.name, files, depth + 1)
            parts = [
                part if part.is_pictures else replace(part, format=Format.OTHER, row_lines=None)
                for part in found.parts
            ]
            return replace(found, parts=parts)
        arrays = pair_arrays([npy.NpyArray.of(each) for each in files])
        parts = [
            undo_emnist_transpose(replace(part, name=file.name, format=Format.NPZ), file)
            for part in arrays.parts
        ]
        return Contents(parts, arrays.unread)

    def stream(number: int, with_labels: bool) -> Iterator[Chunk]:
        with list_zip(file) as (files, _):
            yield from inside(files).parts[number].read(with_labels)

    with list_zip(file) as (files, unread):
        found = inside(files)
    parts = [
        replace(part, files=[file, *part.files], read=partial(stream, number))
        for number, part in enumerate(found.parts)
    ]
    return Contents(parts, found.unread + unread, found.label_files)


def _folder_of(file: File) -> tuple[str, ...]:
    return file.place[:-1]


def _first_bytes_of(file: File) -> bytes:
    with file.open() as content:
        return first_bytes(content)


def _stream_parquet(file: File, with_labels: bool) -> Iterator[Chunk]:
    from .formats.parquet import stream_parquet

    return stream_parquet(file, with_labels)
