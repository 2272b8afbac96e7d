"""`predict` on one thread beside its peers, each at its best batch size."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch
from threadpoolctl import threadpool_limits

from export import inputs
from export.datasets import Dataset
from runtime import Classifier
from runtime.bundle import SHIPPED
from runtime.preprocess import Array

from .measuring import Cost, heading, race, row
from .plain import PlainEnsemble
from .stock import StockEnsemble
from .workload import masks

STOCK = "stock torch.onnx + skl2onnx"
_IMAGES, _LONE_IMAGES = 2048, 200
_BATCH_SIZES = (16, 64, 256, _IMAGES)

Predict = Callable[[Array], Array]


def run(scratch: Path) -> None:
    torch.set_num_threads(1)
    folder = inputs.default_folder()
    train = Dataset.read(folder / inputs.TRAIN)
    plain = PlainEnsemble(folder / inputs.CHECKPOINT, train.images, train.labels)
    entrants: dict[str, Predict] = {
        "plain torch + scikit-learn": plain.predict,
        STOCK: StockEnsemble(plain).predict,
        **{f"tenpixels {name}": Classifier(name).predict for name in SHIPPED},
    }
    images, _ = masks("test", _IMAGES, seed=101)
    with threadpool_limits(1):
        sizes = {name: _best_size(predict, images) for name, predict in entrants.items()}
        heading("An image in a batch, one thread")
        _compare(entrants, images, sizes)
        heading("A lone image, one thread")
        _compare(entrants, images[:_LONE_IMAGES], dict.fromkeys(entrants, 1))


def _in_batches(predict: Predict, images: Array, size: int) -> None:
    for start in range(0, len(images), size):
        predict(images[start : start + size])


def _best_size(predict: Predict, images: Array) -> int:
    times = race({size: partial(_in_batches, predict, images, size) for size in _BATCH_SIZES}, 1)
    return min(times, key=times.__getitem__)


def _compare(entrants: dict[str, Predict], images: Array, sizes: dict[str, int]) -> None:
    times = race(
        {name: partial(_in_batches, entrants[name], images, sizes[name]) for name in sizes}
    )
    for name, seconds in times.items():
        batches = f", batches of {sizes[name]:,}" if sizes[name] > 1 else ""
        row(name + batches, Cost(seconds / len(images)), f"{times[STOCK] / seconds:.1f}x stock")
