"""Run a `numbers` bundle on pictures: find the writing, zoom in if it is small, and read it.

`export.convert.fused_numbers` has the same steps as an ONNX graph, for other engines. Change both.
"""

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

# The view is the finder's input. It zooms in on writing that is fewer pixels high than this there.
ZOOM_BELOW_HEIGHT = 9
MOST_ZOOMS = 3
ZOOM_MARGINS = 1.5, 4  # Horizontal: so many of the writing's heights, plus so many view pixels.
TOLERATED_SQUEEZE = 1.5  # A view may have this much less resolution across than down.
# A picture that seems blank is searched again at these multiples of the view's resolution.
FINER_VIEWS = (3, 9)


class Observation(NamedTuple):
    """The networks' outputs for one picture.

    Attributes:
        contents: The probability of each `Content`.
        texts: The likeliest texts, and the probability of each if the content is a number.
        box: Around the writing, if the finder saw any.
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
        if "fused_from" in bundle.manifest:
            raise BundleError(
                f"{bundle.name} is fused for other engines: use the bundle that it was made from"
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
        """For a few pictures, of H×W or H×W×3 levels. No result depends on the others.

        They go through each stage together, which keeps that stage in the processor's cache.
        """
        observations = self._search(pictures, 1)
        for index, pixels in enumerate(pictures):
            for resolution in FINER_VIEWS:
                if observations[index].is_blank and min(pixels.shape[:2]) >= resolution * VIEW_SIDE:
                    [finer] = self._search([pixels], resolution)
                    if not (finer.is_blank or _is_too_tall(finer, len(pixels) / resolution)):
                        observations[index] = finer
        return observations

    def _search(self, pictures: Sequence[Levels], resolution: int) -> list[Observation]:
        firsts = self._find([(pixels, Box.of(pixels)) for pixels in pictures], resolution)
        found = [
            (pixels, *self._zoom_in(pixels, *first, is_coarse=resolution > 1))
            for pixels, first in zip(pictures, firsts, strict=True)
        ]
        # With a presence under 0.5, blank wins whatever the reader says, so skip the reader.
        written = iter(self._read([each for each in found if each[2] >= 0.5]))
        return [next(written) if presence >= 0.5 else _blank(presence) for *_, presence in found]

    def _zoom_in(
        self, pixels: Levels, box: Box, presence: float, is_coarse: bool
    ) -> tuple[Box, float]:
        """Run the finder again around writing that was too small in the view for an exact box."""
        window = frame = Box.of(pixels)
        for _ in range(MOST_ZOOMS):
            view_pixel = max(
                window.height / VIEW_SIDE, window.width / view_width(window) / TOLERATED_SQUEEZE
            )
            if (
                presence < 0.5
                or view_pixel <= 1
                or not (is_coarse or box.height < ZOOM_BELOW_HEIGHT * view_pixel)
            ):
                break
            margin = ZOOM_MARGINS[0] * box.height + ZOOM_MARGINS[1] * view_pixel
            window, is_coarse = box.grown(margin, box.height).within(frame), False
            [(closer, chance)] = self._find([(pixels, window)])
            if chance < 0.5:  # It may be too small for this view too. The reader can tell.
                break
            box, presence = closer, chance
        return box, presence

    def _find(
        self, windows: Sequence[tuple[Levels, Box]], resolution: int = 1
    ) -> list[tuple[Box, float]]:
        """The writing's box in each window of a picture, and the probability that there is any."""
        views = [
            self.cropper.crop(
                pixels, window, resolution * VIEW_SIDE, resolution * view_width(window)
            )
            for pixels, window in windows
        ]
        outputs = _run_batched(self._finder, "view", views, ["box", "presence"])
        return [
            (window.part(*fractions.tolist()), float(presence))
            for (_, window), (fractions, presence) in zip(windows, outputs, strict=True)
        ]

    def _read(self, found: Sequence[tuple[Levels, Box, float]]) -> list[Observation]:
        lines = [
            self.cropper.crop(pixels, window := line_window(box), LINE_HEIGHT, line_width(window))
            for pixels, box, _ in found
        ]
        outputs = _run_batched(self._reader, "line", lines, ["characters", "content"])
        observations = []
        for (pixels, box, presence), (steps, content) in zip(found, outputs, strict=True):
            contents = [presence * chance for chance in content.tolist()]
            contents[Content.BLANK] += 1 - presence
            observations.append(
                Observation(contents, likely_texts(steps), box.within(Box.of(pixels)))
            )
        return observations


def _is_too_tall(finer: Observation, tallest: float) -> bool:
    """A finer view is for small writing. A tall "number" there is a border that the first view,
    which saw all of the picture at once, has rightly passed over.
    """
    is_number = finer.contents[Content.NUMBER] > 0.5
    return is_number and finer.box is not None and finer.box.height > tallest


def _blank(presence: float) -> Observation:
    return Observation([(1 - presence) * (each == Content.BLANK) for each in Content], {}, None)


def _run_batched(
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
    """The shipped model's engine, which `Classifier` also uses on pictures. Loaded on first use."""
    with no_fork:
        return NumberEngine(load_shipped(NUMBERS), {CPU: {}})
