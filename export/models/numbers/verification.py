"""Check a new bundle's graphs against torch, and summarise its accuracy for the manifest."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from runtime import CheckError
from runtime.bundle import Bundle
from runtime.contract import LINE_HEIGHT, VIEW_SIDE, Levels
from runtime.geometry import Box
from runtime.number_engine import NumberEngine
from runtime.scoring import Accuracy
from runtime.sessions import CPU, open_session

from ...publishing import TOLERANCE, differences

FINDER, READER = "finder.onnx", "reader.onnx"
VERIFIED_PICTURES = 64
# Not the sizes that the graphs were traced at, which shows that those axes are dynamic.
_INPUT_SIZES = {FINDER: (3 * VIEW_SIDE, VIEW_SIDE), READER: (LINE_HEIGHT, 3 * LINE_HEIGHT)}


def verify(
    bundle: Bundle,
    modules: Mapping[str, Callable[[Tensor], Iterable[Tensor]]],
    pictures: Sequence[Levels],
) -> dict[str, Any]:
    """Compare each named graph with its torch module. Raises `CheckError` if they disagree."""
    cropper, largest = NumberEngine(bundle, {CPU: {}}).cropper, 0.0
    for file, module in modules.items():
        crops = np.concatenate(
            [cropper.crop(pixels, Box.of(pixels), *_INPUT_SIZES[file]) for pixels in pictures]
        )
        session = open_session(file, bundle.graphs[file], {CPU: {}})
        actual = session.run(None, {session.get_inputs()[0].name: crops})
        for ours, expected in zip(actual, module(torch.from_numpy(crops)), strict=True):
            largest = max(largest, float(differences(ours, expected.numpy()).max()))
    if largest > TOLERANCE:
        raise CheckError(
            f"the new bundle disagrees with torch by up to {largest:.3g}, so it was not written"
        )
    return {
        "against": "torch",
        "images": len(pictures),
        "largest_difference": float(f"{largest:.0e}"),
        "near_ties": 0,
    }


def summarise(accuracy: Accuracy) -> dict[str, Any]:
    """The count, the accuracy and its 95% interval."""
    return {
        "images": accuracy.total,
        "accuracy": round(accuracy.value, 4),
        "interval": [round(bound, 4) for bound in accuracy.interval],
    }
