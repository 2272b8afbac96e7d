"""Mask a data set, in two passes over it, so that only the masks are ever held."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Real
from pathlib import Path

import numpy as np

from runtime import InputError
from runtime.contract import IMAGE_SHAPE, OLYMPIAD_PIXELS, PIXELS, SIDE, Array
from runtime.errors import log
from runtime.manifest import Origin
from runtime.masks import are_whole_digits, count_by_row
from runtime.preprocess import check_scale, prepare, to_bytes
from runtime.readers import CHUNK_ROWS, Examples, join_if_all
from runtime.scoring import fingerprint
from runtime.writing import check_outputs

from .inputs import Data, check_whole_number, is_path, open_chunks
from .mask_sampling import OLYMPIAD_INK, Masker, draw_picks
from .npz_writer import save_npz
from .origins import recognise, signature_of


@dataclass(frozen=True)
class _Survey:
    """What the first pass learns of each image, and of the set."""

    ink_counts: Array
    labels: Array | None
    fingerprints: Array | None
    origin: Origin
    dtype: np.dtype[np.generic]
    name: str


def mask(
    images: Data,
    pixels: int = OLYMPIAD_PIXELS,
    seed: int = 0,
    *,
    min_ink: float = OLYMPIAD_INK,
    count: int | None = None,
    split: str | None = None,
    scale: int | None = None,
    out: str | os.PathLike[str] | None = None,
) -> Array:
    """Hide all but a few pixels of each image, drawn uniformly from its ink.

    Args:
        images: A path or `"mnist"`; images in any form that `Classifier` takes; or
            `(images, labels)`.
        pixels: How many stay. An image with less ink shows all of it.
        seed: The same seed gives the same masks.
        min_ink: Pixels above this, from 0 to 1, can be drawn. 0 means any nonzero pixel.
        count: Mask only a random sample of this size, whose labels go to `out` alone.
            Default: all, in order.
        split: The split to read, of a file with several.
        scale: 1 or 255, to state the images' range.
        out: Also write the masks to this NPZ in the olympiad's layout, with their labels and the
            fingerprints of their whole digits.

    Returns:
        The masks, N×28×28, in the type and range that the images came in.

    Raises:
        InputError: An argument or an image cannot be used.
    """
    check_whole_number("pixels", pixels, 1, PIXELS)
    check_whole_number("seed", seed, 0, 2**63)
    check_scale(scale)
    if not (isinstance(min_ink, Real) and 0 <= float(min_ink) < 1):
        raise InputError(f"min_ink (--min-ink) must be at least 0 and under 1, not {min_ink!r}")
    if out is not None:
        if Path(out).suffix.lower() != ".npz":
            raise InputError(f"{out}: must end in .npz")
        check_outputs([Path(out)], [images] if is_path(images) else [])

    rng = np.random.default_rng(seed)
    with open_chunks(images, "images", split) as chunks:
        survey = _survey(chunks(), min_ink, scale)
        rows = _choose_rows(survey, count, rng)
        if count is not None and out is None and survey.labels is not None:
            raise InputError("a sample would lose its labels: give `out`, or sample the rows first")
        if short := np.count_nonzero(survey.ink_counts[rows] < pixels):
            log.warning(
                f"{short:,} images have under {pixels} pixels to draw from, and show them all"
            )
        picks = draw_picks(survey.ink_counts[rows], pixels, rng)
        masks = np.zeros((len(rows), PIXELS), survey.dtype)
        ranges = np.ones((len(rows), 1), np.float32)
        for places, chunk in _chosen(chunks(), rows):
            prepared = prepare(chunk.images, scale).reshape(-1, PIXELS)
            masker = Masker(prepared, min_ink)
            if not masker.ink_counts.all():
                row = int(rows[places[masker.ink_counts.argmin()]])
                raise InputError(
                    f"{survey.name}: row {row}: has no pixel above {min_ink:g} to show"
                )
            stored = chunk.images.reshape(-1, PIXELS)
            masks[places] = np.where(masker.show(picks[places]) > 0, stored, 0)
            ranges[places, 0] = _range_of(stored, prepared)

    if out is not None:
        _save(Path(out), masks, ranges, survey, rows)
    return masks.reshape(-1, SIDE, SIDE)


def _survey(chunks: Iterator[Examples], min_ink: float, scale: int | None) -> _Survey:
    signature = np.zeros(3, np.int64)
    counts, labels, origins, types = [], [], set(), set()
    fingerprints: list[Array | None] = []
    for chunk in chunks:
        prepared = chunk.prepared(scale).reshape(-1, PIXELS)
        levels = to_bytes(prepared)
        signature += signature_of(levels)
        counts.append(count_by_row(prepared > min_ink))
        labels.append(chunk.labels)
        if chunk.fingerprints is None and are_whole_digits(levels):
            fingerprints.append(fingerprint(levels))
        else:
            fingerprints.append(chunk.fingerprints)
        origins.add(chunk.origin)
        types.add(chunk.images.dtype)
    whole_digits = join_if_all(fingerprints)
    recorded = origins.pop() if len(origins) == 1 else None
    # Masks of another program's masks may be of anything.
    recognised = Origin.UNKNOWN if whole_digits is None else recognise(signature)
    return _Survey(
        np.concatenate(counts).astype(np.int64),
        join_if_all(labels),
        whole_digits,
        recorded or recognised,
        np.result_type(*types),
        chunk.source,
    )


def _range_of(stored: Array, prepared: Array) -> Array:
    """Whether each image came from 0 to 1 or from 0 to 255, by what preparing divided it by."""
    return np.asarray(np.rint(stored.max(axis=1).astype(np.float32) / prepared.max(axis=1)))


def _choose_rows(survey: _Survey, count: int | None, rng: np.random.Generator) -> Array:
    rows = np.arange(len(survey.ink_counts))
    if count is None:
        return rows
    check_whole_number("count", count, 1)
    if count > len(rows):
        raise InputError(f"{survey.name}: has {len(rows):,} images, fewer than --count")
    return rng.choice(rows, count, replace=False)


def _chosen(chunks: Iterator[Examples], rows: Array) -> Iterator[tuple[Array, Examples]]:
    """The images of each chunk that are among `rows`, and their places there."""
    order = np.argsort(rows)
    ascending, start = rows[order], 0
    for chunk in chunks:
        first, last = np.searchsorted(ascending, [start, start + len(chunk)])
        if last > first:
            yield order[first:last], chunk.take(ascending[first:last] - start)
        start += len(chunk)


def _save(out: Path, masks: Array, ranges: Array, survey: _Survey, rows: Array) -> None:
    def as_fractions(start: int) -> Array:
        chunk = slice(start, start + CHUNK_ROWS)
        fractions = masks[chunk].astype(np.float32) / ranges[chunk]
        return np.asarray(fractions.astype(np.float16).reshape(-1, *IMAGE_SHAPE))

    if survey.labels is None:
        log.warning("%s has no labels, so %s has none", survey.name, out)
    save_npz(
        out,
        map(as_fractions, range(0, len(masks), CHUNK_ROWS)),
        len(masks),
        labels=None if survey.labels is None else survey.labels[rows],
        origin=survey.origin.value,
        fingerprints=None if survey.fingerprints is None else survey.fingerprints[rows],
    )
