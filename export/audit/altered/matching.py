"""Match thumbnails: find each query's candidates, fit them, and judge the fits."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from runtime.contract import Array

from ..exact import NO_MATCH
from ..images import in_chunks
from .candidates import CandidateFinder
from .fitting import Fits, Fitter
from .judging import UNTESTED, agree_in_tone, limit_beside, stand_out
from .tones import count_misplaced, is_binary
from .windows import Windows, turn_pixels

PAIRS_AT_ONCE = 1024
_CANDIDATES = 8  # At each of two shifts.
_CANDIDATES_IN_A_CROWD = 128
_CROWDED = 0.004  # If most of a query's candidates are closer than this, all may be its copies.
_CANDIDATES_AT_ONCE = 20_000


class Matcher:
    """`own_rows` has the reference that each query is itself, or `NO_MATCH`."""

    def __init__(self, queries: Array, references: Array, windows: Windows, own_rows: Array) -> None:
        self._queries, self._references, self._windows = queries, references, windows
        self._own_rows = own_rows
        self._finder = CandidateFinder(references, windows)
        self._fitter = Fitter(references, windows)
        self._query_is_binary, self._reference_is_binary = (
            np.concatenate([is_binary(chunk) for chunk in in_chunks(thumbnails)])
            for thumbnails in (queries, references)
        )

    def match(self, threads: int) -> Fits:
        """The pairs that are copies, by query, and each query's closest first."""
        copies, lookalikes, crowded = self._match(np.arange(len(self._queries)), _CANDIDATES, threads)
        if len(crowded):
            more, _, _ = self._match(crowded, _CANDIDATES_IN_A_CROWD, threads)
            copies = Fits.join([copies, more])

        # Few references give a query no close rival, but then the other queries are rivals.
        rivals = np.ones(len(self._references))
        np.minimum.at(rivals, lookalikes.references, lookalikes.mismatches)
        copies = copies.take(copies.mismatches <= limit_beside(rivals[copies.references]))
        return copies.take(np.lexsort((copies.plain_mismatches, copies.mismatches, copies.queries)))

    def align(self, pairs: Fits) -> tuple[Array, Array]:
        """The pixels in the queries' windows, turned and inverted to suit; and the references'."""
        queries = self._windows.cut(self._queries, pairs.queries, pairs.shifts)
        queries = turn_pixels(queries, pairs.orientations)
        queries[pairs.is_inverted] ^= 255
        return queries, self._windows.cut(self._references, pairs.references, self._windows.unshifted)

    def _match(self, rows: Array, count: int, threads: int) -> tuple[Fits, Fits, Array]:
        blocks = np.array_split(rows, len(rows) * count // _CANDIDATES_AT_ONCE + 1)
        with ThreadPoolExecutor(threads) as pool:
            outcomes = pool.map(self._match_block, blocks, [count] * len(blocks))
            copies, lookalikes, crowded = zip(*outcomes, strict=True)
        return Fits.join(copies), Fits.join(lookalikes), np.concatenate(crowded)

    def _match_block(self, rows: Array, count: int) -> tuple[Fits, Fits, Array]:
        """The copies; the fits of queries that copy nothing; and the queries that are in a crowd."""
        candidates = self._finder.find(self._queries[rows], self._own_rows[rows], count)
        fits = self._fitter.fit(self._queries, rows, candidates)
        is_real = fits.references != NO_MATCH
        query_is_binary = self._query_is_binary[fits.queries]
        reference_is_binary = self._reference_is_binary[fits.references]

        # Binarising moves an image so far that its source need not be the closest candidate.
        is_closest = fits.mismatches == fits.mismatches.min(axis=1, keepdims=True)
        is_tested = is_real & (is_closest | query_is_binary | reference_is_binary)
        misplaced, edges = np.full((2, *is_real.shape), UNTESTED)
        misplaced[is_tested], edges[is_tested] = self._count_misplaced(fits.take(is_tested))
        by_tone = agree_in_tone(misplaced, edges, fits.references)

        # Two binary images that differ at all are not a lossy copy and its source.
        by_spectrum = stand_out(fits) & ~(query_is_binary & reference_is_binary)
        is_copy = by_tone | by_spectrum
        has_copy = is_copy.any(axis=1)
        is_crowded = ~has_copy & ((fits.mismatches < _CROWDED).sum(axis=1) > count / 2)
        is_lookalike = is_real & ~(has_copy | is_crowded)[:, np.newaxis]
        fits = replace(fits, mismatches=np.where(by_tone, 0, fits.mismatches))
        return fits.take(is_copy), fits.take(is_lookalike), rows[is_crowded]

    def _count_misplaced(self, pairs: Fits) -> Array:
        counts = np.empty((2, len(pairs.queries)), np.int64)
        for start in range(0, len(pairs.queries), PAIRS_AT_ONCE):
            chunk = slice(start, start + PAIRS_AT_ONCE)
            counts[:, chunk] = count_misplaced(*self.align(pairs.take(chunk)))
        return counts
