"""Borders, ruling, patterns and dirt. Each is drawn in place, on a layer where 255 is dark."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from runtime.contract import Array

from .rng import Rng

Box = tuple[int, int, int, int]  # Left, top, right and bottom.
_SUBPIXELS = 16  # OpenCV's fixed-point coordinates, with a shift of 4 bits.


def _line(layer: Array, ends: Sequence[float], level: float, thickness: float) -> None:
    x1, y1, x2, y2 = (round(_SUBPIXELS * place) for place in ends)
    level *= min(thickness, 1)
    cv2.line(layer, (x1, y1), (x2, y2), level, max(round(thickness), 1), cv2.LINE_AA, 4)


def add_cell(layer: Array, box: Box, size: float, rng: Rng) -> None:
    """Some sides of a table's cell or of a box: at the picture's edge, inset, doubled or broken."""
    height, width = layer.shape
    margins = box[0], box[1], width - box[2], height - box[3]
    tilt, level = rng.gauss(0, 0.025), rng.uniform(50, 255)
    thickness, presence = size * rng.log_uniform(0.02, 0.16), rng.choice([0.4, 0.7, 0.7, 1])
    for _ in range(rng.choice([1, 1, 1, 2])):
        reach = rng.choice([0.1, 0.25, 0.6, 1.05])
        insets = [rng.uniform(0, reach) * margin - thickness / 2 for margin in margins]
        left, top, right, bottom = (
            insets[0],
            insets[1],
            width - 1 - insets[2],
            height - 1 - insets[3],
        )
        overrun = rng.choice([0, width + height])
        sides = [
            (left, top - overrun, left, bottom + overrun),
            (right, top - overrun, right, bottom + overrun),
            (left - overrun, top, right + overrun, top),
            (left - overrun, bottom, right + overrun, bottom),
        ]
        for side in sides:
            if rng.chance(presence):
                ends = [
                    turned
                    for x, y in (side[:2], side[2:])
                    for turned in (x - tilt * (y - height / 2), y + tilt * (x - width / 2))
                ]
                _line(
                    layer,
                    ends,
                    min(level * rng.log_normal(0.3), 255),
                    thickness * rng.choice([1, 1, 1, 0.6, 2]),
                )
        if rng.chance(0.05):
            for x in (left, right):
                for y in (top, bottom):
                    cv2.circle(
                        layer, (round(x), round(y)), round(size * 0.07), level, -1, cv2.LINE_AA
                    )
        level *= rng.uniform(0.3, 1)
    if rng.chance(0.35):
        wear = 0.7 + 0.45 * rng.smooth_noise(layer.shape, size * rng.uniform(0.3, 1.5))
        layer[:] = layer * wear.clip(0, 1)


def add_comb(layer: Array, ink: Array, box: Box, size: float, rng: Rng) -> None:
    """A box or a tick for each character, as in a form's comb field."""
    left, top, right, bottom = box
    is_inked = (ink[:, left:right].max(axis=0) > 30).astype(np.int8)
    changes = np.flatnonzero(np.diff(is_inked, prepend=1, append=1)).reshape(-1, 2)
    gaps = [left + (start + end) / 2 for start, end in changes if end - start > size / 6]
    pad, level = size * rng.uniform(0.12, 0.45), rng.uniform(70, 255)
    walls = [left - pad, *gaps, right + pad]
    pitch = max((walls[-1] - walls[0]) / (len(walls) - 1), size * 0.8)
    walls += [walls[-1] + pitch * step for step in range(1, rng.choice([1, 1, 2, 4]))]
    walls[:0] = [walls[0] - pitch * step for step in range(rng.choice([0, 0, 1, 3]), 0, -1)]
    high, low = top - size * rng.uniform(0.08, 0.5), bottom + size * rng.uniform(0.05, 0.4)
    thickness, is_closed = size * rng.log_uniform(0.025, 0.08), rng.chance(0.7)
    tick = low - size * rng.uniform(0.25, 0.6)
    for wall in walls:
        _line(layer, (wall, high if is_closed else tick, wall, low), level, thickness)
    for y in (high, low) if is_closed else (low,):
        _line(layer, (walls[0], y, walls[-1], y), level, thickness)


