"""Write ONNX nodes as if they were function calls."""

from copy import copy
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np
import onnx
from numpy.typing import DTypeLike
from onnx.compose import add_prefix

from runtime.errors import InputError

from ...finishing import OPSET

FLOAT32, FLOAT64, TEXT = np.dtype(np.float32), np.dtype(np.float64), np.dtype(object)
_OPSETS = {"": OPSET, "ai.onnx.ml": 2, "com.microsoft": 1}
_MOST_BYTES = 2_000_000_000  # A protobuf message ends at 2 GiB.


@dataclass(frozen=True)
class Tensor:
    """A batch of rows in the graph. `shape` leaves out the batch axis."""

    name: str
    dtype: np.dtype[Any]
    shape: tuple[int | None, ...]


class GraphBuilder:
    """Adds nodes to skl2onnx's container, as in `node("Add", name, [1.0])`.

    An array among the inputs becomes an initializer, in `dtype` if it holds floats. `svms` collects
    the converted SVMs, and `finite` the tensors in which scikit-learn would refuse NaN.
    """

    def __init__(self, scope: Any, container: Any, dtype: np.dtype[Any], svms: list[Any]) -> None:
        self._scope, self._container = scope, container
        self.dtype, self.svms = dtype, svms
        self.finite: list[Tensor] = []

    def __call__(
        self, op: str, *inputs: Any, output: str | None = None, domain: str = "", **attributes: Any
    ) -> str:
        """Add a node, and give the name of its output."""
        names = [value if isinstance(value, str) else self._number(value) for value in inputs]
        output = output or self._scope.get_unique_variable_name(op.lower())
        name = self._scope.get_unique_operator_name(op)
        # The container's `add_node` reads every earlier node, which is slow for thousands.
        node = onnx.helper.make_node(op, names, [output], name, domain=domain, **attributes)
        self._container.nodes.append(node)
        self._container.node_domain_version_pair_sets.add((domain, _OPSETS[domain]))
        return output

    def with_outputs(self, op: str, count: int, *inputs: Any, **attributes: Any) -> list[str]:
        """Add a node with `count` outputs, and return their names."""
        self(op, *inputs, **attributes)
        outputs = self._container.nodes[-1].output
        outputs.extend(self._scope.get_unique_variable_name(op.lower()) for _ in range(count - 1))
        return list(outputs)

    def with_dtype(self, dtype: np.dtype[Any]) -> GraphBuilder:
        """A builder for the same graph, with another float type."""
        other = copy(self)
        other.dtype = dtype
        return other

    def cast(self, name: str, dtype: DTypeLike | None = None) -> str:
        """Cast a tensor, by default to the builder's float type."""
        wanted = self.dtype if dtype is None else np.dtype(dtype)
        return self("Cast", name, to=onnx.helper.np_dtype_to_tensor_dtype(wanted))

    def take(self, name: str | None, places: Any, axis: int) -> str:
        """Index along an axis. A contiguous range uses `Slice`: faster and more portable."""
        assert name is not None  # Callers ask only for outputs that the model has.
        if np.all(np.diff(places) == 1):
            return self("Slice", name, [places[0]], [places[-1] + 1], [axis])
        return self("Gather", name, places, axis=axis)

    def join(self, blocks: list[Tensor]) -> Tensor:
        """Concatenate blocks of columns: as text if all are text, and otherwise as floats."""
        dtype = TEXT if all(block.dtype == TEXT for block in blocks) else self.dtype
        names = [
            block.name if block.dtype == dtype else self.cast(block.name, dtype) for block in blocks
        ]
        if len(blocks) == 1:
            return Tensor(names[0], dtype, blocks[0].shape)
        widths = [block.shape[0] for block in blocks]
        width = None if None in widths else sum(filter(None, widths))
        return Tensor(self("Concat", *names, axis=1), dtype, (width,))

    def constant(self, array: Any) -> str:
        """Add an initializer. Each is used once, since OpenCV 4 cannot share them."""
        name: str = self._scope.get_unique_variable_name("constant")
        self._container.initializers.append(onnx.numpy_helper.from_array(array, name))
        return name

    def rename(self, name: str, new_name: str) -> None:
        """Give a node's output another name."""
        for node in self._container.nodes:
            for names in (node.input, node.output):
                if name in names:
                    names[:] = [new_name if each == name else each for each in names]

    def require_room(self, floats: int) -> None:
        """Raise `InputError` if this many more floats would not fit in an ONNX file."""
        stored = sum(prod(tensor.dims) for tensor in self._container.initializers)
        if (size := (stored + floats) * self.dtype.itemsize) > _MOST_BYTES:
            raise InputError(
                f"the model's weights take {size / 1e9:.1f} GB as dense {self.dtype}, "
                "over ONNX's limit of 2 GB"
            )

    def inline(self, model: onnx.ModelProto, inputs: list[str]) -> list[str]:
        """Add a whole graph, and give the names of its outputs."""
        graph = add_prefix(model, self._scope.get_unique_variable_name("part") + "_").graph
        for name, entry in zip(inputs, graph.input, strict=True):
            self("Identity", name, output=entry.name)
        self._container.nodes.extend(graph.node)
        self._container.initializers.extend(graph.initializer)
        for opset in model.opset_import:
            self._container.node_domain_version_pair_sets.add((opset.domain, opset.version))
        return [output.name for output in graph.output]

    def _number(self, value: Any) -> str:
        array = np.asarray(value)
        with np.errstate(over="ignore"):  # The parity check catches any overflow.
            return self.constant(array.astype(self.dtype if array.dtype.kind == "f" else np.int64))
