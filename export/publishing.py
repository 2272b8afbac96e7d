"""Describe a bundle, and write it so that its folder is a whole bundle at every moment."""

import json
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from runtime import __version__
from runtime.bundle import FORMAT_VERSION, MANIFEST, Bundle, Manifest, read_manifest, sha256
from runtime.errors import BundleError, InputError
from runtime.files import PARTIAL_PREFIX, replacing

SINGLE_GRAPH = "model.onnx"


def make_bundle(
    out: Path, graphs: Mapping[str, bytes], libraries: Sequence[str], fields: Mapping[str, Any]
) -> Bundle:
    """A bundle in memory. `fields` are the parts of the manifest that are the model's own."""
    manifest = {
        "format_version": FORMAT_VERSION,
        **fields,
        "graphs": _list_graphs(graphs),
        "libraries": {
            **fields.get("libraries", {}),
            "tenpixels": __version__,
            **{library: version(library) for library in libraries},
        },
    }
    return Bundle(str(out), manifest, dict(graphs))


def check_destination(out: Path, fields: Mapping[str, Any]) -> set[str]:
    """Refuse a place that holds anything but a bundle like the one that `fields` describe.

    Gives the graphs that are there now.
    """
    nearest = next(path for path in (out, *out.absolute().parents) if path.exists())
    if not nearest.is_dir():
        raise InputError(f"{nearest} is a file, so {out} cannot be a bundle's folder")
    if not out.exists() or all(path.name.startswith(PARTIAL_PREFIX) for path in out.iterdir()):
        return set()
    try:
        present = read_manifest(out, str(out))
        if present["kind"] != fields["kind"] or "fused_from" in fields.keys() - present.keys():
            raise BundleError(f"{out} holds a bundle ({present['kind']}) that another command made")
    except BundleError as error:
        raise InputError(f"{error}. It is left as it is: choose another --out") from error
    return {graph["file"] for graph in present["graphs"]}


def publish(bundle: Bundle, out: Path) -> None:
    """Replace the bundle in `out`. Other files in that folder stay.

    No portable call swaps two folders, but replacing a manifest is atomic. So the new graphs go in
    under interim names and the manifest turns to them; then the same again under their real names.
    """
    previous = check_destination(out, bundle.manifest)
    interim = {f"{PARTIAL_PREFIX}{sha256(graph)}.onnx": graph for graph in bundle.graphs.values()}
    for graphs in (interim, bundle.graphs):
        for file, graph in graphs.items():
            _write(out / file, graph)
        _write_manifest(out, {**bundle.manifest, "graphs": _list_graphs(graphs)})
    for path in out.iterdir():
        if path.name in previous - set(bundle.graphs) or path.name.startswith(PARTIAL_PREFIX):
            path.unlink()


def loading_advice(out: Path) -> str:
    # A bare name could be taken for a shipped model's.
    location = out.as_posix() if len(out.parts) > 1 else f"./{out.as_posix()}"
    return (
        f"Wrote {out}. To load it:\n\n"
        "    from runtime import Classifier\n"
        f"    classifier = Classifier({json.dumps(location, ensure_ascii=False)})"
    )


def _list_graphs(graphs: Mapping[str, bytes]) -> list[dict[str, str]]:
    return [{"file": file, "sha256": sha256(graph)} for file, graph in graphs.items()]


def _write_manifest(out: Path, manifest: Manifest) -> None:
    _write(out / MANIFEST, (json.dumps(manifest, indent=2) + "\n").encode())


def _write(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)
