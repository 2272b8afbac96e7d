"""All of `NumberReader` as one ONNX graph, from pixels to text, for engines without our Python."""

from .linking import link
from .pipeline import pipeline_model

__all__ = ["link", "pipeline_model"]
