"""Each reader, and the runtime's commands as whole processes."""

import gzip
import io
import os
import struct
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from PIL import Image

from runtime.contract import PIXELS, SIDE, Array
from runtime.preprocess import to_bytes
from runtime.readers import read, stream

from .measuring import Cost, heading, race, row, run_python
from .scenes import in_shadow
from .workload import mnist

_ROWS, _PICTURES = 28_000, 2_000
_PHOTOGRAPHS, _CAMERA = 8, (4032, 3024)


def run(scratch: Path) -> None:
    digits = mnist("train")
    images = to_bytes(digits.images[:_ROWS]).reshape(-1, SIDE, SIDE)
    _write_files(scratch, images, digits.labels[:_ROWS])
    _time_readers(scratch)
    _time_photographs(scratch, images)
    _time_commands(scratch)


def _write_files(folder: Path, images: Array, labels: Array) -> None:
    names = ",".join(f"pixel{index}" for index in range(PIXELS))
    np.savetxt(body := io.BytesIO(), images.reshape(-1, PIXELS), "%d", ",")
    for name, copies in [("digits", 1), ("tenfold", 10)]:
        (folder / f"{name}.csv").write_bytes(f"{names}\n".encode() + body.getvalue() * copies)
        header = struct.pack(">4I", 0x803, len(images) * copies, SIDE, SIDE)
        (folder / f"{name}.idx").write_bytes(header + images.tobytes() * copies)
    (folder / "digits.idx.gz").write_bytes(gzip.compress((folder / "digits.idx").read_bytes(), 6))
    np.savez_compressed(folder / "digits.npz", images=images, labels=labels)
    np.save(folder / "digits.npy", images)
    (folder / "pictures").mkdir()
    for index, image in enumerate(images[:_PICTURES]):
        Image.fromarray(image).save(folder / f"pictures/{index}.png")
    cells = [{"bytes": path.read_bytes(), "path": path.name} for path in folder.glob("pictures/*")]
    pq.write_table(pa.table({"image": cells}), folder / "digits.parquet")


def _time_readers(folder: Path) -> None:
    def open_pictures(pictures: Path) -> object:
        return [np.asarray(Image.open(path)) for path in pictures.iterdir()]

    def open_parquet(path: Path) -> object:
        cells = pq.read_table(path)["image"].to_pylist()
        return [np.asarray(Image.open(io.BytesIO(cell["bytes"]))) for cell in cells]

    heading("Readers")
    for name, count, peer_name, peer in [
        ("digits.csv", _ROWS, "pandas.read_csv", pd.read_csv),
        (
            "digits.idx.gz",
            _ROWS,
            "gzip.decompress",
            lambda path: gzip.decompress(path.read_bytes()),
        ),
        ("digits.npz", _ROWS, "numpy.load", lambda path: dict(np.load(path))),
        ("digits.npy", _ROWS, "numpy.load", np.load),
        ("digits.parquet", _PICTURES, "pyarrow + Pillow", open_parquet),
        ("pictures", _PICTURES, "Pillow", open_pictures),
    ]:
        path = folder / name
        times = race({"ours": partial(read, path), "peer": partial(peer, path)}, rounds=3)
        against = f"{times['ours'] / times['peer']:.2f} of {peer_name}'s time"
        alone = run_python("-c", f"from runtime.readers import read; read({str(path)!r})")
        row(f"{name}, {count:,} images", Cost(times["ours"], alone.peak_bytes), against)


def _time_photographs(folder: Path, images: Array) -> None:
    rng = np.random.default_rng(0)
    (photographs := folder / "photographs").mkdir()
    for index, image in enumerate(images[:_PHOTOGRAPHS]):
        scene = np.asarray(in_shadow(image, rng).resize(_CAMERA))
        grain = rng.integers(-5, 6, (*scene.shape[:2], 1), np.int16)  # It sets the file's size.
        picture = Image.fromarray((scene + grain).clip(0, 255).astype(np.uint8))
        picture.save(photographs / f"{index}.jpg", quality=90)

    def decode_in_full() -> None:
        for path in photographs.iterdir():
            with Image.open(path) as picture:
                picture.load()

    def read_with(threads: int, pictures: Path) -> object:
        return list(stream(pictures, threads=threads))

    times = race({"ours": partial(read, photographs), "peer": decode_in_full}, rounds=3)
    against = f"{times['ours'] / times['peer']:.2f} of Pillow's full decode"
    row("a 12-megapixel JPEG to its digit", Cost(times["ours"] / _PHOTOGRAPHS), against)
    cores = os.cpu_count() or 1
    for name, path in [
        (f"{_PHOTOGRAPHS} such JPEGs", photographs),
        (f"{_PICTURES:,} PNGs of 28×28", folder / "pictures"),
    ]:
        costs = race({threads: partial(read_with, threads, path) for threads in (1, cores)}, 3)
        against = f"{costs[1] / costs[cores]:.2f} times as fast as on one"
        row(f"{name}, on {cores} threads", Cost(costs[cores]), against)


def _time_commands(folder: Path) -> None:
    heading("python -m runtime, on all cores")
    predict = "-m", "runtime", "predict", "--format", "csv"
    commands: dict[str, tuple[str | Path, ...]] = {
        "import": ("-c", "import numpy, onnxruntime, PIL.Image"),
        "predict one PNG": (*predict, folder / "pictures/0.png"),
        "read one PNG": ("-m", "runtime", "read", folder / "pictures/0.png"),
    }
    turns = [[run_python(*command) for command in commands.values()] for _ in range(20)]
    best = [min(costs, key=lambda cost: cost.seconds) for costs in zip(*turns, strict=True)]
    for name, cost in list(zip(commands, best, strict=True))[1:]:
        row(name, cost, f"{cost.seconds / best[0].seconds:.2f} of a bare import's time")
    row(f"predict {_PICTURES:,} PNGs", run_python(*predict, folder / "pictures"))
    for suffix in ("csv", "idx"):
        small, large = (
            run_python(*predict, folder / f"{name}.{suffix}") for name in ("digits", "tenfold")
        )
        growth = (large.peak_bytes or 0) / (small.peak_bytes or 1)
        row(f"predict {suffix.upper()}, {_ROWS:,} rows", small)
        row(f"predict {suffix.upper()}, {10 * _ROWS:,} rows", large, f"{growth:.2f} of that memory")
    for name in ("digits.npy", "digits.csv"):
        cost = run_python(*predict, "--model", "points", folder / name, rounds=3)
        row(f"predict {name[-3:].upper()}, {_ROWS:,} rows, points model", cost)
    row(
        f"evaluate NPZ, {_ROWS:,} rows",
        run_python("-m", "runtime", "evaluate", folder / "digits.npz"),
    )
    row("info", run_python("-m", "runtime", "info", rounds=3))
