"""The golden pictures of numbers, on which other engines must agree with `NumberReader`."""

from functools import cache

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont, ImageOps

from runtime import NumberReader
from support import whole_digits

# The graph's statuses, as docs/engines.md lists them, by a word of `Reading.cause`.
CAUSES = [None, "blank", "letters", "several", "scattered", "over 20"]


def on_paper(text, size=40, paper=None, place=(15, 15)):
    font = ImageFont.load_default(size)
    *_, right, bottom = ImageDraw.Draw(Image.new("L", (1, 1))).textbbox(place, text, font)
    picture = Image.new("L", paper or (right + 15, bottom + 15), 255)
    ImageDraw.Draw(picture).text(place, text, 0, font)
    return picture


@cache
def golden_pictures():
    """H×W×C bytes by name. Between them they take every path through the graph."""
    digits, _ = whole_digits(16)
    pictures = {
        **{text: on_paper(text) for text in ("7", "1100", "-0.04", "3,250", "1234567890" * 2)},
        **{f"written {row}": np.hstack(digits[row : row + 4, :, 3:25]) for row in (0, 4, 8, 12)},
        "red on green": ImageOps.colorize(on_paper("5906"), "red", "green"),
        "large": on_paper("86", 400).convert("RGB"),
        "small, so zoomed": on_paper("20.48", 30, (640, 480), (400, 90)),
        "tiny, so searched again": on_paper("4071", 14, (1200, 900), (700, 610)),
        "a strip": on_paper("365", 24, (1500, 40), (900, 4)),
        "a word": on_paper("Total"),
        "a unit": on_paper("125 kg"),
        "two lines": on_paper("123\n456"),
        "too long": on_paper("1234567890" * 3),
        "a dash": on_paper("-"),
        "blank": on_paper("", paper=(300, 200)),
        "one pixel": np.zeros((1, 1), np.uint8),
    }
    return {name: np.atleast_3d(picture).copy() for name, picture in pictures.items()}


@cache
def golden_readings():
    """What the graph must give for each picture."""
    pictures = golden_pictures()
    return {
        name: {
            "text": reading.text,
            "confidence": reading.confidence,
            "status": next(n for n, word in enumerate(CAUSES) if word and word in reading.cause)
            if reading.cause
            else 0,
            "box": reading.box or (0, 0, 0, 0),
        }
        for name, reading in zip(pictures, NumberReader().read(pictures.values()), strict=True)
    }


def assert_golden_numbers(run):
    """`run` takes the graph's input, and gives its four outputs."""
    for name, expected in golden_readings().items():
        codes, confidence, status, box = run(golden_pictures()[name])
        assert codes.tobytes() == expected["text"].encode().ljust(20, b"\0"), name
        assert status.item() == expected["status"], name
        assert confidence.item() == pytest.approx(expected["confidence"], abs=0.02), name
        assert box.ravel() == pytest.approx(expected["box"], abs=0.6), name
