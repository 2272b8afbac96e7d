"""Synthetic handwriting: skeletons of real digits, styles and fonts, redrawn with one pen."""

import string
from collections import defaultdict
from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np

from runtime.contract import DIGITS, SIDE, Array, Digits

from ..cursive_styles import CURSIVE_STYLES
from ..sign_styles import SIGN_STYLES
from ..stroke_variation import DAB_SPACING, Hand
from ..styles import STYLES, Style
from ..world_styles import WORLD_STYLES
from .fonts import BASELINE, GLYPH_HEIGHT, HEIGHT, Typeface, crop_sides
from .rng import Rng
from .texts import GAP
from .thinning import skeletonise, to_unit_height

_THINNED_SIDE = 72  # Real digits are enlarged to this before they are thinned.
_THINNED_AT_ONCE = 200
_DRAWINGS_PER_STYLE = 600
_POINTS_PER_DAB = 3
_THINNED_TYPEFACES = 120
_SMALL_LETTERS = "acemnorsuvwxz"
_CURVE_STEPS = np.linspace(0, 1, 64, dtype=np.float32)
_PARABOLA = 4 * _CURVE_STEPS * (1 - _CURVE_STEPS)

Shapes = dict[str, list[Array]]  # Each character's skeletons: 2×N, x and y, at a height of 1.


