"""Arrange ink: distort a line, stack lines into a page, and add margins."""

import math
from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from runtime.contract import Array

from .backgrounds import Box
from .fonts import HEIGHT
from .rng import Rng
from .texts import random_number, random_text

Write = Callable[[str], Array]  # From a text to its ink, in bytes.

_FRAMING_WEIGHTS = {"tight": 27, "cell": 55, "wide": 18}
_SIZE_WEIGHTS = {(11.0, 20): 35, (20.0, 38): 58, (38.0, 60): 7}  # Of a digit, in pixels.
_LARGEST_AREA = 150 * 150  # Pixels. The writing shrinks to fit, which keeps wide scenes quick.


class Page(NamedTuple):
    """Ink with its margins, the box that the ink lies in, and the height of its digits."""

    ink: Array
    box: Box
    size: float


def cropped(ink: Array) -> Array:
    left, top, width, height = cv2.boundingRect(np.asarray(ink > 50).view(np.uint8))
    return ink[top : top + max(height, 1), left : left + max(width, 1)]


def resized(ink: Array, scale: float) -> Array:
    height, width = (max(round(side * scale), 1) for side in ink.shape)
    return cv2.resize(ink, (width, height), interpolation=cv2.INTER_AREA)


def paste(page: Array, ink: Array, left: int, top: int) -> None:
    """Draw the ink on the page in place, clipped to its edges."""
    ink = ink[max(-top, 0) :, max(-left, 0) :]
    place = page[max(top, 0) :, max(left, 0) :][: ink.shape[0], : ink.shape[1]]
    np.maximum(place, ink[: place.shape[0], : place.shape[1]], out=place)


def distort(ink: Array, writer: str, is_upright: bool, rng: Rng) -> Array:
    """Shear, rotate and stretch a line, change a font's weight, and crop it to its ink."""
    if writer in ("font", "real") and rng.chance(0.25):
        most = rng.choice([5, 5, 10])
        ink = cv2.dilate(ink, np.ones((rng.randint(1, most), rng.randint(1, most)), np.uint8))
    ink = cropped(ink)
    height, width = ink.shape
    if writer == "pen":
        shear = rng.gauss(0.08, 0.16) if rng.chance(0.85) else rng.uniform(0.3, 0.8)
    else:
        shear = rng.choice([0, 0, rng.gauss(0.06, 0.1)])
    rotation = rng.gauss(0, rng.choice([0.01, 0.04, 0.13])) * min(1, 4.5 * HEIGHT / width)
    if is_upright or (width < HEIGHT / 2 and rng.chance(0.4)):
        shear, rotation = shear / 4, rotation / 6
    stretch = rng.log_normal(0.3 if width < HEIGHT and rng.chance(0.3) else 0.12)
    matrix = np.array([[stretch, -shear - rotation], [rotation * stretch, 1]])
    corners = matrix @ [[0, width, 0, width], [0, 0, height, height]]
    size = np.ptp(corners, axis=1).astype(int) + 3
    moved = np.column_stack([matrix, 1 - corners.min(axis=1)])
    ink = cropped(cv2.warpAffine(ink, moved, size.tolist()))
    if rng.chance(0.04):  # Large pixels, or a dot matrix.
        coarse = resized(ink, rng.uniform(7.5, 18) / HEIGHT)
        ink = cv2.resize(coarse, ink.shape[::-1], interpolation=cv2.INTER_NEAREST)
    elif rng.chance(0.04):  # A pen that skips, or worn print.
        ink = ink * (rng.smooth_noise(ink.shape, rng.uniform(2, 6)) > -rng.uniform(0.4, 1.2))
    return ink


