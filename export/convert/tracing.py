"""Trace a torch module with torch.onnx."""

import logging
import warnings
from collections.abc import Mapping, Sequence

import onnx
import torch

from runtime.errors import needs_extra

from .finishing import OPSET

with needs_extra("export"):
    import onnxscript  # noqa: F401 - torch would ask for it only once the training is done.


def trace(
    module: torch.nn.Module,
    inputs: Mapping[str, Sequence[int]],
    outputs: Sequence[str],
    free_axes: Sequence[int] = (),
) -> onnx.ModelProto:
    """`inputs` maps each input's name to its shape after the batch axis, which stays free.

    So do the `free_axes`, counted with the batch axis as 0.
    """
    examples = tuple(torch.zeros(2, *shape) for shape in inputs.values())
    batch = torch.export.Dim("batch")
    # The exporter talks of optional packages and of its own deprecations, which no user can act on.
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            module,
            examples,
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_shapes=[{0: batch} | dict.fromkeys(free_axes, torch.export.Dim.DYNAMIC)]
            * len(inputs),
            opset_version=OPSET,
            verbose=False,
        )
    assert program is not None
    return program.model_proto
