"""Decode a picture, and read the number in it or reduce it to one 28×28 digit."""

from .decoding import check_picture_size, decode_picture
from .digits import PictureDigits, find_digits, read_digits
from .loading import load
from .numbers import read_numbers

__all__ = [
    "PictureDigits",
    "check_picture_size",
    "decode_picture",
    "find_digits",
    "load",
    "read_digits",
    "read_numbers",
]
