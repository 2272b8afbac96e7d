"""The style that all plots share, and how they are saved."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from ...contract import SIDE, Array
from ...writing import printable, replacing

BLUE, GREY = "#2563c9", "#b9c0cc"
_STYLE: Any = {
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": cycler(color=[BLUE, "#e8701a", "#58b7c9", "#8a63c7"]),
    "legend.frameon": False,
    "text.parse_math": False,  # A file name may hold dollar signs.
}


@contextmanager
def saved_figure(path: Path, title: str, width: float, height: float) -> Iterator[Figure]:
    """A figure, sized in inches, that is saved to `path` when the block ends."""
    with rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # A name in a script that the font lacks.
        figure = Figure((width, height), dpi=130, layout="constrained")
        figure.suptitle(printable(title), fontsize=11, fontweight="bold")
        yield figure
        with replacing(path) as file:
            figure.savefig(file, format=path.suffix[1:].lower())


def show_image(axes: Axes, image: Array, *title: str, colours: str = "gray") -> None:
    """Draw a 28×28 image, under the lines of `title`."""
    axes.imshow(image.reshape(SIDE, SIDE).astype(float), colours, vmin=0, interpolation="nearest")
    axes.set_title("\n".join(map(printable, title)), fontsize=9)
    axes.set_axis_off()


def shorten(text: str, length: int) -> str:
    """Truncate to `length` characters, keeping the end, which is where paths differ."""
    return text if len(text) <= length else "…" + text[1 - length :]
