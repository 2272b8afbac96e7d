"""`python -m export fuse`."""

from argparse import Namespace

from runtime import Classifier
from runtime.console import SUCCESS
from runtime.errors import InputError

from .. import inputs
from ..agreement import Outputs, require_agreement, with_strokes
from ..convert.finishing import finish
from ..convert.fusing import fuse
from ..datasets import Dataset
from ..publishing import SINGLE_GRAPH, check_destination, loading_advice, make_bundle, publish


def run(options: Namespace) -> int:
    out = options.out
    if out.suffix.lower() == ".onnx":
        raise InputError(f"--out names a folder, in which the graph will be {SINGLE_GRAPH}")
    original = Classifier(options.bundle, scale=1)
    source = original.bundle
    sizes = source.chunk_sizes
    # The one graph now holds parts that want few images at once, and parts that want many.
    fields = {
        **source.manifest,
        "chunk_sizes": [min(2 * min(sizes), max(sizes))],
        "fused_from": source.fingerprint,
    }
    check_destination(out, fields)
    bundle = make_bundle(out, {SINGLE_GRAPH: finish(fuse(source.graphs), "fused")}, (), fields)

    probes = with_strokes(Dataset.read(inputs.default_folder() / inputs.VALIDATION).images)
    actual, expected = (
        Outputs.of(classifier.classify(probes))
        for classifier in (Classifier(bundle, scale=1), original)
    )
    gap = require_agreement(actual, expected, source.name)
    publish(bundle, out)
    print(f"Built {bundle}\nVerified against {source} on {len(probes):,} images, to {gap:.0e}\n")
    print(f"Other engines need only {out / SINGLE_GRAPH}.\n{loading_advice(out)}")
    return SUCCESS
