"""A `numbers` bundle as one graph, from pixels to text."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from runtime import CheckError, NumberReader, Reading
from runtime.bundle import Bundle, NameOrPath
from runtime.contract import BLANK, OK, UNUSABLE, Array, Content, Levels, Status
from runtime.sessions import CPU, open_session

from ..convert.finishing import finish
from ..convert.fused_numbers import link, pipeline_model
from ..data import pen
from ..data.styles import STYLES
from .atomic_publish import Folder, check_destination, publish
from .bundle_assembly import SINGLE_GRAPH, make_bundle
from .fused import require_folder_name

_STATUSES: dict[int, Status] = {Content.NUMBER: OK, Content.BLANK: BLANK}
_PROBES = 60
# The graph's confidence is exact. NumberReader's beam search leaves out unlikely paths.
_CONFIDENCE_TOLERANCE = 0.05


def fuse_numbers(model: NameOrPath | NumberReader = None, out: Folder | None = None) -> Bundle:
    """Put all of `NumberReader` into one graph, `model.onnx`, for other ONNX engines.

    Args:
        model: A `numbers` bundle's folder, or a `NumberReader`. Default: the shipped model.
        out: The new bundle's folder. Without one, nothing is written.

    Returns:
        The new bundle. `graphs["model.onnx"]` has the graph's bytes.

    Raises:
        BundleError: `model` cannot be loaded, or does not read numbers.
        CheckError: The one graph disagrees with `NumberReader`. Nothing is written.
        InputError: `out` holds something else.
    """
    require_folder_name(out)
    original = NumberReader(model.bundle if isinstance(model, NumberReader) else model)
    source = original.bundle
    fields = {**source.manifest, "chunk_sizes": [1], "fused_from": source.fingerprint}
    check_destination(out, fields)
    graph = finish(link(pipeline_model(), source.graphs), "fused", is_batched=False)
    fields["verified"] = _verify(graph, original)
    bundle = make_bundle(out, {SINGLE_GRAPH: graph}, ["onnxscript"], fields)
    if out is not None:
        publish(bundle, out)
    return bundle


def reading_of(codes: Array, confidence: Array, status: Array, box: Array) -> Reading:
    """The graph's outputs as a `Reading`, without its cause."""
    left, top, right, bottom = map(round, box.tolist())
    return Reading(
        codes.tobytes().rstrip(b"\0").decode(),
        confidence.item(),
        _STATUSES.get(status.item(), UNUSABLE),
        box=None if status.item() == Content.BLANK else (left, top, right, bottom),
    )


def _verify(graph: bytes, original: NumberReader) -> dict[str, Any]:
    """A manifest's `verified` field. Raises `CheckError` if a probe is read differently."""
    session, pictures = open_session(SINGLE_GRAPH, graph, {CPU: {}}), list(_probes())
    gaps = [
        _gap(reading_of(*session.run(None, {"pixels": pixels})), expected)
        for pixels, expected in zip(pictures, original.read(pictures), strict=True)
    ]
    reference = f"{original.bundle.manifest.kind} ({original.bundle.fingerprint})"
    if failures := sum(not gap <= _CONFIDENCE_TOLERANCE for gap in gaps):
        raise CheckError(
            f"the new bundle disagrees with {reference} on {failures} of {len(gaps)} pictures, "
            "so it was not written"
        )
    return {
        "against": reference,
        "images": len(gaps),
        "largest_difference": float(f"{max(gaps):.0e}"),
        "near_ties": 0,
    }


def _gap(actual: Reading, expected: Reading) -> float:
    """How far the confidences differ, or 1 for another answer. Two guesses may differ freely."""
    if max(actual.confidence, expected.confidence) < 0.5 and UNUSABLE not in (
        actual.status,
        expected.status,
    ):
        return 0.0
    answers = {(each.status, each.text.replace(",", ".")) for each in (actual, expected)}
    return abs(actual.confidence - expected.confidence) if len(answers) == 1 else 1.0


def _probes() -> Iterator[Levels]:
    """Lines of none to seven pen digits, on ever larger paper."""
    rng = np.random.default_rng(0)
    digits, _ = pen.draw(STYLES, 100, rng)
    for index in range(_PROBES):
        line = np.hstack([np.zeros_like(digits[0]), *rng.choice(digits, index % 8)[..., 3:-3]])
        yield 255 - np.pad(line, rng.integers(0, 1 + 3 * index, (2, 2)))[..., None]
