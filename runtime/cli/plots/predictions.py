"""Plot images with their probabilities and each member's contribution to the scores."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes

from ...contract import DIGITS, Array
from ...prediction import Prediction
from .figures import BLUE, GREY, saved_figure, shorten, show_image


def plot_predictions(
    path: Path, model: str, images: Sequence[tuple[str, Array, Prediction]]
) -> None:
    """One column for each named image."""
    title = f"Model: {shorten(model, 40)}"
    with saved_figure(path, title, max(1.9 * len(images), 4.6), 5.4) as figure:
        grid = figure.subplots(3, len(images), squeeze=False, height_ratios=(1.25, 0.8, 1))
        for (name, image, prediction), (top, middle, bottom) in zip(images, grid.T, strict=True):
            show_image(top, image, shorten(name, 24))
            _draw_probabilities(middle, prediction.probabilities)
            _draw_shares(bottom, prediction.shares)
            for axes in (middle, bottom):
                axes.set_xticks(range(DIGITS))
        grid[1, 0].set_ylabel("probability")
        grid[2, 0].set_ylabel("share of the score")
        fullest = max(grid[2], key=lambda axes: len(axes.containers))
        figure.legend(*fullest.get_legend_handles_labels(), loc="outside lower center", ncols=4)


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
