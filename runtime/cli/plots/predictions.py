"""Images with their probabilities and each member's share."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes

from ...classifier import Classifier
from ...contract import DIGITS, Array
from .canvas import BLUE, GREY, saved_figure, shorten, show_image


def plot_predictions(
    path: Path, classifier: Classifier, images: Sequence[tuple[str, Array]]
) -> None:
    """One column for each named image."""
    title = f"Model: {shorten(str(classifier.bundle), 40)}"
    with saved_figure(path, title, max(1.9 * len(images), 4.6), 5.4) as figure:
        grid = figure.subplots(3, len(images), squeeze=False, height_ratios=(1.25, 0.8, 1))
        for (name, image), (top, middle, bottom) in zip(images, grid.T, strict=True):
            prediction = classifier.classify(image)
            show_image(top, image, shorten(name, 24))
            _draw_probabilities(middle, prediction.probabilities[0])
            _draw_shares(bottom, {member: share[0] for member, share in prediction.shares.items()})
            for axes in (middle, bottom):
                axes.set_xticks(range(DIGITS))
        grid[1, 0].set_ylabel("probability")
        grid[2, 0].set_ylabel("share of the score")
        figure.legend(*grid[2, 0].get_legend_handles_labels(), loc="outside lower center", ncols=4)


def _draw_probabilities(axes: Axes, probabilities: Array) -> None:
    answer = probabilities.argmax()
    colours = [BLUE if digit == answer else GREY for digit in range(DIGITS)]
    axes.bar(range(DIGITS), probabilities, color=colours)
    axes.set_title(f"{answer}, at {probabilities[answer]:.0%}", fontweight="bold")
    axes.set(ylim=(0, 1), yticks=(0, 0.5, 1))


def _draw_shares(axes: Axes, shares: dict[str, Array]) -> None:
    above, below = np.zeros((2, DIGITS))
    for member, share in shares.items():
        axes.bar(range(DIGITS), share, bottom=np.where(share > 0, above, below), label=member)
        above, below = above + share.clip(min=0), below + share.clip(max=0)
    axes.axhline(0, color="black", linewidth=0.6)
