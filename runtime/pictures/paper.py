"""Tell ink from paper, whichever is the darker and however the paper is lit.

Closing a picture wipes out the dark marks that are narrower than its window, and leaves the paper.
The right polarity and window are those that leave the paper without sharp edges.
"""

import numpy as np

from ..contract import Floats
from .colours import WHITE
from .shapes import border_of, dark_tone, largest_piece, middle_of, stroke_width

_WINDOWS = (1 / 7, 1 / 3.5, 1 / 2, 1)  # Of the picture's longer side.
_WINDOW_IN_STROKES = 3.5
_FAINTEST_BOLD = 20  # Levels.
_SHARP = 4  # A stroke's outline is at least this many times as long as it is blurred.
_LIGHT_INK_ODDS = 0.9  # In doubt, ink is dark.
_DECISIVE = 0.3  # One polarity wins outright if it leaves this share of the other's edges.
_SMOOTH_ENOUGH = 0.03  # The share of the picture's edges that may stay in its paper.
_PLAIN_BORDER = 0.8  # A tone with this share of the border surrounds the digit.
_MORE_JOINED = 0.05
_DARKEST_PAPER = 64  # Dividing by less would only amplify noise.
_NOISE_SPREADS = 4.5
_QUIETEST, _LOUDEST = 0.012, 0.2  # The bounds of noise, where ink runs from 0 to 1.


def find_ink(grey: Floats) -> tuple[Floats, float]:
    """Ink from 0 to 1, and the level under which it cannot be told from the paper's grain."""
    smooth = _SMOOTH_ENOUGH * _edge_energy(grey)
    if_dark, if_light = _close(grey, _WINDOWS[0]), _close(WHITE - grey, _WINDOWS[0])
    if _is_ink_dark(grey, if_dark, if_light, smooth):
        paper = _without_bold_strokes(grey, if_dark, smooth)
    else:
        grey = WHITE - grey
        paper = _without_bold_strokes(grey, if_light, smooth)
    ink = (paper - grey) / np.maximum(paper, _DARKEST_PAPER)

    # Only the lower quantiles are sure to be paper. In normal noise these are one σ apart.
    low, typical = np.quantile(ink[::2, ::2], [0.09, 0.37]).tolist()
    noise = min(max(_NOISE_SPREADS * (typical - low), _QUIETEST), _LOUDEST)
    return np.maximum(ink - min(typical, noise), np.float32(0)), noise


def _is_ink_dark(grey: Floats, paper_if_dark: Floats, paper_if_light: Floats, smooth: float) -> bool:
    edges = _edge_energy(paper_if_dark), _edge_energy(paper_if_light)
    is_dark = edges[0] * _LIGHT_INK_ODDS <= edges[1]
    paper = paper_if_dark if is_dark else paper_if_light
    if max(edges) > smooth and (
        min(edges) < _DECISIVE * max(edges)
        or not (_holds_stroke(paper, smooth) or _holds_stroke(WHITE - paper, smooth))
    ):
        return is_dark

    # The strokes are bold, or the picture is narrow. Its two tones must tell.
    dark = dark_tone(grey)
    dark_border = border_of(dark).mean()
    if max(dark_border, 1 - dark_border) > _PLAIN_BORDER:
        return bool(dark_border < 0.5)
    # The crop is tight: the ink is in one piece, and cuts the paper into several.
    joined = [largest_piece(tone).sum() / tone.sum() for tone in (dark, ~dark)]
    return bool(joined[0] > joined[1]) if abs(joined[0] - joined[1]) > _MORE_JOINED else is_dark


def _without_bold_strokes(grey: Floats, paper: Floats, smooth: float) -> Floats:
    """The paper by a window that is wide enough for the strokes, but still follows shadows."""
    window = _WINDOWS[0]
    for wider in _WINDOWS[1:]:
        if not _holds_stroke(paper, smooth):
            break
        window, paper = wider, _close(grey, wider)
    # Blots and strokes along the border need a wider window than the usual stroke does.
    ink = middle_of(paper - grey, _WINDOWS[0])
    if ink.max() > _FAINTEST_BOLD:
        wider = _WINDOW_IN_STROKES * stroke_width(ink > ink.max() / 2) / max(grey.shape)
        if wider > window:
            return _close(grey, wider)
    return paper


def _holds_stroke(paper: Floats, smooth: float) -> bool:
    """Whether there is a sharp dark mark with light on both sides, which no shadow's edge has."""
    if _edge_energy(paper) <= smooth:
        return False
    valleys = np.maximum(_fill_valleys(paper), _fill_valleys(paper.T).T) - paper
    return _edge_energy(valleys) > max(smooth, _SHARP * float(valleys.max()) ** 2)


def _fill_valleys(grey: Floats) -> Floats:
    """Each column as it would be if water had filled its dips."""
    from_above, from_below = np.maximum.accumulate(grey), np.maximum.accumulate(grey[::-1])[::-1]
    return np.asarray(np.minimum(from_above, from_below))


def _close(grey: Floats, window: float) -> Floats:
    """As scipy's `grey_closing`, but several times as fast."""
    reach = round(max(grey.shape) * window / 2)
    levels = grey
    for extreme in (np.maximum, np.minimum):
        for _ in range(2):  # Down the columns, and then along the rows.
            levels = levels[np.arange(-reach, len(levels) + reach).clip(0, len(levels) - 1)]
            covered = 1
            while step := min(covered, 2 * reach + 1 - covered):
                levels, covered = extreme(levels[:-step], levels[step:]), covered + step
            levels = levels.T
    return np.ascontiguousarray(levels)


def _edge_energy(grey: Floats) -> float:
    """The sum of squared steps between neighbours. Those by the border count for little."""
    steps = np.square(grey[1:, 1:] - grey[:-1, 1:]) + np.square(grey[1:, 1:] - grey[1:, :-1])
    rows, columns = (np.sin(np.linspace(0, np.pi, side, dtype=np.float32)) for side in steps.shape)
    return float(rows @ steps @ columns)
