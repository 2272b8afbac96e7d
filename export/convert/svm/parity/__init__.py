"""Check that a graph gives scikit-learn's outputs, and explain a failure."""
