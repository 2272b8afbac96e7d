"""What the ONNX Script functions of this package share.

ONNX Script compiles a function's source to a graph: operators become nodes, and `while` a Loop.
Version 0.7 can mix up the variables of a loop that carries several, so each loop here carries one.
A loop reshapes it to the shape that it has, since OpenVINO cannot infer that.
"""

from typing import TYPE_CHECKING, Any

import onnxscript

if TYPE_CHECKING:
    Tensor = Any  # mypy cannot follow ONNX Script's types.
else:
    from onnxscript.onnx_types import TensorType as Tensor  # noqa: F401

op: Any = onnxscript.opset18
types: Any = onnxscript.onnx_types
# `bundle.finder(view)` stands for a run of the bundle's finder.onnx, which linking fills in.
bundle: Any = onnxscript.values.Opset("bundle", 1)
script: Any = onnxscript.script(default_opset=op)
