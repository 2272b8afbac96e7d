"""`predict` on one thread beside its peers, each at its best batch size."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from sklearn.datasets import load_digits
from threadpoolctl import threadpool_limits

from export.convert.tracing import trace
from runtime import Classifier
from runtime.contract import Array
from runtime.pictures import read_digits

from .measuring import Cost, heading, race, row
from .stock import StockEnsemble, default_plain, open_session
from .workload import masks, mnist, models

STOCK = "stock torch.onnx + skl2onnx"
_IMAGES, _LONE_IMAGES, _MANY = 1024, 200, 16_384
_BATCH_SIZES = (16, 64, 256, _IMAGES)
_DENSE_FLOPS = 8.4e6  # The ensemble's arithmetic for an image, done plainly.

Predict = Callable[[Array], object]


def run(scratch: Path) -> None:
    torch.set_num_threads(1)
    plain = default_plain()
    stock = StockEnsemble(plain).predict
    ours = {name: Classifier(model).predict for name, model in models(scratch).items()}
    on_masks = {"plain torch + scikit-learn": plain.predict, STOCK: stock, **ours}
    del on_masks["digits"]
    on_digits = {STOCK: stock, "digits": ours["digits"], "auto": ours["auto"]}
    sets = [
        ("mask", on_masks, masks("test", _IMAGES, seed=101)[0]),
        ("whole digit", on_digits, mnist("test").images[:_IMAGES]),
        ("digit from outside MNIST", on_digits, _other_digits()),
    ]
    with threadpool_limits(1):
        for noun, entrants, images in sets:
            heading(f"A {noun} in a batch, one thread")
            _compare(entrants, images)
            heading(f"A lone {noun}, one thread")
            _compare(entrants, images[:_LONE_IMAGES], size=1)
        heading("The processor's limit")
        _dense_floor()
    _two_threads()


def _other_digits() -> Array:
    """scikit-learn's 8×8 digits on MNIST's grid. The gate passes most of these on to `digits`."""
    levels = np.rint(load_digits().images * 255 / 16).astype(np.uint8)
    grids, _ = read_digits([*map(Image.fromarray, levels)])
    return np.asarray(grids[grids.any(axis=(1, 2))][:_IMAGES, None] / 255, np.float32)


def _two_threads() -> None:
    heading(f"An image in a batch of {_MANY:,}, two threads")
    sparse, whole = masks("train", _MANY, seed=107)[0], mnist("train").images[:_MANY]
    for name, images in [("points", sparse), ("ensemble", sparse), ("digits", whole)]:
        calls = {n: partial(Classifier(name, threads=n).predict, images) for n in (1, 2)}
        times = race(calls, rounds=2)
        row(name, Cost(times[2] / _MANY), f"{times[1] / times[2]:.2f}x one thread")


def _dense_floor() -> None:
    side = 1024
    session = open_session(trace(torch.nn.Linear(side, side).eval(), {"x": (side,)}, ["y"]))
    multiply = partial(session.run, None, {"x": np.ones((side, side), np.float32)})
    rate = 2 * side**3 / race({"": multiply}, 20)[""]
    row(
        "the ensemble's dense arithmetic",
        Cost(_DENSE_FLOPS / rate),
        f"at onnxruntime's SGEMM rate, {rate / 1e9:.0f} GFLOP/s",
    )


def _in_batches(predict: Predict, images: Array, size: int) -> None:
    for start in range(0, len(images), size):
        predict(images[start : start + size])


def _best_size(predict: Predict, images: Array) -> int:
    times = race({size: partial(_in_batches, predict, images, size) for size in _BATCH_SIZES}, 1)
    return min(times, key=times.__getitem__)


def _compare(entrants: Mapping[str, Predict], images: Array, size: int | None = None) -> None:
    sizes = {name: size or _best_size(predict, images) for name, predict in entrants.items()}
    times = race(
        {name: partial(_in_batches, entrants[name], images, sizes[name]) for name in sizes}, 7
    )
    for name, seconds in times.items():
        batches = f", batches of {sizes[name]:,}" if sizes[name] > 1 else ""
        row(name + batches, Cost(seconds / len(images)), f"{times[STOCK] / seconds:.1f}x stock")
