"""What is no digit: handwritten letters and signs, scribbles and specks."""

import numpy as np

from runtime.contract import PIXELS, SIDE, Array

from ...data.pen import draw
from ...data.styles import Style

_PATHS = {
    "A": "0,10 4,0 | 4,0 8,10 | 1.5,6.3 6.5,6.3",
    "C": "7,1.5 4,0 0.7,2.3 0.3,7 3.5,10 7,8.5",
    "E": "6,0 0,0 | 0,0 0,10 | 0,10 6,10 | 0,5 5,5",
    "F": "6,0 0,0 | 0,0 0,10 | 0,5 5,5",
    "H": "0,0 0,10 | 7,0 7,10 | 0,5 7,5",
    "K": "0,0 0,10 | 6,0 0,5.5 | 1,4.7 6.5,10",
    "L": "0,0 0,10 | 0,10 6.5,10",
    "M": "0,10 1,0 | 1,0 5,7 | 5,7 9,0 | 9,0 10,10",
    "N": "0,10 0,0 | 0,0 7,10 | 7,10 7,0",
    "P": "0,0 0,10 | 0,0 4,0.3 5.7,2.7 4,5 0,5.3",
    "R": "0,0 0,10 | 0,0 4,0.3 5.5,2.5 3.7,4.7 0,5 | 2,5 6.3,10",
    "T": "0,0 9,0 | 4.5,0 4.5,10",
    "U": "0,0 0.2,6.5 3.7,10 7.2,6.5 7.4,0",
    "V": "0,0 4,10 | 4,10 8,0",
    "W": "0,0 3,10 | 3,10 6,3 | 6,3 9,10 | 9,10 12,0",
    "X": "0,0 8,10 | 8,0 0,10",
    "Y": "0,0 4,5 | 8,0 4,5 | 4,5 4,10",
    "a": "7,1.5 3.5,0 0,5 2.7,10 7,5 | 7.2,0 7.3,7 9.5,10",
    "e": "0.3,5 4,5 7.5,3.3 4.5,0 0.7,2.7 0.7,8 4,10 8,8.5",
    "f": "6,1 4,0 2.5,2 2.5,10 | 0,4.3 5.3,4.3",
    "h": "0,0 0,10 | 0,7 2.7,4.5 5,6 5.2,10",
    "k": "0,0 0,10 | 4.3,4 0,7 | 1,6.4 4.7,10",
    "m": "0,0 0,8 | 0,3 3,0 5.5,2.5 5.6,8 | 5.5,2.5 8.5,0 11,2.5 11.2,8",
    "n": "0,0 0,10 | 0,4 4,0 7.5,3 7.7,10",
    "t": "2.5,0 2.5,7.5 3.7,10 5.7,9.3 | 0,3.3 5.5,3.3",
    "u": "0,0 0.2,7 3,10 7,6 | 7.2,0 7.3,7 8.3,10",
    "w": "0,0 0.7,6 3,8 5.5,3 | 5.5,3 7.5,8 10,6 11,0",
    "plus": "0,5 10,5 | 5,0 5,10",
    "dash": "0,0 5,0 10,0",
    "equals": "0,0 10,0 | 0,4 10,4",
    "hash": "3,0 3,10 | 7,0 7,10 | 0,3 10,3 | 0,7 10,7",
    "asterisk": "5,0 5,10 | 0.5,2.5 9.5,7.5 | 0.5,7.5 9.5,2.5",
    "tick": "0,6 3,10 | 3,10 10,0",
    "less than": "8,0 0,5 | 0,5 8,10",
    "arrow": "0,4 11,4 | 7,0 11,4 | 11,4 7,8",
    "wave": "0,3 2.5,0 5,2 7.5,4 10,1",
    "question mark": "0,2 2.7,0 5.3,2 2.8,5 2.7,7 | 2.7,9.7 2.7,10",
    "triangle": "0,10 5.5,0 | 5.5,0 11,10 | 11,10 0,10",
    "star": "2,10 5,0 | 5,0 8,10 | 8,10 0,3.7 | 0,3.7 10,3.7 | 10,3.7 2,10",
    "heart": "5,10 0.5,4.5 0.7,0.7 3.3,0.3 5,3 | 5,3 6.7,0.3 9.3,0.7 9.5,4.5 5,10",
}
# The pen wants a digit for each style, and it is not used here.
_SIGNS = [Style(0, name, 1, path) for name, path in _PATHS.items()]
_DRAWINGS_PER_SCRIBBLE = 6
_SCRIBBLE_STROKES, _SCRIBBLE_POINTS = (1, 4), (7, 14)  # With fewer points, many are digits.
_SPECK_DENSITIES = 0.002, 0.5


def written_signs(count: int, rng: np.random.Generator) -> Array:
    """Letters and signs by the pen, as rows of 784 bytes."""
    return draw(_SIGNS, count, rng, variation=0.8, width=2.2)[0].reshape(count, PIXELS)


def scribbles(count: int, rng: np.random.Generator) -> Array:
    """Curves through random points, as rows of 784 bytes."""
    styles = [_scribble(rng) for _ in range(count // _DRAWINGS_PER_SCRIBBLE + 1)]
    return draw(styles, count, rng, width=1.8)[0].reshape(count, PIXELS)


def _scribble(rng: np.random.Generator) -> Style:
    points = rng.uniform(0, 10, (rng.integers(*_SCRIBBLE_POINTS), 2))
    strokes = np.array_split(points, rng.integers(*_SCRIBBLE_STROKES))
    path = " | ".join(" ".join(f"{x},{y}" for x, y in stroke) for stroke in strokes)
    return Style(0, "scribble", 1, path)


def specks(count: int, rng: np.random.Generator) -> Array:
    """Noise of any density, over the whole grid or its middle, as rows of 784 bytes."""
    sparsest, densest = np.log(_SPECK_DENSITIES)
    densities = np.exp(rng.uniform(sparsest, densest, (count, 1, 1)))
    inside = np.abs(np.arange(SIDE) - (SIDE - 1) / 2) < rng.uniform(SIDE / 3, SIDE, (count, 1))
    lit = (rng.random((count, SIDE, SIDE)) < densities) & inside[:, :, None] & inside[:, None, :]
    levels: Array = lit * rng.integers(256, size=lit.shape, dtype=np.uint8)
    return levels.reshape(count, PIXELS)
