"""Run a bundle whose graph is a switch: each image goes to one of two other models."""

from collections.abc import Sequence

import numpy as np

from .bundle import Bundle
from .contract import PIXELS, SWITCH_OUTPUT, Floats, output_shape
from .engine import Engine
from .errors import BundleError
from .manifest import NUMBERS
from .preprocess import count_by_row
from .sessions import Providers

_FIRST, _SECOND = 0, 1


class SwitchingEngine:
    """Stands in for an `Engine`. Each model's share is its scores, or zeros if it did not run."""

    def __init__(self, bundle: Bundle, providers: Providers) -> None:
        self._switch = Engine(bundle, providers)
        self.providers = self._switch.providers
        self._first_up_to_pixels = bundle.manifest.first_up_to_pixels or 0
        self._choices, self._providers = bundle.choices, providers
        self._engines: dict[int, Engine] = {}

    def run(self, images: Floats, outputs: Sequence[str]) -> list[Floats]:
        """The named outputs, for at least one prepared image."""
        second = self._rows_for_the_second(images)
        if len(second) in (0, len(images)):
            return self._run_one(_SECOND if len(second) else _FIRST, images, outputs)
        members = len(self._choices)
        results = [np.empty(output_shape(n, len(images), members), np.float32) for n in outputs]
        first = np.delete(np.arange(len(images)), second)
        for choice, rows in ((_FIRST, first), (_SECOND, np.asarray(second))):
            parts = self._run_one(choice, images[rows], outputs)
            for result, part in zip(results, parts, strict=True):
                result[rows] = part
        return results

    def _rows_for_the_second(self, images: Floats) -> list[int]:
        """Counting pixels settles most masks, for a fraction of what the switch costs."""
        bits = images.reshape(-1, PIXELS).view(np.uint32)  # Integers are the faster to count.
        if np.count_nonzero(bits[0]) <= self._first_up_to_pixels and (
            len(bits) == 1 or count_by_row(bits != 0).max() <= self._first_up_to_pixels
        ):
            return []
        [switch] = self._switch.run(images, (SWITCH_OUTPUT,))
        rows: list[int] = switch.nonzero()[0].tolist()
        return rows

    def _run_one(self, choice: int, images: Floats, outputs: Sequence[str]) -> list[Floats]:
        # A program that sees only masks, or only strokes, never waits for the other model to load.
        if choice not in self._engines:
            self._engines[choice] = Engine(self._choices[choice], self._providers)
        results = self._engines[choice].run(images, outputs)
        if "shares" in outputs:
            place = outputs.index("shares")
            shares = np.zeros(output_shape("shares", len(images), len(self._choices)), np.float32)
            shares[:, choice] = results[place].sum(axis=1)
            results[place] = shares
        return results


def open_engine(bundle: Bundle, providers: Providers) -> Engine | SwitchingEngine:
    """Whichever engine runs this bundle. Raises `BundleError` if it names no digit."""
    if bundle.manifest.kind == NUMBERS:
        raise BundleError(f"{bundle.name} reads whole numbers: give it to NumberReader or `read`")
    return SwitchingEngine(bundle, providers) if bundle.choices else Engine(bundle, providers)
