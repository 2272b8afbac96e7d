"""`convert_svm` beside scikit-learn, stock skl2onnx and Hummingbird, on one thread."""

import warnings
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from skl2onnx import to_onnx
from sklearn import datasets
from sklearn.base import is_classifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR
from threadpoolctl import threadpool_limits

from export.convert.svm import convert_svm
from runtime.contract import Array

from .measuring import duration, heading, race, row, run_python
from .stock import open_session

OURS, PEERS, HUMMINGBIRD = "convert_svm", ("scikit-learn", "stock skl2onnx"), "Hummingbird"
_BATCH, _LONE_ROWS, _MANY_ROWS = 1000, 100, 100_000
_PROGRAM = """
import sys, numpy
from runtime.sessions import import_onnxruntime
onnxruntime = import_onnxruntime()
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = 1
session = onnxruntime.InferenceSession(sys.argv[1], options)
shape = int(sys.argv[2]), session.get_inputs()[0].shape[1]
session.run(None, {"X": numpy.random.default_rng(0).standard_normal(shape, "float32")})
"""

Predict = Callable[[Array], Any]


def run(scratch: Path) -> None:
    with threadpool_limits(1):
        _speed()
        _memory(scratch)


def _generated(count: int, features: int, classes: int) -> tuple[Array, Array]:
    rows, labels = datasets.make_classification(
        count, features, n_informative=features // 2, n_classes=classes, random_state=0
    )
    return rows, labels


def _cases() -> Iterator[tuple[Any, ...]]:
    """A title, a model, rows and targets."""
    yield "Digits, SVC, 10 classes", SVC(), *datasets.load_digits(return_X_y=True)
    scaled = make_pipeline(StandardScaler(), SVC())
    yield "Breast cancer, scaler and SVC", scaled, *datasets.load_breast_cancer(return_X_y=True)
    yield "Generated, SVC, 2 classes", SVC(), *_generated(4000, 64, 2)
    yield "Generated, polynomial SVC, 5 classes", SVC(kernel="poly"), *_generated(3000, 256, 5)
    yield "Friedman 1, SVR", SVR(), *datasets.make_friedman1(3000, 64, random_state=0)


def _speed() -> None:
    names = [OURS, *PEERS, HUMMINGBIRD]
    print("\n### An SVM's time for a row\n")
    print(f"| | Features × vectors | Rows in a call | {' | '.join(names)} | Gain | Differ |")
    print("|---" + "|--:" * 8 + "|")
    for title, model, rows, targets in _cases():
        rows, known = rows.astype(np.float32), np.arange(len(rows)) % 4 > 0
        model.fit(rows[known], targets[known])
        entrants = _entrants(model, rows[known][:200])
        unseen = np.resize(rows[~known], (_BATCH, rows.shape[1]))
        differ = np.sum(~np.isclose(entrants[OURS](unseen)[0], model.predict(unseen), atol=1e-3))
        vectors, features = (model[-1] if hasattr(model, "steps") else model).support_vectors_.shape
        for batches in ([unseen], np.split(unseen[:_LONE_ROWS], _LONE_ROWS)):
            times = _times_for_a_row(entrants, batches)
            cells = [duration(times[name]) if name in times else "" for name in names]
            gain = min(times[peer] for peer in PEERS) / times[OURS]
            print(
                f"| {title} | {features} × {vectors:,} | {len(batches[0]):,} | "
                f"{' | '.join(cells)} | {gain:.1f}x | {differ} |",
                flush=True,
            )


def _times_for_a_row(entrants: dict[str, Predict], batches: list[Array]) -> dict[str, float]:
    # Each call to Hummingbird takes tens of milliseconds, so it makes only one.
    work = {name: batches[:1] if name == HUMMINGBIRD else batches for name in entrants}
    times = race({name: partial(_each, entrants[name], work[name]) for name in entrants})
    return {name: times[name] / sum(map(len, work[name])) for name in entrants}


def _each(predict: Predict, batches: list[Array]) -> None:
    for batch in batches:
        predict(batch)


def _entrants(model: Any, sample: Array) -> dict[str, Predict]:
    """The ONNX graphs compute labels and scores; scikit-learn and Hummingbird, only labels."""
    ours = open_session(convert_svm(model, sample))
    with warnings.catch_warnings(action="ignore"):
        options = {"zipmap": False} if is_classifier(model) else None
        stock = open_session(to_onnx(model, sample, options=options, target_opset=18))
        entrants: dict[str, Predict] = {
            OURS: lambda rows: ours.run(None, {"X": rows}),
            PEERS[0]: model.predict,
            PEERS[1]: lambda rows: stock.run(None, {"X": rows}),
        }
        if find_spec("hummingbird") and is_classifier(model):  # It has no SVR.
            import torch
            from hummingbird.ml import convert

            torch.set_num_threads(1)
            entrants[HUMMINGBIRD] = convert(model, "torch").predict
    return entrants


def _memory(scratch: Path) -> None:
    heading("A process that runs an SVM's graph once")
    for count, features, classes in ((4000, 64, 2), (20_000, 16, 26)):
        rows, labels = _generated(count, features, classes)
        model, path = SVC(C=0.3).fit(rows, labels), scratch / "svm.onnx"
        onnx.save(convert_svm(model, rows[:200].astype(np.float32)), path)
        title = f"{classes} classes, {features} × {len(model.support_):,}"
        for size in (_BATCH, _MANY_ROWS):
            cost = run_python("-c", _PROGRAM, path, str(size))
            kernel = 4 * size * len(model.support_) / 1e6
            row(f"{title}, {size:,} rows", cost, f"{kernel:,.0f} MB for the whole kernel")
