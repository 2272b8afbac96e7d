"""A bundle's `manifest.json`, checked and read-only."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from .errors import BundleError

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
AUTO = "auto"  # The kind of bundle that chooses between two shipped models.
ENSEMBLE = "ensemble"  # The kind that keeps the olympiad's rules.
NUMBERS = "numbers"  # The kind that reads pictures, for `NumberReader`.


class Origin(StrEnum):
    """The data set behind a file, or behind something that a model learned from."""

    MNIST_TRAIN = "mnist-train"
    MNIST_TEST = "mnist-test"
    MNIST = "mnist"  # Both of those.
    PEN = "pen"  # Drawn by `tenpixels draw`.
    USER = "user"  # Whole digits that are none of the above, such as Kaggle's train.csv.
    UNKNOWN = "unknown"  # A checkpoint or masks that another program made.

    @classmethod
    def _missing_(cls, value: object) -> Origin:
        return cls.UNKNOWN

    @property
    def mnist_splits(self) -> set[Origin]:
        """The splits of MNIST that it is known to hold."""
        splits = {Origin.MNIST_TRAIN, Origin.MNIST_TEST}
        return splits if self is Origin.MNIST else splits & {self}


@dataclass(frozen=True)
class ListedFile:
    """A file in the bundle's folder, and the SHA-256 that it must have."""

    name: str
    sha256: str


@dataclass(frozen=True, eq=False)
class Manifest(Mapping[str, Any]):
    """The fields that the runtime acts on, typed. As a mapping, it gives copies of all of them.

    Attributes:
        kind: Which model it is.
        members: The names of the shares, in order.
        graphs: In running order.
        chunk_sizes: For each graph, the most images to pass to it at once.
        origins: The data sets that it learned from.
        seen: The fingerprints of the images that it learned from, if it carries them.
        seen_is_complete: Whether those cover everything that it learned from.
        first_up_to_pixels: Only if its graph is a gate between two shipped models, its members:
            an image with no more visible pixels than this goes to the first.
        text: The JSON itself.
    """

    kind: str
    members: tuple[str, ...]
    graphs: tuple[ListedFile, ...]
    chunk_sizes: tuple[int, ...]
    origins: frozenset[Origin]
    seen: ListedFile | None
    seen_is_complete: bool
    first_up_to_pixels: int | None
    text: str = field(repr=False)

    @classmethod
    def of(cls, fields: Mapping[str, Any], name: str) -> Manifest:
        """Check the fields of the bundle called `name`. Raises `BundleError` if they cannot run."""
        match fields:
            case {"format_version": int(version)} if version > FORMAT_VERSION:
                raise BundleError(
                    f"{name} has format version {version}, newer than the {FORMAT_VERSION} "
                    "that this release reads: upgrade tenpixels"
                )
        try:
            return cls._of(fields)
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise BundleError(
                f"{name}: {MANIFEST} is not the manifest of a tenpixels bundle"
            ) from error

    @classmethod
    def _of(cls, fields: Mapping[str, Any]) -> Manifest:
        sources = fields.get("learned_from", {}).values()
        origins = {Origin(source.get("origin")) for source in sources}
        seen, switch = fields.get("seen"), fields.get("switch")
        manifest = cls(
            kind=fields["kind"],
            members=tuple(fields["members"]),
            graphs=tuple(_listed(graph, ".onnx") for graph in fields["graphs"]),
            chunk_sizes=tuple(fields["chunk_sizes"]),
            origins=frozenset(origins or {Origin.UNKNOWN}),
            seen=_listed(seen, ".bin") if seen else None,
            seen_is_complete=bool(seen and seen["complete"]),
            first_up_to_pixels=int(switch["first_up_to_pixels"]) if switch else None,
            text=json.dumps(dict(fields), indent=2) + "\n",
        )
        can_run = (
            fields["format_version"] >= 1
            and all(isinstance(name, str) for name in (manifest.kind, *manifest.members))
            and len(manifest.members) == len(set(manifest.members)) > 0
            and (not switch or len(manifest.members) == 2)
            and len(manifest.chunk_sizes) == len(manifest.graphs) > 0
            and all(isinstance(size, int) and size > 0 for size in manifest.chunk_sizes)
        )
        if not can_run:
            raise ValueError
        return manifest

    @property
    def files(self) -> tuple[ListedFile, ...]:
        """Every file of the bundle but the manifest itself."""
        return (*self.graphs, self.seen) if self.seen else self.graphs

    def __getitem__(self, key: str) -> Any:
        return json.loads(self.text)[key]

    def __iter__(self) -> Iterator[str]:
        return iter(list(json.loads(self.text)))

    def __len__(self) -> int:
        return len(json.loads(self.text))


def _listed(entry: Mapping[str, Any], suffix: str) -> ListedFile:
    # A plain name, so that a manifest cannot reach outside its folder.
    if not (re.fullmatch(r"[\w.-]+", entry["file"]) and entry["file"].endswith(suffix)):
        raise ValueError
    return ListedFile(entry["file"], str(entry["sha256"]))
