"""Find copies of images: of test images in the training data, or within one set."""

from .findings import Audit, SetAudit, name_rows
from .matches import Kind
from .search import audit

__all__ = ["Audit", "Kind", "SetAudit", "audit", "name_rows"]
