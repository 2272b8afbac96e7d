"""Outliers for the model to be unsure of: handwritten letters and signs, scribbles, specks."""

import numpy as np

from runtime.contract import PIXELS, SIDE, Array

from ...data.pen import draw
from ...data.sign_styles import SIGN_STYLES
from ...data.styles import Style

_DRAWINGS_PER_SCRIBBLE = 6
_SCRIBBLE_STROKES, _SCRIBBLE_POINTS = (1, 4), (7, 14)  # With fewer points, many are digits.
_SPECK_DENSITIES = 0.002, 0.5

# Few fonts have the ampersand that is shaped like "Et", and it is the nearest to an 8.
_AMPERSANDS = [
    "5.5,0.3 3,0 1,1.7 1.8,4 4,4.6 | 9,4.6 3,4.6 0.3,6.7 1.3,9.4 4,10 7,9.6 | 7,3 7,9.6",
    "6,1 3.3,0 1,2 3.5,4.5 | 3.5,4.5 0.4,6.5 1.3,9.4 4.5,10 6.8,8.3 7,5 | 5,5 9.5,5",
]
_SIGNS = [*SIGN_STYLES, *(Style(0, "ampersand", 3, path) for path in _AMPERSANDS)]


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
