"""`python -m benchmarks.accuracy`: the shipped models on fresh masks of MNIST test."""

import sys
from argparse import Namespace
from pathlib import Path

import numpy as np

from export.data.masking import RULES
from runtime import Classifier, cli
from runtime.bundle import SHIPPED
from runtime.cli.plots import saved_figure
from runtime.contract import PIXELS, Array, Digits
from runtime.scoring import Evaluation

from .workload import masks, mnist

_DRAWS = range(1, 11)
_PLOTTED_COUNTS = (1, 2, 3, 4, 6, 8, 10, 14, 20, 30, 45, 65, 100, 150, PIXELS)


def score(classifier: Classifier, images: Array, labels: Digits) -> tuple[float, float]:
    """Accuracy in percent, and calibration error."""
    evaluation = Evaluation(classifier.bundle)
    evaluation.add(images, labels, classifier.classify(images))
    return 100 * evaluation.accuracy.value, evaluation.reliability.error


def run(options: Namespace) -> int:
    test = mnist("test")
    classifiers = {name: Classifier(name, scale=1, threads=2) for name in SHIPPED}
    print("| MNIST test |", *(f"{name}, % | Calibration error |" for name in classifiers))
    print("|---" + "|--:" * 2 * len(classifiers) + "|")
    for rule, (pixels, min_ink) in RULES.items():
        seeds = _DRAWS if pixels < PIXELS else _DRAWS[:1]
        draws = [masks("test", len(test.labels), seed, pixels, min_ink) for seed in seeds]
        binary: list[tuple[Array, Digits]] = [
            (images > (min_ink if pixels < PIXELS else 0.5), labels) for images, labels in draws
        ]
        for name, sets in [(rule, draws), ("the same, as 0 and 1", binary)]:
            print(f"| {name} |", *(_cells(each, sets) for each in classifiers.values()))
    if options.plot:
        _plot(options.plot, classifiers)
    return cli.SUCCESS


def _cells(classifier: Classifier, draws: list[tuple[Array, Digits]]) -> str:
    accuracy, error = np.array([score(classifier, *draw) for draw in draws]).T
    spread = f" ± {accuracy.std(ddof=1):.2f}" if len(draws) > 1 else ""
    return f"{accuracy.mean():.2f}{spread} | {error.mean():.3f} |"


def _plot(path: Path, classifiers: dict[str, Classifier]) -> None:
    places = [*_PLOTTED_COUNTS[:-1], 260]
    with saved_figure(
        path, "Accuracy on MNIST test by the number of visible pixels", 7, 4
    ) as figure:
        axes = figure.subplots()
        for rule, min_ink, style in [("pixels above 0.5", 0.5, "o-"), ("nonzero pixels", 0, ".--")]:
            for (name, classifier), colour in zip(classifiers.items(), ("C0", "C1"), strict=True):
                draws = (masks("test", 10_000, 1, count, min_ink) for count in _PLOTTED_COUNTS)
                accuracy = [score(classifier, *draw)[0] for draw in draws]
                axes.plot(places, accuracy, style, color=colour, ms=4, label=f"{name}, {rule}")
        axes.set(xscale="log", xlabel="visible pixels", ylabel="accuracy, %", ylim=(0, 101))
        axes.set_xticks(places, [*map(str, places[:-1]), "all"])
        axes.minorticks_off()
        axes.grid(alpha=0.25)
        axes.legend(loc="lower right")


if __name__ == "__main__":
    parser = cli.Parser(prog="python -m benchmarks.accuracy")
    cli.add_plot_option(parser, "accuracy against the number of visible pixels")
    sys.exit(cli.run(lambda: run(parser.parse_args())))
