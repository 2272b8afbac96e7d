"""`python -m export fuse`."""

from argparse import Namespace
from pathlib import Path

from runtime import Classifier
from runtime.bundle import MANIFEST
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
    check_destination(out)
    original = Classifier(options.bundle, scale=1)
    source = original.bundle
    if (out / MANIFEST).resolve() in {Path(file).resolve() for file in source.files}:
        raise InputError(f"--out {out} would replace the bundle that is being fused")

    graph = finish(fuse(source.graphs), "fused")
    sizes = source.chunk_sizes
    # The one graph now holds parts that want few images at once, and parts that want many.
    fields = {
        **source.manifest,
        "chunk_sizes": [min(2 * min(sizes), max(sizes))],
        "fused_from": source.fingerprint,
    }
    bundle = make_bundle(out, {SINGLE_GRAPH: graph}, (), fields)

    probes = with_strokes(Dataset.read(inputs.default_folder() / inputs.VALIDATION).images)
    actual, expected = (
        Outputs.of(classifier.classify(probes))
        for classifier in (Classifier(bundle, scale=1), original)
    )
    gap = require_agreement(actual, expected, source.name)
    publish(bundle, out)
    print(f"Built {bundle}\nVerified against {source} on {len(probes):,} images, to {gap:.0e}\n")
    print(loading_advice(out))
    return SUCCESS
