"""Decode a picture, and read the number in it or reduce it to one 28×28 digit."""

from .digits import find_digits, read_digits
from .loading import load
from .numbers import read_numbers

__all__ = ["find_digits", "load", "read_digits", "read_numbers"]
