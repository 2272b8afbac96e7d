"""Verify a bundle, and write it whole."""

from .atomic_publish import Folder, check_destination, publish
from .bundle_assembly import SINGLE_GRAPH, make_bundle
from .parity_check import TOLERANCE, Outputs, differences, require_agreement, with_strokes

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
