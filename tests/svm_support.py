"""Rows for the tests of `convert_svm`, and the comparison with scikit-learn."""

import numpy as np
import onnx
from scipy.sparse import issparse
from sklearn.datasets import make_classification

from export.convert.svm import convert_svm
from export.convert.svm.graph.skl2onnx_adapter import open_session

METHODS = {"label": "predict", "scores": "decision_function", "probabilities": "predict_proba"}
ROWS, CLASSES = make_classification(600, 8, n_informative=5, n_classes=4, random_state=0)
WORDS, BINARY = np.array(["ant", "bee", "ćma", "dog"])[CLASSES], CLASSES % 2
VALUES = 2 * ROWS[:, 0] + np.sin(ROWS[:, 1])


def run(graph, rows):
    session = open_session(graph)
    if [entry.name for entry in session.get_inputs()] == ["X"]:
        feeds = {"X": rows.toarray() if issparse(rows) else np.asarray(rows)}
    else:
        feeds = {entry.name: rows[[entry.name]].to_numpy() for entry in session.get_inputs()}
    names = [output.name for output in session.get_outputs()]
    return dict(zip(names, session.run(None, feeds), strict=True))


def check(model, rows, targets, ties=0):
    """Fit on half of the rows, convert with a few of those, and compare on the other half."""
    half = np.shape(rows)[0] // 2
    model.fit(rows[:half], targets[:half])
    graph, unseen = convert_svm(model, rows[:10]), rows[half:]
    onnx.checker.check_model(graph, full_check=True)
    actual = run(graph, unseen)
    assert list(actual) == [output for output in METHODS if hasattr(model, METHODS[output])]
    for output, answer in actual.items():
        expected = getattr(model, METHODS[output])(unseen)
        assert answer.shape == expected.shape
        if expected.dtype.kind == "f":
            same = np.isclose(answer, expected, 1e-3, 1e-3 * max(expected.std(), 1))
        else:
            assert answer.dtype.kind == expected.dtype.kind.replace("U", "O")
            same = answer == expected
        assert np.sum(~same.reshape(len(same), -1).all(axis=1)) <= ties, output
    return graph