class Handwriting:
    """Writes any text, each time in a new random hand."""

    def __init__(self, digits: Array, labels: Digits, typefaces: Sequence[Typeface], seed: int):
        numpy_rng = np.random.default_rng([seed, 3])
        self._real_digits = [digits[labels == digit] for digit in range(DIGITS)]
        self._real = {
            str(digit): _skeletons(images) for digit, images in enumerate(self._real_digits)
        }
        self._drawn: Shapes = defaultdict(list)
        for style in (*STYLES, *WORLD_STYLES, *CURSIVE_STYLES):
            self._drawn[str(style.digit)] += _drawings(style, numpy_rng) * (
                3 if style.name == "bare" else 1
            )
        # The commonest 1 is an upright stroke, and it is the hardest to tell from a printed line.
        for lean, bow in numpy_rng.normal(0, (0.03, 0.015), (14 * _DRAWINGS_PER_STYLE, 2)):
            self._drawn["1"].append(to_unit_height(_curve((lean, 0), (0, 1), (bow, 0))))
        self._signs = [
            shape
            for style in SIGN_STYLES
            if style.name not in ("dash", "equals")
            for shape in _drawings(style, numpy_rng)
        ]
        self._printed: Shapes = defaultdict(list)
        for typeface in typefaces[:: len(typefaces) // _THINNED_TYPEFACES + 1]:
            pages = [
                np.pad(g, ((1, 1), (1, 2 * HEIGHT + 1 - g.shape[1])))
                for g in typeface.glyphs.values()
            ]
            for character, shape in zip(
                typeface.glyphs, skeletonise(np.array(pages) > 60), strict=True
            ):
                self._printed[character].append(shape)

    def write(self, text: str, rng: Rng, spacing: float = 0) -> Array:
        """A line of ink, in bytes. `spacing` is added between characters, in digit heights."""
        pen = rng.log_uniform(0.04, 0.17) if rng.chance(0.88) else rng.log_uniform(0.02, 0.25)
        if len(text) == 1 and rng.chance(0.22):  # As on a canvas, with any brush.
            pen = rng.uniform(0.15, 0.33) if rng.chance(0.6) else 0.02
        aspect, unevenness = rng.log_normal(0.22) * 0.85, rng.uniform(0.02, 0.15)
        gap = spacing + pen + (rng.gauss(0.1, 0.12) if rng.chance(0.9) else rng.uniform(0.2, 0.8))
        zero_size = rng.uniform(0.5, 0.9) if rng.chance(0.3) else 1
        crowding = max(gap, 0) * rng.uniform(0.5, 1.3) if rng.chance(0.3) and not spacing else 0
        joins = rng.uniform(0.3, 1) if rng.chance(0.2) and not spacing else 0
        real_share, drift = rng.choice([0.1, 0.4, 0.4, 0.9]), rng.gauss(0, 0.25) / (len(text) + 2)
        strokes: list[Array] = []
        marks: list[Array] = []
        left, previous = 0.0, ""
        for place, character in enumerate(text):
            if character == GAP:
                left += rng.uniform(0.25, 0.6)
            elif character in ".,-=:":
                mark = _mark(character, pen, rng)
                if character in ".," and rng.chance(0.4):  # Tucked in between its neighbours.
                    start = left - max(gap, 0) * rng.uniform(0.2, 0.6) - mark[0].max() / 2
                    left += rng.uniform(0.03, 0.2)
                else:
                    start = left + (
                        rng.uniform(-0.08, 0.15) if rng.chance(0.8) else rng.uniform(0.1, 0.6)
                    )
                    room = max(gap, pen) * rng.uniform(0.5, 1.3) + (
                        rng.uniform(0, 0.6) if rng.chance(0.15) else 0
                    )
                    left = start + float(mark[0].max()) + room
                (strokes if character == ":" else marks).append(
                    mark + np.array([[start], [0]], np.float32)
                )
            else:
                size = rng.log_normal(unevenness) * (1 - drift * place)
                if (character == "0" and place) or character in _SMALL_LETTERS:
                    size *= zero_size if character == "0" else 0.6
                width = (
                    size
                    * aspect
                    * rng.log_normal(0.1)
                    / (zero_size**0.4 if character == "0" else 1)
                )
                top = (1 - size) * rng.uniform(0.3, 1) + rng.gauss(0, unevenness / 2)
                if character in "14579" and rng.chance(0.15):
                    size *= rng.uniform(1.1, 1.4)  # A descender.
                shape = self._shape(character, real_share, rng) * np.array(
                    [[width], [size]], np.float32
                )
                shape += np.array([[left], [top]], np.float32)
                if previous.isalnum() and rng.chance(joins * (1 if previous in "05" else 0.25)):
                    strokes.append(_ligature(strokes[-1], shape, previous in "05", rng))
                if previous == character == "0":
                    shape[0] -= crowding
                strokes.append(shape)
                right = float(shape[0].max())
                left = max(
                    right + gap + rng.gauss(0, 0.06),
                    left + 0.7 * (right - left),
                    left + pen + 0.1 if right - left < 0.25 else 0,
                )
            previous = character
        return _draw_strokes(strokes, marks, pen, rng)

    def real_typeface(self, marks: Typeface, rng: Rng) -> Typeface:
        """Ten random images of real digits, and the other glyphs of `marks`."""
        glyphs, side = dict(marks.glyphs), HEIGHT * SIDE // 20
        for digit, images in zip(string.digits, self._real_digits, strict=True):
            page, top = np.zeros((GLYPH_HEIGHT, side), np.uint8), BASELINE - (HEIGHT + side) // 2
            page[top : top + side] = cv2.resize(
                rng.choice(images).reshape(SIDE, SIDE), (side, side)
            )
            glyphs[digit] = crop_sides(page)
        return Typeface("real", glyphs, round(HEIGHT * rng.uniform(0.9, 1.4)))

    def _shape(self, character: str, real_share: float, rng: Rng) -> Array:
        if not character.isdigit():
            shapes = self._printed[character] if rng.chance(0.7) else None
            return rng.choice(shapes or self._signs)
        if rng.chance(0.04):
            return rng.choice(self._printed[character])
        return rng.choice((self._real if rng.chance(real_share) else self._drawn)[character])


def _skeletons(digits: Array) -> list[Array]:
    """The skeletons of digits in rows of 784 bytes. A high threshold keeps small loops open."""
    shapes = []
    for start in range(0, len(digits), _THINNED_AT_ONCE):
        images = digits[start : start + _THINNED_AT_ONCE].reshape(-1, SIDE, SIDE)
        size = _THINNED_SIDE, _THINNED_SIDE * len(images)
        large = cv2.resize(images.reshape(-1, SIDE), size, interpolation=cv2.INTER_CUBIC)
        large = cv2.GaussianBlur(large, (0, 0), 1).reshape(-1, _THINNED_SIDE, _THINNED_SIDE)
        shapes += skeletonise(large > 0.5 * large.max(axis=(1, 2), keepdims=True))
    return shapes


def _drawings(style: Style, numpy_rng: np.random.Generator) -> list[Array]:
    """Random skeletons of one style, nearly upright, since the whole line is slanted later."""
    hand = Hand(style)
    latents = hand.latents(_DRAWINGS_PER_STYLE, numpy_rng, variation=0.85)
    latents[1] = 0.55 * latents[1] - 0.5
    dabs = hand.dabs(latents)
    steps = np.diff(dabs, axis=1)
    is_down = (
        np.linalg.norm(np.diff(hand.curve @ hand.points[..., 0].T, axis=0), axis=1)
        < 2 * DAB_SPACING
    )
    shares = np.arange(1, _POINTS_PER_DAB) / _POINTS_PER_DAB
    between = [(dabs[:, :-1] + share * steps)[:, is_down] for share in shares]
    return [
        to_unit_height(each) for each in np.concatenate([dabs, *between], axis=1).transpose(2, 0, 1)
    ]


def _curve(start: Sequence[float], end: Sequence[float], bow: Sequence[float]) -> Array:
    """Points on a parabola whose middle is displaced by `bow` from the straight line."""
    ends = np.array([start, end, bow], np.float32)[..., None]
    return np.asarray(ends[0] + (ends[1] - ends[0]) * _CURVE_STEPS + ends[2] * _PARABOLA)


def _mark(character: str, pen: float, rng: Rng) -> Array:
    """The skeleton of a punctuation mark. `pen` is the stroke's width, in digit heights."""
    if character in "-=":
        length, level = (
            rng.log_uniform(0.15, 0.8) * rng.choice([1, 1, 1, 1.8]) + pen,
            rng.gauss(0.55, 0.12),
        )
        rise = rng.gauss(-0.03, 0.05)
        dash = _curve((0, level), (length, level + rise), (0, rng.gauss(0, 0.02)))
        return dash if character == "-" else np.hstack([dash, dash - [[0], [pen + 0.16]]])
    if character == ",":
        top, length = rng.gauss(0.82, 0.11), rng.log_uniform(0.15, 0.7) + pen / 2
        lean = length * rng.uniform(0, 0.6)
        return _curve((lean, top), (0, top + length), (rng.uniform(0, 0.06), 0))
    level = (
        rng.uniform(0.45, 0.8) if rng.chance(0.2) and character == "." else rng.gauss(0.92, 0.06)
    )
    size = rng.log_uniform(0.005, 0.1)
    dot = _curve((0, level), (size, level + rng.gauss(0, 0.03)), (0, rng.gauss(0, 0.03)))
    dot = np.hstack([dot, dot + np.array([[0], [size / 2]])])
    return dot if character == "." else np.hstack([dot, dot - [[0], [0.5]]])


def _ligature(first: Array, second: Array, from_top: bool, rng: Rng) -> Array:
    """A joining stroke from one character to the top of the next."""
    start = first[
        :,
        np.argmax(
            rng.uniform(-0.7, 0.7) * first[0] - first[1] if from_top else first[0] + first[1]
        ),
    ]
    end = second[:, np.argmin(0.3 * second[0] + second[1])]
    return _curve(start.tolist(), end.tolist(), (0, rng.uniform(-0.04, rng.choice([0.1, 0.3]))))


def _draw_strokes(strokes: list[Array], marks: list[Array], pen: float, rng: Rng) -> Array:
    """Draw the points with a tremor and an uneven pressure. Punctuation is often fainter."""
    points = np.concatenate([*marks, *strokes], axis=1)
    levels = np.full(points.shape[1], 255, np.uint8)
    if marks and rng.chance(0.5):
        levels[: sum(mark.shape[1] for mark in marks)] = rng.randint(110, 255)
    wave = rng.uniform(2, 7) * points[::-1] + rng.uniform(0, 7)
    points = (points + rng.uniform(0, 0.045) * np.sin(wave)) * HEIGHT
    width = max(round(pen * HEIGHT), 1)
    columns, rows = (points - points.min(axis=1, keepdims=True) + width + 2).astype(np.intp)
    line = np.zeros((rows.max() + width + 3, columns.max() + width + 3), np.uint8)
    line[rows, columns] = levels
    nib = _nib(width, rng.choice([-50, -30, 0, 20]) if rng.chance(0.15) else None)
    line = cv2.blur(cv2.dilate(line, nib), (3, 3) if width > 2 else (2, 2))
    if rng.chance(0.6):
        pressure = 0.85 + rng.uniform(0.05, 0.28) * rng.smooth_noise(
            line.shape, rng.log_uniform(4, 30)
        )
        line = cv2.multiply(line, pressure.clip(0.12, 1), dtype=cv2.CV_8U)
    return np.asarray(line)


@cache
def _nib(width: int, angle: int | None) -> Array:
    """A round tip, or a broad nib held at an angle."""
    down, across = np.indices((width, width)) - (width - 1) / 2
    if angle is not None:
        cos, sin = np.cos(np.radians(angle)), np.sin(np.radians(angle))
        down, across = (
            (down * cos - across * sin) * (2.2 if width > 3 else 1),
            across * cos + down * sin,
        )
    return np.asarray(np.hypot(down, across) <= width / 2, np.uint8)
