"""Load onnxruntime, and open a graph on the providers that were asked for."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from .errors import BundleError, ProviderError

Provider = str | tuple[str, Mapping[str, Any]]
CPU = "CPUExecutionProvider"


def import_onnxruntime() -> Any:
    """Import onnxruntime with its telemetry off, unless the host has made its own choice."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # Read once, when the library loads.
    import onnxruntime

    return onnxruntime


def open_session(label: str, graph: bytes, providers: Sequence[Provider]) -> Any:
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
