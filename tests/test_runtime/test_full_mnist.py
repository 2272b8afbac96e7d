"""The shipped models' accuracy targets. These need MNIST itself."""

import numpy as np
import pytest

from runtime import Classifier
from runtime.readers import read
from runtime.scoring import Reliability
from support import masks_of


@pytest.fixture(scope="module")
def test_set(mnist_folder):
    return read(mnist_folder, "test")


def score(classifier, images, labels):
    probabilities, reliability = classifier.predict_proba(images), Reliability()
    hits = probabilities.argmax(axis=1) == labels
    reliability.add(probabilities.max(axis=1), hits)
    return hits.mean(), reliability.error


def test_the_ensemble_on_fresh_masks(test_set):
    classifier = Classifier("ensemble")
    images = np.concatenate([masks_of(test_set.images, seed=seed) for seed in range(3)])
    accuracy, calibration_error = score(classifier, images, np.tile(test_set.labels, 3))
    assert accuracy >= 0.6345
    assert calibration_error <= 0.05


def test_the_ensemble_on_whole_digits(test_set):
    classifier = Classifier("ensemble")
    assert score(classifier, test_set.images, test_set.labels)[0] >= 0.98
    assert score(classifier, test_set.images > 127, test_set.labels)[0] >= 0.98


@pytest.mark.parametrize(
    ("pixels", "min_level", "target"), [(10, 127, 0.805), (6, 0, 0.605), (4, 0, 0.485)]
)
def test_the_points_model_under_each_rule(test_set, pixels, min_level, target):
    images = np.concatenate(
        [masks_of(test_set.images, pixels, seed, min_level) for seed in range(5)]
    )
    accuracy, error = score(Classifier("points", scale=255), images, np.tile(test_set.labels, 5))
    assert accuracy >= target
    assert error <= 0.02


@pytest.mark.parametrize("min_level", [0, 127])
@pytest.mark.parametrize("pixels", [1, 2, 6, 30, 100])
def test_confidence_is_honest_at_any_count(test_set, pixels, min_level):
    grey, labels = masks_of(test_set.images[::2], pixels, 0, min_level), test_set.labels[::2]
    assert score(Classifier("ensemble", scale=255), grey, labels)[1] <= 0.07
    assert score(Classifier("points", scale=255), grey, labels)[1] <= 0.03
    assert score(Classifier("points"), grey > 0, labels)[1] <= 0.06


def test_the_points_model_on_whole_digits(test_set):
    assert score(Classifier("points"), test_set.images, test_set.labels)[0] >= 0.988


def test_the_digits_model_on_whole_digits(test_set):
    classifier, images, labels = Classifier("digits"), test_set.images, test_set.labels
    accuracy, error = score(classifier, images, labels)
    assert accuracy >= 0.9965
    assert error <= 0.01
    assert score(classifier, np.roll(images[::5], (3, -3), (1, 2)), labels[::5])[0] >= 0.99
    assert score(classifier, images[::5] // 6, labels[::5])[0] >= 0.99


@pytest.mark.parametrize("model", ["points", "digits"])
@pytest.mark.parametrize("hidden", [np.s_[:, 14:], np.s_[:, :14], np.s_[:, :, :14]])
def test_confidence_is_honest_on_half_digits(test_set, model, hidden):
    halves = test_set.images[::3].copy()
    halves[hidden] = 0
    has_ink = halves.max(axis=(1, 2)) > 1
    accuracy, error = score(Classifier(model), halves[has_ink], test_set.labels[::3][has_ink])
    assert accuracy >= 0.8
    assert error <= 0.06
