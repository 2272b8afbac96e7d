"""Match thumbnails rigidly: retrieve candidates, fit them, and apply the ratio test."""

from dataclasses import dataclass, replace

import numpy as np

from runtime.contract import Array
from runtime.threads import for_each

from ...pixelwise.chance_matches import FEWEST_MATCHES, near_misses_explain
from ...pixelwise.hash_join import NO_MATCH
from ..dct_windows import DctWindows, orient_pixels
from ..image_pairs import RigidFits
from ..tone_curves import count_misplaced
from .dct_residuals import ResidualFitter
from .ratio_test import (
    CONVINCING_CORNERS,
    NEAR_MISS_MISPLACED,
    UNTESTED,
    agree_in_tone,
    mismatches_to_faint,
    pass_ratio_test,
    ratio_threshold,
)
from .rigid_candidates import RigidCandidateFinder
from .thumbnail_stats import ThumbnailStats

PAIRS_AT_ONCE = 1024
_CANDIDATES = 8  # At each of two shifts.
_CANDIDATES_IN_A_CROWD = 128  # For a second try, when the first candidates may all be copies.
_CROWDED = 0.004  # A query gets the second try if over a quarter of its mismatches are below this.
_CANDIDATES_AT_ONCE = 20_000


@dataclass(frozen=True)
class _Outcome:
    """The results for one block of queries.

    Attributes:
        copies: Pairs that pass the ratio test, or that clearly differ only in tone.
        doubtful: Pairs that differ only in tone, but have few corners or a close runner-up.
        lookalikes: The fits of the queries that have no copy.
        near_misses: How many of those queries almost pass the tone test.
        crowded: The queries that need more candidates.
    """

    copies: RigidFits
    doubtful: RigidFits
    lookalikes: RigidFits
    near_misses: int
    crowded: Array


