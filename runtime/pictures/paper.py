"""Tell ink from paper, whichever is the darker and however the paper is lit.

Closing a picture wipes out the dark marks that are narrower than its window, and leaves the paper.
The right polarity and window are those that leave the paper without sharp edges.
"""

import numpy as np
from scipy import ndimage

from ..contract import Array, Floats
from .colours import WHITE
from .shapes import Box, border_of, bounding_box, largest_piece, middle_of

_WINDOWS = (1 / 7, 1 / 3.5, 1 / 2, 1)  # Of the picture's longer side.
_DECISIVE = 0.3  # One polarity wins outright if it leaves this share of the other's edges.
_SMOOTH_ENOUGH = 0.03  # The share of the picture's edges that may stay in its paper.
_PLAIN_BORDER = 0.8  # A tone with this share of the border surrounds the digit.
_MORE_JOINED = 0.05
_DARKEST_PAPER = 64  # Dividing by less would only amplify noise.
_NOISE_SPREADS = 4.5
_QUIETEST, _LOUDEST = 0.012, 0.2  # The bounds of noise, where ink runs from 0 to 1.
_PANEL_AREA = 0.1  # Of the picture, at least.
_PANEL_OUTLINE = 0.93  # A panel with its holes fills this much of its bounding box,
_PANEL_PAPER = 0.7  # and this much without them.
_PANEL_ASPECT = 0.7  # Width over height. A narrower one may be a square 0 or 8.


def find_ink(grey: Floats) -> tuple[Floats, float]:
    """Ink from 0 to 1, and the level under which it cannot be told from the paper's grain."""
    dark_ink, light_ink = grey, WHITE - grey
    papers = _close(dark_ink, _WINDOWS[0]), _close(light_ink, _WINDOWS[0])
    if _is_ink_dark(grey, *map(_edge_energy, papers)):
        grey, paper = dark_ink, _widen_for_bold_strokes(dark_ink, papers[0])
    else:
        grey, paper = light_ink, _widen_for_bold_strokes(light_ink, papers[1])
    ink = (paper - grey) / np.maximum(paper, _DARKEST_PAPER)

    # Only the lower quantiles are sure to be paper. In normal noise these are one σ apart.
    low, typical = np.quantile(ink[::2, ::2], [0.09, 0.37]).tolist()
    noise = min(max(_NOISE_SPREADS * (typical - low), _QUIETEST), _LOUDEST)
    return np.maximum(ink - min(typical, noise), np.float32(0)), noise


def find_panel(grey: Floats) -> Box | None:
    """A solid rectangle with something on it: a plot in its margins, or a sheet on a desk."""
    dark = _dark_tone(grey)
    inner = ~dark if border_of(dark).mean() > 0.5 else dark
    if inner.mean() < _PANEL_AREA:
        return None
    panel = largest_piece(inner)
    panel = panel[box := bounding_box(panel)]
    height, width = panel.shape
    if panel.size < _PANEL_AREA * grey.size or panel.mean() < _PANEL_PAPER:
        return None
    surroundings = largest_piece(np.pad(~panel, 1, constant_values=True))[1:-1, 1:-1]
    is_rectangle = 1 - surroundings.mean() > _PANEL_OUTLINE and width > _PANEL_ASPECT * height
    return box if is_rectangle else None


def _is_ink_dark(grey: Floats, edges_if_dark: float, edges_if_light: float) -> bool:
    if min(edges_if_dark, edges_if_light) >= _DECISIVE * max(edges_if_dark, edges_if_light):
        # The strokes are bold, so the picture has two tones.
        dark = _dark_tone(grey)
        dark_border = border_of(dark).mean()
        if 0 < middle_of(dark, 0.25).mean() < 1:
            if max(dark_border, 1 - dark_border) > _PLAIN_BORDER:
                return bool(dark_border < 0.5)
            # The crop is tight: the ink is in one piece, and cuts the paper into several.
            joined = [largest_piece(tone).sum() / tone.sum() for tone in (dark, ~dark)]
            if abs(joined[0] - joined[1]) > _MORE_JOINED:
                return bool(joined[0] > joined[1])
    return edges_if_dark <= edges_if_light


def _widen_for_bold_strokes(grey: Floats, paper: Floats) -> Floats:
    """The paper by the narrowest window that leaves no stroke in it, so as to follow shadows."""
    allowed = _SMOOTH_ENOUGH * _edge_energy(grey)
    if _edge_energy(paper) <= allowed:
        return paper
    papers = [paper, *(_close(grey, window) for window in _WINDOWS[1:])]
    edges = [_edge_energy(paper) for paper in papers]
    return next(p for p, left in zip(papers, edges, strict=True) if left <= min(edges) + allowed)


def _close(grey: Floats, window: float) -> Floats:
    size = round(max(grey.shape) * window) | 1
    return np.asarray(ndimage.grey_closing(grey, size=size, mode="nearest"))


def _edge_energy(grey: Floats) -> float:
    """The sum of squared steps between neighbours. Those by the border count for little."""
    steps = np.square(grey[1:, 1:] - grey[:-1, 1:]) + np.square(grey[1:, 1:] - grey[1:, :-1])
    rows, columns = (np.sin(np.linspace(0, np.pi, side, dtype=np.float32)) for side in steps.shape)
    return float(rows @ steps @ columns)


def _dark_tone(grey: Floats) -> Array:
    return np.asarray(grey < (grey.min() + grey.max()) / 2)
