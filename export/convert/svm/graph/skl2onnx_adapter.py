"""Run a custom converter through skl2onnx without registering it."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import onnx
from onnx.helper import tensor_dtype_to_np_dtype
from skl2onnx import convert_sklearn
from skl2onnx.common import data_types

from runtime.sessions import import_onnxruntime

from ...finishing import OPSET
from .graph_builder import FLOAT32, FLOAT64, TEXT, GraphBuilder, Tensor
from .graph_cleanup import clean_up

_TYPES = {
    FLOAT32: data_types.FloatTensorType,
    FLOAT64: data_types.DoubleTensorType,
    TEXT: data_types.StringTensorType,
    np.dtype(np.int64): data_types.Int64TensorType,
    np.dtype(bool): data_types.BooleanTensorType,
}
_FATAL = 4  # onnxruntime's least talkative log level.

Write = Callable[[GraphBuilder, list[Tensor]], Mapping[str, str]]


def write_graph(
    write: Write, inputs: list[Tensor], outputs: list[Tensor], dtype: np.dtype[Any] = FLOAT32
) -> tuple[onnx.ModelProto, list[Any]]:
    """Build a graph, and list its SVMs. `write` maps the inputs to a tensor for each output."""
    svms: list[Any] = []

    def parse(
        scope: Any, job: _Placeholder, variables: list[Any], custom_parsers: Any = None
    ) -> list[Any]:
        operator = scope.declare_local_operator("Svm", job)
        operator.inputs = variables
        for output in outputs:
            operator.outputs.append(scope.declare_local_variable(output.name, type_of(output)))
        return list(operator.outputs)

    def convert(scope: Any, operator: Any, container: Any) -> None:
        node = GraphBuilder(scope, container, dtype, svms)
        written = write(node, operator_inputs(operator))
        for variable in operator.outputs:
            node.rename(written[variable.raw_name], variable.full_name)

    model: onnx.ModelProto = convert_sklearn(
        _Placeholder(),
        name="svm",
        initial_types=[(each.name, type_of(each)) for each in inputs],
        target_opset=OPSET,
        custom_parsers={_Placeholder: parse},
        custom_conversion_functions={_Placeholder: convert},
        custom_shape_calculators={_Placeholder: lambda operator: None},
    )
    return model, svms


def write_clean_graph(
    write: Write, inputs: list[Tensor], outputs: list[Tensor], dtype: np.dtype[Any]
) -> tuple[onnx.ModelProto, list[Any]]:
    """As `write_graph`, but without unused parts, and with the input names kept exactly."""
    # skl2onnx would alter a name such as "width (cm)".
    plain = [replace(tensor, name=f"input{place}") for place, tensor in enumerate(inputs)]
    graph, svms = write_graph(write, plain, outputs, dtype)
    return clean_up(graph, [tensor.name for tensor in inputs]), svms


class _Placeholder:
    """Stands in for the model, so that skl2onnx's parsers add no outputs of their own."""


def open_session(model: onnx.ModelProto) -> Any:
    """A one-thread onnxruntime session that raises its errors without logging them too."""
    onnxruntime = import_onnxruntime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, _FATAL
    return onnxruntime.InferenceSession(
        model.SerializeToString(), options, ["CPUExecutionProvider"]
    )


def type_of(tensor: Tensor) -> Any:
    """A `Tensor`'s type in skl2onnx."""
    return _TYPES[tensor.dtype]([None, *tensor.shape])


def tensor_of(name: str, info: onnx.ValueInfoProto) -> Tensor:
    """A `Tensor` with this name, and the type and shape in `info`."""
    kind = info.type.tensor_type
    shape = tuple(dimension.dim_value or None for dimension in kind.shape.dim[1:])
    return Tensor(name, tensor_dtype_to_np_dtype(kind.elem_type or onnx.TensorProto.FLOAT), shape)


def operator_inputs(operator: Any) -> list[Tensor]:
    """The inputs of one of skl2onnx's operators."""
    return [
        tensor_of(each.full_name, onnx.helper.make_value_info("", each.type.to_onnx_type()))
        for each in operator.inputs
    ]
