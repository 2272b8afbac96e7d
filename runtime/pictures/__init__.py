"""From any picture to its pixels, and on to a number or to one digit on the 28×28 grid."""

from .digits import PictureDigits, find_digits, read_digits
from .loading import load
from .numbers import read_numbers

__all__ = ["PictureDigits", "find_digits", "load", "read_digits", "read_numbers"]
