"""Merge a bundle's graphs, which pass tensors by name, into one."""

from pathlib import Path

import onnx
from onnx import GraphProto, TensorProto, helper
from onnx.compose import add_prefix_graph

from runtime.bundle import Bundle
from runtime.contract import DIGITS, GATE_OUTPUT, INPUT, OUTPUTS, output_shape


def join_graphs(bundle: Bundle) -> onnx.ModelProto:
    """One model from `images` to the bundle's outputs."""
    # Only the tensors that the graphs pass keep their names, so only those connect.
    parts = [
        with_inner_names_under(onnx.load_from_string(graph).graph, f"{Path(file).stem}/")
        for file, graph in bundle.graphs.items()
    ]
    if bundle.choices:
        parts = [*map(_as_a_choice, bundle.choices), *parts, _choosing(bundle)]
    ends = {tensor.name: tensor for part in parts for tensor in (*part.input, *part.output)}
    graph = helper.make_graph(
        [node for part in parts for node in part.node],
        "fused",
        [ends[INPUT]],
        [ends[name] for name in OUTPUTS],
        [tensor for part in parts for tensor in part.initializer],
        value_info=[tensor for part in parts for tensor in part.value_info],
    )
    return helper.make_model(graph, producer_name="tenpixels")


def with_inner_names_under(graph: GraphProto, prefix: str) -> GraphProto:
    """A copy whose names all have this prefix, but for those of its inputs and outputs."""
    return _under(graph, prefix, but=[tensor.name for tensor in (*graph.input, *graph.output)])


def _under(graph: GraphProto, prefix: str, but: list[str]) -> GraphProto:
    # Asked to leave some names alone, onnx may rename them all the same where a node uses them.
    renamed, kept = add_prefix_graph(graph, prefix), {prefix + name: name for name in but}
    for tensor in (*renamed.input, *renamed.output, *renamed.value_info):
        tensor.name = kept.get(tensor.name, tensor.name)
    for node in renamed.node:
        for names in (node.input, node.output):
            names[:] = [kept.get(name, name) for name in names]
    return renamed


def _as_a_choice(bundle: Bundle) -> GraphProto:
    """A model's graph, with its name before that of every tensor but the input."""
    return _under(join_graphs(bundle).graph, f"{bundle.name}/", but=[INPUT])


def _choosing(gate: Bundle) -> GraphProto:
    """Both models run, and one's outputs are kept. Not every engine can pick rows to run."""
    first, second = (choice.name for choice in gate.choices)
    node = helper.make_node
    nodes = [node("Sub", ["choosing/one", GATE_OUTPUT], ["choosing/is_first"])]
    for name in ("scores", "probabilities"):
        kept = [f"choosing/{first}_{name}", f"choosing/{second}_{name}"]
        nodes += [
            node("Mul", [f"{first}/{name}", "choosing/is_first"], kept[:1]),
            node("Mul", [f"{second}/{name}", GATE_OUTPUT], kept[1:]),
            node("Add", kept, [name]),
        ]
    shares = [f"choosing/{first}_scores", f"choosing/{second}_scores"]
    nodes += [
        node("Concat", shares, ["choosing/shares"], axis=1),
        node("Reshape", ["choosing/shares", "choosing/by_member"], ["shares"]),
    ]
    constants = [
        helper.make_tensor("choosing/one", TensorProto.FLOAT, [1], [1]),
        helper.make_tensor("choosing/by_member", TensorProto.INT64, [3], [-1, 2, DIGITS]),
    ]
    outputs = [
        helper.make_tensor_value_info(
            name, TensorProto.FLOAT, ["batch", *output_shape(name, 1, members=2)[1:]]
        )
        for name in OUTPUTS
    ]
    return helper.make_graph(nodes, "choosing", [], outputs, constants)
