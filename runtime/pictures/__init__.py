"""Any picture to one digit on a 28×28 grid."""

from .digits import read_digits
from .given import read_given

__all__ = ["read_digits", "read_given"]
