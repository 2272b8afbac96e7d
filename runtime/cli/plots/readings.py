"""Plot pictures with their bounding boxes and readings."""

import math
from collections.abc import Sequence
from pathlib import Path

from matplotlib.patches import Rectangle

from ...contract import OK, UNUSABLE
from ...reading import Reading
from ...writing import printable
from ..thumbnails import Thumbnail
from .figures import saved_figure, shorten

_COLUMNS = 6


def plot_readings(path: Path, title: str, panels: Sequence[tuple[str, Thumbnail, Reading]]) -> None:
    """Each panel is a caption, a picture and its reading."""
    columns = min(max(len(panels), 1), _COLUMNS)
    rows = max(math.ceil(len(panels) / columns), 1)
    with saved_figure(path, shorten(title, 60), max(2 * columns, 4.6), 1.65 * rows + 0.4) as figure:
        for place, (name, (pixels, width, height), reading) in enumerate(panels, 1):
            axes = figure.add_subplot(rows, columns, place, xticks=[], yticks=[], frame_on=False)
            axes.imshow(pixels, "gray", vmin=0, vmax=255, extent=(0, width, height, 0))
            colour = "C0" if reading.status == OK else "C1"
            if reading.box:
                left, top, right, bottom = reading.box
                axes.add_patch(
                    Rectangle((left, top), right - left, bottom - top, fill=False, color=colour)
                )
            confidence = "" if reading.status == UNUSABLE else f"  ({reading.confidence:.0%})"
            axes.set_title(
                (reading.text or reading.status) + confidence, color=colour, fontweight="bold"
            )
            axes.set_xlabel(printable(shorten(name, 30)), fontsize=7)
