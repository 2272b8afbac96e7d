"""The public face of a bundle."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from .bundle import Bundle, NameOrPath, load_bundle
from .engine import OUTPUTS, Engine
from .preprocess import DIGITS, Array, Digits, Floats, as_batch, check_options, prepare
from .sessions import CPU, Provider

# A block of images is checked at once, and run by one thread.
_LARGEST_BLOCK, _WORTH_A_THREAD = 512, 128
_BLOCKS_IN_FLIGHT = 64  # For each thread: enough to keep it busy, few enough for flat memory.


@dataclass(frozen=True)
class Prediction:
    """The results of the four methods of `Classifier`, from one pass."""

    digits: Digits
    probabilities: Floats
    scores: Floats
    shares: dict[str, Floats]

    def __getitem__(self, rows: slice) -> "Prediction":
        shares = {member: share[rows] for member, share in self.shares.items()}
        return Prediction(self.digits[rows], self.probabilities[rows], self.scores[rows], shares)


class Classifier:
    """Names digits with a shipped model or with the bundle at a path.

    `threads` share the blocks of a batch. `providers` are onnxruntime's, the CPU by default.
    `scale`, 1 or 255, states the input's range in place of inferring it for each image.
    """

    def __init__(
        self,
        model: NameOrPath | Bundle = None,
        *,
        threads: int = 1,
        providers: Sequence[Provider] | None = None,
        scale: int | None = None,
    ) -> None:
        check_options(threads, scale)
        self.bundle = model if isinstance(model, Bundle) else load_bundle(model)
        self.threads = threads
        self.scale = scale
        chosen = [providers] if isinstance(providers, str) else providers
        self._providers = list(chosen or [CPU])
        self._engine = Engine(self.bundle, self._providers)

    @property
    def providers(self) -> list[str]:
        """The providers that onnxruntime has started, in order of preference."""
        return list(self._engine.providers)

    def predict(self, images: Any) -> Digits:
        """The digits, (N,). A lone image is a batch of one."""
        return self._collect(images, "digits")[0]

    def predict_proba(self, images: Any) -> Floats:
        """Calibrated probabilities, (N, 10)."""
        return self._collect(images, "probabilities")[0]

    def decision_function(self, images: Any) -> Floats:
        """The scores whose largest entry is the digit, (N, 10)."""
        return self._collect(images, "scores")[0]

    def explain(self, images: Any) -> dict[str, Floats]:
        """Each member's share of the scores, (N, 10), by name. The shares sum to the scores."""
        return self._by_member(self._collect(images, "shares")[0])

    def classify(self, images: Any) -> Prediction:
        """All of the above for the price of one."""
        scores, probabilities, shares = self._collect(images, *OUTPUTS)
        return Prediction(scores.argmax(axis=1), probabilities, scores, self._by_member(shares))

    def __getstate__(self) -> dict[str, Any]:
        """Sessions do not pickle, but the bundle does, so a worker does not need its folder."""
        return {name: value for name, value in vars(self).items() if name != "_engine"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._engine = Engine(self.bundle, self._providers)

    def __repr__(self) -> str:
        return f"<Classifier {self.bundle}>"

    def _by_member(self, shares: Floats) -> dict[str, Floats]:
        return dict(zip(self.bundle.members, shares.swapaxes(0, 1), strict=True))

    def _collect(self, images: Any, *names: str) -> list[Array]:
        """Run the batch a block at a time, so that only the named results grow with it."""
        batch = as_batch(images)
        size = min(max(-(-len(batch) // self.threads), _WORTH_A_THREAD), _LARGEST_BLOCK)
        if 0 < len(batch) <= size:
            return self._run_block(batch, 0, names)
        results = [self._empty_result(name, len(batch)) for name in names]

        def fill(start: int) -> None:
            rows = slice(start, start + size)
            for result, part in zip(
                results, self._run_block(batch[rows], start, names), strict=True
            ):
                result[rows] = part

        _for_each(fill, range(0, len(batch), size), self.threads)
        return results

    def _run_block(self, block: Array, first: int, names: Sequence[str]) -> list[Array]:
        images = prepare(block, self.scale, first)
        if names == ("digits",):
            return [self._engine.run(images, ("scores",))[0].argmax(axis=1)]
        return self._engine.run(images, names)

    def _empty_result(self, name: str, count: int) -> Array:
        if name == "digits":
            return np.empty(count, np.int64)
        members = (len(self.bundle.members),) if name == "shares" else ()
        return np.empty((count, *members, DIGITS), np.float32)


def _for_each(work: Callable[[int], None], starts: range, threads: int) -> None:
    # Python refuses a pool once the main thread has ended. This thread then does what is left.
    with suppress(RuntimeError):
        if threads > 1:
            from concurrent.futures import ThreadPoolExecutor

            # The pool lives for one call, so that nothing idles, or is inherited by a fork.
            with ThreadPoolExecutor(threads) as pool:
                while wave := starts[: _BLOCKS_IN_FLIGHT * threads]:
                    list(pool.map(work, wave))
                    starts = starts[len(wave) :]
    for start in starts:
        work(start)
