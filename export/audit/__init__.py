"""Find copies of images: of test images in the training data, or within one set."""

from .match_table import Kind
from .pipeline import audit
from .results import Audit, SetAudit, name_rows

__all__ = ["Audit", "Kind", "SetAudit", "audit", "name_rows"]
