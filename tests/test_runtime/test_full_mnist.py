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


def test_the_ensemble_on_fresh_masks(classifier, test_set):
    images = np.concatenate([masks_of(test_set.images, seed=seed) for seed in range(3)])
    accuracy, calibration_error = score(classifier, images, np.tile(test_set.labels, 3))
    assert accuracy >= 0.6345
    assert calibration_error <= 0.05


def test_the_ensemble_on_whole_digits(classifier, test_set):
    assert score(classifier, test_set.images, test_set.labels)[0] >= 0.98
    assert score(classifier, test_set.images > 127, test_set.labels)[0] >= 0.98


@pytest.mark.parametrize(
    ("pixels", "min_level", "target"), [(10, 127, 0.8), (6, 0, 0.6), (4, 0, 0.485), (784, 0, 0.98)]
)
def test_the_points_model_under_each_rule(test_set, pixels, min_level, target):
    images = np.concatenate(
        [masks_of(test_set.images, pixels, seed, min_level) for seed in range(5)]
    )
    accuracy, error = score(Classifier("points", scale=255), images, np.tile(test_set.labels, 5))
    assert accuracy >= target
    assert error <= 0.02
