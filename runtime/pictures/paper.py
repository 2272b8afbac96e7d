"""Tell ink from paper, whichever is the darker and however the paper is lit.

Closing a picture wipes out the dark marks that are narrower than its window, and leaves the paper.
The right polarity and window are those that leave no stroke in the paper.
"""

from functools import cache

import numpy as np

from ..contract import Floats
from .colours import WHITE
from .shapes import (
    border_of,
    dark_tone,
    grow,
    holds_square,
    largest_piece,
    middle_of,
    quantile,
    stroke_width,
)

_WINDOWS = (1 / 7, 1 / 3.5, 1 / 2, 1)  # Of the picture's longer side.
_WINDOW_IN_STROKES = 3.5
_FAINTEST_BOLD = 20  # Levels.
_SMOOTH = 0.03  # The share of the picture's edges that may stay in its paper.
_DEEP = 0.4  # A bold stroke has this share of the picture's contrast,
_SHARP = 4  # and its outline is this many times as long as it is blurred.
_DECISIVE = 0.3  # One polarity wins outright if it leaves this share of the other's edges.
_IN_DOUBT = 0.9  # Light ink must leave less than this share, since dark ink is the commoner.
_NARROW = 2.5  # Height over width. Around a cropped 1, the paper is thinner than the stroke.
_HALF_TONES = 0.4  # Of the border.
_PLAIN_BORDER = 0.8  # A tone with this share of the border surrounds the digit.
_MORE_JOINED = 0.05  # Of a tone's area.
_WIDER_THAN_STROKES, _NARROWEST_SHADOW = 0.5, 0.2  # Of the picture's longer side.
_MARK_IN_SHADOW, _FEWEST_MARKED = 0.08, 0.2  # Its ink, and its pixels for each row of the picture.
_SMALLEST_PHOTO = 128  # Pixels. In a smaller picture, a blurred digit can pass for either.
_MOST_WRITTEN = 0.05  # Of a sheet.
_DARKEST_PAPER = 140  # Ink is measured against its paper, but a darker one would amplify noise.
_NOISE_SPREADS = 4.5
_QUIETEST, _LOUDEST = 0.012, 0.12  # The bounds of noise, where ink runs from 0 to 1.


def find_ink(grey: Floats) -> tuple[Floats, float]:
    """Ink from 0 to 1, and the level under which it cannot be told from the paper's grain."""
    strokes = _StrokeTest(grey)
    paper, paper_if_light = _close(grey, _WINDOWS[0]), _close(WHITE - grey, _WINDOWS[0])
    if not _is_ink_dark(grey, paper, paper_if_light, strokes):
        grey, paper = WHITE - grey, paper_if_light
    paper = _without_bold_strokes(grey, paper, strokes)
    ink = (paper - grey) / np.maximum(paper, _DARKEST_PAPER)

    # Only the lower quantiles are sure to be paper. In normal noise these two are one σ apart.
    low, typical = (quantile(ink[::2, ::2], share) for share in (0.09, 0.37))
    noise = min(max(_NOISE_SPREADS * (typical - low), _QUIETEST), _LOUDEST)
    return np.maximum(ink - min(typical, noise), np.float32(0)), noise


class _StrokeTest:
    """Whether what was taken for a picture's paper still holds a stroke."""

    def __init__(self, grey: Floats) -> None:
        self.smooth = _SMOOTH * _edge_energy(grey)
        self._deep = _DEEP * float(np.ptp(grey))

    def finds_one_in(self, paper: Floats) -> bool:
        """A stroke is dark and sharp, with light on both sides, as no shadow's edge is."""
        if _edge_energy(paper) <= self.smooth:
            return False
        valleys = np.maximum(_fill_valleys(paper), _fill_valleys(paper.T).T) - paper
        depth = float(valleys.max())
        return depth > self._deep and _edge_energy(valleys) > max(self.smooth, _SHARP * depth**2)


def _is_ink_dark(grey: Floats, if_dark: Floats, if_light: Floats, strokes: _StrokeTest) -> bool:
    """From the paper that each polarity leaves."""
    edges = _edge_energy(if_dark), _edge_energy(if_light)
    is_dark = edges[1] >= _IN_DOUBT * edges[0]
    if len(grey) > _NARROW * grey.shape[1] or max(edges) <= strokes.smooth:
        return _is_dark_tone_ink(grey)
    if min(edges) < _DECISIVE * max(edges):
        return is_dark
    papers = if_dark, if_light, WHITE - (if_dark if is_dark else if_light)
    is_bold = _has_two_tones(grey) and any(map(strokes.finds_one_in, papers))
    if not is_bold:
        return is_dark
    is_on_a_sheet = (
        _is_on_a_sheet(grey, if_dark) if is_dark else _is_on_a_sheet(WHITE - grey, if_light)
    )
    return is_dark if is_on_a_sheet else _is_dark_tone_ink(grey)


