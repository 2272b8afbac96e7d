"""Put a bundle's graphs where the pipeline calls them."""

from collections.abc import Mapping
from pathlib import Path

import onnx
from onnx import helper
from onnx.inliner import inline_local_functions

from .scripting import bundle


def link(pipeline: onnx.ModelProto, graphs: Mapping[str, bytes]) -> onnx.ModelProto:
    """One model of standard operators, from the graphs' bytes by file name."""
    model = onnx.ModelProto()
    model.CopyFrom(pipeline)
    model.functions.extend(
        _as_function(Path(file).stem, onnx.load_from_string(graph))
        for file, graph in graphs.items()
    )
    return inline_local_functions(model)


def _as_function(name: str, model: onnx.ModelProto) -> onnx.FunctionProto:
    graph = model.graph
    _avoid_broadcast_after_conv(graph)
    # A function has no initializers.
    weights = [
        helper.make_node("Constant", [], [each.name], value=each) for each in graph.initializer
    ]
    inputs, outputs = ([each.name for each in side] for side in (graph.input, graph.output))
    return helper.make_function(
        bundle.domain, name, inputs, outputs, [*weights, *graph.node], model.opset_import
    )


def _avoid_broadcast_after_conv(graph: onnx.GraphProto) -> None:
    """Write `x + Conv(global maximum)` as a subtraction of the negative.

    OpenCV 5 merges an Add into the Conv before it, and then fails if the Add has to broadcast.
    """
    pooled = {node.output[0] for node in graph.node if node.op_type == "ReduceMax"}
    convolutions = (node for node in graph.node if node.op_type == "Conv")
    contexts = {node.output[0] for node in convolutions if node.input[0] in pooled}
    for index, node in reversed(list(enumerate(graph.node))):
        if node.op_type == "Add" and (context := node.input[1]) in contexts:
            node.op_type, node.input[1] = "Sub", f"{context}_negated"
            graph.node.insert(index, helper.make_node("Neg", [context], [node.input[1]]))
