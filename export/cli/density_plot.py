"""The ensemble's ten density maps."""

from pathlib import Path

import numpy as np
import onnx

from runtime.bundle import Bundle
from runtime.cli.plots import saved_figure, shorten, show_image


def plot_density(path: Path, bundle: Bundle) -> None:
    head = onnx.load_from_string(bundle.graphs["head.onnx"])
    [matrix] = [tensor for tensor in head.graph.initializer if tensor.name == "log_density"]
    densities = np.exp(onnx.numpy_helper.to_array(matrix))
    title = f"Where each digit's ink falls: {shorten(str(bundle), 50)}"
    with saved_figure(path, title, 9, 4.3) as figure:
        for digit, axes in enumerate(figure.subplots(2, 5).flat):
            show_image(axes, densities[digit], str(digit), colours="magma")
