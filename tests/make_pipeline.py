"""`python tests/make_pipeline.py` rewrites the page's copy of the graph that reads a number.

It holds no weights, so it changes only with the code. With it, the page builds without Python.
"""

from pathlib import Path

from export.convert.fused_numbers import pipeline_model

PIPELINE = Path(__file__).parents[1] / "examples" / "browser" / "pipeline.onnx"

if __name__ == "__main__":
    PIPELINE.write_bytes(pipeline_model().SerializeToString(deterministic=True))
