"""Load onnxruntime, and open a graph on the providers that were asked for."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from .errors import BundleError, ProviderError
from .forking import no_fork

Provider = str | tuple[str, Mapping[str, Any]]
Providers = dict[str, dict[str, Any]]  # Options by name, in order of preference.
CPU = "CPUExecutionProvider"


def import_onnxruntime() -> Any:
    """Import onnxruntime with its telemetry off, unless the host has made its own choice."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # Read once, when the library loads.
    with no_fork:
        import onnxruntime

    return onnxruntime


def choose_providers(wanted: Sequence[Provider] | None) -> Providers:
    """Each provider with its options: the user's, over those that ask it for float32.

    Raises `ProviderError` for an entry of the wrong form.
    """
    chosen = {}
    for entry in wanted if isinstance(wanted, list | tuple) else [wanted or CPU]:
        match (entry, {}) if isinstance(entry, str) else entry:
            case str(name), Mapping() as options if all(isinstance(key, str) for key in options):
                if name == CPU and options:  # onnxruntime would pass over them in silence.
                    raise ProviderError(f"{CPU} takes no options, but was given {dict(options)}")
                chosen[name] = {**_float32_options(name, options), **options}
            case _:
                raise ProviderError(
                    f"a provider is a name, or a name and a dict of its options, not {entry!r}"
                )
    return chosen or {CPU: {}}


def _float32_options(name: str, options: Mapping[str, Any]) -> dict[str, str]:
    """By default these compute in lower precision, which moves probabilities by tenths."""
    if name == "CUDAExecutionProvider":
        return {"use_tf32": "0"}
    if name == "CoreMLExecutionProvider":
        return {"ModelFormat": "MLProgram"}
    if name == "OpenVINOExecutionProvider":
        # An NPU has no float32, and an older name such as GPU_FP16 states its own precision.
        device = str(options.get("device_type", ""))
        return {} if "NPU" in device or "_" in device else {"precision": "FP32"}
    return {}


def open_session(label: str, graph: bytes, providers: Providers) -> Any:
    """A one-thread session for the graph that errors call `label`.

    Raises `ProviderError` or `BundleError`, whichever is at fault.
    """
    _require(providers, import_onnxruntime().get_available_providers())
    try:
        with no_fork:
            session = _start(graph, providers)
    except Exception as error:  # onnxruntime's errors share no narrower base.
        if list(providers) == [CPU]:
            raise BundleError(f"{label} does not load: {error}") from error
        open_session(label, graph, {CPU: {}})  # Raises if the graph itself is at fault.
        raise ProviderError(f"onnxruntime refused the providers {providers}: {error}") from error
    # A provider that fails to start is swapped for the CPU with only a printed note.
    for name, options in providers.items():
        if name not in session.get_providers():
            raise ProviderError(
                f"the provider {name} did not start: its device or libraries are not available, "
                f"or it refuses the options {options}"
            )
    return session


def _start(graph: bytes, providers: Providers) -> Any:
    onnxruntime = import_onnxruntime()
    options = onnxruntime.SessionOptions()
    # A session's own pool spins when idle, fights the other sessions' and hangs after a fork.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(
        graph, options, list(providers.items()), enable_fallback=False
    )
    session.disable_fallback()
    return session


def _require(providers: Providers, available: list[str]) -> None:
    for provider in providers:
        if provider not in available:
            raise ProviderError(
                f"the provider {provider} is not available; this onnxruntime can run "
                + ", ".join(available)
            )
