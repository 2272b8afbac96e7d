"""Run a bundle's graphs in order on onnxruntime, passing tensors by name."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from .bundle import Bundle
from .errors import BundleError, ProviderError
from .preprocess import Floats

Provider = str | tuple[str, Mapping[str, Any]]
OUTPUTS = ("scores", "probabilities", "shares")


def import_onnxruntime() -> Any:
    """Import onnxruntime with its telemetry off, unless the host has made its own choice."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # Read once, when the library loads.
    import onnxruntime

    return onnxruntime


class Engine:
    """One single-threaded session for each graph. Many threads may call `run` at once."""

    def __init__(self, bundle: Bundle, providers: Sequence[Provider]) -> None:
        self._steps = []
        known = {"images"}
        for file, graph in bundle.graphs.items():
            session = _open_session(f"{bundle.name}: the graph {file}", graph, providers)
            inputs = [tensor.name for tensor in session.get_inputs()]
            outputs = [tensor.name for tensor in session.get_outputs()]
            if unknown := sorted(set(inputs) - known):
                raise BundleError(f"{bundle.name}: no graph before {file} gives {unknown[0]}")
            known.update(outputs)
            self._steps.append((session, inputs, outputs))
        if missing := [name for name in OUTPUTS if name not in known]:
            raise BundleError(f"{bundle.name}: no graph gives {missing[0]}")
        self.providers: list[str] = session.get_providers()

    def run(self, images: Floats) -> dict[str, Floats]:
        tensors = {"images": images}
        for session, inputs, outputs in self._steps:
            results = session.run(outputs, {name: tensors[name] for name in inputs})
            tensors.update(zip(outputs, results, strict=True))
        return tensors


def _open_session(label: str, graph: bytes, providers: Sequence[Provider]) -> Any:
    onnxruntime = import_onnxruntime()
    names = [str(entry[0] if isinstance(entry, tuple) and entry else entry) for entry in providers]
    _require(names, onnxruntime.get_available_providers())
    options = onnxruntime.SessionOptions()
    # A session's own pool spins when idle, fights the other sessions' and hangs after a fork.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    try:
        session = onnxruntime.InferenceSession(graph, options, list(providers))
    except Exception as error:  # onnxruntime's errors share no narrower base.
        raise BundleError(f"{label} does not load: {error}") from error
    # A provider that fails to start is swapped for the CPU with only a printed note.
    _require(names, session.get_providers())
    session.disable_fallback()
    return session


def _require(providers: list[str], available: list[str]) -> None:
    for provider in providers:
        if provider not in available:
            raise ProviderError(
                f"the provider {provider} is not available; this onnxruntime can run "
                + ", ".join(available)
            )
