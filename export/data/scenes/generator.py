"""Put a scene together: choose what it says, write it, frame it, and photograph it."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from runtime import InputError
from runtime.contract import SIDE, Array, Content, Digits

from . import backgrounds, camera, layout
from .backgrounds import Box
from .canvas import draw_on_canvas
from .dice import Dice
from .displays import random_display
from .fonts import HEIGHT, Typeface, load_typefaces
from .handwriting import Handwriting
from .layout import Page
from .texts import GAP, label_of, random_number, random_text

_CONTENT_WEIGHTS = {
    Content.NUMBER: 78,
    Content.BLANK: 10,
    Content.TEXT: 7.5,
    Content.SEVERAL: 4.5,
    Content.DOTS: 1,
}
# The pen retraces real and drawn digits. "real" pastes real digits with their own ink.
_WRITER_WEIGHTS = {"pen": 64, "font": 21, "display": 9, "real": 6}
_ON_A_CANVAS = {Content.NUMBER: 0.05, Content.BLANK: 0.1}
_DISPLAYS = 600


class Scene(NamedTuple):
    """A grey picture in bytes, and the truth about it.

    Attributes:
        boxes: One for each line. A blank scene has the box where its writing would have been.
        text: The right reading, if the content is a number.
        size: The height of its digits, in pixels.
    """

    pixels: Array
    content: Content
    boxes: list[Box]
    text: str
    size: float


class SceneGenerator:
    """Makes scenes from real digits, as rows of 784 bytes, and from font files."""

    def __init__(self, digits: Array, labels: Digits, fonts: Sequence[Path], seed: int = 0) -> None:
        self.typefaces = list(load_typefaces(fonts))
        if not self.typefaces:
            raise InputError("none of the fonts has ten legible digits, a point and a dash")
        # A family with many weights should not crowd out the rest.
        families = Counter(typeface.family for typeface in self.typefaces)
        self._font_weights = list(
            accumulate(families[each.family] ** -0.5 for each in self.typefaces)
        )
        dice = Dice(seed)
        self._displays = [random_display(dice) for _ in range(_DISPLAYS)]
        self._handwriting = Handwriting(digits, labels, self.typefaces, seed)
        self._digits = digits

    def make(self, dice: Dice, content: Content | None = None, writer: str | None = None) -> Scene:
        """A random scene, or one of this content by this writer: pen, font, display or real."""
        content = dice.pick(_CONTENT_WEIGHTS) if content is None else content
        if content == Content.DOTS:
            return self._mask(dice)
        if not writer and content <= Content.BLANK and dice.chance(_ON_A_CANVAS[content]):
            return _on_canvas(content, dice)
        writer = writer or dice.pick(_WRITER_WEIGHTS)
        if content == Content.TEXT and dice.chance(0.4 if writer == "pen" else 1):
            writer = "font"
        typeface = self._typeface(writer, dice)
        write = partial(typeface.set if typeface else self._handwriting.write, dice=dice)
        if content == Content.SEVERAL:
            return _several(write, writer, dice)

        text = (
            random_text(dice, writer == "font") if content == Content.TEXT else random_number(dice)
        )
        has_comb = dice.chance(0.06)
        ink = write(text, spacing=dice.uniform(0.35, 0.9) if has_comb else 0)
        ink = layout.distort(ink, writer, has_comb, dice)
        if not ink.any() or (typeface and not typeface.glyphs.keys() >= set(text) - {GAP}):
            return self.make(dice, content, writer)
        page = layout.frame(ink, len(text) == 1, dice)
        boxes, lines = [page.box], np.zeros_like(page.ink)
        if content == Content.BLANK:
            page = self._emptied(page, dice)
        if has_comb:
            backgrounds.add_comb(lines, page.ink, page.box, page.size, dice)
        if dice.chance(0.45 if writer == "display" else 0.13):
            layout.add_neighbours(page, write, dice)
        pixels = _develop(page, lines, writer, content, dice)
        return Scene(
            pixels, content, boxes, label_of(text) * (content == Content.NUMBER), page.size
        )

    def _typeface(self, writer: str, dice: Dice) -> Typeface | None:
        if writer == "pen":
            return None
        if writer == "display":
            return dice.choice(self._displays)
        [typeface] = dice.choices(self.typefaces, cum_weights=self._font_weights)
        return typeface if writer == "font" else self._handwriting.real_typeface(typeface, dice)

    def _emptied(self, page: Page, dice: Dice) -> Page:
        """A lone upright stroke near the middle is a 1, so an empty cell's sides keep clear."""
        (left, top, right, bottom), width = page.box, page.ink.shape[1]
        ink = np.zeros_like(page.ink)
        if dice.chance(0.06):  # People strike out an empty cell with a dash.
            dash = layout.resized(
                layout.cropped(self._handwriting.write("-", dice)), page.size / HEIGHT
            )
            layout.paste(ink, dash, left, (top + bottom) // 2)
        return Page(
            ink,
            (min(left, round(0.2 * width)), top, max(right, round(0.8 * width)), bottom),
            page.size,
        )

    def _mask(self, dice: Dice) -> Scene:
        """A few pixels of a digit, in a picture that has lost the grid."""
        digit = self._digits[dice.randrange(len(self._digits))]
        bright = np.flatnonzero(digit > digit.max() // 2).tolist()
        shown = dice.sample(bright, min(dice.randint(4, 16), len(bright) // 4 + 1))
        mask = np.zeros_like(digit)
        mask[shown] = digit[shown]
        size = dice.randint(40, 110), dice.randint(40, 110)
        smoothing = dice.choice([cv2.INTER_NEAREST, cv2.INTER_LINEAR, cv2.INTER_CUBIC])
        pixels = cv2.resize(mask.reshape(SIDE, SIDE), size, interpolation=smoothing)
        left, top, width, height = cv2.boundingRect(pixels)
        box = left, top, left + width, top + height
        return Scene(255 - pixels if dice.chance(0.5) else pixels, Content.DOTS, [box], "", height)


def _on_canvas(content: Content, dice: Dice) -> Scene:
    page, text = draw_on_canvas(content == Content.BLANK, dice)
    # A fine line in a large picture is faint by the time that it is this small.
    paper = 1 - page.ink * np.float32(dice.choice([1, dice.uniform(0.2, 1)]) / 255)
    if text and dice.chance(0.15):
        paper = camera.surround(paper, page.box, page.size, dice)
    pixels = (255 * paper).clip(0, 255).astype(np.uint8)
    return Scene(
        255 - pixels if dice.chance(0.25) else pixels, content, [page.box], text, page.size
    )


def _several(write: layout.Write, writer: str, dice: Dice) -> Scene:
    arrange = layout.whole_page if dice.chance(0.4) else layout.few_lines
    ink, parts = arrange(write, writer in ("pen", "font"), dice)
    page = layout.frame(ink, False, dice)
    corners = np.rint(np.array(parts) * page.size / HEIGHT) + page.box[:2] * 2
    boxes = list(map(tuple, corners.clip(0, page.ink.shape[::-1] * 2).astype(int).tolist()))
    # On a whole page, the background and the blur go by more than the tiny digits.
    large = page._replace(size=max(page.size, 8))
    pixels = _develop(large, np.zeros_like(page.ink), writer, Content.SEVERAL, dice)
    return Scene(pixels, Content.SEVERAL, boxes, "", page.size)


def _develop(page: Page, lines: Array, writer: str, content: Content, dice: Dice) -> Array:
    """Print the background on `lines`, and take the picture."""
    ink, box, size = page
    is_clean, is_display = dice.chance(0.2), writer == "display"
    rarity = 0.4 if is_clean else 1
    if dice.chance((0.6 if content == Content.BLANK else 0.42) * rarity):
        backgrounds.add_cell(lines, box, size, dice)
    if dice.chance(0.1 * rarity) and not is_display:
        backgrounds.add_ruling(lines, size, dice)
    if dice.chance(0.14 * rarity):
        backgrounds.add_underline(lines, box, size, dice)
    if dice.chance(0.17) and not is_clean and not is_display and size > 14:
        backgrounds.add_security_pattern(lines, size, dice)
    if dice.chance(0.14):
        backgrounds.add_dust(lines, box, size, dice)
    if dice.chance(0.12) and not is_clean:
        backgrounds.add_smudge(lines, size, dice)
    if dice.chance(0.04 if box[2] - box[0] < 2 * size else 0.004) and content != Content.BLANK:
        backgrounds.add_ring(lines, box, size, dice)

    contrast = dice.uniform(0.45, 1) if dice.chance(0.66) else dice.log_uniform(0.08, 0.45)
    if is_display and dice.chance(0.4):  # Glare, and segments that fade with the angle.
        ink = ink * (0.75 + 0.22 * dice.clouds(ink.shape, size * 0.8)).clip(0.2, 1)
    # Lines that cross the writing are no darker than it. Those that keep clear may be.
    may_be_darker = not lines[box[1] : box[3], box[0] : box[2]].any() and dice.chance(0.6)
    line_contrast = dice.uniform(contrast, min(4 * contrast, 1)) if may_be_darker else contrast
    paper = (1 - ink * np.float32(contrast / 255)) * (1 - lines * np.float32(line_contrast / 255))
    if dice.chance(0.4 if is_display or len(ink) > 4 * size else 0.14):
        paper = camera.surround(paper, box, size, dice)
    if content == Content.BLANK and dice.chance(0.04):
        paper = camera.clutter(paper.shape, dice)

    if is_clean:
        pixels = camera.screenshot(paper, size, dice)
    else:  # One printed digit stays legible under more blur than handwriting does.
        most_blur = 0.15 if writer in ("font", "display") and box[2] - box[0] < size else 0.085
        paper = camera.light(paper, size, contrast, dice)
        pixels = camera.photograph(paper, size, contrast, most_blur, dice)
    return np.asarray(255 - pixels) if dice.chance(0.4 if is_clean else 0.17) else pixels
