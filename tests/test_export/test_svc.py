import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from onnx import load_from_string
from scipy.ndimage import gaussian_filter
from sklearn.svm import SVC

from benchmarks.stock import open_session, stock_svc
from export.convert.finishing import finish
from export.convert.svc import convert_svc
from export.models.ensemble.members import fit_blur_svc
from runtime import InputError
from support import masks_of, unit, whole_digits


def run_ours(model, rows):
    graph = finish(convert_svc(model, "rows", rows.shape[1:], "scores"), "svc")
    return open_session(load_from_string(graph)).run(["scores"], {"rows": rows})[0]


def clear_of_ties(svc, rows):
    margins = svc.set_params(decision_function_shape="ovo").decision_function(rows)
    svc.set_params(decision_function_shape="ovr")
    return np.abs(margins).min(axis=1) > 1e-4


@settings(max_examples=20)
@given(
    c=st.sampled_from([0.1, 1, 10, 1000]),
    gamma=st.sampled_from(["scale", "auto", 0.005, 0.1]),
    sizes=st.lists(st.integers(1, 40), min_size=3, max_size=10),
    offset=st.sampled_from([0, 100]),
    seed=st.integers(0, 1000),
)
def test_our_converter_matches_scikit_learn_and_the_stock_one(c, gamma, sizes, offset, seed):
    rng = np.random.default_rng(seed)
    centres = rng.normal(offset, 1, (len(sizes), 12))
    labels = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    svc = SVC(C=c, gamma=gamma).fit(rng.normal(centres[labels]).astype(np.float32), labels)
    unseen = rng.normal(centres[rng.integers(len(sizes), size=200)]).astype(np.float32)
    unseen = unseen[clear_of_ties(svc, unseen)]
    assert len(unseen) > 100
    ours = run_ours(svc, unseen)
    np.testing.assert_allclose(ours, svc.decision_function(unseen), atol=2e-4)
    stock = stock_svc(svc).run(["probabilities"], {"X": unseen})[0]
    np.testing.assert_allclose(ours, stock, atol=2e-4)


@pytest.mark.parametrize("sigma", [0, 0.6, 1.5, 9])
def test_the_blur_is_scipys_even_at_the_border(sigma):
    images, labels = whole_digits(200)
    images = unit(np.roll(masks_of(images), (11, -9), axis=(1, 2)))
    model = fit_blur_svc(images[:100], labels[:100], sigma, c=10)
    blurred = np.array([gaussian_filter(image[0], sigma).ravel() for image in images[100:]])
    clear = clear_of_ties(model[-1], blurred)
    expected = model[-1].decision_function(blurred[clear])
    np.testing.assert_allclose(run_ours(model, images[100:][clear]), expected, atol=1e-4)


@pytest.mark.parametrize(("kernel", "classes"), [("poly", 3), ("rbf", 2)])
def test_other_svcs_are_refused(kernel, classes):
    rows = np.eye(6, dtype=np.float32)
    with pytest.raises(InputError, match="RBF SVC of three or more"):
        run_ours(SVC(kernel=kernel).fit(rows, np.arange(6) % classes), rows)


@pytest.mark.parametrize("sigma", [1.5, 4, 10])
def test_dropping_what_the_blur_erases_costs_no_more_than_rounding(sigma, monkeypatch):
    images, labels = whole_digits()
    images = unit(masks_of(images))
    model = fit_blur_svc(images[:500], labels[:500], sigma, c=100)

    def typical_error():
        gaps = run_ours(model, images[500:]) - model.decision_function(images[500:])
        return np.median(np.abs(gaps).max(axis=1))

    with_less = typical_error()
    monkeypatch.setattr("export.convert.svc._LEAST_GAIN", 0)
    assert with_less < 3 * typical_error()