def add_ruling(layer: Array, size: float, rng: Rng) -> None:
    """Ruled or squared paper."""
    height, width = layer.shape
    step, tilt = max(size * rng.log_uniform(0.25, 2), 4), rng.gauss(0, 0.03)
    level, thickness = rng.uniform(30, 190), size * rng.log_uniform(0.012, 0.05)
    for y in np.arange(-rng.uniform(0, step), height + step, step).tolist():
        _line(layer, (0, y, width, y + tilt * width), level, max(thickness, 0.6))
    if rng.chance(0.5):
        for x in np.arange(-rng.uniform(0, step), width + step, step).tolist():
            _line(layer, (x, 0, x - tilt * height, height), level, max(thickness, 0.6))


def add_underline(layer: Array, box: Box, size: float, rng: Rng) -> None:
    """A line to write on, whole or dotted, and perhaps one above."""
    width, tilt = layer.shape[1], rng.gauss(0, 0.015)
    levels = [box[3] + size * rng.uniform(-0.25, 0.3), box[1] - size * rng.uniform(-0.15, 0.3)]
    darkness, thickness = rng.uniform(60, 255), size * rng.log_uniform(0.02, 0.08)
    dash = max(size * rng.uniform(0.1, 0.3), 3) if rng.chance(0.15) else 2 * width
    for y in levels[: rng.choice([1, 1, 2])]:
        for x in np.arange(0, width, dash).tolist():
            end = x + dash / 2 - thickness
            _line(layer, (x, y + tilt * x, end, y + tilt * end), darkness, thickness)


def add_security_pattern(layer: Array, size: float, rng: Rng) -> None:
    """The fine wavy lines of a cheque."""
    rows, columns = (np.arange(side, dtype=np.float32) / size for side in layer.shape)
    for _ in range(rng.choice([1, 1, 2])):
        angle = rng.gauss(0, 0.25) if rng.chance(0.55) else rng.uniform(0, math.pi)
        ripple = rng.log_uniform(0.7, 9)
        sway = rng.uniform(0, 0.7) / ripple * np.sin(ripple * columns + rng.uniform(0, 7))
        place = np.add.outer(rows * math.cos(angle), columns * math.sin(angle) + sway)
        period = max(rng.log_uniform(0.08, 0.35), 2.4 / size)
        crests = np.square(np.sin(place * (math.pi / period)))
        crests *= crests * crests * rng.uniform(15, 115)
        np.maximum(layer, crests.astype(np.uint8), out=layer)


def add_dust(layer: Array, box: Box, size: float, rng: Rng) -> None:
    """Specks and short scratches."""
    height, width = layer.shape
    for _ in range(rng.randint(1, 5)):
        x, y, reach = (
            rng.uniform(0, width),
            rng.uniform(0, height),
            size * rng.choice([0.02, 0.02, 0.1]),
        )
        if (
            box[0] - size / 3 < x < box[2]
            and (box[1] + box[3]) / 2 - size / 5 < y < box[3] + size / 5
        ):
            continue  # There it would look like a point or a minus sign.
        ends = x, y, x + rng.gauss(0, reach), y + rng.gauss(0, reach)
        _line(layer, ends, rng.uniform(40, 230), size * rng.uniform(0.02, 0.06))


def add_smudge(layer: Array, size: float, rng: Rng) -> None:
    """A stain, a rubbed-out mistake, or print that shows through from the other side."""
    height, width = layer.shape
    reach = size * rng.uniform(0.25, 0.8)
    rows = np.exp(-(((np.arange(height) - rng.uniform(0, height)) / reach) ** 2))
    columns = np.exp(
        -(((np.arange(width) - rng.uniform(0, width)) / reach / rng.log_normal(0.4)) ** 2)
    )
    mottle = 0.5 + rng.uniform(0.1, 0.5) * rng.smooth_noise(
        layer.shape, size * rng.uniform(0.08, 0.3)
    )
    smudge = np.outer(rows, columns) * mottle.clip(0, 1) * rng.uniform(20, 110)
    np.maximum(layer, smudge.astype(np.uint8), out=layer)


def add_ring(layer: Array, box: Box, size: float, rng: Rng) -> None:
    """A circle around the writing."""
    left, top, right, bottom = box
    growth = rng.uniform(0.72, 1.2)
    axes = round(max(right - left, size * 0.9) * growth), round((bottom - top) * growth)
    centre, thickness = (
        ((left + right) // 2, (top + bottom) // 2),
        max(round(size * rng.uniform(0.02, 0.07)), 1),
    )
    cv2.ellipse(
        layer,
        centre,
        axes,
        rng.gauss(0, 5),
        0,
        360,
        rng.uniform(120, 255),
        thickness,
        cv2.LINE_AA,
    )
