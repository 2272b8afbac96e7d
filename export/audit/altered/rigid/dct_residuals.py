"""Measure a pair's mismatch: the residual of regressing one DCT spectrum on the other."""

import numpy as np

from runtime.contract import Array

from ...images.pixel_ops import resize_matrix
from ...pixelwise.hash_join import NO_MATCH
from ..dct_windows import DctWindows, orient_spectra
from ..image_pairs import RigidFits
from .rigid_candidates import Candidates

# Resizing is modelled as a linear mix of the image and these two down-and-up resamplings.
_RESIZING_METHODS = ("BILINEAR", "BICUBIC")
_VERSIONS = 1 + len(_RESIZING_METHODS)
# A variance added to every residual, so that flat images cannot fit well.
_ROUNDING_NOISE = 1 / 100
_RIDGE = 1e-5
_PAIRS_AT_ONCE = 1024
_IMAGES_AT_ONCE = 128


class ResidualFitter:
    """Fits queries to their candidates, at the best orientation and amount of blur."""

    def __init__(self, references: Array, windows: DctWindows) -> None:
        self._references, self._windows = references, windows
        side, half = windows.side, (windows.side + 1) // 2
        self._round_trips = [
            (resize_matrix(side, half, method), resize_matrix(half, side, method))
            for method in _RESIZING_METHODS
        ]
        self._noise = _ROUNDING_NOISE * float(np.square(windows.weights).sum())
        # Computed lazily, for the references that become candidates.
        self._spectra = np.zeros((len(references), _VERSIONS, windows.weights.size), np.float32)
        self._has_spectra = np.zeros(len(references), bool)

    def fit(self, queries: Array, rows: Array, candidates: Candidates) -> RigidFits:
        """Fit these query rows to their candidates at both shifts, giving N×candidates fits."""
        self._prepare(np.unique(candidates.rows[candidates.rows != NO_MATCH]))
        step = _PAIRS_AT_ONCE // candidates.rows.shape[2] + 1
        runs = []
        for start in range(0, len(rows), step):
            chunk = slice(start, start + step)
            versions = self._versions(queries[rows[chunk]])
            views = zip(
                candidates.shifts[chunk].T, candidates.rows[chunk].swapaxes(0, 1), strict=True
            )
            runs.append(
                RigidFits.join((self._fit_at(rows[chunk], versions, *view) for view in views), 1)
            )
        return RigidFits.join(runs)

    def _prepare(self, rows: Array) -> None:
        rows = rows[~self._has_spectra[rows]]
        for start in range(0, len(rows), _IMAGES_AT_ONCE):
            chunk = rows[start : start + _IMAGES_AT_ONCE]
            for number, version in enumerate(self._versions(self._references[chunk])):
                spectra = self._windows.spectra(version, self._windows.unshifted)
                self._spectra[chunk, number] = spectra.reshape(len(chunk), -1)
        self._has_spectra[rows] = True

    def _versions(self, thumbnails: Array) -> list[Array]:
        """The thumbnails, and each down-and-up resampling of them."""
        originals = thumbnails.astype(np.float32)
        return [
            originals,
            *(_resize(_resize(originals, down), up) for down, up in self._round_trips),
        ]

    def _fit_at(
        self, rows: Array, versions: list[Array], shifts: Array, candidates: Array
    ) -> RigidFits:
        spectra = np.stack([self._windows.spectra(each, shifts) for each in versions], axis=1)
        turned = orient_spectra(spectra).reshape(len(rows), -1, *self._spectra.shape[1:])
        references = self._spectra[candidates]
        agreements = references[:, :, 0] @ turned[:, :, 0].swapaxes(1, 2)
        orientations = np.abs(agreements).argmax(axis=2)
        queries = turned[np.arange(len(rows))[:, np.newaxis], orientations]

        both = np.concatenate([queries, references], axis=2)
        products = np.moveaxis(both @ both.swapaxes(2, 3), (2, 3), (0, 1)).astype(np.float64)
        of_query, of_reference = np.arange(2 * _VERSIONS).reshape(2, _VERSIONS).tolist()
        mismatches = np.minimum(  # Either one may be the resized copy.
            self._unexplained(products, of_query[0], of_reference),
            self._unexplained(products, of_reference[0], of_query),
        )
        return RigidFits(
            np.broadcast_to(rows[:, np.newaxis], candidates.shape),
            candidates,
            np.broadcast_to(shifts[:, np.newaxis], candidates.shape),
            orientations,
            products[of_query[0], of_reference[0]] < 0,
            np.where(candidates == NO_MATCH, 1, mismatches),
            self._unexplained(products, of_query[0], of_reference[:1]),
        )

    def _unexplained(self, products: Array, target: int, sources: list[int]) -> Array:
        """1 − R² of a ridge regression of `target` on `sources`, from their Gram matrix."""
        order = [*sources, target]
        left = products[np.ix_(order, order)]
        ridge = _RIDGE * left[0, 0] + self._noise
        for _ in sources:  # Gaussian elimination, one source at a time.
            shares = left[1:, :1] / (left[0, 0] + ridge)
            left = left[1:, 1:] - shares * left[:1, 1:]
        return np.asarray((left[0, 0] + self._noise) / (products[target, target] + self._noise))


def _resize(images: Array, matrix: Array) -> Array:
    count, side = images.shape[:2]
    narrow = (images.reshape(-1, side) @ matrix.T.copy()).reshape(count, side, len(matrix))
    resized = matrix @ narrow
    return np.asarray(resized.clip(0, 255, out=resized))
