"""Run `auto`: a fast model answers first, and a gate passes some images on to a stronger one."""

from collections.abc import Sequence

import numpy as np

from .bundle import Bundle
from .contract import GATE_OUTPUT, IMAGE_SHAPE, INPUT, PIXELS, Floats, output_shape
from .engine import Engine
from .errors import BundleError
from .manifest import NUMBERS
from .masks import count_by_row
from .sessions import Providers, open_session


class Cascade:
    """Used like an `Engine`. A model's share is its scores where it answers, or else zeros."""

    def __init__(self, bundle: Bundle, providers: Providers) -> None:
        first, self._second_bundle = bundle.choices
        self._first, self._providers = Engine(first, providers), providers
        self._second: Engine | None = None  # A program that sees only masks never loads it.
        self.providers = self._first.providers
        self._first_up_to_pixels = bundle.manifest.first_up_to_pixels or 0

        file, graph = next(iter(bundle.graphs.items()))
        self._gate = open_session(f"{bundle.name}: the graph {file}", graph, providers)
        # Besides the images, the gate may read the first model's outputs, as `points/features`.
        self._gate_inputs = [each.name for each in self._gate.get_inputs() if each.name != INPUT]
        self._evidence = [name.removeprefix(f"{first.name}/") for name in self._gate_inputs]
        try:
            trial = np.ones((2, *IMAGE_SHAPE), np.float32)
            self._passed_on(trial, self._first.run(trial, self._evidence))
        except Exception as error:  # onnxruntime's errors share no narrower base.
            raise BundleError(f"{bundle.name}: {file} is no gate for {first}: {error}") from error

    def run(self, images: Floats, outputs: Sequence[str]) -> list[Floats]:
        """The named outputs, for at least one prepared image."""
        if self._are_all_sparse(images):
            return _with_two_shares(self._first.run(images, outputs), outputs, 0)
        results = self._first.run(images, [*outputs, *self._evidence])
        rows = self._passed_on(images, results[len(outputs) :])
        results = _with_two_shares(results[: len(outputs)], outputs, 0)
        if len(rows):
            self._second = self._second or Engine(self._second_bundle, self._providers)
            better = _with_two_shares(self._second.run(images[rows], outputs), outputs, 1)
            for result, part in zip(results, better, strict=True):
                result[rows] = part
        return results

    def _are_all_sparse(self, images: Floats) -> bool:
        """The gate passes no such image on, and counting pixels is cheaper than asking it."""
        bits = images.reshape(-1, PIXELS).view(np.uint32)  # Integers are the faster to count.
        if np.count_nonzero(bits[0]) > self._first_up_to_pixels:
            return False
        return len(bits) == 1 or bool(count_by_row(bits != 0).max() <= self._first_up_to_pixels)

    def _passed_on(self, images: Floats, evidence: Sequence[Floats]) -> np.ndarray:
        feeds = {INPUT: images, **dict(zip(self._gate_inputs, evidence, strict=True))}
        [choices] = self._gate.run([GATE_OUTPUT], feeds)
        return np.asarray(choices.reshape(len(images)).nonzero()[0])


def _with_two_shares(results: list[Floats], outputs: Sequence[str], member: int) -> list[Floats]:
    """One model's results, with its `shares` widened to have a place for the other model."""
    if "shares" in outputs:
        own = results[place := outputs.index("shares")]
        results[place] = np.zeros(output_shape("shares", len(own), members=2), np.float32)
        results[place][:, member] = own.sum(axis=1)
    return results


def open_engine(bundle: Bundle, providers: Providers) -> Engine | Cascade:
    """Whichever engine runs this bundle. Raises `BundleError` if it names no digit."""
    if bundle.manifest.kind == NUMBERS:
        raise BundleError(f"{bundle.name} reads whole numbers: give it to NumberReader or `read`")
    return Cascade(bundle, providers) if bundle.choices else Engine(bundle, providers)
