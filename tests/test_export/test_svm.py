"""`convert_svm` against scikit-learn, on rows that its parity check has not seen."""

from dataclasses import replace

import numpy as np
import onnx
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_matrix
from skl2onnx import to_onnx
from sklearn import ensemble
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import ColumnTransformer, make_column_transformer
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import RFE, SelectKBest, f_regression
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import (
    FixedThresholdClassifier,
    GridSearchCV,
    RandomizedSearchCV,
    TunedThresholdClassifierCV,
)
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.multioutput import MultiOutputRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    Normalizer,
    OneHotEncoder,
    OrdinalEncoder,
    StandardScaler,
)
from sklearn.svm import SVC, SVR, NuSVC, NuSVR, OneClassSVM

from export.convert.svm import convert_svm
from export.convert.svm.decision import svm_outputs
from export.convert.svm.steps import transformer_dispatch
from runtime.errors import CheckError, InputError
from support import python
from svm_support import BINARY, CLASSES, ROWS, VALUES, WORDS, check, run

pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning")  # For probability=True.

UNSCALED = ROWS * np.logspace(-2, 4, 8) + np.logspace(0, 5, 8)
KERNELS = st.sampled_from(["rbf", "linear", "poly", "sigmoid"])


def is_float32(graph):
    return graph.graph.output[-1].type.tensor_type.elem_type == onnx.TensorProto.FLOAT


@settings(max_examples=30, derandomize=True, deadline=None)
@given(
    kind=st.sampled_from([SVC, NuSVC]),
    kernel=KERNELS,
    classes=st.integers(2, 7),
    scale=st.sampled_from([1e-3, 1, 3]),
    offset=st.sampled_from([0, 1000]),
    relabel=st.sampled_from([lambda y: 7 * y - 9, lambda y: y * 1.0, lambda y: y.astype(str)]),
    form=st.sampled_from([np.float32, np.float64, csr_matrix]),
    options=st.sampled_from(
        [{}, {"break_ties": True}, {"decision_function_shape": "ovo"}, {"probability": True}]
    ),
    seed=st.integers(0, 1000),
)
def test_classifiers(kind, kernel, classes, scale, offset, relabel, form, options, seed):
    random = np.random.default_rng(seed)
    labels = np.arange(200) % classes
    rows = scale * random.normal(random.normal(size=(classes, 6))[labels])
    rows[-20:] *= 5  # Far from anything in the fit.
    rows += offset if kernel == "rbf" else 0  # libsvm fits the others slowly on such rows.
    model = kind(kernel=kernel, class_weight="balanced", random_state=0, **options)
    graph = check(model, form(rows), relabel(labels), ties=1)
    assert {node.domain for node in graph.graph.node} == {""}


@settings(max_examples=25, derandomize=True, deadline=None)
@given(
    kind=st.sampled_from([SVR, NuSVR, OneClassSVM]),
    kernel=KERNELS,
    degree=st.integers(1, 5),
    offset=st.sampled_from([0, 1e6]),
    form=st.sampled_from([np.float32, np.float64, csr_matrix]),
)
def test_regressors_and_novelty(kind, kernel, degree, offset, form):
    check(kind(kernel=kernel, degree=degree, coef0=0.5), form(ROWS / 2), VALUES + offset, ties=1)


def scaled(model):
    return make_pipeline(StandardScaler(), model)


