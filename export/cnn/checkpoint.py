"""The checkpoint: a plain state dict, which is never unpickled freely."""

import io
import pickle
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from runtime.bundle import sha256
from runtime.errors import InputError
from runtime.files import replacing

from ..origins import UNKNOWN
from .network import Cnn

_ADVICE = "save the weights alone, with torch.save(model.state_dict(), path)"


@dataclass(frozen=True)
class Checkpoint:
    """A trained CNN, and the origin of the digits that it learned from."""

    cnn: Cnn
    origin: str

    def describe(self) -> dict[str, Any]:
        """For a manifest. The fingerprint is of the weights, whatever file held them."""
        weights = b"".join(tensor.numpy().tobytes() for tensor in self.cnn.state_dict().values())
        return {"origin": self.origin, "sha256": sha256(weights)}

    def save(self, path: Path) -> None:
        state: Any = self.cnn.state_dict()
        # torch keeps `_metadata` beside the keys, so any program can still load the weights.
        state._metadata[""]["origin"] = self.origin
        with replacing(path) as file:
            torch.save(state, file)

    @classmethod
    def load(cls, path: Path) -> "Checkpoint":
        state = _read_state(path)
        cnn = Cnn().eval().requires_grad_(False)
        if fault := _find_fault(state, cnn.state_dict()):
            raise InputError(f"{path}: {fault}")
        cnn.load_state_dict(state)
        origin = getattr(state, "_metadata", {}).get("", {}).get("origin", UNKNOWN)
        return cls(cnn, str(origin))


def _read_state(path: Path) -> Any:
    content = io.BytesIO(path.read_bytes())
    try:
        with warnings.catch_warnings(action="ignore"):
            return torch.load(content, map_location="cpu", weights_only=True)
    except Exception as error:  # A file of another kind can fail in any way.
        if isinstance(error, pickle.UnpicklingError) and "GLOBAL" in str(error):
            raise InputError(
                f"{path}: holds a pickled module or object, not a state dict; {_ADVICE}"
            ) from error
        raise InputError(f"{path}: is not a PyTorch checkpoint, or is truncated") from error


def _find_fault(state: Any, expected: Mapping[str, torch.Tensor]) -> str | None:
    if not isinstance(state, Mapping):
        return f"holds a {type(state).__name__}, not a state dict; {_ADVICE}"
    if unknown := [key for key in state if key not in expected]:
        return f"has the key {unknown[0]}, but the CNN has only net.0, net.3, net.7 and net.9"
    for key, wanted in expected.items():
        tensor = state.get(key)
        if not isinstance(tensor, torch.Tensor):
            return f"lacks the CNN's tensor {key}"
        if tensor.shape != wanted.shape:
            return f"{key} has the shape {tuple(tensor.shape)}, not the CNN's {tuple(wanted.shape)}"
        if not tensor.isfinite().all():
            return f"{key} holds NaN or infinity"
    return None
