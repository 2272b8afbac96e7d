"""The ensemble's settings. The defaults are Gonçalo Franco's."""

import difflib
import os
import sys
import tomllib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from numbers import Real
from pathlib import Path
from typing import Any

from runtime.errors import InputError
from runtime.files import cause_of

MEMBERS = ("density", "blur_svc", "feature_svc", "cnn")
# Under a wider filter, the digits' densities differ by less than float32 can hold.
_RANGES = {"sigma": (0, 10), "c": (1e-6, 1e6), "weight": (0, 1e6)}


@dataclass(frozen=True)
class Recipe:
    """In TOML, `blur_svc_c = 3` is also `c = 3` under `[blur_svc]`."""

    density_sigma: float = 0.9
    density_weight: float = 1.0
    blur_svc_sigma: float = 1.5
    blur_svc_c: float = 10.0
    blur_svc_weight: float = 0.4
    feature_svc_c: float = 1.0
    feature_svc_weight: float = 1.25
    cnn_weight: float = 0.3

    def __post_init__(self) -> None:
        for name, value in asdict(self).items():
            low, high = _RANGES[name.rpartition("_")[2]]
            if type(value) not in (int, float) or not low <= value <= high:
                raise InputError(f"{name} must be a number from {low:g} to {high:g}, not {value!r}")
        if not any(self.weights):
            raise InputError("at least one weight must be above 0")

    @property
    def weights(self) -> list[float]:
        return [float(getattr(self, f"{member}_weight")) for member in MEMBERS]

    @classmethod
    def of(cls, settings: Mapping[str, Any] | str | os.PathLike[str] | None) -> Recipe:
        """From settings by name, flat or in tables, or from a TOML file of them."""
        if not isinstance(settings, str | os.PathLike):
            return cls(**_flatten({} if settings is None else settings))
        path = Path(settings)
        try:
            return cls(**_flatten(tomllib.loads(path.read_text(encoding="utf-8-sig"))))
        except OSError as error:
            raise InputError(f"{path}: {cause_of(error)}") from error
        except InputError as error:
            raise InputError(f"{path}: {error}") from error
        except ValueError as error:
            raise InputError(f"{path}: is not TOML in UTF-8: {error}") from error


def _flatten(document: object) -> dict[str, Any]:
    if not isinstance(document, Mapping):
        raise InputError("a recipe is a dict of settings, or the path of a TOML file")
    known = [field.name for field in fields(Recipe)]
    settings: dict[str, Any] = {}
    for table, content in document.items():
        entries = content if isinstance(content, Mapping) else {"": content}
        for key, value in entries.items():
            name = f"{table}_{key}".strip("_").lower().replace("-", "_")
            if name not in known:
                options = difflib.get_close_matches(name, known, n=1, cutoff=0.8) or known
                raise InputError(f"{name} is not a setting; use {', '.join(options)}")
            if name in settings:
                raise InputError(f"{name} is set twice")
            settings[name] = _as_float(value)
    return settings


def _as_float(value: Any) -> Any:
    """Any kind of number, such as a search passes. Anything else stays, to be refused by name."""
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    return float(value) if is_number and abs(value) <= sys.float_info.max else value
