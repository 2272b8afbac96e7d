"""Prints each method's seconds for an image. It is a process of its own, to have its own peak."""

import json
import sys
from functools import partial

import numpy as np

from runtime import Classifier

from .measuring import race

METHODS = ("predict", "predict_proba", "decision_function", "explain")

if __name__ == "__main__":
    model, file, threads = sys.argv[1:]
    classifier, images = Classifier(model, threads=int(threads)), np.load(file)
    calls = {method: partial(getattr(classifier, method), images) for method in METHODS}
    times = race(calls, rounds=min(10_000 // len(images) + 1, 300))
    print(json.dumps([seconds / len(images) for seconds in times.values()]))
