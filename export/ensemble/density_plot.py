"""The ten density maps."""

from pathlib import Path

import numpy as np

from runtime.bundle import Bundle
from runtime.plots.canvas import saved_figure, shorten, show_image
from runtime.preprocess import Floats


def plot_density(path: Path, log_density: Floats, bundle: Bundle) -> None:
    with saved_figure(
        path, f"Where each digit's ink falls: {shorten(str(bundle), 50)}", 9, 4.3
    ) as figure:
        for digit, axes in enumerate(figure.subplots(2, 5).flat):
            show_image(axes, np.exp(log_density[digit]), str(digit), colours="magma")
