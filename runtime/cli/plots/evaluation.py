"""Plot the confusion matrix, the reliability diagram and the most confident mistakes."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes

from ...contract import DIGITS, Array
from ...scoring import KEPT_MISTAKES, Evaluation, Reliability
from .figures import BLUE, GREY, saved_figure, shorten, show_image

_DARK_RATE = 0.35  # Above this rate, a cell is too dark for black text.


def plot_evaluation(path: Path, evaluation: Evaluation, model: str, source: str) -> None:
    title = (
        f"{shorten(model, 40)} on {shorten(source, 40)}: "
        f"{evaluation.accuracy.value:.1%} of {evaluation.accuracy.total:,}"
    )
    with saved_figure(path, title, 10, 6.6) as figure:
        top, bottom = figure.subfigures(2, 1, squeeze=False, height_ratios=(2.6, 1)).flat
        has_confidence = evaluation.reliability.counts.any()
        panels = top.subplots(1, 2 if has_confidence else 1, squeeze=False)[0]
        _draw_confusion(panels[0], evaluation.confusion)
        if has_confidence:
            _draw_reliability(panels[1], evaluation.reliability)
        heading = "The most confident mistakes" if has_confidence else "The first mistakes"
        bottom.suptitle(heading if evaluation.mistakes else "No mistakes")
        cells = bottom.subplots(1, KEPT_MISTAKES)
        for cell in cells:
            cell.set_axis_off()
        for cell, mistake in zip(cells, evaluation.mistakes, strict=False):
            caption = f"{mistake.label} taken for {mistake.answer}"
            sure = "" if mistake.confidence is None else f"{mistake.confidence:.0%}, "
            show_image(cell, mistake.image, caption, f"{sure}row {mistake.row}")


def _draw_confusion(axes: Axes, confusion: Array) -> None:
    rates = confusion / np.maximum(confusion.sum(axis=1, keepdims=True), 1)
    axes.imshow(np.sqrt(rates), "Blues", vmin=0, vmax=1)  # The root keeps rare confusions visible.
    for truth, answer in np.argwhere(confusion).tolist():
        colour = "white" if rates[truth, answer] > _DARK_RATE else "black"
        count = str(confusion[truth, answer])
        axes.text(answer, truth, count, color=colour, ha="center", va="center", fontsize=7.5)
    axes.set(title="Confusion", xlabel="answer", ylabel="true digit")
    axes.set(xticks=range(DIGITS), yticks=range(DIGITS))


def _draw_reliability(axes: Axes, reliability: Reliability) -> None:
    used = reliability.counts > 0
    counts = reliability.counts[used]
    confidence, accuracy = reliability.confidence[used] / counts, reliability.hits[used] / counts
    axes.plot((0, 1), (0, 1), "--", color=GREY, label="perfectly calibrated")
    sizes = 8 + 120 * counts / counts.max()
    axes.scatter(confidence, accuracy, sizes, BLUE, zorder=2, label="a bin, sized by its images")
    axes.set(title=f"Reliability: calibration error {reliability.error:.3f}", aspect=1)
    axes.set(xlabel="confidence", ylabel="accuracy")
    axes.legend(loc="upper left")
