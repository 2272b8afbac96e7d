"""The audit's recall on synthetic copies, and its false positives, beside a perceptual hash."""

import io
import time
from collections.abc import Callable, Mapping
from importlib import import_module
from importlib.util import find_spec

import numpy as np
from matplotlib.cbook import get_sample_data
from PIL import Image
from sklearn.datasets import load_sample_images

from export.audit import audit
from runtime.contract import SIDE, Array

from .measuring import duration

Change = Callable[[Array], Array]
Tracer = Callable[[list[Array]], Array]  # For each query, the row of its source, or -1.

_COPIES, _CROP = 500, 64


def compare(train: Array, test: Array) -> None:
    """Print a table for digits and one for photos."""
    train, test = (images.reshape(-1, SIDE, SIDE) for images in (train, test))
    rows = np.random.default_rng(107).permutation(len(train))[:_COPIES]
    digit_changes: dict[str, Change] = {
        "Dimmed to half": lambda image: image // 2,
        "Inverted": lambda image: 255 - image,
        "Shifted by 1 to 3 pixels": _shifter(),
        "Transposed": np.transpose,
        "JPEG 75": _as_jpeg,
        "Binarised": _binarised,
        "Resized to 14×14 and back": lambda image: _resized(_resized(image, 14), SIDE),
    }
    tracers = _tracers(train)
    _recall("Digits among MNIST train", train, rows, digit_changes, tracers)
    _false_matches("MNIST test", test, tracers)
    _false_matches("MNIST test, binarised", _binarised(test), tracers)
    _false_matches("Both binarised", _binarised(test), _tracers(_binarised(train)))

    crops = _crops()
    known, unrelated = crops[::2], crops[1::2]
    photo_changes: dict[str, Change] = {
        "Resized to 48×48": lambda image: _resized(image, 48),
        "Mirrored": np.fliplr,
        "JPEG 75": _as_jpeg,
    }
    tracers = _tracers(known)
    title = f"{len(known)} colour crops of {_CROP}×{_CROP}"
    _recall(title, known, np.arange(len(known)), photo_changes, tracers)
    _false_matches("The crops between them", unrelated, tracers)


def _recall(
    title: str, known: Array, rows: Array, changes: Mapping[str, Change], tracers: dict[str, Tracer]
) -> None:
    print(f"\n| {title} | {' | '.join(tracers)} |\n|---|{'--:|' * len(tracers)}")
    for name, change in changes.items():
        copies = [change(image) for image in known[rows]]
        cells = [f"{np.mean(trace(copies) == rows):.1%}" for trace in tracers.values()]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def _false_matches(name: str, honest: Array, tracers: dict[str, Tracer]) -> None:
    cells = []
    for trace in tracers.values():
        start = time.perf_counter()
        count = np.count_nonzero(trace(list(honest)) >= 0)
        seconds = time.perf_counter() - start + getattr(trace, "seconds_to_hash", 0)
        cells.append(f"{count:,} in {duration(seconds)}")
    print(f"| False matches: {name} | {' | '.join(cells)} |", flush=True)


def _tracers(references: Array) -> dict[str, Tracer]:
    def by_audit(queries: list[Array]) -> Array:
        result = audit(np.stack(queries), references)
        return np.where(result.is_leak, result.rows, -1)

    if not find_spec("imagehash"):
        return {"audit": by_audit}
    return {"audit": by_audit, "An equal pHash (ImageHash)": _HashTracer(references)}


class _HashTracer:
    def __init__(self, references: Array) -> None:
        self._phash = import_module("imagehash").phash
        start = time.perf_counter()
        self._rows = {self._hash(image): row for row, image in enumerate(references)}
        self.seconds_to_hash = time.perf_counter() - start

    def __call__(self, queries: list[Array]) -> Array:
        return np.array([self._rows.get(self._hash(image), -1) for image in queries])

    def _hash(self, image: Array) -> bytes:
        return bytes(self._phash(Image.fromarray(image)).hash.tobytes())


def _crops() -> Array:
    """Every tile of the photos that ship with scikit-learn and matplotlib, flat ones too."""
    portrait = np.asarray(Image.open(str(get_sample_data("grace_hopper.jpg", asfileobj=False))))
    return np.stack(
        [
            photo[top : top + _CROP, left : left + _CROP]
            for photo in [*load_sample_images().images, portrait]
            for top in range(0, photo.shape[0] - _CROP + 1, _CROP)
            for left in range(0, photo.shape[1] - _CROP + 1, _CROP)
        ]
    )


def _shifter() -> Change:
    rng = np.random.default_rng(108)

    def shift(image: Array) -> Array:
        top, left = 3 + rng.choice([-3, -2, -1, 1, 2, 3], 2)
        return np.pad(image, 3)[top : top + SIDE, left : left + SIDE]

    return shift


def _as_jpeg(image: Array) -> Array:
    file = io.BytesIO()
    Image.fromarray(image).save(file, "JPEG", quality=75)
    return np.asarray(Image.open(file))


def _binarised(images: Array) -> Array:
    return np.asarray((images > 127) * np.uint8(255))


def _resized(image: Array, side: int) -> Array:
    return np.asarray(Image.fromarray(image).resize((side, side)))