MEMBERS = [("svc", scaled(SVC())), ("nu", NuSVC()), ("linear", LogisticRegression())]
GAPS = np.where(np.arange(ROWS.size).reshape(ROWS.shape) % 13, ROWS, np.nan)
CASES = {
    "truth values": (SVC(), ROWS, BINARY == 1),
    "lists": (SVC(), ROWS.tolist(), CLASSES.tolist()),
    "no support vectors": (SVR(epsilon=100), csr_matrix(ROWS), VALUES),
    "degree zero": (SVC(kernel="poly", degree=0), ROWS, CLASSES),
    "a subclass": (type("Mine", (SVC,), {})(), ROWS, CLASSES),
    "blocks by class": (SVC(), ROWS, np.arange(600) % 40),
    "very many classes": (SVC(kernel="linear"), ROWS, np.arange(600) % 130),
    "a scaler": (scaled(SVC()), UNSCALED.astype(np.float32), CLASSES),
    "steps": (
        make_pipeline(
            SimpleImputer(add_indicator=True), SelectKBest(f_regression, k=9), PCA(4), SVR()
        ),
        GAPS,
        VALUES,
    ),
    "elimination": (RFE(SVC(kernel="linear"), n_features_to_select=4), ROWS, CLASSES),
    "normalised": (make_pipeline(Normalizer("max"), SVC()), ROWS * (CLASSES > 0)[:, None], BINARY),
    "numbers as categories": (
        make_pipeline(OneHotEncoder(handle_unknown="ignore"), SVC()),
        np.r_[GAPS[:300].round(), (GAPS[300:] * 2).round() / 2],
        CLASSES,
    ),
    "rare categories": (
        make_pipeline(OneHotEncoder(handle_unknown="infrequent_if_exist", min_frequency=9), SVC()),
        ROWS.round(),
        CLASSES,
    ),
    "missing categories": (
        make_pipeline(SimpleImputer(strategy="most_frequent"), OrdinalEncoder(), SVC()),
        pd.DataFrame({"word": np.where(BINARY, WORDS.astype(object), np.nan), "count": CLASSES}),
        CLASSES,
    ),
    "texts": (
        make_pipeline(TfidfVectorizer(ngram_range=(1, 2)), SVC()),
        np.array([f"The {a} a {b}é Ćma" for a, b in zip(WORDS, WORDS[::-1], strict=True)], object),
        BINARY,
    ),
    "grid search": (GridSearchCV(scaled(SVC()), {"svc__C": [1, 9]}, cv=2), UNSCALED, WORDS),
    "random search": (RandomizedSearchCV(SVR(), {"C": [1, 9]}, n_iter=2, cv=2), ROWS, VALUES),
    "one-vs-rest": (OneVsRestClassifier(SVC(probability=True, random_state=0)), ROWS, WORDS),
    "several labels": (OneVsRestClassifier(SVC()), ROWS, np.c_[BINARY, CLASSES > 1]),
    "one-vs-one": (OneVsOneClassifier(SVC()), ROWS, CLASSES),
    "threshold": (FixedThresholdClassifier(SVC(), threshold=0.4, pos_label=0), ROWS, BINARY),
    "tuned threshold": (TunedThresholdClassifierCV(SVC(), cv=2, thresholds=9), ROWS, BINARY),
    "binary one-vs-rest": (
        OneVsRestClassifier(SVC(probability=True, random_state=0)),
        ROWS,
        BINARY,
    ),
    "binary one-vs-one": (OneVsOneClassifier(SVC()), ROWS, BINARY),
    "binary boosting": (ensemble.AdaBoostClassifier(SVC(C=300), n_estimators=3), ROWS, BINARY),
    "frozen": (CalibratedClassifierCV(FrozenEstimator(SVC().fit(ROWS, BINARY))), ROWS, BINARY),
    "voting": (ensemble.VotingClassifier(MEMBERS), ROWS, WORDS),
    "stacking": (ensemble.StackingClassifier(MEMBERS, cv=2, passthrough=True), ROWS, BINARY),
    "bagging": (ensemble.BaggingClassifier(SVC(), 3, max_features=6, random_state=0), ROWS, WORDS),
    "boosting": (ensemble.AdaBoostClassifier(SVC(C=300), n_estimators=3), ROWS, WORDS),
    "stock wrapper": (ensemble.VotingRegressor([("a", SVR()), ("b", Ridge())]), ROWS, VALUES),
    "several targets": (MultiOutputRegressor(scaled(SVR())), UNSCALED, np.c_[VALUES, -VALUES]),
}


