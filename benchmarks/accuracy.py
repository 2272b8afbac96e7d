"""`python -m benchmarks.accuracy`: the shipped models on fresh masks of MNIST test."""

import sys
from argparse import Namespace

import numpy as np

from runtime import Classifier, console
from runtime.bundle import SHIPPED
from runtime.evaluation import Evaluation
from runtime.preprocess import Array, Digits

from .workload import masks, mnist

_DRAWS = range(1, 11)
_RULES = {"10 pixels above 0.5": (10, 0.5)}


def score(classifier: Classifier, images: Array, labels: Digits) -> tuple[float, float]:
    """Accuracy in percent, and calibration error."""
    evaluation = Evaluation(classifier.bundle)
    evaluation.add(images, labels, classifier.classify(images))
    return 100 * evaluation.accuracy.value, evaluation.reliability.error


def run(options: Namespace) -> int:
    test = mnist("test")
    print("| Model | MNIST test | Accuracy, % | Calibration error |\n|---|---|--:|--:|")
    for name in SHIPPED:
        classifier = Classifier(name, scale=1, threads=2)
        for rule, (pixels, min_ink) in _RULES.items():
            drawn = (masks("test", len(test.labels), seed, pixels, min_ink) for seed in _DRAWS)
            accuracy, error = np.array([score(classifier, *draw) for draw in drawn]).T
            spread = f"{accuracy.mean():.2f} ± {accuracy.std(ddof=1):.2f}"
            print(f"| {name} | {rule} | {spread} | {error.mean():.3f} |")
        for form, images in [("grey", test.images), ("thresholded", test.images > 0.5)]:
            whole, whole_error = score(classifier, images, test.labels)
            print(f"| {name} | whole, {form} | {whole:.2f} | {whole_error:.3f} |")
    return console.SUCCESS


if __name__ == "__main__":
    sys.exit(console.run(console.Parser(prog="python -m benchmarks.accuracy"), run))
