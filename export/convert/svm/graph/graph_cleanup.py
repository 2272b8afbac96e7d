"""Finish a converted graph: prune unused parts, order the nodes, and name the inputs."""

import onnx

from runtime.errors import InputError

from ...finishing import IR_VERSION, OPSET
from ...fusing import with_inner_names_under


def clean_up(model: onnx.ModelProto, input_names: list[str]) -> onnx.ModelProto:
    """Keep only what the outputs need, and give the inputs exactly these names."""
    graph = with_inner_names_under(model.graph, "svm/")
    nodes = _depth_first(graph)
    used = {name for node in nodes for name in _inputs(node)}
    renamed = {entry.name: name for entry, name in zip(graph.input, input_names, strict=True)}
    inputs = [entry for entry in graph.input if entry.name in used]
    for entry in inputs:
        entry.name = renamed[entry.name]
        if entry.name in (output.name for output in graph.output):
            raise InputError(f"the column {entry.name!r} has the name of an output: rename it")
    for node in nodes:
        node.input[:] = [renamed.get(name, name) for name in node.input]
    for tensor in (*inputs, *graph.output):
        tensor.type.tensor_type.shape.dim[0].dim_param = "batch"

    weights = [tensor for tensor in graph.initializer if tensor.name in used]
    versions = {opset.domain: opset.version for opset in model.opset_import} | {"": OPSET}
    domains = sorted({"", *(node.domain for node in nodes)})
    return onnx.helper.make_model(
        onnx.helper.make_graph(nodes, graph.name, inputs, graph.output, weights),
        ir_version=IR_VERSION,
        opset_imports=[onnx.helper.make_opsetid(domain, versions[domain]) for domain in domains],
        producer_name=model.producer_name,
        producer_version=model.producer_version,
    )


def _depth_first(graph: onnx.GraphProto) -> list[onnx.NodeProto]:
    """The nodes that the outputs need, in depth-first order.

    skl2onnx sorts them breadth-first. Run in that order, every block's kernel matrix would be in
    memory at once.
    """
    makers = {name: place for place, node in enumerate(graph.node) for name in node.output if name}
    ordered: dict[int, onnx.NodeProto] = {}
    waiting = [makers[output.name] for output in reversed(graph.output)]
    while waiting:
        node = graph.node[waiting[-1]]
        needed = [makers[name] for name in _inputs(node) if name in makers]
        if missing := [place for place in needed if place not in ordered]:
            waiting += reversed(missing)
        else:
            ordered[waiting.pop()] = node
    return list(ordered.values())


def _inputs(node: onnx.NodeProto) -> list[str]:
    """A node's inputs, including those that its subgraphs read."""
    inner = [inner for attribute in node.attribute for inner in attribute.g.node]
    return [*node.input, *(name for each in inner for name in _inputs(each))]
