"""Name a mask's digit: the one whose drawings are the likeliest to have given it."""

import numpy as np

from runtime.contract import PIXELS

from .em_fitting import fit_hands
from .likelihood import Gallery, sample_latents

DRAWINGS_PER_DIGIT = 60_000  # More are a little more accurate. Each takes 784 bytes.


class PenSolver:
    """Fits the pen to labelled masks, then draws a gallery of each digit."""

    def __init__(self, images: np.ndarray, labels: np.ndarray, seed: int = 0) -> None:
        rng = np.random.default_rng(seed)
        self.galleries = [
            Gallery(hands, sample_latents(hands, DRAWINGS_PER_DIGIT, rng))
            for hands in fit_hands(as_masks(images), labels.ravel(), rng)
        ]

    def answer(self, image: np.ndarray) -> int:
        """The digit in one image."""
        if image.size != PIXELS:
            raise ValueError(f"give one 28×28 image at a time, not the shape {image.shape}")
        [mask] = as_masks(image)
        return int(np.argmax([gallery.evidence(mask) for gallery in self.galleries]))


def as_masks(images: np.ndarray) -> np.ndarray:
    """Images from 0 to 1, as rows of grey levels. Float16 holds k/255 only roughly, so round."""
    levels = np.rint(255 * images.astype(np.float32)).clip(0, 255)
    return np.asarray(levels, np.uint8).reshape(-1, PIXELS)
