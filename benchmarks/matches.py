"""`python -m benchmarks.matches --plot F.png`: a few masks, and the drawings that fit them best."""

import sys
from argparse import Namespace

import numpy as np
from matplotlib.axes import Axes
from scipy.special import softmax

from export.data import default_files
from export.data.datasets import Dataset
from export.data.pen import grey_levels
from export.models.pen.likelihood import EDGE, STEPS_PER_PIXEL
from export.models.pen.solver import PenSolver, as_masks
from runtime import cli
from runtime.cli.plots import saved_figure, show_image
from runtime.contract import SIDE, Array

from .workload import masks

_MASKS, _MATCHES = 6, 7


def best_matches(solver: PenSolver, mask: Array) -> list[tuple[int, Array]]:
    """The likeliest drawings of any digit, as their digits and images, best first."""
    found = []
    for digit, gallery in enumerate(solver.galleries):
        near, log_likelihoods = gallery.match(mask)
        for place in np.argsort(-log_likelihoods)[:_MATCHES]:
            depths = (gallery.depths[:, near[place]] - float(EDGE)) / STEPS_PER_PIXEL
            found.append((log_likelihoods[place], digit, grey_levels(depths)))
    found.sort(key=lambda match: -match[0])
    return [(digit, image) for _, digit, image in found[:_MATCHES]]


def show_match(axes: Axes, drawing: Array, digit: int, mask: Array) -> None:
    show_image(axes, drawing, f"a drawn {digit}")
    rows, columns = np.divmod(np.flatnonzero(mask), SIDE)
    axes.scatter(columns, rows, s=7, color="C1", marker="s")


def run(options: Namespace) -> int:
    train = Dataset.read(default_files.default_folder() / default_files.TRAIN)
    solver = PenSolver(train.images, train.labels)
    images, labels = masks("train", _MASKS, seed=108)
    with saved_figure(options.plot, "The drawings that fit a mask best", 8, 7.2) as figure:
        grid = figure.subplots(_MASKS, 1 + _MATCHES)
        for mask, label, (first, *others) in zip(as_masks(images), labels, grid, strict=True):
            chances = softmax([gallery.evidence(mask) for gallery in solver.galleries])
            answer = f"{chances.argmax()}, at {chances.max():.0%}"
            show_image(first, mask, f"a masked {label}", answer)
            for axes, (digit, drawing) in zip(others, best_matches(solver, mask), strict=True):
                show_match(axes, drawing, digit, mask)
    return cli.SUCCESS


if __name__ == "__main__":
    parser = cli.Parser(prog="python -m benchmarks.matches", description=__doc__)
    cli.add_plot_option(parser, "the picture")
    parser.set_defaults(plot="matches.png")
    sys.exit(cli.run(lambda: run(parser.parse_args())))
