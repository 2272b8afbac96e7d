"""Wire graphs that pass tensors by name into one."""

from collections.abc import Mapping

import onnx
from onnx.compose import add_prefix_graph

from runtime.contract import INPUT, OUTPUTS


def join_graphs(graphs: Mapping[str, bytes]) -> onnx.ModelProto:
    """One model from `images` to a bundle's outputs. `graphs` are by file, in running order."""
    models = {file: onnx.load_from_string(graph) for file, graph in graphs.items()}
    # Only the tensors that the graphs pass keep their names, so only those connect.
    parts = [
        with_inner_names_under(model.graph, f"{file.removesuffix('.onnx')}/")
        for file, model in models.items()
    ]
    ends = {tensor.name: tensor for part in parts for tensor in (*part.input, *part.output)}
    graph = onnx.helper.make_graph(
        [node for part in parts for node in part.node],
        "fused",
        [ends[INPUT]],
        [ends[name] for name in OUTPUTS],
        [tensor for part in parts for tensor in part.initializer],
        value_info=[tensor for part in parts for tensor in part.value_info],
    )
    return onnx.helper.make_model(graph, producer_name="tenpixels")


def with_inner_names_under(graph: onnx.GraphProto, prefix: str) -> onnx.GraphProto:
    """A copy whose names all have this prefix, but for those of its inputs and outputs."""
    # Asked to leave those alone, onnx 1.18 renames them all the same where a node uses them.
    renamed = add_prefix_graph(graph, prefix)
    kept = {prefix + tensor.name: tensor.name for tensor in (*graph.input, *graph.output)}
    for tensor in (*renamed.input, *renamed.output, *renamed.value_info):
        tensor.name = kept.get(tensor.name, tensor.name)
    for node in renamed.node:
        for names in (node.input, node.output):
            names[:] = [kept.get(name, name) for name in names]
    return renamed