@pytest.mark.parametrize("case", CASES)
def test_what_users_bring(case):
    graph = check(*CASES[case])
    assert not [node for node in graph.graph.node if node.op_type.startswith("SVM")]


@pytest.mark.parametrize("labels", [BINARY, WORDS], ids=["two", "four"])
@pytest.mark.parametrize("method", ["sigmoid", "isotonic", "temperature"])
def test_calibration(method, labels):
    if method == "temperature":
        pytest.importorskip("sklearn", minversion="1.8")
    check(CalibratedClassifierCV(scaled(SVC()), method=method, cv=2), UNSCALED, labels, ties=1)


def test_float32_is_kept_where_it_is_exact_enough():
    assert is_float32(check(SVC(), ROWS, CLASSES))
    assert is_float32(check(SVC(), ROWS.astype(np.float32) + 1000, CLASSES))


@pytest.mark.parametrize(
    ("gamma", "rows"),
    [(1e-5, UNSCALED), (1e-7, ROWS), (30, ROWS)],
    ids=["unscaled", "flat", "sharp"],
)
def test_float64_is_taken_where_float32_is_not(gamma, rows):
    graph = check(SVC(gamma=gamma), rows.astype(np.float32), np.arange(600) % 2)
    assert not is_float32(graph)


def test_tied_votes_go_to_the_first_class():
    model = SVC(kernel="linear").fit(ROWS, np.arange(600) % 5)
    labels = run(convert_svm(model, ROWS[:1]), ROWS)["label"]
    assert np.sum(labels != model.decision_function(ROWS).argmax(axis=1)) > 10
    np.testing.assert_array_equal(labels, model.predict(ROWS))


def test_a_table_of_numbers_is_one_input():
    table = pd.DataFrame(ROWS, columns=list("abcdefgh"))
    steps = [("some", StandardScaler(), ["c", "a"])]
    columns = ColumnTransformer(steps, remainder="passthrough", transformer_weights={"some": 2})
    model = make_pipeline(columns, SVC())
    assert [entry.name for entry in check(model, table, CLASSES).graph.input] == ["X"]
    with pytest.raises(InputError, match="those of the fit, in order"):
        convert_svm(model, table[list("hgfedcba")])


def test_a_table_with_text_has_an_input_for_each_column_that_is_read():
    table = pd.DataFrame(
        {"size (cm)": VALUES, "add": CLASSES, "pet": WORDS, "odd": BINARY == 1, "label": CLASSES}
    )
    table.loc[::7, "pet"] = np.nan
    columns = make_column_transformer(
        (StandardScaler(), ["add", "size (cm)"]),
        (make_pipeline(SimpleImputer(strategy="most_frequent"), OneHotEncoder()), ["pet"]),
        (OneHotEncoder(), ["odd"]),
    )
    graph = check(make_pipeline(columns, SVC()), table, CLASSES)
    assert [entry.name for entry in graph.graph.input] == list(table)[:4]


def test_whole_numbers_go_in_as_float64():
    model = SVC().fit((ROWS * 9).astype(int), CLASSES, sample_weight=1 + BINARY)
    labels = run(convert_svm(model, (ROWS * 9).astype(int)), ROWS * 9)["label"]
    np.testing.assert_array_equal(labels, model.predict(ROWS * 9))


def test_no_step_holds_the_kernel_with_every_support_vector():
    model = SVR(epsilon=0).fit(ROWS, VALUES)
    graph = onnx.shape_inference.infer_shapes(convert_svm(model, ROWS)).graph
    widths = [tensor.type.tensor_type.shape.dim[-1].dim_value for tensor in graph.value_info]
    assert 100 < max(widths) <= 256 < len(model.support_) / 2


class Cautious(SVC):
    def predict(self, rows):
        return np.minimum(super().predict(rows), 2)


