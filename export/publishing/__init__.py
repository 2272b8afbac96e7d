"""Verify a bundle, and write it whole."""

from .agreement import TOLERANCE, Outputs, differences, require_agreement, with_strokes
from .bundling import SINGLE_GRAPH, make_bundle
from .writing import Folder, check_destination, publish

__all__ = [
    "SINGLE_GRAPH",
    "TOLERANCE",
    "Folder",
    "Outputs",
    "check_destination",
    "differences",
    "make_bundle",
    "publish",
    "require_agreement",
    "with_strokes",
]
