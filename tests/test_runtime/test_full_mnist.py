"""The shipped models' accuracy targets. These need MNIST itself."""

import numpy as np
import pytest

from runtime.metrics import Reliability
from runtime.readers import read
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
