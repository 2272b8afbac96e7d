"""Write outputs safely: atomically, never over an input, and with the user's text escaped."""

from .atomic import is_partial, partial_name, replacing
from .escaping import as_csv, as_text_cell, encode, printable
from .output_checks import check_outputs

__all__ = [
    "as_csv",
    "as_text_cell",
    "check_outputs",
    "encode",
    "is_partial",
    "partial_name",
    "printable",
    "replacing",
]
