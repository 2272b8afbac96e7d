"""From ink on paper to a picture's grey levels: surroundings, light, optics and compression."""

import math

import cv2
import numpy as np

from runtime.contract import Array

from .backgrounds import Box
from .rng import Rng


def add_surroundings(paper: Array, box: Box, size: float, rng: Rng) -> Array:
    """Put a desk, a bezel or a scan's black margin around some sides of the paper."""
    height, width = paper.shape
    margins = box[0], box[1], width - box[2], height - box[3]
    presence, reach = rng.choice([0.35, 0.6, 1, 1]), rng.choice([0.3, 0.85, 1])
    left, top, right, bottom = (
        max(margin - size * 0.1, 0) * rng.uniform(reach**4 * 0.75, reach)
        if rng.chance(presence)
        else -width - height
        for margin in margins
    )
    corners = np.array(
        [
            [left, top],
            [width - right, top],
            [width - right, height - bottom],
            [left, height - bottom],
        ],
        float,
    )
    tilt = rng.choice(
        [0, rng.gauss(0, 0.02), rng.gauss(0, 0.3) * min(margins) / max(width, height)]
    )
    corners += tilt * (corners - [width / 2, height / 2])[:, ::-1] * [1, -1]
    sheet = np.zeros(paper.shape, np.uint8)
    cv2.fillConvexPoly(sheet, (corners * 16 - 8).astype(np.int32), 255, cv2.LINE_AA, 4)
    cv2.rectangle(sheet, box[:2], (box[2] - 1, box[3] - 1), 255, -1)
    outside = (
        clutter(paper.shape, rng) if rng.chance(0.45) else rng.choice([0, 0, rng.uniform(0, 1.3)])
    )
    return np.asarray(outside + (paper - outside) * (sheet * np.float32(1 / 255)), np.float32)


def clutter(shape: tuple[int, ...], rng: Rng) -> Array:
    """Overlapping shapes and textures, like a natural photograph (the dead leaves model)."""
    height, width = shape
    scene = np.full(shape, rng.random(), np.float32)
    for _ in range(rng.choice([0, 4, 12, 30])):
        centre = rng.uniform(0, width), rng.uniform(0, height)
        sides = width * rng.log_uniform(0.05, 0.8), height * rng.log_uniform(0.05, 0.8)
        outline = centre, sides, rng.choice([0, rng.uniform(0, 180)])
        if rng.chance(0.5):
            cv2.ellipse(scene, outline, rng.random(), -1)
        else:
            cv2.fillConvexPoly(scene, cv2.boxPoints(outline).astype(np.int32), rng.random())
    texture = rng.smooth_noise(shape, rng.log_uniform(1.5, 12), rng.choice([1, 1, 8]))
    return np.asarray(scene + rng.uniform(0, 0.15) * texture * rng.smooth_noise(shape, height / 2))


def add_lighting(paper: Array, size: float, contrast: float, rng: Rng) -> Array:
    """Uneven light, and perhaps the edge of a shadow."""
    height, width = paper.shape
    paper = paper * (
        1
        + rng.log_uniform(0.005, min(0.13, contrast / 2))
        * rng.smooth_noise(paper.shape, max(height, width) * rng.uniform(0.4, 2))
    )
    if rng.chance(0.18):
        angle = rng.uniform(0, 2 * math.pi) if rng.chance(0.6) else rng.randrange(4) * math.pi / 2
        rows = (np.arange(height, dtype=np.float32) - rng.uniform(0, height)) * math.cos(angle)
        columns = (np.arange(width, dtype=np.float32) - rng.uniform(0, width)) * math.sin(angle)
        edge = np.tanh(np.add.outer(rows, columns) / (size * rng.log_uniform(0.03, 0.7)))
        paper *= 1 - rng.uniform(0.02, min(0.3, contrast)) * (1 + edge)
    return paper


def photograph(paper: Array, size: float, contrast: float, max_blur: float, rng: Rng) -> Array:
    """Add grain, blur, noise and JPEG, but leave writing of this size and contrast legible."""
    shape, exposure = (
        paper.shape,
        rng.uniform(190, 270) if rng.chance(0.6) else rng.uniform(60, 190),
    )
    if rng.chance(0.45):
        grain = rng.smooth_noise(
            shape, max(size * rng.log_uniform(0.05, 0.5), 1), rng.choice([1, 1, 15])
        )
        paper = paper + contrast * rng.log_uniform(0.01, 0.09) * grain
    if rng.chance(0.75):
        paper = cv2.GaussianBlur(
            paper,
            (0, 0),
            max(
                size
                * (rng.uniform(0.01, 0.05) if rng.chance(0.75) else rng.uniform(0.04, max_blur)),
                0.3,
            ),
        )
    if rng.chance(0.15):  # Cameras sharpen, which puts a halo around each stroke.
        paper = paper + rng.uniform(0.5, 2) * (
            paper - cv2.GaussianBlur(paper, (0, 0), size * rng.uniform(0.04, 0.12))
        )
    exposure = min(
        exposure, 255 * (1 + contrast / 5) / float(paper.max())
    )  # Clipping spares the ink.
    noise = min(rng.log_uniform(0.3, 9), 0.1 * contrast * exposure)
    levels: Array = (exposure * paper + noise * rng.noise(*shape)).clip(0, 255).astype(np.uint8)
    if rng.chance(0.35):
        _, encoded = cv2.imencode(
            ".jpg", levels, [cv2.IMWRITE_JPEG_QUALITY, rng.randint(45 if size > 14 else 70, 95)]
        )
        levels = np.asarray(cv2.imdecode(encoded, cv2.IMREAD_GRAYSCALE))
    return levels


def screenshot(paper: Array, size: float, rng: Rng) -> Array:
    """Grey levels with no noise, as a canvas gives, or in black and white, as a fax does."""
    if rng.chance(0.25) and size > 14:
        threshold = (1 + paper.min()) / 2 + rng.uniform(0, 0.25) * (1 - paper.min())
        paper = (
            paper + rng.uniform(0, 0.07) * (1 - paper.min()) * rng.noise(*paper.shape) > threshold
        )
    return np.asarray(paper * np.float32(255)).clip(0, 255).astype(np.uint8)
