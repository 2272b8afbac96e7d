"""`Prediction`, and what `Classifier` offers besides its answers."""

import json

import numpy as np
import pandas as pd
import pytest

from runtime import Classifier, InputError
from support import whole_digits

LABELS = whole_digits(300)[1]


def test_a_prediction_has_a_length_confidences_and_rows(classifier, masks):
    prediction, probabilities = classifier.classify(masks), classifier.predict_proba(masks)
    assert len(prediction) == 300
    np.testing.assert_array_equal(prediction.confidence, probabilities.max(axis=1))
    assert prediction[-1].digits == probabilities[-1].argmax()
    np.testing.assert_array_equal(prediction[7].probabilities, probabilities[7])
    np.testing.assert_array_equal(
        prediction[[5, 2]].shares["cnn"], prediction.shares["cnn"][[5, 2]]
    )
    assert [row.digits for row in prediction[:4]] == probabilities[:4].argmax(axis=1).tolist()


def test_a_prediction_as_columns_and_as_text(classifier, masks):
    prediction = classifier.classify(masks[:7])
    frame = pd.DataFrame(json.loads(json.dumps(prediction.to_dict(), allow_nan=False)))
    np.testing.assert_array_equal(frame["digit"], prediction.digits)
    np.testing.assert_array_equal(frame.filter(regex=r"^p\d"), prediction.probabilities)
    first = f"{prediction.digits[0]} ({prediction.probabilities[0].max():.0%})"
    assert repr(prediction).startswith(f"<Prediction of 7 images: {first}, ")
    assert repr(prediction[0]) == f"<Prediction of 1 image: {first}>"


@pytest.mark.parametrize("threads", [1, 2])
def test_an_unusable_image_gets_its_cause_and_the_batch_goes_on(classifier, masks, threads):
    images = masks.astype(object)
    images[3], images[200, 0, 0], images[299, 0, 0] = 0, np.nan, "ink"
    prediction = Classifier("ensemble", threads=threads).classify(images, strict=False)
    expected = classifier.predict(masks)
    expected[[3, 200, 299]] = -1
    np.testing.assert_array_equal(prediction.digits, expected)
    causes = {row: cause[:9] for row, cause in enumerate(prediction.causes) if cause}
    assert causes == {3: "is blank:", 200: "holds NaN", 299: "holds a v"}
    assert not prediction.confidence[[3, 200, 299]].any()


def test_the_score_is_the_share_of_right_answers(classifier, masks):
    hits = classifier.predict(masks) == LABELS
    for labels in (LABELS, pd.Series(LABELS).astype(str), np.eye(10)[LABELS], LABELS[:, None]):
        assert classifier.score(masks, labels) == hits.mean()
    assert classifier.score(masks, LABELS, sample_weight=hits) == 1
    with pytest.raises(InputError, match="300 images but 1 labels"):
        classifier.score(masks, [3])


def test_a_model_is_a_name_or_a_path():
    with pytest.raises(InputError, match="not 3"):
        Classifier(3)