@pytest.mark.parametrize(
    ("model", "sample", "cause"),
    [
        (SVC(), ROWS, "SVC is not fitted"),
        ("model.pkl", ROWS, "fitted scikit-learn estimator, not str"),
        (SVC(kernel="precomputed").fit(ROWS @ ROWS.T, BINARY), ROWS, "a precomputed kernel"),
        (scaled(SVC(kernel=np.inner)).fit(ROWS, BINARY), ROWS, "a callable kernel"),
        (Cautious().fit(ROWS, CLASSES), ROWS, "Cautious has a predict of its own"),
        (LogisticRegression().fit(ROWS, CLASSES), ROWS, "LogisticRegression holds none of SVC"),
        (make_pipeline(FunctionTransformer(np.sin), SVR()).fit(ROWS, VALUES), ROWS, "FunctionTra"),
        (SVR().fit(ROWS, VALUES), ROWS[:0], "empty"),
        (SVR().fit(ROWS, VALUES), ROWS[0], "rows × features"),
        (SVR().fit(ROWS, VALUES), [[1, 2], [3]], "fails on the sample"),
        (SVR().fit(ROWS, VALUES), ROWS[:, :3], "has 3 features"),
        (SVR().fit(ROWS, VALUES), GAPS[1:], "NaN"),
    ],
)
def test_refusals_name_their_cause(model, sample, cause):
    with pytest.raises(InputError, match=cause):
        convert_svm(model, sample)


@pytest.mark.parametrize("step", ["add_margins", "add_votes", "add_scores", "add_coupling"])
def test_a_graph_that_disagrees_is_never_returned(step, monkeypatch):
    right = getattr(svm_outputs, step)
    factor = -1.0 if step == "add_votes" else 1.01
    monkeypatch.setattr(
        svm_outputs, step, lambda node, *rest: node("Mul", right(node, *rest), [factor])
    )
    with pytest.raises(CheckError, match="even in float64"):
        convert_svm(SVC(probability=True, random_state=0).fit(ROWS[:99], CLASSES[:99]), ROWS[:99])


def test_a_step_that_errs_only_beyond_the_sample_fails_the_parity_check(monkeypatch):
    def without_signs(node, norm, rows):
        return add_normalizer(node, norm, replace(rows, name=node("Abs", rows.name)))

    add_normalizer = transformer_dispatch._add_normalizer
    monkeypatch.setattr(transformer_dispatch, "_add_normalizer", without_signs)
    model = make_pipeline(Normalizer("max"), SVC()).fit(abs(ROWS), CLASSES)
    with pytest.raises(CheckError, match="rows made up"):
        convert_svm(model, abs(ROWS[:20]))


def test_a_row_on_the_boundary_does_not_fail_the_parity_check():
    model = SVC(kernel="linear").fit(ROWS, BINARY)
    [normal] = model.coef_
    on_boundary = ROWS - np.outer(model.decision_function(ROWS), normal) / (normal @ normal)
    graph = convert_svm(model, on_boundary)
    assert is_float32(graph)
    assert np.any(run(graph, on_boundary)["label"] != model.predict(on_boundary))


def test_skl2onnx_is_left_as_it_was():
    model = SVR().fit(ROWS, VALUES)
    assert convert_svm(model, ROWS) == convert_svm(model, ROWS)
    assert to_onnx(model, ROWS.astype(np.float32)).graph.node[0].op_type == "SVMRegressor"


def test_it_needs_neither_torch_nor_the_command_lines_libraries(tmp_path):
    program = """
import sys
from sklearn.svm import SVC
from export.convert.svm import convert_svm
convert_svm(SVC().fit([[0], [1]], [0, 1]), [[0.2]])
print({"torch", "matplotlib", "PIL", "pooch", "tqdm"} & set(sys.modules))
"""
    done = python("-c", program, cwd=tmp_path)
    assert done.stdout == "set()\n", done.stderr