def few_lines(write: Write, has_letters: bool, rng: Rng) -> tuple[Array, list[Box]]:
    """Lines one above another, or two numbers far apart, and the box of each."""
    is_row, is_prose = rng.chance(0.22), has_letters and rng.chance(0.35)
    longest, leading = (
        rng.choice([1, 3, 6]),
        round(HEIGHT * rng.log_uniform(0.12, rng.choice([3, 3, 14]))),
    )
    lines, boxes, left, top = [], [], 0, 0
    for _ in range(2 if is_row else rng.choice([2, 2, 2, 3, 3, 5])):
        if is_prose and rng.chance(0.7):
            text = random_text(rng, is_printed=False)
        else:
            text = random_number(rng, rng.randint(1, longest))
        lines.append(
            line := resized(cropped(write(text)), rng.choice([1, 1, 1, rng.uniform(0.45, 1)]))
        )
        boxes.append((left, top, right := left + line.shape[1], bottom := top + line.shape[0]))
        if is_row:
            left, top = right + round(HEIGHT * rng.uniform(2.2, 6)), rng.randrange(HEIGHT // 2)
        else:
            left, top = rng.choice([0, rng.randrange(3 * HEIGHT + leading)]), bottom + leading
    ink = np.zeros((max(box[3] for box in boxes), max(box[2] for box in boxes)), np.uint8)
    for line, box in zip(lines, boxes, strict=True):
        paste(ink, line, *box[:2])
    return ink, boxes


def whole_page(write: Write, has_letters: bool, rng: Rng) -> tuple[Array, list[Box]]:
    """Running text, a table or a form, and the box of each entry. It reuses a few words."""
    is_prose, length = has_letters and rng.chance(0.4), rng.choice([1, 2, 3, 5])
    texts = [random_text(rng, False) if is_prose else random_number(rng, length) for _ in range(4)]
    words = [cropped(write(text)) for text in texts]
    rows = round(rng.log_uniform(6, 45) if is_prose else rng.log_uniform(3, 12))
    row_height = round(HEIGHT * (rng.uniform(1.3, 2.2) if is_prose else rng.uniform(1.5, 5)))
    height = rows * row_height
    width = max(
        round(height * rng.uniform(0.6, 1.4)), widest := max(word.shape[1] for word in words)
    )
    columns = 1 if rng.chance(0.4) else max(round(width / widest / rng.uniform(1.5, 3)), 1)
    margin, has_rules = round(height * rng.uniform(0.01, 0.15)), not is_prose and rng.chance(0.7)
    inset, indent, filled = rng.choice([0, HEIGHT // 4]), rng.random(), rng.choice([0.5, 1, 1])
    ink = np.zeros((height + 2 * margin, width + 2 * margin), np.uint8)
    boxes: list[Box] = []
    for top in range(margin, margin + height, row_height):
        left = margin
        while left < margin + width - (widest if is_prose else columns):
            word = rng.choice(words)
            step = word.shape[1] + HEIGHT // 2 if is_prose else width // columns
            if has_rules:
                far = left + step - inset, top + row_height - inset
                cv2.rectangle(ink, (left + inset, top + inset), far, 200, 4)
            x = left + round(max(step - word.shape[1], 0) * (0.15 + 0.7 * indent))
            y = top + max(row_height - word.shape[0], 0) // 2
            if is_prose or len(boxes) < 2 or rng.chance(filled):
                paste(ink, word, x, y)
                boxes.append((x, y, x + word.shape[1], y + word.shape[0]))
            left += step
    return (ink, boxes) if len(boxes) > 1 else few_lines(write, has_letters, rng)


def add_margins(ink: Array, is_one_digit: bool, rng: Rng) -> Page:
    """Shrink the ink, and add the margins of a tight crop, a table's cell or a wide photograph."""
    framing, (height, width) = rng.weighted_choice(_FRAMING_WEIGHTS), ink.shape
    sizes = rng.weighted_choice(_SIZE_WEIGHTS)
    if framing == "tight":
        reach = rng.choice([0, 0.24, 0.6])
        across, down = (HEIGHT * rng.uniform(0, reach) for _ in range(2))
        if is_one_digit and rng.chance(0.45):
            across = max(height + down - width, 0)
            sizes = (7.5, 16) if rng.chance(0.4) else sizes
    elif framing == "cell":
        across, down = HEIGHT * rng.log_uniform(0.3, 3.2), HEIGHT * rng.uniform(0.15, 1.6)
    else:
        down = HEIGHT * rng.log_uniform(1.2, 14)
        across = max((height + down) * rng.log_uniform(0.7, 2.5) - width, HEIGHT / 2)
    scale = min(
        rng.uniform(*sizes) / HEIGHT, math.sqrt(_LARGEST_AREA / (width + across) / (height + down))
    )
    ink, across, down = resized(ink, scale), round(across * scale), round(down * scale)
    left, top = (
        round(room * rng.choice([rng.random(), rng.uniform(0.35, 0.65)])) for room in (across, down)
    )
    if rng.chance(0.12):  # The picture's edge cuts a little off the writing.
        cut = round(rng.uniform(0.02, 0.12) * min(scale * HEIGHT, 1.5 * min(ink.shape)))
        ink, left, top = rng.choice(
            [
                (ink[cut:], left, 0),
                (ink[: len(ink) - cut], left, down),
                (ink[:, cut:], 0, top),
                (ink[:, : ink.shape[1] - cut], across, top),
            ]
        )
    page = np.zeros((max(ink.shape[0] + down, 4), max(ink.shape[1] + across, 4)), np.uint8)
    # Shrinking fades thin strokes, so restore their contrast.
    gain = rng.choice([1, 1, 1.4]) * 255 / max(int(ink.max()), 1)
    paste(page, cv2.convertScaleAbs(ink, alpha=gain), left, top)
    return Page(page, (left, top, left + ink.shape[1], top + ink.shape[0]), scale * HEIGHT)


def bold_and_cropped(ink: Array, rng: Rng) -> Page:
    """A very bold digit with no margin, where there may be more ink than paper."""
    width = rng.randrange(3, 8, 2)
    pen = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (width, width))
    bold = cropped(cv2.dilate(np.pad(ink, width), pen))
    bold = resized(bold, rng.uniform(20, 60) / len(bold))
    return Page(bold, (0, 0, bold.shape[1], len(bold)), len(bold))


def add_neighbours(page: Page, write: Write, rng: Rng) -> None:
    """Parts of other digits, cut by the picture's edge."""
    (height, width), (left, top, right, bottom) = page.ink.shape, page.box
    other = resized(cropped(write(rng.choice("023456789"))), page.size / HEIGHT)
    rows, columns = other.shape
    level, gap = (
        top + round(rng.gauss(0, 0.06) * page.size),
        round(page.size * rng.uniform(0.02, 0.2)),
    )

    def shown(margin: int, side: float) -> int:
        return min(round(side * rng.uniform(0.1, 0.42)), margin - gap)

    if rng.chance(0.55):
        paste(page.ink, other, shown(left, columns) - columns, level)
    if rng.chance(0.55):
        paste(page.ink, other, width - shown(width - right, columns), level)
    if rng.chance(0.3):
        paste(page.ink, other, rng.randrange(width) - columns // 2, shown(top, 0.75 * rows) - rows)
    if rng.chance(0.3):
        paste(
            page.ink,
            other,
            rng.randrange(width) - columns // 2,
            height - shown(height - bottom, 0.75 * rows),
        )
