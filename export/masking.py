"""Draw masks: a few of an image's inked pixels, uniformly and without replacement."""

import numpy as np

from runtime.preprocess import PIXELS, Array

# The rules that models are scored under: how many pixels show, and the ink that they must be above.
RULES = {
    "10 pixels above 0.5": (10, 0.5),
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
        masks = np.zeros_like(self._images)
        starts, sizes = self._starts, self.ink_counts
        wanted = np.minimum(pixels, sizes)
        ink = self._ink.copy()
        # A Fisher–Yates shuffle of every image's list at once, stopped early.
        for drawn in range(wanted.max(initial=0)):
            unfinished = wanted > drawn
            starts, sizes, wanted = starts[unfinished], sizes[unfinished], wanted[unfinished]
            picks = starts + rng.integers(drawn, sizes)
            shown = ink[picks]
            ink[picks] = ink[starts + drawn]
            masks.reshape(-1)[shown] = self._images.reshape(-1)[shown]
        return masks
