"""Fit the ensemble, and make a verified and scored bundle of it."""

import os
import shlex
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from runtime import Classifier, InputError
from runtime.bundle import Bundle
from runtime.contract import Floats
from runtime.errors import log
from runtime.manifest import ENSEMBLE
from runtime.scoring import Evaluation, Overlap

from ...audit import audit
from ...audit.results import name_rows
from ...data import default_files
from ...data.datasets import Dataset
from ...data.inputs import Data, is_path
from ...publishing import Folder, check_destination, make_bundle, publish, with_strokes
from ..torch_threads import on_one_thread
from .cnn.checkpoint import Checkpoint, CheckpointSource
from .fit_ensemble import fit_ensemble
from .graphs import CHUNK_SIZES, convert_ensemble
from .model import Ensemble
from .recipe import MEMBERS, Recipe
from .verification import verify_ensemble

KIND = {"kind": ENSEMBLE}
VERIFIED_MASKS = 2000
_LIBRARIES = ("numpy", "onnx", "onnxscript", "scikit-learn", "scipy", "skl2onnx", "torch")


def build(
    train: Data = None,
    *,
    val: Data = None,
    out: Folder | None = None,
    data: Folder | None = None,
    checkpoint: CheckpointSource = None,
    recipe: Mapping[str, Any] | str | os.PathLike[str] | None = None,
    train_split: str | None = None,
    val_split: str | None = None,
    scale: int | None = None,
) -> Classifier:
    """Fit the ensemble, convert it, verify its graphs and score them.

    Args:
        train: Masked examples to fit on: a path, or `(images, labels)` with the images in any
            form that `Classifier` takes. Default: the 500 that come with the package.
        val: Masked examples to score on, in the same forms. Default: 2,000 masks of MNIST test.
        out: The bundle's folder. Without one, nothing is written.
        data: A folder in the olympiad's layout, for those of the three inputs that are not given.
        checkpoint: The CNN: a state dict, its path, or what `train_cnn` gives.
        recipe: Sigmas, Cs and weights by name, such as `blur_svc_c`, or a TOML file of them.
        train_split: The split of `train`, if it has several.
        val_split: The split of `val`, if it has several.
        scale: 1 or 255, to state the range of your own images.

    Returns:
        The new model. `bundle.manifest["measured"]` has its accuracy.

    Raises:
        InputError: An input cannot be used, `val` copies `train`, or `out` holds something else.
        CheckError: The graphs disagree with torch and scikit-learn. Nothing is written.
    """
    check_destination(out, KIND)
    if not (data is None or is_path(data)):
        raise InputError("data is a folder; pass arrays as train=(images, labels)")
    folder = default_files.default_folder() if data is None else Path(data)

    def read(given: Data, file: str, split: str | None) -> Dataset:
        is_default = given is None and data is None
        source = folder / file if given is None else given
        return Dataset.read(source, split, None if is_default else scale, Path(file).stem)

    settings = Recipe.of(recipe)
    cnn = Checkpoint.of(folder / default_files.CHECKPOINT if checkpoint is None else checkpoint)
    examples = read(train, default_files.TRAIN, train_split)
    validation = read(val, default_files.VALIDATION, val_split)
    _refuse_leak(validation, examples)

    with on_one_thread():
        ensemble = fit_ensemble(cnn.cnn, examples, settings)
    log.info("Fitted on %s examples; converting", f"{len(examples.labels):,}")
    bundle = bundle_ensemble(ensemble, settings, cnn, examples, validation.images, out)
    bundle = bundle.with_fields(measured={"validation": _measure(bundle, validation)})
    if out is not None:
        publish(bundle, out)
    return Classifier(bundle, scale=scale)


def bundle_ensemble(
    ensemble: Ensemble,
    recipe: Recipe,
    checkpoint: Checkpoint,
    train: Dataset,
    probes: Floats,
    out: Folder | None,
) -> Bundle:
    """The ensemble's graphs, once they agree with it on the first of the masks in `probes`."""
    fields = {
        **KIND,
        "members": list(MEMBERS),
        "chunk_sizes": CHUNK_SIZES,
        "recipe": {**asdict(recipe), "temperature": ensemble.head.temperature},
        "learned_from": {"checkpoint": checkpoint.describe(), "train": train.describe()},
    }
    with on_one_thread():
        graphs = convert_ensemble(ensemble)
        bundle = make_bundle(out, graphs, _LIBRARIES, fields, checkpoint.seen | train.seen())
        images = with_strokes(probes[:VERIFIED_MASKS])
        verified = verify_ensemble(Classifier(bundle, scale=1), ensemble, images)
    return bundle.with_fields(verified=verified)


def _measure(bundle: Bundle, validation: Dataset) -> dict[str, Any]:
    """The score on those validation images whose digits the model did not learn from."""
    seen = Overlap(bundle, scale=1).add(validation.as_examples())
    scored = validation if seen.all() else validation.take(~seen)
    evaluation, overlap = Evaluation(bundle), Overlap(bundle, scale=1)
    overlap.add(scored.as_examples())
    if overlap.objection:
        log.warning("This is no held-out score: %s. Validate on others", overlap.objection)
    evaluation.novelty = overlap.novelty
    prediction = Classifier(bundle, scale=1).classify(scored.images)
    evaluation.add(scored.images, scored.labels, prediction)
    return {
        **scored.describe(),
        **evaluation.summary(),
        "left_out": len(validation.labels) - len(scored.labels),
        "held_out": evaluation.is_held_out,
    }


def _refuse_leak(validation: Dataset, train: Dataset) -> None:
    result = audit(validation.images, train.images, scale=1)
    if not len(leaked := result.leaked):
        return
    advice = "drop them"
    if Path(validation.source).exists() and Path(train.source).exists():
        command = ["tenpixels", "audit", validation.source, "--against", train.source]
        advice += f" with `{shlex.join(command)} --write-clean clean.npz`"
    raise InputError(
        f"{validation.source}: validation {name_rows(leaked)} copy training "
        f"{name_rows(result.rows[leaked])} of {train.source}, so the score would not be "
        f"honest: {advice}"
    )
