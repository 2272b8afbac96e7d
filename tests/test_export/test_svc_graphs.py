import numpy as np
import pytest
from onnx import load_from_string
from scipy.ndimage import gaussian_filter

from benchmarks.stock import open_session
from export.convert.finishing import finish
from export.models.ensemble.members import fit_blur_svc
from export.models.ensemble.svc_graphs import convert_blur_svc
from support import masks_of, unit, whole_digits


def run_ours(model, rows):
    graph = finish(convert_blur_svc(model), "svc")
    return open_session(load_from_string(graph)).run(["blur_scores"], {"images": rows})[0]


def clear_of_ties(svc, rows):
    margins = svc.set_params(decision_function_shape="ovo").decision_function(rows)
    svc.set_params(decision_function_shape="ovr")
    return np.abs(margins).min(axis=1) > 1e-4


@pytest.mark.parametrize("sigma", [0, 0.6, 1.5, 9])
def test_the_blur_is_scipys_even_at_the_border(sigma):
    images, labels = whole_digits(200)
    images = unit(np.roll(masks_of(images), (11, -9), axis=(1, 2)))
    model = fit_blur_svc(images[:100], labels[:100], sigma, c=10)
    blurred = np.array([gaussian_filter(image[0], sigma).ravel() for image in images[100:]])
    clear = clear_of_ties(model[-1], blurred)
    expected = model[-1].decision_function(blurred[clear])
    np.testing.assert_allclose(run_ours(model, images[100:][clear]), expected, atol=1e-4)


@pytest.mark.parametrize("sigma", [1.5, 4, 10])
def test_dropping_what_the_blur_erases_costs_no_more_than_rounding(sigma, monkeypatch):
    images, labels = whole_digits()
    images = unit(masks_of(images))
    model = fit_blur_svc(images[:500], labels[:500], sigma, c=100)

    def typical_error():
        gaps = run_ours(model, images[500:]) - model.decision_function(images[500:])
        return np.median(np.abs(gaps).max(axis=1))

    with_less = typical_error()
    monkeypatch.setattr("export.models.ensemble.svc_graphs._LEAST_GAIN", 0)
    assert with_less < 3 * typical_error()
