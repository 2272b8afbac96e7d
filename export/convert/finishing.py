"""The last step for every graph: strip its metadata, check it and serialise it."""

from typing import Any

import onnx

OPSET = 18
IR_VERSION = 8  # The one that came with opset 18, so the oldest engines that know it can read it.


def finish(model: onnx.ModelProto, name: str, is_batched: bool = True) -> bytes:
    """Check a model and serialise it, with nothing that depends on where it was made."""
    graph = model.graph
    graph.name = name
    # An engine infers all shapes but a Reshape's, and reuses only buffers of a known shape.
    reshaped = {node.output[0] for node in graph.node if node.op_type == "Reshape"}
    shapes = [tensor for tensor in graph.value_info if tensor.name in reshaped]
    del graph.value_info[:]
    graph.value_info.extend(shapes)
    # torch records source paths here.
    parts: list[Any] = [model, graph, *graph.node, *graph.input, *graph.output, *graph.initializer]
    for part in (*parts, *graph.value_info):
        part.ClearField("metadata_props")
        part.ClearField("doc_string")
    for tensor in (*graph.input, *graph.output):
        first_axis = tensor.type.tensor_type.shape.dim[0]
        if is_batched and not first_axis.HasField("dim_value"):
            first_axis.dim_param = "batch"
    model.ir_version = IR_VERSION
    del model.opset_import[:]
    model.opset_import.append(onnx.helper.make_opsetid("", OPSET))
    onnx.checker.check_model(model, full_check=True)  # Also refuses any other operator domain.
    return bytes(model.SerializeToString(deterministic=True))