class ThumbnailMatcher:
    """Within one set, `own_rows` gives each query's own reference row; otherwise `NO_MATCH`."""

    def __init__(
        self, queries: Array, references: Array, windows: DctWindows, own_rows: Array
    ) -> None:
        self._queries, self._references, self._windows = queries, references, windows
        self._own_rows = own_rows
        self._finder = RigidCandidateFinder(references, windows)
        self._fitter = ResidualFitter(references, windows)
        self._query_stats = ThumbnailStats.of(queries, windows)
        self._reference_stats = ThumbnailStats.of(references, windows)

    def match(self, threads: int) -> tuple[RigidFits, RigidFits]:
        """The copies, by query and best first; and each other query's best unmoved candidate."""
        outcomes = self._match(np.arange(len(self._queries)), _CANDIDATES, threads)
        crowded = np.concatenate([outcome.crowded for outcome in outcomes])
        outcomes += self._match(crowded, _CANDIDATES_IN_A_CROWD, threads)
        copies = RigidFits.join(outcome.copies for outcome in outcomes)
        copies = copies.take(self._pass_reverse_ratio_test(copies, outcomes))

        doubtful = RigidFits.join(outcome.doubtful for outcome in outcomes)
        count = len(np.unique(doubtful.queries))
        near_misses = sum(outcome.near_misses for outcome in outcomes)
        is_alone = count + len(copies.queries) < FEWEST_MATCHES
        if not is_alone and not near_misses_explain(near_misses, count):
            copies = RigidFits.join([copies, doubtful])
        lookalikes = RigidFits.join(outcome.lookalikes for outcome in outcomes)
        unmoved = _in_order(lookalikes.take(~self._are_moved(lookalikes) & ~lookalikes.is_inverted))
        return _in_order(copies), unmoved.take(np.unique(unmoved.queries, return_index=True)[1])

    def align(self, pairs: RigidFits) -> tuple[Array, Array]:
        """The pixels of both windows, with the query's oriented and inverted to match."""
        windows = self._windows
        queries = windows.cut(self._queries, pairs.queries, pairs.shifts)
        queries = orient_pixels(queries, pairs.orientations)
        queries[pairs.is_inverted] ^= 255
        return queries, windows.cut(self._references, pairs.references, windows.unshifted)

    def _pass_reverse_ratio_test(self, copies: RigidFits, outcomes: list[_Outcome]) -> Array:
        """Repeat the ratio test with other queries as runners-up, in case references are few."""
        runners_up, faint_runners_up = np.ones((2, len(self._references)))
        for lookalikes in (outcome.lookalikes for outcome in outcomes):
            np.minimum.at(runners_up, lookalikes.references, lookalikes.mismatches)
            mismatches = mismatches_to_faint(lookalikes, self._are_faint(lookalikes))
            np.minimum.at(faint_runners_up, lookalikes.references, mismatches)
        is_faint = self._are_faint(copies)
        closest = np.where(
            is_faint, faint_runners_up[copies.references], runners_up[copies.references]
        )
        return np.asarray(copies.mismatches <= ratio_threshold(closest, is_faint))

    def _match(self, rows: Array, count: int, threads: int) -> list[_Outcome]:
        step, outcomes = _CANDIDATES_AT_ONCE // count, {}

        def match_block(start: int) -> None:
            block = rows[start : start + step]
            candidates = self._finder.find(self._queries[block], self._own_rows[block], count)
            outcomes[start] = self._judge(self._fitter.fit(self._queries, block, candidates))

        for_each(match_block, range(0, len(rows), step), threads)
        return [outcomes[start] for start in sorted(outcomes)]

    def _judge(self, fits: RigidFits) -> _Outcome:
        queries = self._query_stats.take(fits.queries)
        references = self._reference_stats.take(fits.references)
        is_real = fits.references != NO_MATCH
        has_binary = queries.is_binary | references.is_binary

        # Binarising moves an image so far that its source need not be the closest candidate.
        is_closest = fits.mismatches == fits.mismatches.min(axis=1, keepdims=True)
        is_tested = is_real & (is_closest | has_binary)
        misplaced, corners = np.full((2, *is_real.shape), UNTESTED)
        misplaced[is_tested], corners[is_tested] = self._count_misplaced(fits.take(is_tested))
        by_tone, is_doubtful = agree_in_tone(fits, misplaced, corners, has_binary)

        # JPEG and resizing add greys, so skip pairs that are both binary. If one is binary, it
        # needs many corners, since simple shapes have lookalikes.
        is_faint = self._are_faint(fits)
        among_faint = replace(fits, mismatches=mismatches_to_faint(fits, is_faint))
        by_spectrum = pass_ratio_test(fits, is_faint) | pass_ratio_test(among_faint, is_faint)
        by_spectrum &= ~(queries.is_binary & references.is_binary)
        by_spectrum &= ~has_binary | (corners >= CONVINCING_CORNERS)
        has_copy = (by_tone | by_spectrum).any(axis=1)
        is_crowded = ~has_copy & ((fits.mismatches < _CROWDED).mean(axis=1) > 1 / 4)
        is_honest = ~has_copy & ~is_crowded
        fits = replace(fits, mismatches=np.where(by_tone, 0, fits.mismatches))
        return _Outcome(
            copies=fits.take(by_spectrum | (by_tone & ~is_doubtful)),
            doubtful=fits.take(is_doubtful & ~by_spectrum),
            lookalikes=fits.take(is_real & is_honest[:, np.newaxis]),
            near_misses=int((misplaced[~has_copy].min(axis=1) <= NEAR_MISS_MISPLACED).sum()),
            crowded=fits.queries[is_crowded, 0],
        )

    def _are_faint(self, pairs: RigidFits) -> Array:
        """Whether each pair has low contrast, and the same position and brightness."""
        queries = self._query_stats.take(pairs.queries)
        are_alike = queries.are_faint_like(self._reference_stats.take(pairs.references))
        return np.asarray(~self._are_moved(pairs) & ~pairs.is_inverted & are_alike)

    def _are_moved(self, pairs: RigidFits) -> Array:
        return np.asarray((pairs.shifts != self._windows.unshifted) | (pairs.orientations != 0))

    def _count_misplaced(self, pairs: RigidFits) -> Array:
        counts = np.empty((2, len(pairs.queries)), np.int64)
        for start in range(0, len(pairs.queries), PAIRS_AT_ONCE):
            chunk = slice(start, start + PAIRS_AT_ONCE)
            counts[:, chunk] = count_misplaced(*self.align(pairs.take(chunk)))
        return counts


def _in_order(pairs: RigidFits) -> RigidFits:
    return pairs.take(np.lexsort((pairs.plain_mismatches, pairs.mismatches, pairs.queries)))
