"""`python -m benchmarks.real_copies FOLDER`: the audit on real copies, beside a perceptual hash.

FOLDER holds any of these:

- `cifar-test.npz` and `cifar-train.npz`, with `images` and `labels`; and `cifar-pairs.csv`, with
  the `test_row,train_row` of ciFAIR's near duplicates.
- `eggs/`, a Roboflow export, where the names of one photo's copies agree up to `.rf.`.
- `omniglot-test.npz` and `omniglot-train.npz`, which share no drawing.
"""

import sys
from collections import defaultdict
from collections.abc import Iterable
from itertools import combinations
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.fft import dctn

from export.audit import SetAudit, audit
from runtime.contract import Array

from .measuring import duration, race

_HASH_RADIUS = 4  # Bits.


def perceptual_hashes(images: Iterable[Array]) -> Array:
    """N×64 signs, by the recipe of ImageHash's `phash`."""
    greys = [
        Image.fromarray(image).convert("L").resize((32, 32), Image.Resampling.LANCZOS)
        for image in images
    ]
    dct = dctn(np.array(greys, float), axes=(1, 2))[:, :8, :8].reshape(-1, 64)
    return np.asarray(np.where(dct > np.median(dct, axis=1, keepdims=True), 1, -1), np.float32)


def _by_hash(queries: Array, references: Array) -> Array:
    """For each query, the row with the closest hash within the radius, or -1."""
    theirs, rows = perceptual_hashes(references), []
    for ours in perceptual_hashes(queries):
        bits = (64 - theirs @ ours) / 2
        rows.append(bits.argmin() if bits.min() <= _HASH_RADIUS else -1)
    return np.array(rows)


def _by_audit(queries: Array, references: Array) -> Array:
    result = audit(queries, references)
    return np.where(result.is_leak, result.rows, -1)


def _row(name: str, counts: Iterable[object]) -> None:
    print(f"| {name} | {' | '.join(map(str, counts))} |", flush=True)


def _cifar(folder: Path) -> None:
    test, train = (dict(np.load(folder / f"cifar-{split}.npz")) for split in ("test", "train"))
    listed = np.unique(np.loadtxt(folder / "cifar-pairs.csv", int, delimiter=",", skiprows=1)[:, 0])
    found = [trace(test["images"], train["images"]) for trace in (_by_audit, _by_hash)]
    for label in np.unique(test["labels"]):
        own = listed[test["labels"][listed] == label]
        _row(f"ciFAIR's {len(own)} of {label}", ((rows[own] >= 0).sum() for rows in found))
    _row("Test images called leaks", ((rows >= 0).sum() for rows in found))
    crossing = ((rows >= 0) & (train["labels"][rows] != test["labels"]) for rows in found)
    _row("Of those, matched across classes", (each.sum() for each in crossing))
    times = race({"audit": lambda: audit(test["images"], train["images"])}, rounds=3)
    _row("Time on CIFAR as arrays", [duration(times["audit"]), ""])


def _eggs(folder: Path) -> None:
    result = audit(folder / "eggs")
    assert isinstance(result, SetAudit)
    files, by_photo = result.queries.files, defaultdict(list)
    for row, file in enumerate(files):
        by_photo[Path(file).name.partition(".rf.")[0]].append(row)
    ones, others = np.array(
        [pair for rows in by_photo.values() for pair in combinations(rows, 2)]
    ).T
    kept = np.where(result.is_leak, result.rows, np.arange(len(files)))
    hashes = perceptual_hashes(np.asarray(Image.open(file)) for file in files)
    bits = (hashes[ones] != hashes[others]).sum(axis=1)
    counts = (kept[ones] == kept[others]).sum(), (bits <= _HASH_RADIUS).sum()
    _row(f"The eggs' {len(ones)} cropped copies", counts)


def _omniglot(folder: Path) -> None:
    test, train = (np.load(folder / f"omniglot-{each}.npz")["images"] for each in ("test", "train"))
    counts = ((trace(test, train) >= 0).sum() for trace in (_by_audit, _by_hash))
    _row(f"Omniglot's {len(test)} letters, none a copy: false positives", counts)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    print(f"| | `audit` | pHash within {_HASH_RADIUS} bits |\n|---|--:|--:|")
    for name, measure in {"cifar": _cifar, "eggs": _eggs, "omniglot": _omniglot}.items():
        if any(Path(sys.argv[1]).glob(f"{name}*")):
            measure(Path(sys.argv[1]))
