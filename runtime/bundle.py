"""Find a bundle, and read it with every checksum checked."""

import hashlib
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any

from .errors import BundleError, InputError, log
from .manifest import AUTO, MANIFEST, ListedFile, Manifest

# Each has a folder of its name under `artifacts/`. No other list of them is kept.
SHIPPED = ("auto", "digits", "ensemble", "numbers", "points")
DEFAULT_MODEL = AUTO

NameOrPath = str | os.PathLike[str] | None


@dataclass(frozen=True)
class Bundle:
    """A checked bundle in memory.

    Attributes:
        name: The shipped name or the path that it was asked for by.
        manifest: What it is, and what it learned from.
        graphs: Each graph's bytes by file name, in running order.
        seen: The packed fingerprints of its training images; empty if it carries none.
        files: The paths that it was read from.
        choices: The two models that it sends images to, if its graph is a gate.
    """

    name: str
    manifest: Manifest = field(repr=False)
    graphs: Mapping[str, bytes] = field(repr=False)
    seen: bytes = field(default=b"", repr=False)
    files: tuple[str, ...] = field(default=(), repr=False)
    choices: tuple[Bundle, ...] = field(default=(), repr=False)

    @property
    def fingerprint(self) -> str:
        """Twelve hex digits that change when any graph does."""
        bundles = (self, *self.choices)
        hashes = "".join(graph.sha256 for each in bundles for graph in each.manifest.graphs)
        return sha256(hashes.encode())[:12]

    def with_fields(self, **fields: Any) -> Bundle:
        """A copy whose manifest has these fields too."""
        return replace(self, manifest=Manifest.of({**self.manifest, **fields}, self.name))

    def __str__(self) -> str:
        return f"{self.name} ({self.fingerprint})"


def sha256(content: bytes) -> str:
    """The checksum of `content`, as manifests write it."""
    return hashlib.sha256(content).hexdigest()


def load_bundle(model: NameOrPath = None) -> Bundle:
    """Read a bundle.

    Args:
        model: A shipped model's name or a bundle's folder. Default: `DEFAULT_MODEL`.

    Raises:
        BundleError: It is missing, changed or of a newer format.
    """
    if not isinstance(model, str | os.PathLike | None):
        raise InputError(f"a model is a shipped name or a bundle's path, not {model!r}")
    name = DEFAULT_MODEL if model is None else os.fspath(model)
    bundle = _read_bundle(_locate(name, model), name)
    return bundle if bundle.manifest.first_up_to_pixels is None else with_choices(bundle)


def load_shipped(name: str) -> Bundle:
    """A shipped model other than `auto`, whatever the current folder holds."""
    return _read_bundle(_shipped(name), name)


def with_choices(gate: Bundle) -> Bundle:
    """A gate with its two shipped models. It has learned from whatever they have."""
    choices = tuple(load_shipped(name) for name in gate.manifest.members)
    fitted_to = gate.manifest.get("recipe", {}).get("fitted_to", {})
    if any(fitted_to.get(each.name, each.fingerprint) != each.fingerprint for each in choices):
        log.warning(f"{gate.name} was fitted to other models than these: run `train-gate` again")
    learned_from = {
        f"{choice.name}.{role}": source
        for choice in choices
        for role, source in choice.manifest["learned_from"].items()
    }
    paths = (*gate.files, *(file for choice in choices for file in choice.files))
    return replace(gate.with_fields(learned_from=learned_from), files=paths, choices=choices)


def _read_bundle(folder: Traversable, name: str) -> Bundle:
    while True:
        manifest = read_manifest(folder, name)
        try:
            return _read_files(folder, name, manifest)
        except BundleError:
            # A build may have replaced the bundle meanwhile.
            if read_manifest(folder, name).text == manifest.text:
                raise


def read_manifest(folder: Traversable, name: str) -> Manifest:
    """The manifest in `folder`. Raises `BundleError`, which calls the bundle `name`."""
    try:
        fields = json.loads(folder.joinpath(MANIFEST).read_bytes())
    except OSError as error:
        raise BundleError(f"{name} is not a bundle: it has no readable {MANIFEST}") from error
    except ValueError as error:
        raise BundleError(f"{name}: {MANIFEST} is not JSON: {error}") from error
    return Manifest.of(fields, name)


def shipped_folder(installed_in: Traversable, name: str) -> Traversable:
    """A folder that the wheel carries in `installed_in`, and a checkout under `artifacts/`."""
    installed = installed_in.joinpath(name)
    return installed if installed.is_dir() else Path(__file__).parents[1] / "artifacts" / name


def _read_files(folder: Traversable, name: str, manifest: Manifest) -> Bundle:
    def read(file: ListedFile) -> bytes:
        try:
            content = folder.joinpath(file.name).read_bytes()
        except OSError as error:
            cause = "is missing" if isinstance(error, FileNotFoundError) else "cannot be read"
            raise BundleError(f"{name}: {file.name} {cause}") from error
        if sha256(content) != file.sha256:
            raise BundleError(f"{name}: {file.name} has changed: its SHA-256 is not the manifest's")
        return content

    graphs = {graph.name: read(graph) for graph in manifest.graphs}
    seen = read(manifest.seen) if manifest.seen else b""
    names = [MANIFEST, *(file.name for file in manifest.files)]
    return Bundle(name, manifest, graphs, seen, tuple(str(folder.joinpath(n)) for n in names))


def _locate(name: str, model: NameOrPath) -> Traversable:
    path = Path(os.path.expanduser(name))  # noqa: PTH111 - Path's own raises for an unknown user.
    if name not in SHIPPED or isinstance(model, os.PathLike):
        if not path.exists():
            raise BundleError(
                f"{name} is neither a bundle's folder nor a shipped model ({', '.join(SHIPPED)})"
            )
        if path.is_file():
            raise BundleError(f"{name} is a file: name the bundle's folder")
        return path
    if model is not None and (path / MANIFEST).is_file():
        raise BundleError(
            f"{name} is ambiguous: it is both a shipped model and a bundle in the current folder. "
            f"Write ./{name} for the one here, or change folder for the shipped one"
        )
    return _shipped(name)


def _shipped(name: str) -> Traversable:
    folder = shipped_folder(files(__package__).joinpath("bundles"), name)
    if name not in SHIPPED or not folder.is_dir():
        raise BundleError(
            f"this copy of {__package__} has no bundles/{name}: copy it from an installed wheel"
        )
    return folder
