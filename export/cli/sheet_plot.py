"""A sheet of drawn digits."""

from pathlib import Path

import numpy as np

from runtime.cli.plots import saved_figure, shorten
from runtime.contract import DIGITS, SIDE, Digits, Levels

_COLUMNS = 24


def plot_sheet(path: Path, images: Levels, labels: Digits, fitted_to: str | None) -> None:
    """The first drawings of each digit, a row for each."""
    cells = np.zeros((DIGITS, _COLUMNS, SIDE, SIDE), np.uint8)
    for digit in range(DIGITS):
        rows = np.flatnonzero(labels == digit)[:_COLUMNS]
        cells[digit, : len(rows)] = images[rows]
    title = "Drawn by the pen" + (f", fitted to {shorten(fitted_to, 50)}" if fitted_to else "")
    with saved_figure(path, title, 9, 4.1) as figure:
        axes = figure.subplots()
        axes.imshow(np.block([list(row) for row in cells]), "gray", interpolation="nearest")
        axes.set_axis_off()
