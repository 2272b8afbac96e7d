"""Draw masks: a few of an image's inked pixels, uniformly and without replacement."""

from collections.abc import Iterable, Iterator

import numpy as np

from runtime.contract import OLYMPIAD_PIXELS, PIXELS, Array

OLYMPIAD_INK = 0.5  # Its pixels are drawn from those above this.
# The rules that models are scored under: how many pixels show, and the ink that they must be above.
RULES = {
    "10 pixels above 0.5": (OLYMPIAD_PIXELS, OLYMPIAD_INK),
    "6 nonzero pixels": (6, 0.0),
    "4 nonzero pixels": (4, 0.0),
    "whole digits": (PIXELS, 0.0),
}


class Masker:
    """Lists each image's ink once, so that a draw costs only the pixels that it shows."""

    def __init__(self, images: Array, min_ink: float) -> None:
        """`min_ink` is in the units of `images`; pixels above it can be drawn."""
        self._images = np.ascontiguousarray(images)
        inked = self._images.reshape(-1, PIXELS) > min_ink
        self.ink_counts = np.count_nonzero(inked, axis=1)
        self._starts = np.cumsum(self.ink_counts) - self.ink_counts
        self._ink = np.flatnonzero(inked)

    def draw(self, pixels: int | Array, rng: np.random.Generator) -> Array:
        """A mask of each image, with `pixels` shown, or all its ink where it has less."""
        return self._show(_rounds(self.ink_counts, pixels, rng))

    def show(self, picks: Array) -> Array:
        """The masks for these images' rows of `draw_picks`."""
        rounds = ((np.flatnonzero(column >= 0), column[column >= 0]) for column in picks.T)
        return self._show(rounds)

    def _show(self, rounds: Iterable[tuple[Array, Array]]) -> Array:
        masks, ink = np.zeros_like(self._images), self._ink.copy()
        # A Fisher–Yates shuffle of every image's list at once, stopped early.
        for drawn, (rows, picks) in enumerate(rounds):
            starts = self._starts[rows]
            places = starts + picks
            shown = ink[places]
            ink[places] = ink[starts + drawn]
            masks.reshape(-1)[shown] = self._images.reshape(-1)[shown]
        return masks


def draw_picks(ink_counts: Array, pixels: int, rng: np.random.Generator) -> Array:
    """The random choices of `Masker.draw`, a row an image, so that masks can be made in chunks."""
    picks = np.full((len(ink_counts), min(pixels, ink_counts.max())), -1, np.int16)
    for drawn, (rows, places) in enumerate(_rounds(ink_counts, pixels, rng)):
        picks[rows, drawn] = places
    return picks


def _rounds(
    ink_counts: Array, pixels: int | Array, rng: np.random.Generator
) -> Iterator[tuple[Array, Array]]:
    """For each pixel in turn, the images that show one more, and its place in each one's list."""
    wanted, rows = np.minimum(pixels, ink_counts), np.arange(len(ink_counts))
    for drawn in range(wanted.max(initial=0)):
        rows = rows[wanted[rows] > drawn]
        yield rows, rng.integers(drawn, ink_counts[rows])
