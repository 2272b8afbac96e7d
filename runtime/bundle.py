"""Find a bundle, read its manifest and check its graphs."""

import hashlib
import json
import os
import re
from dataclasses import dataclass, field
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any

from .errors import BundleError

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
SHIPPED = ("ensemble", "points")

Manifest = dict[str, Any]
NameOrPath = str | os.PathLike[str] | None


@dataclass(frozen=True)
class Bundle:
    """A checked bundle in memory. `graphs` maps file names to bytes, in running order."""

    name: str
    manifest: Manifest = field(repr=False)
    graphs: dict[str, bytes] = field(repr=False)
    files: tuple[str, ...] = field(default=(), repr=False)  # The paths that it was read from.

    @property
    def members(self) -> list[str]:
        return list(self.manifest["members"])

    @property
    def chunk_sizes(self) -> list[int]:
        """The most images to pass to each graph at once."""
        return list(self.manifest["chunk_sizes"])

    @property
    def origins(self) -> set[str]:
        """The data sets that it learned from."""
        sources = self.manifest.get("learned_from", {}).values()
        return {source.get("origin", "unknown") for source in sources} or {"unknown"}

    @property
    def fingerprint(self) -> str:
        """Twelve hex digits that change when any graph does."""
        hashes = "".join(graph["sha256"] for graph in self.manifest["graphs"])
        return sha256(hashes.encode())[:12]

    def __str__(self) -> str:
        return f"{self.name} ({self.fingerprint})"


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def load_bundle(model: NameOrPath = None) -> Bundle:
    """Read a shipped bundle by name, or any bundle by path. The default is the shipped ensemble."""
    name = SHIPPED[0] if model is None else os.fspath(model)
    folder = _locate(name, model)
    manifest = read_manifest(folder, name)
    graphs = {}
    for entry in manifest["graphs"]:
        try:
            content = folder.joinpath(entry["file"]).read_bytes()
        except OSError as error:
            cause = "is missing" if isinstance(error, FileNotFoundError) else "cannot be read"
            raise BundleError(f"{name}: the graph {entry['file']} {cause}") from error
        if sha256(content) != entry["sha256"]:
            raise BundleError(
                f"{name}: the graph {entry['file']} has changed: its SHA-256 is not the manifest's"
            )
        graphs[entry["file"]] = content
    paths = tuple(str(folder.joinpath(file)) for file in (MANIFEST, *graphs))
    return Bundle(name, manifest, graphs, paths)


def read_manifest(folder: Traversable, name: str) -> Manifest:
    """Parse a folder's manifest, and check the fields that running it depends on."""
    try:
        manifest = json.loads(folder.joinpath(MANIFEST).read_bytes())
    except OSError as error:
        raise BundleError(f"{name} is not a bundle: it has no readable {MANIFEST}") from error
    except ValueError as error:
        raise BundleError(f"{name}: {MANIFEST} is not JSON: {error}") from error
    match manifest:
        case {"format_version": int(version)} if version > FORMAT_VERSION:
            raise BundleError(
                f"{name} has format version {version}, newer than the {FORMAT_VERSION} "
                "that this release reads: upgrade tenpixels"
            )
        case {
            "format_version": 1,
            "kind": str(),
            "graphs": [_, *_] as graphs,
            "members": [_, *_],
            "chunk_sizes": [*sizes],
        } if len(sizes) == len(graphs) and all(map(_is_graph_entry, graphs, sizes)):
            return dict(manifest)
    raise BundleError(f"{name}: {MANIFEST} is not the manifest of a tenpixels bundle")


def _is_graph_entry(entry: object, chunk_size: object) -> bool:
    match entry, chunk_size:
        # A plain name, so that a manifest cannot reach outside its folder.
        case {"file": str(file), "sha256": str()}, int(size) if size > 0:
            return re.fullmatch(r"[\w.-]+\.onnx", file) is not None
    return False


def shipped_folder(package: Traversable, name: str) -> Traversable:
    """A folder that the wheel carries inside `package`, and a checkout under `artifacts/`."""
    installed = package.joinpath(name)
    return installed if installed.is_dir() else Path(__file__).parents[1] / "artifacts" / name


def _locate(name: str, model: NameOrPath) -> Traversable:
    path = Path(name).expanduser()
    if name not in SHIPPED or isinstance(model, os.PathLike):
        if not path.exists():
            raise BundleError(
                f"{name} is neither a bundle's folder nor a shipped model ({', '.join(SHIPPED)})"
            )
        if path.is_file():
            raise BundleError(f"{name} is a file: name the bundle's folder")
        return path
    shipped = shipped_folder(files(__package__).joinpath("bundles"), name)
    if not shipped.is_dir():
        raise BundleError(
            f"this copy of {__package__} has no bundles/{name}: copy it from an installed wheel"
        )
    if model is not None and (path / MANIFEST).is_file():
        raise BundleError(
            f"{name} is ambiguous: it is both a shipped model and a bundle in the current folder. "
            f"Write ./{name} for the one here, or change folder for the shipped one"
        )
    return shipped
