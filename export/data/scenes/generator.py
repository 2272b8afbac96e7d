"""Generate a scene: choose a text, draw it, add a background, and simulate a camera."""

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
from .displays import random_display
from .fonts import HEIGHT, Typeface, load_typefaces
from .handwriting import Handwriting
from .layout import Page
from .mouse_drawings import draw_on_canvas
from .rng import Rng
from .texts import GAP, label_of, random_number, random_text

_CONTENT_WEIGHTS = {
    Content.NUMBER: 78,
    Content.BLANK: 10,
    Content.TEXT: 7.5,
    Content.SEVERAL: 4.5,
    Content.DOTS: 1,
}
# What draws the text. "pen" redraws the skeletons of real and generated digits, "display" has
# seven segments, and "real" pastes images of real digits as they are.
_WRITER_WEIGHTS = {"pen": 64, "font": 21, "display": 9, "real": 6}
_MOUSE_DRAWN_SHARE = {Content.NUMBER: 0.065, Content.BLANK: 0.22}
_DISPLAYS = 600


class Scene(NamedTuple):
    """A grey picture in bytes, and its ground truth.

    Attributes:
        boxes: One for each line. A blank scene has the box where its writing would have been.
        text: The label, if the content is a number.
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
        rng = Rng(seed)
        self._displays = [random_display(rng) for _ in range(_DISPLAYS)]
        self._handwriting = Handwriting(digits, labels, self.typefaces, seed)
        self._digits = digits

    def make(self, rng: Rng, content: Content | None = None, writer: str | None = None) -> Scene:
        """A random scene, or one of this content by this writer: pen, font, display or real."""
        content = rng.weighted_choice(_CONTENT_WEIGHTS) if content is None else content
        if content == Content.DOTS:
            return self._mask(rng)
        if not writer and content <= Content.BLANK and rng.chance(_MOUSE_DRAWN_SHARE[content]):
            return _mouse_drawn(content, rng)
        writer = writer or rng.weighted_choice(_WRITER_WEIGHTS)
        if content == Content.TEXT and rng.chance(0.4 if writer == "pen" else 1):
            writer = "font"
        typeface = self._typeface(writer, rng)
        write = partial(typeface.write if typeface else self._handwriting.write, rng=rng)
        if content == Content.SEVERAL:
            return _several_lines(write, writer, rng)

        text = random_text(rng, writer == "font") if content == Content.TEXT else random_number(rng)
        has_comb = rng.chance(0.06)
        ink = write(text, spacing=rng.uniform(0.35, 0.9) if has_comb else 0)
        ink = layout.distort(ink, writer, has_comb, rng)
        if not ink.any() or (typeface and not typeface.glyphs.keys() >= set(text) - {GAP}):
            return self.make(rng, content, writer)
        if writer == "font" and content == Content.NUMBER and len(text) == 1 and rng.chance(0.1):
            bold, box, size = layout.bold_and_cropped(ink, rng)
            return Scene(255 - bold if rng.chance(0.5) else bold, content, [box], text, size)
        page = layout.add_margins(ink, len(text) == 1, rng)
        boxes, lines = [page.box], np.zeros_like(page.ink)
        if content == Content.BLANK:
            page = self._blank_page(page, rng)
        if has_comb:
            backgrounds.add_comb(lines, page.ink, page.box, page.size, rng)
        if rng.chance(0.45 if writer == "display" else 0.13):
            layout.add_neighbours(page, write, rng)
        pixels = _render(page, lines, writer, content, rng)
        return Scene(
            pixels, content, boxes, label_of(text) * (content == Content.NUMBER), page.size
        )

    def _typeface(self, writer: str, rng: Rng) -> Typeface | None:
        if writer == "pen":
            return None
        if writer == "display":
            return rng.choice(self._displays)
        [typeface] = rng.choices(self.typefaces, cum_weights=self._font_weights)
        return typeface if writer == "font" else self._handwriting.real_typeface(typeface, rng)

    def _blank_page(self, page: Page, rng: Rng) -> Page:
        """Erase the writing. The box widens to keep borders from the middle, where one is a 1."""
        (left, top, right, bottom), width = page.box, page.ink.shape[1]
        ink = np.zeros_like(page.ink)
        if rng.chance(0.06):  # People strike out an empty cell with a dash.
            dash = layout.resized(
                layout.cropped(self._handwriting.write("-", rng)), page.size / HEIGHT
            )
            layout.paste(ink, dash, left, (top + bottom) // 2)
        return Page(
            ink,
            (min(left, round(0.2 * width)), top, max(right, round(0.8 * width)), bottom),
            page.size,
        )

    def _mask(self, rng: Rng) -> Scene:
        """A few pixels of a digit, resized so that they no longer lie on the 28×28 grid."""
        digit = self._digits[rng.randrange(len(self._digits))]
        bright = np.flatnonzero(digit > digit.max() // 2).tolist()
        shown = rng.sample(bright, min(rng.randint(4, 16), len(bright) // 4 + 1))
        mask = np.zeros_like(digit)
        mask[shown] = digit[shown]
        size = rng.randint(40, 110), rng.randint(40, 110)
        smoothing = rng.choice([cv2.INTER_NEAREST, cv2.INTER_LINEAR, cv2.INTER_CUBIC])
        pixels = cv2.resize(mask.reshape(SIDE, SIDE), size, interpolation=smoothing)
        left, top, width, height = cv2.boundingRect(pixels)
        box = left, top, left + width, top + height
        return Scene(255 - pixels if rng.chance(0.5) else pixels, Content.DOTS, [box], "", height)


def _mouse_drawn(content: Content, rng: Rng) -> Scene:
    page, text = draw_on_canvas(content == Content.BLANK, rng)
    # Downscaling a large drawing makes its thin lines faint.
    paper = 1 - page.ink * np.float32(rng.choice([1, rng.uniform(0.2, 1)]) / 255)
    if text and rng.chance(0.15):
        paper = camera.add_surroundings(paper, page.box, page.size, rng)
    pixels = (255 * paper).clip(0, 255).astype(np.uint8)
    return Scene(255 - pixels if rng.chance(0.25) else pixels, content, [page.box], text, page.size)


def _several_lines(write: layout.Write, writer: str, rng: Rng) -> Scene:
    arrange = layout.whole_page if rng.chance(0.4) else layout.few_lines
    ink, parts = arrange(write, writer in ("pen", "font"), rng)
    page = layout.add_margins(ink, False, rng)
    corners = np.rint(np.array(parts) * page.size / HEIGHT) + page.box[:2] * 2
    boxes = list(map(tuple, corners.clip(0, page.ink.shape[::-1] * 2).astype(int).tolist()))
    # A whole page's digits are tiny, so the background and the blur are scaled to a larger size.
    large = page._replace(size=max(page.size, 8))
    pixels = _render(large, np.zeros_like(page.ink), writer, Content.SEVERAL, rng)
    return Scene(pixels, Content.SEVERAL, boxes, "", page.size)


def _render(page: Page, lines: Array, writer: str, content: Content, rng: Rng) -> Array:
    """Draw the background on `lines`, add the ink, and simulate a photograph or a screenshot."""
    ink, box, size = page
    is_clean, is_display = rng.chance(0.2), writer == "display"
    clutter_rate = 0.4 if is_clean else 1
    if rng.chance((0.6 if content == Content.BLANK else 0.42) * clutter_rate):
        backgrounds.add_cell(lines, box, size, rng)
    if rng.chance(0.1 * clutter_rate) and not is_display:
        backgrounds.add_ruling(lines, size, rng)
    if rng.chance(0.14 * clutter_rate):
        backgrounds.add_underline(lines, box, size, rng)
    if rng.chance(0.17) and not is_clean and not is_display and size > 14:
        backgrounds.add_security_pattern(lines, size, rng)
    if rng.chance(0.14):
        backgrounds.add_dust(lines, box, size, rng)
    if rng.chance(0.12) and not is_clean:
        backgrounds.add_smudge(lines, size, rng)
    if rng.chance(0.04 if box[2] - box[0] < 2 * size else 0.004) and content != Content.BLANK:
        backgrounds.add_ring(lines, box, size, rng)

    contrast = rng.uniform(0.45, 1) if rng.chance(0.66) else rng.log_uniform(0.08, 0.45)
    if is_display and rng.chance(0.4):  # Glare, and segments that fade with the angle.
        ink = ink * (0.75 + 0.22 * rng.smooth_noise(ink.shape, size * 0.8)).clip(0.2, 1)
    # Lines that cross the writing are no darker than it. Other lines may be darker.
    may_be_darker = not lines[box[1] : box[3], box[0] : box[2]].any() and rng.chance(0.6)
    line_contrast = rng.uniform(contrast, min(4 * contrast, 1)) if may_be_darker else contrast
    paper = (1 - ink * np.float32(contrast / 255)) * (1 - lines * np.float32(line_contrast / 255))
    if rng.chance(0.4 if is_display or len(ink) > 4 * size else 0.14):
        paper = camera.add_surroundings(paper, box, size, rng)
    if content == Content.BLANK and rng.chance(0.04):
        paper = camera.clutter(paper.shape, rng)

    if is_clean:
        pixels = camera.screenshot(paper, size, rng)
    else:  # One printed digit stays legible under more blur than handwriting does.
        max_blur = 0.15 if writer in ("font", "display") and box[2] - box[0] < size else 0.085
        paper = camera.add_lighting(paper, size, contrast, rng)
        pixels = camera.photograph(paper, size, contrast, max_blur, rng)
    return np.asarray(255 - pixels) if rng.chance(0.4 if is_clean else 0.17) else pixels
