"""`convert_svm`'s float32 graphs, in engines that have no SVM operator."""

import numpy as np
import onnx
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import make_classification
from sklearn.ensemble import BaggingClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR, NuSVC, OneClassSVM

from export.convert.svm import convert_svm

METHODS = {"label": "predict", "scores": "decision_function", "probabilities": "predict_proba"}
ROWS, CLASSES = make_classification(650, 8, n_informative=5, n_classes=4, random_state=0)
CASES = {
    **{
        kernel: (SVC(kernel=kernel), 3 * CLASSES - 2)
        for kernel in ("rbf", "linear", "poly", "sigmoid")
    },
    "two classes": (NuSVC(), CLASSES > 1),
    "many classes": (SVC(), np.arange(650) % 26),
    "regressor": (SVR(), ROWS[:, 0] ** 2),
    "novelty": (OneClassSVM(nu=0.2), CLASSES),
    "coupling": (SVC(probability=True, random_state=0), CLASSES),
    "coupling of two": (SVC(probability=True, random_state=0), CLASSES % 2),
    "scaler": (make_pipeline(StandardScaler(), SVC()), CLASSES),
    "calibration": (CalibratedClassifierCV(SVC(), cv=2), CLASSES),
    "one-vs-rest": (OneVsRestClassifier(SVC()), CLASSES),
    "bagging": (BaggingClassifier(SVC(), 3, random_state=0), CLASSES),
}


def in_openvino(path, rows, outputs):
    openvino = pytest.importorskip("openvino")
    answers = openvino.compile_model(path, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})(rows)
    return [answers[output] for output in outputs]


def in_cv2(path, rows, outputs):
    net = pytest.importorskip("cv2").dnn.readNetFromONNX(path)
    net.setInput(rows)
    return net.forward(outputs)


@pytest.mark.filterwarnings("ignore::FutureWarning")  # For probability=True.
@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("engine", [in_openvino, in_cv2])
def test_the_engine_answers_as_scikit_learn(engine, case, tmp_path):
    model, targets = CASES[case]
    rows, path = ROWS.astype(np.float32), str(tmp_path / "svm.onnx")
    graph = convert_svm(model.fit(rows[:600], targets[:600]), rows[:20])
    onnx.save(graph, path)
    outputs = [output.name for output in graph.graph.output]
    for unseen in (rows[600:], rows[-1:]):
        for output, answer in zip(outputs, engine(path, unseen, outputs), strict=True):
            expected = getattr(model, METHODS[output])(unseen).astype(float)
            np.testing.assert_allclose(answer.reshape(expected.shape), expected, 1e-3, 1e-3)


@pytest.mark.parametrize("engine", [in_openvino, in_cv2])
def test_a_row_with_nan_gets_no_class(engine, tmp_path):
    rows, path = ROWS.astype(np.float32), str(tmp_path / "svm.onnx")
    onnx.save(convert_svm(model := SVC().fit(rows, CLASSES), rows[:20]), path)
    rows[1, 0] = np.nan
    label, _ = engine(path, rows[:2], ["label", "scores"])
    assert label.ravel().tolist() == [model.predict(rows[:1])[0], -1]
