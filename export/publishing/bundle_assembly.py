"""Put graphs and a manifest together, in memory."""

import os
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from typing import Any

from runtime import __version__
from runtime.bundle import Bundle, sha256
from runtime.manifest import FORMAT_VERSION, Manifest
from runtime.scoring import Seen

SINGLE_GRAPH = "model.onnx"
_SEEN_FILE = "seen.bin"


def make_bundle(
    out: str | os.PathLike[str] | None,
    graphs: Mapping[str, bytes],
    libraries: Sequence[str],
    fields: Mapping[str, Any],
    seen: Seen | None = None,
) -> Bundle:
    """A bundle in memory, for `Classifier` or `publish`.

    Args:
        out: Its folder, which names it. Without one, it is named for its kind.
        graphs: Their bytes by file name, in running order.
        libraries: Those whose versions the manifest records.
        fields: The parts of the manifest that are the model's own: `kind`, `members`,
            `chunk_sizes` and any others.
        seen: The images that it learned from.

    Raises:
        BundleError: The fields are not those of a bundle.
    """
    name = f"unsaved {fields.get('kind')}" if out is None else os.fspath(out)
    manifest = {
        "format_version": FORMAT_VERSION,
        **fields,
        "graphs": [{"file": file, "sha256": sha256(graph)} for file, graph in graphs.items()],
        "libraries": {
            **fields.get("libraries", {}),
            "tenpixels": __version__,
            **{library: version(library) for library in libraries},
        },
    }
    manifest.pop("seen", None)
    packed = seen.pack() if seen else b""
    if seen and packed:
        manifest["seen"] = {
            "file": _SEEN_FILE,
            "sha256": sha256(packed),
            "images": len(seen.fingerprints),
            "complete": seen.is_complete,
        }
    return Bundle(name, Manifest.of(manifest, name), dict(graphs), packed)
