"""Run a classifier on a chunk of a file. A picture fails alone, and a row fails its whole file."""

from dataclasses import dataclass

import numpy as np

from ..blending import blend, blends
from ..classifier import Classifier
from ..contract import Array
from ..errors import InputError
from ..prediction import Prediction
from ..readers import Examples


@dataclass(frozen=True)
class ClassifiedChunk:
    """`prediction` is for the images at the `usable` indices, and `errors` are of the others.

    Of those others, `missed` are the pictures that opened, but were refused or called blank.
    """

    prediction: Prediction
    usable: Array
    errors: list[InputError]
    missed: list[int]


def classify_chunk(classifier: Classifier, examples: Examples) -> ClassifiedChunk:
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
    if not examples.files:  # The cause is then likely to be the whole file's, such as its scale.
        raise errors[0]
    usable = np.flatnonzero(prediction.digits >= 0)
    missed = [index for index in unusable if index not in examples.unread]
    return ClassifiedChunk(prediction[usable], usable, errors, missed)
