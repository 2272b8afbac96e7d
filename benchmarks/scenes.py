"""Generated pictures: MNIST's digits as they turn up on forms, in notebooks and in photographs."""

import io
from collections.abc import Callable
from pathlib import Path

import matplotlib
import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from runtime.contract import Array

Scene = Callable[[Array, Generator], Image.Image]  # From 28×28 grey levels, which may be blank.
_FINE = 3  # Lines are drawn this many times too large, for smooth edges.
_FONTS = [
    f"{family}.ttf"
    for family in ("DejaVuSans", "DejaVuSans-Bold", "DejaVuSerif", "DejaVuSansMono", "STIXGeneral")
]


def in_box(digit: Array, rng: Generator, size: tuple[float, float] = (0.4, 0.65)) -> Image.Image:
    """One to four sides of a box, tilted by up to 3°, and now and then with dots at its corners."""
    side = int(rng.integers(48, 200))
    inset = rng.uniform(0.02, 0.14)
    near, far = inset, 1 - inset
    corners = [(near, near), (far, near), (far, far), (near, far)]
    sides = rng.permutation(4)[: rng.choice([1, 2, 3, 4, 4, 4])]
    lines = [(*corners[index - 1], *corners[index]) for index in sides]
    dots = corners if rng.random() < 0.2 else []
    printed = _print(side, lines, dots, rng.uniform(0.01, 0.035), rng.uniform(-3, 3))
    written = _write(digit, side, rng.uniform(*size) * (far - near), rng)
    return _scan(np.maximum(printed * rng.uniform(0.5, 1), written * rng.uniform(0.5, 1)), rng)


def touching_box(digit: Array, rng: Generator) -> Image.Image:
    """As `in_box`, with a digit so large that it often touches or crosses the box."""
    return in_box(digit, rng, size=(0.85, 1.0))


def in_notebook(digit: Array, rng: Generator) -> Image.Image:
    """A photograph of ruled or squared paper."""
    side, step = int(rng.integers(120, 400)), rng.uniform(0.12, 0.45)
    places = np.arange(rng.uniform(-step, 0), 1.1, step).tolist()
    lines = [(-0.1, place, 1.1, place) for place in places]
    if rng.random() < 0.5:
        lines += [(place, -0.1, place, 1.1) for place in places]
    printed = _print(side, lines, [], rng.uniform(0.005, 0.012), rng.uniform(-3, 3))
    written = _write(digit, side, rng.uniform(0.35, 0.7), rng)
    return _photograph(np.maximum(printed * rng.uniform(0.2, 0.7), written), rng)


def in_shadow(digit: Array, rng: Generator) -> Image.Image:
    """A photograph of plain paper."""
    side = int(rng.integers(100, 500))
    return _photograph(_write(digit, side, rng.uniform(0.2, 0.8), rng) * rng.uniform(0.4, 1), rng)


def cropped(digit: Array, rng: Generator) -> Image.Image:
    """With no margin at all, in any two colours that differ."""
    picture = Image.fromarray(digit).resize((int(rng.integers(28, 150)),) * 2)
    picture = picture.crop(picture.point(lambda level: level > 127).getbbox())
    paper = rng.integers(0, 256, 3)
    pen = (paper + rng.integers(64, 192, 3)) % 256
    ink = np.asarray(picture)[..., np.newaxis] / 255
    return Image.fromarray((paper + ink * (pen - paper)).astype(np.uint8))


def typeset(character: str) -> list[Image.Image]:
    """The character in each of five fonts that come with matplotlib, black on white."""
    pictures = []
    for name in _FONTS:
        font = ImageFont.truetype(Path(matplotlib.get_data_path(), "fonts/ttf", name), 64)
        pictures.append(Image.new("L", (100, 100), 255))
        ImageDraw.Draw(pictures[-1]).text((50, 50), character, 0, font, anchor="mm")
    return pictures


def _write(digit: Array, side: int, size: float, rng: Generator) -> Array:
    """Ink from 0 to 1, near the middle of a square. The pen is MNIST's, or a finer one."""
    grid = round(side * size * 28 / 20)
    large = Image.fromarray(digit).resize((grid, grid), Image.Resampling.BICUBIC)
    page = Image.new("L", (side, side))
    left, top = ((side - grid) / 2 + rng.uniform(-0.07, 0.07, 2) * side).astype(int).tolist()
    page.paste(large, (left, top))
    faintest = rng.uniform(0, 0.5)
    return np.asarray(((np.asarray(page) / 255 - faintest) / (1 - faintest)).clip(0, 1))


def _print(
    side: int,
    lines: list[tuple[float, float, float, float]],
    dots: list[tuple[float, float]],
    thickness: float,
    tilt: float,
) -> Array:
    """Ink from 0 to 1. Places and thickness are shares of the side, and the tilt is in degrees."""
    fine = side * _FINE
    cos, sin = np.cos(np.radians(tilt)), np.sin(np.radians(tilt))

    def place(points: object) -> Array:
        turned = (np.reshape(np.asarray(points), (-1, 2)) - 0.5) @ [[cos, sin], [-sin, cos]]
        return np.asarray((turned + 0.5) * fine)

    page = Image.new("L", (fine, fine))
    pen, radius = ImageDraw.Draw(page), 0.03 * fine
    for line in lines:
        pen.line(place(line).ravel().tolist(), 255, max(round(thickness * fine), _FINE))
    for x, y in place(dots):
        pen.ellipse((x - radius, y - radius, x + radius, y + radius), 255)
    return np.asarray(np.asarray(page.reduce(_FINE)) / 255)


def _scan(ink: Array, rng: Generator) -> Image.Image:
    levels = rng.uniform(200, 255) * (1 - 0.9 * ink)
    return _saved(levels + rng.normal(0, rng.uniform(0, 6), ink.shape), rng)


def _photograph(ink: Array, rng: Generator) -> Image.Image:
    """Tinted paper under uneven light, with a shadow's edge across it."""
    rows, columns = np.indices(ink.shape) / len(ink) - 0.5
    angle = rng.uniform(0, 2 * np.pi)
    across = rows * np.cos(angle) + columns * np.sin(angle) - rng.uniform(-0.4, 0.4)
    shadow = 1 - rng.uniform(0, 0.25) * (1 + np.tanh(across / rng.uniform(0.01, 0.15)))
    light = np.asarray(shadow * (1 - rng.uniform(0, 0.5) * (rows**2 + columns**2)))
    paper, pen = rng.uniform(190, 245, 3), rng.uniform(0, 110, 3)
    levels = (paper + ink[..., np.newaxis] * (pen - paper)) * light[..., np.newaxis]
    return _saved(levels + rng.normal(0, rng.uniform(1, 6), (*ink.shape, 1)), rng)


def _saved(levels: Array, rng: Generator) -> Image.Image:
    """Slightly out of focus, and through JPEG half of the time."""
    picture = Image.fromarray(levels.clip(0, 255).astype(np.uint8))
    picture = picture.filter(ImageFilter.GaussianBlur(rng.uniform(0, 0.7)))
    if rng.random() < 0.5:
        return picture
    picture.save(file := io.BytesIO(), "JPEG", quality=int(rng.integers(60, 95)))
    return Image.open(file)
