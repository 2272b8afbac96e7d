"""Turn torch modules and scikit-learn models into portable ONNX graphs."""
