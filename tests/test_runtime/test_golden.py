import numpy as np
import pytest

from runtime import Classifier
from support import golden

IMAGES, EXPECTED = golden()


@pytest.mark.parametrize("model", EXPECTED)
def test_the_shipped_models_match_the_golden_file(model):
    classifier, expected = Classifier(model), EXPECTED[model]
    np.testing.assert_allclose(classifier.decision_function(IMAGES), expected["scores"], atol=1e-3)
    np.testing.assert_allclose(
        classifier.predict_proba(IMAGES), expected["probabilities"], atol=1e-3
    )
    np.testing.assert_array_equal(classifier.predict(IMAGES), expected["scores"].argmax(axis=1))
    np.testing.assert_allclose(
        sum(classifier.explain(IMAGES).values()), expected["scores"], atol=1e-3
    )
