"""From ink on paper to a picture's grey levels: surroundings, light, optics and compression."""

import math

import cv2
import numpy as np

from runtime.contract import Array

from .backgrounds import Box
from .dice import Dice


def surround(paper: Array, box: Box, size: float, dice: Dice) -> Array:
    """Put a desk, a bezel or a scan's black margin round some sides of the paper."""
    height, width = paper.shape
    margins = box[0], box[1], width - box[2], height - box[3]
    presence, reach = dice.choice([0.35, 0.6, 1, 1]), dice.choice([0.3, 0.85, 1])
    left, top, right, bottom = (
        max(margin - size * 0.1, 0) * dice.uniform(reach**4 * 0.75, reach)
        if dice.chance(presence)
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
    tilt = dice.choice(
        [0, dice.gauss(0, 0.02), dice.gauss(0, 0.3) * min(margins) / max(width, height)]
    )
    corners += tilt * (corners - [width / 2, height / 2])[:, ::-1] * [1, -1]
    sheet = np.zeros(paper.shape, np.uint8)
    cv2.fillConvexPoly(sheet, (corners * 16 - 8).astype(np.int32), 255, cv2.LINE_AA, 4)
    cv2.rectangle(sheet, box[:2], (box[2] - 1, box[3] - 1), 255, -1)
    outside = (
        clutter(paper.shape, dice)
        if dice.chance(0.45)
        else dice.choice([0, 0, dice.uniform(0, 1.3)])
    )
    return np.asarray(outside + (paper - outside) * (sheet * np.float32(1 / 255)), np.float32)


def clutter(shape: tuple[int, ...], dice: Dice) -> Array:
    """Overlapping shapes and textures, with the statistics of a photograph of anything."""
    height, width = shape
    scene = np.full(shape, dice.random(), np.float32)
    for _ in range(dice.choice([0, 4, 12, 30])):
        centre = dice.uniform(0, width), dice.uniform(0, height)
        sides = width * dice.log_uniform(0.05, 0.8), height * dice.log_uniform(0.05, 0.8)
        outline = centre, sides, dice.choice([0, dice.uniform(0, 180)])
        if dice.chance(0.5):
            cv2.ellipse(scene, outline, dice.random(), -1)
        else:
            cv2.fillConvexPoly(scene, cv2.boxPoints(outline).astype(np.int32), dice.random())
    texture = dice.clouds(shape, dice.log_uniform(1.5, 12), dice.choice([1, 1, 8]))
    return np.asarray(scene + dice.uniform(0, 0.15) * texture * dice.clouds(shape, height / 2))


def light(paper: Array, size: float, contrast: float, dice: Dice) -> Array:
    """Uneven light, the edge of a shadow, stains and streaks."""
    height, width = paper.shape
    paper = paper * (
        1
        + dice.log_uniform(0.005, min(0.13, contrast / 2))
        * dice.clouds(paper.shape, max(height, width) * dice.uniform(0.4, 2))
    )
    if dice.chance(0.18):
        angle = (
            dice.uniform(0, 2 * math.pi) if dice.chance(0.6) else dice.randrange(4) * math.pi / 2
        )
        rows = (np.arange(height, dtype=np.float32) - dice.uniform(0, height)) * math.cos(angle)
        columns = (np.arange(width, dtype=np.float32) - dice.uniform(0, width)) * math.sin(angle)
        edge = np.tanh(np.add.outer(rows, columns) / (size * dice.log_uniform(0.03, 0.7)))
        paper *= 1 - dice.uniform(0.02, min(0.3, contrast)) * (1 + edge)
    return paper


def photograph(paper: Array, size: float, contrast: float, most_blur: float, dice: Dice) -> Array:
    """Bytes, with blur and noise that leave writing of this size and contrast legible."""
    shape, exposure = (
        paper.shape,
        dice.uniform(190, 270) if dice.chance(0.6) else dice.uniform(60, 190),
    )
    if dice.chance(0.45):
        grain = dice.clouds(
            shape, max(size * dice.log_uniform(0.05, 0.5), 1), dice.choice([1, 1, 15])
        )
        paper = paper + contrast * dice.log_uniform(0.01, 0.09) * grain
    if dice.chance(0.75):
        paper = cv2.GaussianBlur(
            paper,
            (0, 0),
            max(
                size
                * (
                    dice.uniform(0.01, 0.05) if dice.chance(0.75) else dice.uniform(0.04, most_blur)
                ),
                0.3,
            ),
        )
    if dice.chance(0.15):  # Cameras sharpen, which puts a halo round each stroke.
        paper = paper + dice.uniform(0.5, 2) * (
            paper - cv2.GaussianBlur(paper, (0, 0), size * dice.uniform(0.04, 0.12))
        )
    exposure = min(exposure, 255 * (1 + contrast / 5) / float(paper.max()))  # No ink is burnt out.
    noise = min(dice.log_uniform(0.3, 9), 0.1 * contrast * exposure)
    levels = (exposure * paper + noise * dice.noise(*shape)).clip(0, 255).astype(np.uint8)
    if dice.chance(0.35):
        _, encoded = cv2.imencode(
            ".jpg", levels, [cv2.IMWRITE_JPEG_QUALITY, dice.randint(45 if size > 14 else 70, 95)]
        )
        levels = np.asarray(cv2.imdecode(encoded, cv2.IMREAD_GRAYSCALE))
    return levels


def screenshot(paper: Array, size: float, dice: Dice) -> Array:
    """Grey levels with no noise, as a canvas gives, or in black and white, as a fax does."""
    if dice.chance(0.25) and size > 14:
        threshold = (1 + paper.min()) / 2 + dice.uniform(0, 0.25) * (1 - paper.min())
        paper = (
            paper + dice.uniform(0, 0.07) * (1 - paper.min()) * dice.noise(*paper.shape) > threshold
        )
    return np.asarray(paper * np.float32(255)).clip(0, 255).astype(np.uint8)
