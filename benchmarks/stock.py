"""The plain ensemble with its CNN and SVCs converted by torch.onnx and skl2onnx as they come."""

import warnings
from functools import cache
from typing import Any

from onnx import ModelProto
from skl2onnx import to_onnx
from sklearn.svm import SVC

from export.convert.tracing import trace
from export.data import default_files
from export.data.datasets import Dataset
from runtime.sessions import import_onnxruntime

from .plain import Array, PlainEnsemble


@cache
def default_plain() -> PlainEnsemble:
    """Fitted on the default inputs, as the shipped ensemble is."""
    folder = default_files.default_folder()
    train = Dataset.read(folder / default_files.TRAIN)
    return PlainEnsemble(folder / default_files.CHECKPOINT, train.images, train.labels)


def open_session(model: ModelProto) -> Any:
    onnxruntime = import_onnxruntime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model.SerializeToString(), options)


def stock_svc(svc: SVC) -> Any:
    """A session whose output `probabilities` is, in spite of its name, `decision_function`."""
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        example = svc.support_vectors_[:1].astype("float32")
        return open_session(to_onnx(svc, example, options={"zipmap": False}, target_opset=18))


class StockEnsemble(PlainEnsemble):
    def __init__(self, fitted: PlainEnsemble) -> None:
        vars(self).update(vars(fitted))
        self._cnn = open_session(trace(self.cnn, {"images": (1, 28, 28)}, ["features", "logits"]))
        self._svcs = stock_svc(self.blur_svc), stock_svc(self.feature_svc)

    def run_cnn(self, images: Array) -> list[Array]:
        return list(self._cnn.run(None, {"images": images}))

    def run_svcs(self, blurred: Array, features: Array) -> list[Array]:
        return [
            session.run(["probabilities"], {"X": rows})[0]
            for session, rows in zip(self._svcs, (blurred, features), strict=True)
        ]
