"""Run a `numbers` bundle on pictures: find the writing, look closer if need be, and read it."""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from .bundle import Bundle, load_shipped
from .contract import LINE_HEIGHT, VIEW_SIDE, Content, Floats, Levels
from .cropping import Cropper
from .ctc import likely_texts
from .errors import BundleError
from .forking import no_fork
from .geometry import Box, line_width, line_window, view_width
from .manifest import NUMBERS
from .sessions import CPU, Providers, open_session

_ENOUGH_DETAIL = 9  # Pixels of the view, for the writing's height. With fewer, it looks closer.
_MOST_CLOSER_LOOKS = 3
_FINER_VIEWS = (3, 9)  # Times the usual side, for writing that is too small to show in that.


class Observation(NamedTuple):
    """What the networks make of a picture.

    Attributes:
        contents: The probability of each `Content`.
        texts: The likeliest texts, and the probability of each if the content is a number.
        box: Round the writing, if the finder saw any.
    """

    contents: Sequence[float]
    texts: dict[str, float]
    box: Box | None

    @property
    def is_blank(self) -> bool:
        return self.contents[Content.BLANK] > 0.5


class NumberEngine:
    """One single-threaded session for each graph. Many threads may call `observe` at once."""

    def __init__(self, bundle: Bundle, providers: Providers) -> None:
        if bundle.manifest.kind != NUMBERS:
            raise BundleError(
                f"{bundle.name} names one digit, and cannot read numbers: "
                f"use the model {NUMBERS}, or give this one to Classifier or predict"
            )
        sessions = [
            open_session(f"{bundle.name}: the graph {file}", graph, providers)
            for file, graph in bundle.graphs.items()
        ]
        try:  # A trial run, since a graph need not declare its shapes, or declare them truly.
            crop, self._finder, self._reader = sessions
            self.cropper, pixels, box = Cropper(crop), np.zeros((9, 9), np.uint8), Box(0, 0, 9, 9)
            self._read([(pixels, box, self._find([(pixels, box)])[0][1])])
        except Exception as error:  # onnxruntime's errors share no narrower base.
            raise BundleError(f"{bundle.name} does not run on pictures: {error}") from error
        self.providers: list[str] = self._reader.get_providers()

    def observe(self, pictures: Sequence[Levels]) -> list[Observation]:
        """For a few pictures, of H×W or H×W×3 levels. Each is judged alone.

        They go through each stage together, which keeps that stage in the processor's cache.
        """
        observations = self._search(pictures, 1)
        for index, pixels in enumerate(pictures):
            for fineness in _FINER_VIEWS:
                if observations[index].is_blank and min(pixels.shape[:2]) >= fineness * VIEW_SIDE:
                    [finer] = self._search([pixels], fineness)
                    observations[index] = observations[index] if finer.is_blank else finer
        return observations

    def _search(self, pictures: Sequence[Levels], fineness: int) -> list[Observation]:
        firsts = self._find([(pixels, Box.of(pixels)) for pixels in pictures], fineness)
        found = [
            (pixels, *self._look_closer(pixels, *first, is_coarse=fineness > 1))
            for pixels, first in zip(pictures, firsts, strict=True)
        ]
        # Under a half, blank is the likeliest, whatever the reader would say.
        written = iter(self._read([each for each in found if each[2] >= 0.5]))
        return [next(written) if presence >= 0.5 else _blank(presence) for *_, presence in found]

    def _look_closer(
        self, pixels: Levels, box: Box, presence: float, is_coarse: bool
    ) -> tuple[Box, float]:
        """Zoom in on writing that is too small in the view for its box to be exact."""
        window = frame = Box.of(pixels)
        for _ in range(_MOST_CLOSER_LOOKS):
            view_pixel = max(window.height / VIEW_SIDE, window.width / view_width(window) / 1.5)
            if (
                presence < 0.5
                or view_pixel <= 1
                or not (is_coarse or box.height < _ENOUGH_DETAIL * view_pixel)
            ):
                break
            window, is_coarse = (
                box.grown(1.5 * box.height + 4 * view_pixel, box.height).within(frame),
                False,
            )
            [(closer, chance)] = self._find([(pixels, window)])
            if chance < 0.5:  # It may be too small for this view too. The reader can tell.
                break
            box, presence = closer, chance
        return box, presence

    def _find(
        self, windows: Sequence[tuple[Levels, Box]], fineness: int = 1
    ) -> list[tuple[Box, float]]:
        """The writing's box in each window of a picture, and the probability that there is any."""
        views = [
            self.cropper.crop(pixels, window, fineness * VIEW_SIDE, fineness * view_width(window))
            for pixels, window in windows
        ]
        outputs = _run_alike(self._finder, "view", views, ["box", "presence"])
        return [
            (window.part(*shares.tolist()), float(presence))
            for (_, window), (shares, presence) in zip(windows, outputs, strict=True)
        ]

    def _read(self, found: Sequence[tuple[Levels, Box, float]]) -> list[Observation]:
        lines = [
            self.cropper.crop(pixels, window := line_window(box), LINE_HEIGHT, line_width(window))
            for pixels, box, _ in found
        ]
        outputs, observations = (
            _run_alike(self._reader, "line", lines, ["characters", "content"]),
            [],
        )
        for (pixels, box, presence), (steps, content) in zip(found, outputs, strict=True):
            contents = [presence * chance for chance in content.tolist()]
            contents[Content.BLANK] += 1 - presence
            observations.append(
                Observation(contents, likely_texts(steps), box.within(Box.of(pixels)))
            )
        return observations


def _blank(presence: float) -> Observation:
    return Observation([(1 - presence) * (each == Content.BLANK) for each in Content], {}, None)


def _run_alike(
    session: Any, name: str, crops: list[Floats], outputs: list[str]
) -> list[tuple[Any, ...]]:
    """Each crop's outputs. Crops of one shape run as a batch."""
    groups: dict[tuple[int, ...], list[int]] = {}
    for index, crop in enumerate(crops):
        groups.setdefault(crop.shape, []).append(index)
    results: dict[int, tuple[Any, ...]] = {}
    for indices in groups.values():
        batch = np.concatenate([crops[index] for index in indices])
        results.update(
            zip(indices, zip(*session.run(outputs, {name: batch}), strict=True), strict=True)
        )
    return [results[index] for index in range(len(crops))]


@cache
def shipped_engine() -> NumberEngine:
    """The one that finds digits in pictures for every other model. It loads on first use."""
    with no_fork:
        return NumberEngine(load_shipped(NUMBERS), {CPU: {}})
