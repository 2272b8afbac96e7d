"""A bundle as one graph."""

from pathlib import Path

from runtime import Classifier, InputError
from runtime.bundle import NameOrPath
from runtime.scoring import Seen

from ..convert.finishing import finish
from ..convert.fusing import join_graphs
from ..data import default_files
from ..data.datasets import Dataset
from .atomic_publish import Folder, check_destination, publish
from .bundle_assembly import SINGLE_GRAPH, make_bundle
from .parity_check import Outputs, require_agreement, with_strokes


def require_folder_name(out: Folder | None) -> None:
    """Refuse a destination that was meant as the graph's own name."""
    if out is not None and Path(out).suffix.lower() == ".onnx":
        raise InputError(f"--out names a folder, in which the graph will be {SINGLE_GRAPH}")


def fuse(model: NameOrPath | Classifier = None, out: Folder | None = None) -> Classifier:
    """Wire a bundle's graphs into one, `model.onnx`, for any ONNX engine.

    Args:
        model: A shipped model's name, a bundle's folder or a `Classifier`. For `numbers`, use
            `fuse_numbers`.
        out: The new bundle's folder. Without one, nothing is written.

    Returns:
        A classifier that runs the one graph.

    Raises:
        BundleError: `model` cannot be loaded.
        CheckError: The one graph disagrees with the original. Nothing is written.
        InputError: `out` holds something else.
    """
    require_folder_name(out)
    original = Classifier(model.bundle if isinstance(model, Classifier) else model, scale=1)
    source = original.bundle
    sizes = [size for each in (source, *source.choices) for size in each.manifest.chunk_sizes]
    # A compromise: some of the graphs run fastest on small batches, and others on large ones.
    fields = {
        **source.manifest,
        "chunk_sizes": [min(2 * min(sizes), max(sizes))],
        "fused_from": source.fingerprint,
    }
    fields.pop("switch", None)  # It is inside the graph now.
    check_destination(out, fields)
    graph = finish(join_graphs(source), "fused")
    bundle = make_bundle(out, {SINGLE_GRAPH: graph}, (), fields, Seen.of(source))

    probes = with_strokes(
        Dataset.read(default_files.default_folder() / default_files.VALIDATION).images
    )
    actual = Outputs.of(Classifier(bundle, scale=1).classify(probes))
    expected = Outputs.of(original.classify(probes))
    reference = f"{source.manifest.kind} ({source.fingerprint})"
    bundle = bundle.with_fields(verified=require_agreement(actual, expected, reference))
    if out is not None:
        publish(bundle, out)
    return Classifier(bundle, scale=model.scale if isinstance(model, Classifier) else None)
