"""`python -m benchmarks.accuracy`: the shipped models on MNIST test, masked, cut and moved."""

import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from export.data.mask_sampling import RULES
from runtime import Classifier, cli
from runtime.cli.plots import saved_figure
from runtime.contract import PIXELS, SIDE, Array, Digits
from runtime.scoring import Evaluation

from .workload import masks, mnist

Draw = tuple[Array, Digits]

_MASK_MODELS = "ensemble", "points"
_MODELS = *_MASK_MODELS, "digits"
_SEEDS = range(1, 11)
_COUNTS = (1, 2, 3, 4, 6, 8, 10, 14, 20, 30, 45, 65, 100)
_CHOSEN_COUNTS = (20, 30, 45, 65, 100)
_MIN_INKS = {"pixels above 0.5": 0.5, "nonzero pixels": 0.0}
_WHOLE_PLACE = 220  # Where whole digits go on the plot's axis of counts.


def score(classifier: Classifier, images: Array, labels: Digits) -> tuple[float, float]:
    """Accuracy in percent, and calibration error."""
    evaluation = Evaluation(classifier.bundle)
    evaluation.add(images, labels, classifier.classify(images))
    return 100 * evaluation.accuracy.value, evaluation.reliability.error


def run(options: Namespace) -> int:
    _print_table("Masks", _masked_rows(), _MASK_MODELS)
    _print_table("Whole digits", _whole_rows(), (*_MODELS, "auto"))
    _print_default()

    print("\n| Worst calibration error, 1 to 100 pixels | Grey | 0 and 1 |\n|---|--:|--:|")
    curves = {}
    for name in _MASK_MODELS:
        for rule, min_ink in _MIN_INKS.items():
            grey, binary = (_sweep(_load(name), min_ink, each) for each in (False, True))
            print(f"| `{name}`, {rule} | {grey[:, 1].max():.3f} | {binary[:, 1].max():.3f} |")
            curves[name, rule] = grey[:, 0]
    if options.plot:
        for rule, min_ink in _MIN_INKS.items():
            curves["digits", rule] = _sweep(_load("digits"), min_ink, as_binary=False)[:, 0]
        _plot(options.plot, curves)
    return cli.SUCCESS


def _print_default() -> None:
    """Where `auto` has a choice to make: up to ten pixels it is `points`."""
    print("\n| Pixels |", *(f"{count} |" for count in _CHOSEN_COUNTS))
    print("|---" + "|--:" * len(_CHOSEN_COUNTS) + "|")
    for rule, min_ink in _MIN_INKS.items():
        draws = [_draw(_SEEDS[0], count, min_ink) for count in _CHOSEN_COUNTS]
        for name in ("points", "digits", "auto"):
            cells = (f"{score(_load(name), *draw)[0]:.1f} |" for draw in draws)
            print(f"| `{name}`, {rule} |", *cells, flush=True)


@cache
def _load(name: str) -> Classifier:
    return Classifier(name, scale=1, threads=2)


def _draw(seed: int, pixels: int, min_ink: float) -> Draw:
    return masks("test", len(mnist("test").labels), seed, pixels, min_ink)


def _masked_rows() -> Iterator[tuple[str, list[Draw]]]:
    for rule, (pixels, min_ink) in RULES.items():
        if pixels < PIXELS:
            draws = [_draw(seed, pixels, min_ink) for seed in _SEEDS]
            yield rule, draws
            yield "the same, as 0 and 1", [(images > 0, labels) for images, labels in draws]


def _whole_rows() -> Iterator[tuple[str, list[Draw]]]:
    test = mnist("test")
    images, is_first_half = test.images, np.arange(SIDE) < SIDE // 2
    variants: dict[str, Array] = {
        "as they are": images,
        "thresholded at 0.5": images > 0.5,
        "moved 3 pixels right and down": np.pad(images, [(0, 0), (0, 0), (3, 0), (3, 0)]),
        "dimmed to a sixth": images / 6,
        "top half": images * is_first_half[:, None],
        "bottom half": images * ~is_first_half[:, None],
        "left half": images * is_first_half,
        "right half": images * ~is_first_half,
    }
    for name, variant in variants.items():
        cropped = variant[..., :SIDE, :SIDE]
        has_ink = cropped.max(axis=(1, 2, 3)) > 1 / 255  # Half of a 1 may be empty.
        yield name, [(cropped[has_ink], test.labels[has_ink])]


def _print_table(title: str, rows: Iterator[tuple[str, list[Draw]]], names: Sequence[str]) -> None:
    print(f"\n| {title} |", *(f"`{name}`, % | Calibration error |" for name in names))
    print("|---" + "|--:" * 2 * len(names) + "|")
    for row, draws in rows:
        print(f"| {row} |", *(_cells(_load(name), draws) for name in names), flush=True)


def _cells(classifier: Classifier, draws: list[Draw]) -> str:
    accuracy, error = np.array([score(classifier, *draw) for draw in draws]).T
    spread = f" ± {accuracy.std(ddof=1):.2f}" if len(draws) > 1 else ""
    return f"{accuracy.mean():.2f}{spread} | {error.mean():.3f} |"


def _sweep(classifier: Classifier, min_ink: float, as_binary: bool) -> Array:
    """A row of accuracy and calibration error for each count of pixels, on one draw."""
    draws = (_draw(_SEEDS[0], count, min_ink) for count in _COUNTS)
    return np.array(
        [score(classifier, images > 0 if as_binary else images, labels) for images, labels in draws]
    )


def _plot(path: Path, curves: dict[tuple[str, str], Array]) -> None:
    test, places = mnist("test"), [*_COUNTS, _WHOLE_PLACE]
    title = "Accuracy on MNIST test by the number of visible pixels"
    with saved_figure(path, title, 7, 4) as figure:
        axes = figure.subplots()
        for index, name in enumerate(_MODELS):
            whole, _ = score(_load(name), test.images, test.labels)
            for rule, style in zip(_MIN_INKS, ("o-", ".--"), strict=True):
                accuracy = [*curves[name, rule], whole]
                axes.plot(places, accuracy, style, color=f"C{index}", ms=4, label=f"{name}, {rule}")
        axes.set(xscale="log", xlabel="visible pixels", ylabel="accuracy, %", ylim=(0, 101))
        axes.set_xticks(places, [*map(str, _COUNTS), "all"])
        axes.minorticks_off()
        axes.grid(alpha=0.25)
        axes.legend(loc="lower right")


if __name__ == "__main__":
    parser = cli.Parser(prog="python -m benchmarks.accuracy")
    cli.add_plot_option(parser, "accuracy against the number of visible pixels")
    sys.exit(cli.run(lambda: run(parser.parse_args())))
