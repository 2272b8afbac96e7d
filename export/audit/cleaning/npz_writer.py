"""Write the rows that an audit keeps as an NPZ."""

import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from runtime.contract import SIDE, Array
from runtime.errors import InputError, log
from runtime.readers import Part, Pixels, split_named_in, words_of
from runtime.writing import replacing

from ..grouping.duplicate_groups import ORIGINALS
from ..images.image_set import NO_LABEL, ImageSet
from ..images.image_stack import LARGEST_SIDE
from ..results import Audit
from .drop_list import rows_to_drop


def copy_npz(path: Path, parts: Sequence[Part], kept: Mapping[str, Array]) -> None:
    """Copy every array of an NPZ. `kept` marks the rows to keep in each audited split."""
    with parts[0].files[0].open() as content, np.load(content) as archive:
        split_by_key = {
            file.place[-1].removesuffix(".npy"): part.split
            for part in parts
            for file in part.files[1:]
        }
        kept = _with_originals(kept)
        # A split that was not audited keeps all its rows.
        kept = {
            part.split: kept[part.split]
            if part.split in kept
            else np.ones(len(archive[part.files[1].place[-1].removesuffix(".npy")]), bool)
            for part in parts
            if part.split in kept or part.split != ORIGINALS
        }

        def filtered() -> Iterator[tuple[str, Array]]:
            for key in archive.files:
                try:
                    values = archive[key]
                except ValueError:
                    log.warning("%s lacks the key %s, which is pickled or damaged", path, key)
                    continue
                split = split_by_key.get(key, split_named_in(key, list(kept)))
                is_kept = None if _names_classes(key) else _rows_to_keep(key, values, split, kept)
                yield key, values if is_kept is None else values[is_kept]

        _save(path, filtered())


def _with_originals(kept: Mapping[str, Array]) -> Mapping[str, Array]:
    """A mask and its original are kept or dropped together."""
    if ORIGINALS in kept and len(kept) == 2 and len({len(rows) for rows in kept.values()}) == 1:
        return dict.fromkeys(kept, np.logical_and(*kept.values()))
    return kept


def _names_classes(key: str) -> bool:
    """Whether the key holds class names, which never lose rows even if their length fits."""
    return words_of(key)[-2:] in (["class", "names"], ["label", "names"], ["target", "names"])


def _rows_to_keep(
    key: str, values: Array, split: str | None, kept: Mapping[str, Array]
) -> Array | None:
    """The rows to keep in an array, found by the split in its name or else by its length."""
    if split is not None and split in kept:
        choices = [kept[split]]
    else:
        choices = list(kept.values()) if split in (None, ORIGINALS) else []
    fitting = [rows for rows in choices if values.shape[:1] == rows.shape]
    if fitting and all(np.array_equal(rows, fitting[0]) for rows in fitting):
        return fitting[0]
    lengths = [len(rows) for rows in kept.values()]
    has_lost_rows = not all(rows.all() for rows in kept.values())
    if has_lost_rows and {*lengths, sum(lengths)} & set(values.shape):
        log.warning(
            "%s is copied whole, and may no longer line up: its split is unclear. If it has a "
            "row for each image, put the name of their split in its key",
            key,
        )
    elif values.size > 1:
        log.info("%s is copied whole, as it does not go with the audited rows", key)
    return None


def write_npz(path: Path, parts: Sequence[Part], result: Audit) -> None:
    """Write images and labels from any source; for pictures, also the files kept and dropped."""
    images = result.queries
    arrays: dict[str, Array] = {}
    splits = dict.fromkeys(part.split for part in parts)
    for number, split in enumerate(splits):
        own = [part for part in parts if part.split == split]
        prefix = f"{split}_" if len(splits) > 1 else ""
        found = _arrays_of(own, images, images.rows_of(number), ~result.is_leak)
        if "images" not in found:
            if "files" not in found:
                raise InputError(f"{path} cannot hold images of several sizes")
            log.warning(
                "%s has %sfiles but no %simages: they differ in size, or are over %d×%d",
                *(path, prefix, prefix, LARGEST_SIDE, LARGEST_SIDE),
            )
        arrays |= {prefix + key: values for key, values in found.items()}
    if any(part.is_pictures for part in parts):
        arrays["dropped_files"] = np.array([images.files[row] for row in rows_to_drop(result)], str)
    _save(path, arrays.items())


def _arrays_of(
    parts: Sequence[Part], images: ImageSet, rows: Array, is_kept: Array
) -> dict[str, Array]:
    """One split's arrays, by key. `rows` are the split's, and `is_kept` is for the whole set."""
    runs = [run for part in parts for run in part.read(False)]
    stored = [run for run in runs if isinstance(run, Pixels)]
    is_kept = is_kept[rows] & images.sizes[rows].any(axis=1)  # An unread picture has no size.
    rows, arrays = rows[is_kept], {}
    sizes = np.unique(images.sizes[rows], axis=0)
    if len(stored) == len(runs) and len({run.images.shape[1:] for run in stored}) == 1:
        arrays["images"] = np.concatenate([run.images for run in stored])[is_kept]
        fingerprints = [run.fingerprints for run in stored if run.fingerprints is not None]
        if len(fingerprints) == len(stored):
            arrays["fingerprints"] = np.concatenate(fingerprints)[is_kept]
        if len({run.origin for run in stored}) == 1 and stored[0].origin:
            arrays["origin"] = np.array(stored[0].origin.value)
    elif len(sizes) == 1 and sizes.prod() <= LARGEST_SIDE**2:
        levels = np.stack(np.broadcast_arrays(*map(images.image, rows)))
        arrays["images"] = levels[..., 0] if levels.shape[3] == 1 else levels
    if "images" in arrays and arrays["images"].shape[1:] == (SIDE, SIDE):
        arrays["images"] = arrays["images"][:, np.newaxis]  # The olympiad's layout.

    labels = images.labels[rows].astype(str)
    if (labels != NO_LABEL).any():
        are_numbers = all(label.isdecimal() and len(label) < 10 for label in labels)
        arrays["labels"] = labels.astype(np.int64) if are_numbers else labels
    if any(part.is_pictures for part in parts):
        arrays["files"] = np.array([images.files[row] for row in rows], str)
    return arrays


def _save(path: Path, arrays: Iterable[tuple[str, Array]]) -> None:
    """Like `numpy.savez_compressed`, but holds one array at a time and accepts any key."""
    with replacing(path) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for key, values in arrays:
            with archive.open(f"{key}.npy", "w", force_zip64=True) as entry:
                np.lib.format.write_array(entry, np.asarray(values), allow_pickle=False)
