"""Describe a thumbnail by its *spectrum*: the low-frequency DCT coefficients of a window on it.

Common edits have simple effects on a spectrum. A shift moves the window. Mirroring and inversion
change signs, and transposing the image transposes the spectrum. Brightness scales all coefficients,
and resizing attenuates the higher ones. JPEG noise lies mostly in frequencies that are left out.
"""

import math
from itertools import product

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from runtime.contract import Array

from ..images.image_set import ImageSet
from ..images.pixel_ops import identity_transforms

_LARGEST_SIDE = 32
_MOST_SHIFT = 3  # In pixels of the original image.
_SIDE_PER_SHIFT = 8  # A small image is shifted less, or little of it would be left to compare.
_FREQUENCIES = 9

# Whether an image is transposed, then flipped from top to bottom, then mirrored from left to right.
ORIENTATIONS = list(product([False, True], repeat=3))


class DctWindows:
    """The DCT of a square thumbnail's central window, and of that window at each small shift.

    The margin around the window hides whatever a shift pushes out of an image or fills in.

    Attributes:
        side: The thumbnail's side.
        most_shift: The largest shift, in pixels of the original images.
        shifts: Every (down, across) shift. Methods take indices into this array.
        unshifted: The index of the zero shift.
        weights: Each coefficient's weight. It rises with frequency, or all smooth images would look
            alike.
    """

    def __init__(self, height: int, width: int) -> None:
        self.side = min(max(height, width), _LARGEST_SIDE)
        self.most_shift = min(_MOST_SHIFT, min(height, width) // _SIDE_PER_SHIFT)
        steps = np.arange(-self.most_shift, self.most_shift + 1)
        self.shifts = np.array(list(product(steps, steps)))
        self.unshifted = len(self.shifts) // 2

        self._pixel_sizes = self.side / np.array([height, width])
        self._margin = math.ceil(self.most_shift * self._pixel_sizes.max())
        if self.side < max(height, width):  # Downscaling smears the border inwards.
            self._margin += 1
        self._width = self.side - 2 * self._margin
        frequencies = np.hypot(*np.indices((min(_FREQUENCIES, self._width),) * 2))
        self.weights = np.where(frequencies < _FREQUENCIES, np.sqrt(frequencies), 0).astype(
            np.float32
        )
        self._down, self._across = (
            np.stack([self._dct_basis_at(step * size) for step in steps])
            for size in self._pixel_sizes
        )

    @classmethod
    def for_sets(cls, *sets: ImageSet) -> DctWindows:
        """Size them by the sets' median sizes: the largest up to 32×32, or else the smallest."""
        sizes = [images.usual_size for images in sets]
        small = [size for size in sizes if max(size) <= _LARGEST_SIDE]
        return cls(*(max(small, key=max) if small else min(sizes, key=max)))

    def _dct_basis_at(self, offset: float) -> Array:
        """The 1-D DCT basis, a function per row, for a window `offset` pixels off centre."""
        places = np.arange(-1, self._width + 1)
        basis = np.cos(np.outer(np.arange(len(self.weights)), places + 0.5) * np.pi / self._width)
        basis[:, [0, -1]] = 0  # Just outside the window.
        basis /= np.linalg.norm(basis, axis=1, keepdims=True)
        pixels = np.arange(self.side) - self._margin - offset
        return np.array([np.interp(pixels, places, function) for function in basis], np.float32)

    def translations(self, shifts: Array) -> Array:
        """The transforms that undo some shifts."""
        transforms = identity_transforms(len(shifts))
        transforms[:, :2, 2] = -2 * self.shifts[shifts] * self._pixel_sizes / self.side
        return transforms

    def spectra(self, thumbnails: Array, shifts: Array | int) -> Array:
        """N×F×F coefficients, with one shift for each thumbnail or one for all."""
        down, across = (self.shifts[shifts] + self.most_shift).T
        halfway = self._down[down] @ thumbnails.astype(np.float32, copy=False)
        if np.ndim(shifts):
            spectra = halfway @ self._across[across].swapaxes(1, 2).copy()
        else:  # One large product is much quicker than many small ones.
            spectra = halfway.reshape(-1, self.side) @ self._across[across].T
        return np.asarray(spectra.reshape(-1, *self.weights.shape) * self.weights)

    def spectra_at_every_shift(self, thumbnails: Array) -> Array:
        """F×F×(N·shifts) coefficients, with each thumbnail's shifts side by side."""
        steps, basis = self._down.shape[:2]
        down, across = self._down.reshape(-1, self.side), self._across.reshape(-1, self.side)
        halfway = (down @ thumbnails.astype(np.float32)).reshape(-1, self.side)
        spectra = (halfway @ across.T).reshape(-1, steps, basis, steps, basis)
        spectra = spectra.transpose(2, 4, 0, 1, 3).reshape(basis, basis, -1)
        return np.asarray(spectra * self.weights[..., np.newaxis])

    def cut(self, thumbnails: Array, rows: Array, shifts: Array | int) -> Array:
        """The pixels inside the windows of some thumbnails, with shifts rounded to whole pixels."""
        top, left = (self._margin + np.rint(self.shifts[shifts] * self._pixel_sizes).astype(int)).T
        views = sliding_window_view(thumbnails, (self._width, self._width), axis=(1, 2))
        return np.asarray(views[rows, top, left])


def orient_spectra(spectra: Array) -> Array:
    """The spectra that images have in each of `ORIENTATIONS`, along a new second axis."""
    signs = np.resize(np.array([1, -1], np.float32), spectra.shape[-1])
    turned = np.empty((len(spectra), len(ORIENTATIONS), *spectra.shape[1:]), np.float32)
    for number, (transposed, flipped, mirrored) in enumerate(ORIENTATIONS):
        factors = np.outer(signs ** int(flipped), signs ** int(mirrored))
        turned[:, number] = factors * (spectra.swapaxes(-1, -2) if transposed else spectra)
    return turned


def orient_pixels(images: Array, orientations: Array) -> Array:
    """Flip and transpose each square image, by its index into `ORIENTATIONS`."""
    turned = np.empty_like(images)
    for number, (transposed, flipped, mirrored) in enumerate(ORIENTATIONS):
        chosen = images[orientations == number]
        chosen = chosen.swapaxes(1, 2) if transposed else chosen
        turned[orientations == number] = chosen[
            :, :: -1 if flipped else 1, :: -1 if mirrored else 1
        ]
    return turned
