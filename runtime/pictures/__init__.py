"""Any picture to one digit on a 28×28 grid."""

from .digits import read_digits

__all__ = ["read_digits"]
