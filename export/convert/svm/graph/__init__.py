"""Build an ONNX graph through skl2onnx."""
