"""Move the reader's weights between its ONNX graph and torch, so that they are stored only once.

The graph has each batch norm folded into the convolution before it, and so has the torch copy.
"""

import numpy as np
import onnx
import torch
from onnx.numpy_helper import from_array, to_array
from torch import nn

from ..network import Reader


def can_load_reader(graph: bytes) -> bool:
    """Whether a graph's convolutions are those of `Reader`."""
    parameters = _convolution_parameters(onnx.load_from_string(graph))
    shapes = [list(weight.dims) for weight, _ in parameters]
    return bool(shapes) and shapes == [
        list(layer.weight.shape) for layer in _convolutions(_empty_reader(shapes[-1][1]))
    ]


def load_reader(graph: bytes) -> Reader:
    """A trainable copy of a reader graph, up to its logits."""
    parameters = _convolution_parameters(onnx.load_from_string(graph))
    reader = _empty_reader(channels=parameters[-1][0].dims[1])
    for layer, tensors in zip(_convolutions(reader), parameters, strict=True):
        layer.weight, layer.bias = (nn.Parameter(torch.tensor(to_array(each))) for each in tensors)
    reader.to(memory_format=torch.channels_last)  # Trains faster.
    return reader


def with_weights(graph: bytes, reader: Reader) -> bytes:
    """The graph with this reader's weights, and a softmax temperature of 1.

    A lower temperature makes up for training on scenes, which are harder than real pictures.
    A reader that has learned from real ones would be overconfident with it.
    """
    model = onnx.load_from_string(graph)
    for layer, tensors in zip(_convolutions(reader), _convolution_parameters(model), strict=True):
        for weights, tensor in zip(layer.parameters(), tensors, strict=True):
            tensor.CopyFrom(from_array(weights.detach().numpy(), tensor.name))
    softmax_inputs = {node.input[0] for node in model.graph.node if node.op_type == "Softmax"}
    temperatures = {
        node.input[1]
        for node in model.graph.node
        if node.op_type == "Div" and node.output[0] in softmax_inputs
    }
    for tensor in model.graph.initializer:
        if tensor.name in temperatures:
            tensor.CopyFrom(from_array(np.ones_like(to_array(tensor)), tensor.name))
    return bytes(model.SerializeToString(deterministic=True))


def _empty_reader(channels: int) -> Reader:
    """With no batch norm, and with weights that have a shape but no values."""
    with torch.device("meta"):
        reader = Reader(channels)
    for name, module in list(reader.named_modules()):
        if isinstance(module, nn.BatchNorm2d):
            reader.set_submodule(name, nn.Identity())
    return reader


def _convolutions(reader: Reader) -> list[nn.Conv2d]:
    return [module for module in reader.modules() if isinstance(module, nn.Conv2d)]


def _convolution_parameters(model: onnx.ModelProto) -> list[list[onnx.TensorProto]]:
    """The weight and the bias of each convolution that has both stored, in running order."""
    stored = {tensor.name: tensor for tensor in model.graph.initializer}
    inputs = (node.input[1:] for node in model.graph.node if node.op_type == "Conv")
    return [[stored[name] for name in each] for each in inputs if len(stored.keys() & each) == 2]