def _is_on_a_sheet(grey: Floats, paper: Floats) -> bool:
    """A sheet beside a desk has two tones too, but it is wider than any stroke, and mostly bare."""
    sheet = ~dark_tone(paper)
    if max(grey.shape) < _SMALLEST_PHOTO or not holds_square(sheet, _WIDER_THAN_STROKES):
        return False
    return bool(dark_tone(grey)[sheet].mean() < _MOST_WRITTEN)


def _has_two_tones(grey: Floats) -> bool:
    """Whether the border is mostly the darkest or the lightest level, and not in half shadow."""
    from_middle = np.abs(border_of(grey) - (grey.min() + grey.max()) / 2)
    return bool(np.mean(from_middle < np.ptp(grey) / 4) < _HALF_TONES)


def _is_dark_tone_ink(grey: Floats) -> bool:
    """For a picture of two tones, of which ink may be the commoner."""
    dark = dark_tone(grey)
    dark_border = border_of(dark).mean()
    if max(dark_border, 1 - dark_border) > _PLAIN_BORDER:
        return bool(dark_border < 0.5)
    # The crop is tight: the ink is in one piece, and cuts the paper into several.
    joined = [largest_piece(tone).sum() / tone.sum() for tone in (dark, ~dark)]
    if abs(joined[0] - joined[1]) > _MORE_JOINED:
        return bool(joined[0] > joined[1])
    return bool(dark.mean() > dark_border)


def _without_bold_strokes(grey: Floats, paper: Floats, strokes: _StrokeTest) -> Floats:
    """The paper by a window that is wide enough for the strokes, but still follows shadows."""
    window = _WINDOWS[0]
    for wider in _WINDOWS[1:]:
        if not strokes.finds_one_in(paper) or _is_written_in_shadow(grey, paper):
            break
        window, paper = wider, _close(grey, wider)
    # Blots, and strokes along the border, need a wider window than the usual stroke does.
    ink = middle_of(paper - grey, _WINDOWS[0])
    if ink.max() > _FAINTEST_BOLD:
        wider = _WINDOW_IN_STROKES * stroke_width(ink > ink.max() / 2) / max(grey.shape)
        if wider > window:
            return _close(grey, wider)
    return paper


def _is_written_in_shadow(grey: Floats, paper: Floats) -> bool:
    """Whether the paper's dark part is wide and has darker marks in it, as no stroke has."""
    if max(grey.shape) < _SMALLEST_PHOTO:
        return False
    shadow = ~grow(~dark_tone(paper), 2)
    marks = shadow & (paper - grey > _MARK_IN_SHADOW * np.maximum(paper, _DARKEST_PAPER))
    return marks.sum() > _FEWEST_MARKED * len(grey) and holds_square(shadow, _NARROWEST_SHADOW)


def _fill_valleys(grey: Floats) -> Floats:
    """Each column as it would be if water had filled its dips."""
    from_above, from_below = np.maximum.accumulate(grey), np.maximum.accumulate(grey[::-1])[::-1]
    return np.asarray(np.minimum(from_above, from_below))


def _close(grey: Floats, window: float) -> Floats:
    """As scipy's `grey_closing`, but faster: each pass doubles how far the extreme has spread."""
    reach = round(max(grey.shape) * window / 2)
    levels = grey
    for extreme in (np.maximum, np.minimum):
        for _ in range(2):  # Down the columns, and then along the rows.
            levels = levels.take(np.arange(-reach, len(levels) + reach), axis=0, mode="clip")
            covered = 1
            while step := min(covered, 2 * reach + 1 - covered):
                levels, covered = extreme(levels[:-step], levels[step:]), covered + step
            levels = levels.T
    return np.ascontiguousarray(levels)


def _edge_energy(grey: Floats) -> float:
    """The sum of squared steps between neighbours. Those by the border count for little."""
    down, across = grey[1:, 1:] - grey[:-1, 1:], grey[1:, 1:] - grey[1:, :-1]
    return float(_arch(down.shape[0]) @ (down * down + across * across) @ _arch(down.shape[1]))


@cache
def _arch(length: int) -> Floats:
    return np.sin(np.pi * (np.arange(length, dtype=np.float32) + 0.5) / length)
