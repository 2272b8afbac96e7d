"""Find all the images in a file or a folder, choosing each file's reader by its content."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby

from ..errors import InputError
from . import idx, npy
from .arrays import lone_array, pair_arrays
from .files import DECODING_ERRORS, File, cause_of, first_bytes
from .folders import list_zip, natural_order
from .foreign import ForeignFormatError, NotDataError, refuse_by_start
from .orientation import is_named_emnist, turn_upright
from .parts import USUAL_SPLITS, Contents, Part, Unread, words_of
from .pictures import has_picture_suffix, is_picture
from .stored import CHUNK_PICTURES, Pictures, Stored

_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_PARQUET = b"PAR1"
_DEEPEST_ZIP = 2  # An NPZ in a zip.
# In a folder, one of these that cannot be read is an error, and not something else's file.
_DATA_SUFFIXES = (".npz", ".npy", ".parquet", ".zip", "ubyte")
_LOOSE_PICTURES = "other"


def of_file(file: File, beside: Sequence[File], depth: int = 0) -> Contents:
    """What one file holds. An IDX file's labels are among those `beside` it."""
    start = _start_of(file)
    if start.startswith(_ZIP):
        return _of_zip(file, depth)
    if is_picture(start):
        return Contents([_pictures(file.name, [file])])
    if start.startswith(npy.SIGNATURE):
        part = lone_array(npy.StoredArray.of(file))
    elif idx.SIGNATURE.match(start):
        labels = idx.find_labels(file, beside)
        files = [file, labels] if labels else [file]
        return Contents([_upright(Part(file.name, files, partial(idx.stream_idx, file, labels)))])
    elif start.startswith(_PARQUET):
        part = Part(file.name, [file], partial(_stream_parquet, file))
    else:
        from .tables import find_table

        refuse_by_start(start)
        return Contents([_upright(Part(file.name, [file], find_table(file).stream))])
    return Contents([_upright(part, if_in_doubt=False)])


def of_files(name: str, files: Sequence[File], depth: int = 0) -> Contents:
    """What the files of a folder or a zip hold, with the splits that their names give."""
    files = sorted(files, key=natural_order)
    pictures = [file for file in files if has_picture_suffix(file.plain_name)]
    others = [file for file in files if not has_picture_suffix(file.plain_name)]
    found = Contents()
    for _, neighbours in groupby(sorted(others, key=_folder_of), _folder_of):
        found.add(_of_neighbours(list(neighbours), pictures, depth))

    # Subfolders and files are splits if all of them have a split's name, or several do.
    parts = [replace(part, split=_named_split(part)) for part in found.parts]
    by_top_folder: dict[str, list[File]] = {}
    for picture in pictures:
        top = picture.place[0].lower() if len(picture.place) > 1 else _LOOSE_PICTURES
        by_top_folder.setdefault(top, []).append(picture)
    names = {part.split for part in parts if not part.is_aside}
    names |= {top if top in USUAL_SPLITS else "" for top in by_top_folder}
    if "" in names and len(names) < 3:
        together = [_pictures(name, pictures)] if pictures else []
        together += [part if part.is_aside else replace(part, split="") for part in parts]
        return Contents(together, found.unread)
    apart = [_pictures(name, group, top) for top, group in by_top_folder.items()]
    parts.sort(key=lambda part: "train" not in part.split)
    apart += [replace(part, split=part.split or _top_name(part)) for part in parts]
    return Contents(apart, found.unread)


