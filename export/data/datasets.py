"""Labelled examples for fitting, with a record of where they came from."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from runtime import InputError
from runtime.bundle import sha256
from runtime.contract import DIGITS, Array, Digits, Floats
from runtime.manifest import Origin
from runtime.masks import are_whole_digits
from runtime.preprocess import check_scale, to_bytes
from runtime.readers import Examples
from runtime.scoring import Seen, fingerprint

from .inputs import Data, as_examples, is_path


@dataclass(frozen=True)
class Dataset:
    """Prepared images and their labels.

    Attributes:
        source: What errors call it.
        fingerprints: For masks, those of their whole digits, if they are known.
    """

    images: Floats
    labels: Digits
    source: str
    origin: Origin
    fingerprints: Array | None = None

    @classmethod
    def read(
        cls, data: Data, split: str | None = None, scale: int | None = None, name: str = "train"
    ) -> Dataset:
        """From a path or from arrays, which errors then call `name`."""
        check_scale(scale)
        examples = as_examples(data, name, split)
        if examples.labels is None and not is_path(data):
            raise InputError(f"{name}: has no labels. Pass a pair, (images, labels)")
        labels, origin = examples.require_labels(), examples.origin or Origin.UNKNOWN
        return cls(examples.prepared(scale), labels, examples.source, origin, examples.fingerprints)

    def take(self, rows: Array) -> Dataset:
        """Some of the examples."""
        fingerprints = None if self.fingerprints is None else self.fingerprints[rows]
        return replace(
            self, images=self.images[rows], labels=self.labels[rows], fingerprints=fingerprints
        )

    def as_examples(self) -> Examples:
        return Examples(self.images, self.labels, self.source, 0, self.origin, self.fingerprints)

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
        """For a manifest. The checksum is of the content, whatever file and format held it."""
        content = to_bytes(self.images).tobytes() + self.labels.astype(np.uint8).tobytes()
        return {"origin": self.origin, "images": len(self.labels), "sha256": sha256(content)}

    def seen(self) -> Seen:
        """What a model has seen once it has learned from this."""
        own = fingerprint(to_bytes(self.images))
        if self.fingerprints is None:
            return Seen(np.unique(own), is_complete=are_whole_digits(self.images))
        return Seen(np.union1d(own, self.fingerprints), is_complete=True)
