"""`python -m export.models.auto` rewrites `artifacts/auto`."""

from ...publishing import publish
from .switch import make_auto

publish(make_auto(), "artifacts/auto")
