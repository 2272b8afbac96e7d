"""Labelled examples for fitting, with a record of where they came from."""

from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np

from runtime.bundle import sha256
from runtime.errors import InputError
from runtime.preprocess import DIGITS, Array, Digits, Floats, to_bytes
from runtime.readers import Examples, read

from .origins import UNKNOWN


@dataclass(frozen=True)
class Dataset:
    """Prepared images and their labels. `origin` is one of the names in `origins`."""

    images: Floats
    labels: Digits
    source: str
    origin: str

    @classmethod
    def of(cls, examples: Examples, scale: int | None = None) -> "Dataset":
        labels = examples.require_labels()
        return cls(examples.prepared(scale), labels, examples.source, examples.origin or UNKNOWN)

    @classmethod
    def read(
        cls, path: str | Path, split: str | None = None, scale: int | None = None
    ) -> "Dataset":
        return cls.of(read(path, split), scale)

    def require_each_digit(self, at_least: int = 1) -> None:
        """A missing digit would shift an SVC's score columns without any error."""
        counts = np.bincount(self.labels, minlength=DIGITS)
        if missing := ", ".join(map(str, np.flatnonzero(counts == 0))):
            raise InputError(f"{self.source}: has no example of the digit {missing}")
        if counts.min() < at_least:
            raise InputError(
                f"{self.source}: has only {counts.min()} example of the digit {counts.argmin()}; "
                f"each digit needs {at_least}"
            )

    def describe(self) -> dict[str, Any]:
        """For a manifest. The fingerprint is of the content, whatever file and format held it."""
        content = to_bytes(self.images).tobytes() + self.labels.astype(np.uint8).tobytes()
        return {"origin": self.origin, "images": len(self.labels), "sha256": sha256(content)}


def save_npz(file: IO[bytes], images: Array, labels: Digits | None, origin: str | None) -> None:
    """Write the olympiad's layout, plus the origin. Labels and origin may be absent."""
    arrays: dict[str, Any] = {"images": images, "labels": labels, "origin": origin}
    np.savez_compressed(file, **{key: value for key, value in arrays.items() if value is not None})
