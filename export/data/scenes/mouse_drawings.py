"""Digits as a mouse or a ruler draws them: straight, crisp strokes of any width."""

import cv2
import numpy as np

from runtime.contract import Array

from ..cursive_styles import CURSIVE_STYLES
from ..styles import STYLES
from ..world_styles import WORLD_STYLES
from .layout import Page
from .rng import Rng

# Each digit's strokes, parted by |, as x,y points at a height of 10.
_ANGULAR = [
    (1, "0,0 0,10"),
    (1, "0,2 2,0 2,10 | -1,10 5,10"),
    (2, "0,2.5 2.5,0 6,2.5 0,10 7,10"),
    (3, "0,0 6,0 2.5,4 6,7 3,10 0,9"),
    (4, "4,0 0,6.3 8.5,6.3 | 6,1 6,10"),
    (4, "5,10 5,0 0,7 7.5,7"),
    (4, "0,0 0,5 6,5 | 6,0 6,10"),
    (6, "5,0 0,0 0,10 5,10 5,5 0,5"),
    (7, "0,0 6.5,0 2.5,10"),
    (7, "0,0 6.5,0 2.5,10 | 2,5 7,5"),
    (9, "5,5 0,5 0,0 5,0 5,10 0,10"),
]
# A square 0 would look like a cell's border, and a square 7 like its corner.
_CURVED = [
    (style.digit, style.path)
    for style in (*STYLES, *WORLD_STYLES, *CURSIVE_STYLES)
    if (style.digit, style.name) not in ((0, "segments"), (7, "segments"))
]


def draw_on_canvas(is_blank: bool, rng: Rng) -> tuple[Page, str]:
    """One digit and its label, or none. It may be in a box, or in some sides of one."""
    height = rng.randint(56, 170)
    width = round(height * rng.choice([1, 1, rng.log_uniform(0.7, 1.5)]))
    ink = np.zeros((height, width), np.uint8)
    if is_blank or rng.chance(0.25):
        _draw_border(ink, rng)
    digit, path = rng.choices([rng.choice(_CURVED), rng.choice(_ANGULAR), _ANGULAR[0]], [5, 4, 3])[
        0
    ]
    strokes = [
        np.array([point.split(",") for point in each.split()], float) for each in path.split("|")
    ]
    shear = np.array([[rng.log_normal(0.18), 0], [rng.choice([0, rng.gauss(-0.05, 0.12)]), 1]])
    jitter = rng.choice([0, 0.1, 0.2])
    strokes = [each @ shear + jitter * rng.noise(*each.shape) for each in strokes]

    points = np.concatenate(strokes)
    extent = np.ptp(points, axis=0)
    scale = rng.uniform(0.35, 0.95) * min(height / extent[1], 0.9 * width / max(extent[0], 1))
    room = (width, height) - scale * extent
    # Only its place tells a plain 1 from a border, so many lie nearly as far out as borders do.
    corner = room * (0.21 + 0.58 * rng.betavariate(0.5, 0.5), rng.uniform(0.15, 0.85))
    pen = 1 if rng.chance(0.5) else max(round(scale * rng.log_uniform(0.2, 1.8)), 1)
    written = np.zeros_like(ink)
    placed = [((each - points.min(axis=0)) * scale + corner).astype(np.int32) for each in strokes]
    cv2.polylines(written, placed, False, 255, pen, rng.choice([cv2.LINE_8, cv2.LINE_AA]))
    left, top, across, down = cv2.boundingRect(written)
    box = left, top, left + across, top + down
    return Page(ink if is_blank else ink | written, box, down), "" if is_blank else str(digit)


def _draw_border(ink: Array, rng: Rng) -> None:
    height, width = ink.shape
    inset = rng.choice([0, rng.uniform(0, 0.17), rng.uniform(0.12, 0.17)])
    corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * (0.5 - inset)
    corners = corners + rng.choice([0, rng.gauss(0, 0.03)]) * corners[:, ::-1] * (1, -1)
    corners = ((corners + 0.5) * (width - 1, height - 1)).astype(int).tolist()
    thickness = rng.randint(1, 3)
    for side in rng.sample(range(4), rng.choice([1, 1, 1, 2, 2, 3, 4, 4, 4])):
        cv2.line(ink, corners[side - 1], corners[side], 255, thickness, cv2.LINE_AA)
