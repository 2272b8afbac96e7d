"""Any picture to one digit on a 28×28 grid."""

from .digits import find_digit, read_digits

__all__ = ["find_digit", "read_digits"]
