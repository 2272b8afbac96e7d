"""The checkpoint: a plain state dict, which is never unpickled freely."""

import io
import os
import pickle
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch

from runtime import InputError
from runtime.bundle import sha256
from runtime.files import blaming
from runtime.manifest import Origin
from runtime.scoring import Seen
from runtime.writing import replacing

from ....data import default_files
from ....data.inputs import is_path
from .network import Cnn

_ADVICE = "save the weights alone, with torch.save(model.state_dict(), path)"


@dataclass(frozen=True)
class Checkpoint:
    """A trained CNN, and the digits that it learned from as far as they are known."""

    cnn: Cnn = field(repr=False)
    origin: Origin
    seen: Seen = field(default_factory=Seen, repr=False)

    @classmethod
    def of(cls, source: CheckpointSource) -> Checkpoint:
        """From a state dict, its path, or None for the default. Raises `InputError` if unfit."""
        if isinstance(source, Checkpoint):
            return source
        if source is None:
            source = default_files.default_folder() / default_files.CHECKPOINT
        with blaming(os.fspath(source) if is_path(source) else "checkpoint"):
            state = _read_state(Path(source)) if is_path(source) else source
            with torch.device("meta"):  # So that it draws none of the caller's random numbers.
                cnn = Cnn().eval()
            if fault := _find_fault(state, cnn.state_dict()):
                raise InputError(fault)
        assert isinstance(state, Mapping)
        cnn.to_empty(device="cpu").requires_grad_(False).load_state_dict(state)
        record = getattr(state, "_metadata", {}).get("", {})
        seen = Seen()
        if isinstance(packed := record.get("seen"), torch.Tensor):
            seen = Seen.unpack(packed.numpy().tobytes(), is_complete=True)
        return cls(cnn, Origin(record.get("origin")), seen)

    def describe(self) -> dict[str, Any]:
        """For a manifest. The checksum is of the weights, whatever file held them."""
        weights = b"".join(tensor.numpy().tobytes() for tensor in self.cnn.state_dict().values())
        return {"origin": self.origin, "sha256": sha256(weights)}

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a plain state dict, which any program can load."""
        state: Any = self.cnn.state_dict()
        record = state._metadata[""]  # torch keeps this beside the keys, not among them.
        record["origin"] = self.origin.value
        if self.seen.is_complete:
            record["seen"] = torch.frombuffer(bytearray(self.seen.pack()), dtype=torch.uint8)
        with replacing(Path(path)) as file:
            torch.save(state, file)


CheckpointSource = Checkpoint | Mapping[str, torch.Tensor] | str | os.PathLike[str] | None


def _read_state(path: Path) -> Any:
    content = io.BytesIO(path.read_bytes())
    try:
        with warnings.catch_warnings(action="ignore"):
            return torch.load(content, map_location="cpu", weights_only=True)
    except Exception as error:  # A file of another kind can fail in any way.
        if isinstance(error, pickle.UnpicklingError) and "GLOBAL" in str(error):
            raise InputError(
                f"holds a pickled module or object, not a state dict; {_ADVICE}"
            ) from error
        raise InputError("is not a PyTorch checkpoint, or is truncated") from error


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