def _of_neighbours(files: list[File], pictures: list[File], depth: int) -> Contents:
    """The files of one folder. Any picture among them joins `pictures`."""
    found, arrays, labels = Contents(), [], []
    names = {file.place[-1] for file in files}
    for file in files:
        try:
            start = _start_of(file)
            if file.place[-1].endswith(".gz") and file.place[-1].removesuffix(".gz") in names:
                found.unread.append(Unread(file.name, "is there unpacked too"))
            elif is_picture(start):
                pictures.append(file)
            elif start.startswith(npy.SIGNATURE):
                arrays.append(npy.StoredArray.of(file))
            elif idx.holds_labels(start):
                labels.append(file)
            else:
                inner = of_file(file, files, depth)
                if idx.SIGNATURE.match(start):
                    inner.parts = [replace(part, split=idx.split_of(file)) for part in inner.parts]
                found.add(inner)
        except DECODING_ERRORS as error:
            found.add(_of_failure(file, error))

    paired = pair_arrays(arrays)
    for part in paired.parts:  # Loose arrays are one set, unless they have the names of splits.
        split = part.split if part.split in USUAL_SPLITS else ""
        found.parts.append(_upright(replace(part, split=split, is_aside=False), if_in_doubt=False))
    used = {file.plain_name for part in found.parts for file in part.files}
    orphans = [file for file in labels if file.plain_name not in used]
    found.unread += paired.unread
    found.unread += [Unread(file.name, "holds the labels of no file beside it") for file in orphans]
    return found


def _of_failure(file: File, error: Exception) -> Contents:
    """A file of another kind is named as unread. A damaged one fails when its split is read."""
    is_foreign = isinstance(error, ForeignFormatError)
    if is_foreign or (
        isinstance(error, NotDataError) and not file.plain_name.endswith(_DATA_SUFFIXES)
    ):
        return Contents(unread=[Unread(file.name, str(error), may_hold_images=is_foreign)])

    def fail(with_labels: bool) -> Iterator[Stored]:
        raise InputError(cause_of(error)) from error

    return Contents([Part(file.name, [file], fail)])


def _of_zip(file: File, depth: int) -> Contents:
    """Each part opens the zip again when it is read, so that a folder may hold thousands."""
    if depth == _DEEPEST_ZIP:
        raise ForeignFormatError("is a zip inside a zip inside a zip: unpack them")

    def inside(files: list[File]) -> Contents:
        if not all(len(each.place) == 1 and each.plain_name.endswith(".npy") for each in files):
            return of_files(file.name, files, depth + 1)
        arrays = pair_arrays([npy.StoredArray.of(each) for each in files])
        parts = [_upright(part, if_in_doubt=False, name=file.plain_name) for part in arrays.parts]
        return Contents([replace(part, name=file.name) for part in parts], arrays.unread)

    def stream(number: int, with_labels: bool) -> Iterator[Stored]:
        with list_zip(file) as files:
            yield from inside(files).parts[number].read(with_labels)

    with list_zip(file) as files:
        found = inside(files)
    parts = [
        replace(part, files=[file, *part.files], read=partial(stream, number))
        for number, part in enumerate(found.parts)
    ]
    return Contents(parts, found.unread)


def _pictures(name: str, files: list[File], split: str = "") -> Part:
    def stream(with_labels: bool) -> Iterator[Stored]:
        for start in range(0, len(files), CHUNK_PICTURES):
            yield Pictures(files[start : start + CHUNK_PICTURES])

    return Part(name, files, stream, split, is_pictures=True)


def _upright(part: Part, if_in_doubt: bool = True, name: str = "") -> Part:
    """EMNIST's own files are IDX and CSV. One that was saved again may have been turned."""
    if not is_named_emnist(name or "/".join(part.files[0].place)):
        return part
    return replace(part, read=lambda labels: turn_upright(part.read(labels), if_in_doubt))


def _named_split(part: Part) -> str:
    """The split that a data file's folders, content or name put it in, if any."""
    *folders, name = part.files[0].place
    by_folder = [folder.lower() for folder in folders if folder.lower() in USUAL_SPLITS]
    by_name = [word for word in words_of(name) if word in USUAL_SPLITS]
    own = [part.split] if part.split else []
    return next(iter(own if part.is_aside else by_folder + own + by_name), "")


def _top_name(part: Part) -> str:
    return part.files[0].place[0].lower().partition(".")[0]


def _folder_of(file: File) -> tuple[str, ...]:
    return file.place[:-1]


def _start_of(file: File) -> bytes:
    with file.open() as content:
        return first_bytes(content)


def _stream_parquet(file: File, with_labels: bool) -> Iterator[Stored]:
    from .parquet import stream_parquet

    return stream_parquet(file, with_labels)
