"""Classify one chunk of a source, separating the usable images from the errors."""

from dataclasses import dataclass

import numpy as np

from ..classifier import Classifier
from ..contract import Array
from ..errors import InputError
from ..picture_averaging import blend, blends
from ..prediction import Prediction
from ..readers import Examples


@dataclass(frozen=True)
class ClassifiedChunk:
    """The outcome for one chunk.

    Attributes:
        prediction: For the usable images only.
        usable: Their indices in the chunk.
        errors: One for each other image.
        missed: The indices of the pictures that were decoded, but refused or called blank.
    """

    prediction: Prediction
    usable: Array
    errors: list[InputError]
    missed: list[int]


def classify_chunk(classifier: Classifier, examples: Examples) -> ClassifiedChunk:
    """A bad picture fails alone. A bad row of an array or a table raises `InputError`."""
    prediction = classifier.classify(examples.images, strict=False)
    if examples.chances is not None and blends(classifier.bundle):
        blend(prediction, examples.chances)
    unusable = np.flatnonzero(prediction.digits < 0).tolist()
    if not unusable:
        return ClassifiedChunk(prediction, np.arange(len(examples)), [], [])
    errors = [
        examples.error_at(index, examples.faults.get(index, prediction.causes[index]))
        for index in unusable
    ]
    if not examples.files:  # The cause, such as a wrong scale, probably affects the whole file.
        raise errors[0]
    usable = np.flatnonzero(prediction.digits >= 0)
    missed = [index for index in unusable if index not in examples.unread]
    return ClassifiedChunk(prediction[usable], usable, errors, missed)
