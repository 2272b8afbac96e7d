"""`predict` on one thread beside its peers, each at its best batch size."""

import warnings
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from export.convert.svm import convert_svm
from export.convert.tracing import trace
from runtime import Classifier
from runtime.contract import Array

from .measuring import Cost, heading, race, row
from .stock import StockEnsemble, default_plain, open_session, stock_svc
from .workload import masks, models

STOCK = "stock torch.onnx + skl2onnx"
_IMAGES, _LONE_IMAGES = 2048, 200
_BATCH_SIZES = (16, 64, 256, _IMAGES)
_DENSE_FLOPS = 8.4e6  # The ensemble's arithmetic for an image, done plainly.

Predict = Callable[[Array], object]


def run(scratch: Path) -> None:
    torch.set_num_threads(1)
    plain = default_plain()
    entrants: dict[str, Predict] = {
        "plain torch + scikit-learn": plain.predict,
        STOCK: StockEnsemble(plain).predict,
        **{name: Classifier(model).predict for name, model in models(scratch).items()},
    }
    images, _ = masks("test", _IMAGES, seed=101)
    with threadpool_limits(1):
        heading("An image in a batch, one thread")
        _compare(entrants, images)
        _dense_floor()
        heading("A lone image, one thread")
        _compare(entrants, images[:_LONE_IMAGES], size=1)
        heading("The feature SVC alone, an image in a batch")
        _compare(_svcs(), plain.look(images)[0])


def _svcs() -> dict[str, Predict]:
    svc = default_plain().feature_svc
    stock = stock_svc(svc)
    ours = open_session(convert_svm(svc, svc.support_vectors_.astype(np.float32)))
    entrants: dict[str, Predict] = {
        "scikit-learn": svc.decision_function,
        STOCK: lambda rows: stock.run(None, {"X": rows}),
        "our converter": lambda rows: ours.run(None, {"X": rows}),
    }
    if find_spec("hummingbird"):
        with warnings.catch_warnings(action="ignore"):
            from hummingbird.ml import convert

            entrants["Hummingbird on torch, labels only"] = convert(svc, "torch").predict
    return entrants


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
    times = race({size: partial(_in_batches, predict, images, size) for size in _BATCH_SIZES}, 2)
    return min(times, key=times.__getitem__)


def _compare(entrants: dict[str, Predict], images: Array, size: int | None = None) -> None:
    sizes = {name: size or _best_size(predict, images) for name, predict in entrants.items()}
    times = race(
        {name: partial(_in_batches, entrants[name], images, sizes[name]) for name in sizes}, 15
    )
    for name, seconds in times.items():
        batches = f", batches of {sizes[name]:,}" if sizes[name] > 1 else ""
        row(name + batches, Cost(seconds / len(images)), f"{times[STOCK] / seconds:.1f}x stock")
