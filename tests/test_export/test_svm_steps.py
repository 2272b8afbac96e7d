"""`convert_svm` on the steps around an SVM, against scikit-learn, on rows outside its sample."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier, VotingClassifier
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer, TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import FeatureUnion, make_pipeline
from sklearn.preprocessing import (
    Binarizer,
    MaxAbsScaler,
    MinMaxScaler,
    OneHotEncoder,
    PowerTransformer,
    QuantileTransformer,
    StandardScaler,
)
from sklearn.svm import SVC, SVR, LinearSVC, LinearSVR, OneClassSVM

from export.convert.svm import convert_svm
from export.convert.svm.steps import skl2onnx_fallback, transformer_dispatch
from runtime.errors import CheckError, InputError
from svm_support import BINARY, CLASSES, ROWS, VALUES, WORDS, check, run

pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning")

VOCABULARY = [
    "cat",
    "dog",
    "Żółw",
    "привет",
    "straße",
    "café",
    "the",
    "of",
    "and",
    "not",
    "a",
    "I",
    "x2",
    "well-known",
    "don't",
]
RANDOM = np.random.default_rng(0)
TEXTS = np.array([" ".join(RANDOM.choice(VOCABULARY, 9)) for _ in range(80)], object)
GAPPY = np.where(RANDOM.random(ROWS.shape) < 0.15, np.nan, ROWS)


def odd_texts(seed):
    random = np.random.default_rng(seed)
    words = [*VOCABULARY, "ПрИвЕт", "CAFÉ", "żÓŁW", "Cat", "cats", "ca", "unheard", "STRAẞE", "猫"]
    gaps = [" ", " ", "  ", "\t", "\n \n", ", ", "-", "\u00a0 ", ""]
    texts = [
        "".join(random.choice(words) + random.choice(gaps) for _ in range(size))
        for size in range(30)
    ]
    return np.array(texts, object)


@settings(max_examples=25, phases=[Phase.generate])
@given(
    kind=st.sampled_from([CountVectorizer, TfidfVectorizer]),
    options=st.fixed_dictionaries(
        {
            "ngram_range": st.sampled_from([(1, 1), (1, 2), (2, 3)]),
            "binary": st.booleans(),
            "lowercase": st.booleans(),
        }
    ),
    tokens=st.sampled_from(
        [
            {},
            {"stop_words": "english"},
            {"analyzer": "char"},
            {"token_pattern": r"[\w']+"},
            {"token_pattern": r"\S+"},
        ]
    ),
    weights=st.sampled_from([{}, {"sublinear_tf": True}, {"use_idf": False, "norm": "l1"}]),
    seed=st.integers(0, 99),
)
def test_a_vectorizer_agrees_on_ordinary_and_odd_text(kind, options, tokens, weights, seed):
    if kind is TfidfVectorizer:
        steps = [kind(**options, **tokens, **weights)]
    else:
        steps = [kind(**options, **tokens), TfidfTransformer(**weights)]
    model = make_pipeline(*steps, LinearSVC()).fit(TEXTS, BINARY[:80])
    graph, texts = convert_svm(model, ["cat dog"]), odd_texts(seed)
    for rows in (texts, texts[:1]):
        np.testing.assert_allclose(
            run(graph, rows)["scores"], model.decision_function(rows), atol=1e-4
        )
    assert "StringNormalizer" not in {
        node.op_type for node in graph.graph.node
    }  # It needs a locale.


def test_a_capital_sigma_lowers_by_its_place():
    texts = np.array(["οδος σοφος", "οδοσ", "ΟΔΟΣ ΣΟΦΟΣ", "Σοφοσ οδοΣ"], object)
    model = make_pipeline(CountVectorizer(), LinearSVC()).fit(texts[:2], [0, 1])
    scores = run(convert_svm(model, texts[:2]), texts)["scores"]
    np.testing.assert_allclose(scores, model.decision_function(texts), atol=1e-4)
    with pytest.raises(InputError, match="Greek"):
        convert_svm(
            model.set_params(countvectorizer__analyzer="char").fit(texts, [0, 1] * 2), texts
        )


@pytest.mark.parametrize(
    "options",
    [
        {"stop_words": "english", "ngram_range": (1, 2)},
        {"vocabulary": ["cat", "dog", "not cat", "Café"]},
        {"token_pattern": r"\b[a-zA-Z]{3,}\b"},
    ],
)
def test_whole_words_agree_on_a_dotted_capital_i(options):
    texts = np.array([text.replace("the", "İcat").replace("of", "CAFÉİ") for text in TEXTS], object)
    model = make_pipeline(TfidfVectorizer(**options), LinearSVC()).fit(texts, BINARY[:80])
    scores = run(convert_svm(model, ["cat"]), texts)["scores"]
    np.testing.assert_allclose(scores, model.decision_function(texts), atol=1e-4)


def test_an_unknown_category_gets_no_class():
    model = make_pipeline(OneHotEncoder(), SVC()).fit(WORDS[:, None].astype(object), BINARY)
    rows = np.array([["bee"], ["elk"]], object)
    assert run(convert_svm(model, rows[:1]), rows)["label"].tolist() == [1, -1]


def test_vectorizers_in_a_union():
    parts = [
        ("words", TfidfVectorizer()),
        ("no", "drop"),
        ("letters", CountVectorizer(analyzer="char")),
    ]
    union = FeatureUnion(parts, transformer_weights={"letters": 0.1})
    check(make_pipeline(union, SVC()), np.append(TEXTS[:30], odd_texts(1)), CLASSES[:60])


@pytest.mark.parametrize("option", [{"analyzer": "char_wb"}, {"strip_accents": "ascii"}])
def test_an_option_that_does_not_convert_is_named(option):
    model = make_pipeline(TfidfVectorizer(**option), SVC()).fit(TEXTS, BINARY[:80])
    with pytest.raises(InputError, match=f"TfidfVectorizer.*{next(iter(option.values()))}"):
        convert_svm(model, TEXTS)


def test_the_parity_check_is_not_fooled_by_a_plain_sample_and_names_the_option(monkeypatch):
    def log_of_one_plus(node, tfidf, counts):
        return counts if tfidf.sublinear_tf else original(node, tfidf, counts)

    original = transformer_dispatch.add_term_weights
    monkeypatch.setattr(transformer_dispatch, "add_term_weights", log_of_one_plus)
    vectorizer = TfidfVectorizer(sublinear_tf=True, use_idf=False, max_features=50)
    model = make_pipeline(vectorizer, SVC()).fit(TEXTS, BINARY[:80])
    with pytest.raises(CheckError, match="disagrees is TfidfVectorizer, with sublinear_tf=True"):
        convert_svm(model, ["cat dog"])


def vote():
    members = [
        ("svm", make_pipeline(SimpleImputer(), CalibratedClassifierCV(SVC(), ensemble=False))),
        ("forest", RandomForestClassifier(10, random_state=0)),
    ]
    return VotingClassifier(members, voting="soft")


@pytest.mark.parametrize("fitted_on", [ROWS, GAPPY], ids=["whole", "gappy"])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_forest_sends_missing_values_its_own_way(fitted_on, dtype):
    check(vote(), np.vstack([fitted_on[:300], GAPPY[300:]]).astype(dtype), CLASSES)


def test_the_parity_check_tries_missing_values_that_the_sample_lacks(monkeypatch):
    def with_nan_going_right(*arguments, **keywords):
        model = inline(*arguments, **keywords)
        for field in (field for node in model.graph.node for field in node.attribute):
            if field.name == "nodes_missing_value_tracks_true":
                field.ints[:] = [0] * len(field.ints)
        return model

    inline = skl2onnx_fallback.inline_local_functions
    monkeypatch.setattr(skl2onnx_fallback, "inline_local_functions", with_nan_going_right)
    with pytest.raises(CheckError, match="RandomForestClassifier, on rows with missing values"):
        convert_svm(vote().fit(ROWS, CLASSES), ROWS[:20])


def test_one_vs_rest_breaks_a_tie_as_the_installed_scikit_learn_does():
    model = OneVsRestClassifier(LinearSVC(fit_intercept=False)).fit(ROWS, CLASSES)
    assert run(convert_svm(model, ROWS), ROWS[:1] * 0)["label"] == model.predict(ROWS[:1] * 0)


@pytest.mark.parametrize(
    ("model", "targets"),
    [
        (LinearSVC(), WORDS),
        (LinearSVC(fit_intercept=False), BINARY),
        (LinearSVR(max_iter=10**4, random_state=0), VALUES * 1e-4),
        (CalibratedClassifierCV(make_pipeline(StandardScaler(), LinearSVC())), CLASSES),
    ],
)
def test_linear_models(model, targets):
    check(model, ROWS, targets)


def test_a_fixed_threshold_needs_no_fit_of_its_own():
    model = FixedThresholdClassifier(SVC().fit(ROWS, BINARY), threshold=0.4)
    expected = model.estimator.decision_function(ROWS) >= 0.4
    np.testing.assert_array_equal(run(convert_svm(model, ROWS[:9]), ROWS)["label"], expected)


def test_a_clipping_scaler_clips_rows_beyond_its_fit():
    pytest.importorskip("sklearn", minversion="1.8")
    check(make_pipeline(MaxAbsScaler(clip=True), SVC()), np.r_[ROWS[:300], 3 * ROWS[300:]], CLASSES)


def test_a_sampler_does_nothing():
    from imblearn.over_sampling import SMOTE
    from imblearn.pipeline import make_pipeline

    check(make_pipeline(StandardScaler(), SMOTE(random_state=0), SVC()), ROWS, CLASSES == 0)


@pytest.mark.parametrize(
    ("model", "targets", "label"),
    [
        (SVC(), CLASSES, -1),
        (SVC(kernel="sigmoid", probability=True), WORDS, ""),
        (OneClassSVM(), CLASSES, -2),
        (SVR(), VALUES, np.nan),
        (make_pipeline(Binarizer(), LinearSVC()), CLASSES, -1),
        (make_pipeline(PowerTransformer(), SVC()), CLASSES, -1),
        (make_pipeline(MinMaxScaler(clip=True), SVC()), CLASSES, -1),
    ],
)
@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_row_that_scikit_learn_refuses_gets_no_plausible_answer(model, targets, label, value):
    graph, rows = convert_svm(model.fit(ROWS, targets), ROWS[:9]), ROWS[:2].copy()
    rows[1, 3] = value
    answers = run(graph, rows)
    np.testing.assert_equal(answers["label"][1], label)
    assert answers.pop("label")[0] == pytest.approx(model.predict(rows[:1])[0], abs=1e-3)
    for numbers in answers.values():
        assert (np.isnan(numbers[1]).all(), np.isnan(numbers[0]).any()) == (True, False)


def test_with_true_and_false_for_labels_such_a_row_fails_the_run():
    graph = convert_svm(SVC().fit(ROWS, BINARY == 1), ROWS[:9])
    with pytest.raises(Exception, match="out of data bounds"):
        run(graph, GAPPY)


def test_a_large_quantile_transformer_is_refused_at_once():
    model = make_pipeline(QuantileTransformer(n_quantiles=600), SVC()).fit(ROWS, CLASSES)
    with pytest.raises(InputError, match="lower n_quantiles"):
        convert_svm(model, ROWS)


def test_pandas_nullable_types():
    table = pd.DataFrame({"a": GAPPY[:, 0], "b": np.rint(GAPPY[:, 1]), "c": WORDS})
    table["c"] = table["c"].mask(table["a"].isna())
    numbers = make_pipeline(SimpleImputer(), StandardScaler())
    words = make_pipeline(SimpleImputer(missing_values=pd.NA, strategy="constant"), OneHotEncoder())
    model = make_pipeline(make_column_transformer((numbers, ["a", "b"]), (words, ["c"])), SVC())
    nullable = table.convert_dtypes()
    graph = convert_svm(model.fit(nullable, BINARY), nullable[:50])
    np.testing.assert_allclose(
        run(graph, table)["scores"], model.decision_function(nullable), atol=1e-3
    )


def test_a_polars_frame():
    import polars

    frame = polars.DataFrame({"a": ROWS[:, 0], "b": WORDS})
    steps = make_column_transformer((StandardScaler(), ["a"]), (OneHotEncoder(), ["b"]))
    model = make_pipeline(steps, SVC()).fit(frame, BINARY)
    answers = run(convert_svm(model, frame[:50]), pd.DataFrame(frame.to_dict(as_series=False)))
    np.testing.assert_allclose(answers["scores"], model.decision_function(frame), atol=1e-3)
