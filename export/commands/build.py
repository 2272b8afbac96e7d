"""`python -m export build`."""

import shlex
from argparse import Namespace
from dataclasses import asdict
from pathlib import Path

import torch

from runtime import Classifier
from runtime.console import SUCCESS, note
from runtime.errors import InputError
from runtime.evaluation import Evaluation, note_if_not_held_out
from runtime.files import check_outputs

from .. import inputs
from ..agreement import with_strokes
from ..audit import audit
from ..audit.findings import name_rows
from ..cnn.checkpoint import Checkpoint
from ..datasets import Dataset
from ..ensemble.fitting import fit_ensemble
from ..ensemble.graphs import CHUNK_SIZES, convert_ensemble
from ..ensemble.recipe import MEMBERS, Recipe
from ..ensemble.verification import verify_ensemble
from ..publishing import check_destination, loading_advice, make_bundle, publish

_DEFAULT_OUT = Path("artifacts/ensemble")
_OWN_INPUTS = ("data", "train", "val", "checkpoint", "recipe")
_LIBRARIES = ("numpy", "onnx", "onnxscript", "scikit-learn", "scipy", "skl2onnx", "torch")
_VERIFIED_MASKS = 2000


def run(options: Namespace) -> int:
    out = _choose_destination(options)
    check_outputs([options.plot], [options.train, options.val])
    folder = options.data or inputs.default_folder()
    recipe = Recipe.read(options.recipe) if options.recipe else Recipe()
    checkpoint = Checkpoint.load(options.checkpoint or folder / inputs.CHECKPOINT)
    train = _read(options.train, folder / inputs.TRAIN, options.train_split, options)
    validation = _read(options.val, folder / inputs.VALIDATION, options.val_split, options)
    _refuse_leak(validation, train)

    torch.set_num_threads(1)  # Sums then round alike, whatever cores the build is given.
    ensemble = fit_ensemble(checkpoint.cnn, train, recipe)
    note(f"Fitted on {len(train.labels):,} examples; converting")
    fields = {
        "kind": "ensemble",
        "members": list(MEMBERS),
        "chunk_sizes": CHUNK_SIZES,
        "recipe": {**asdict(recipe), "temperature": ensemble.head.temperature},
        "learned_from": {"checkpoint": checkpoint.describe(), "train": train.describe()},
    }
    bundle = make_bundle(out, convert_ensemble(ensemble), _LIBRARIES, fields)

    classifier = Classifier(bundle, scale=1)
    probes = with_strokes(validation.images[:_VERIFIED_MASKS])
    gap = verify_ensemble(classifier, ensemble, probes)
    evaluation = Evaluation(bundle)
    evaluation.add(validation.images, validation.labels, classifier.classify(validation.images))
    bundle.manifest["measured"] = {"validation": {**validation.describe(), **evaluation.summary()}}
    publish(bundle, out)
    if options.plot:
        from ..ensemble.density_plot import plot_density

        plot_density(options.plot, ensemble.head.log_density.numpy(), bundle)

    note_if_not_held_out(bundle, validation.origin)
    print(f"Built {bundle}")
    print(f"Verified against torch and scikit-learn on {len(probes):,} images, to {gap:.0e}\n")
    print(_describe(evaluation, own_validation=bool(options.data or options.val)))
    print(f"\n{loading_advice(out)}")
    return SUCCESS


def _choose_destination(options: Namespace) -> Path:
    own = [name for name in _OWN_INPUTS if getattr(options, name)]
    if own and not options.out:
        raise InputError(
            f"--{own[0]} needs --out, so that {_DEFAULT_OUT} is not replaced by accident"
        )
    out = options.out or _DEFAULT_OUT
    check_destination(out, {"kind": "ensemble"})
    return out


def _read(named: Path | None, default: Path, split: str | None, options: Namespace) -> Dataset:
    """`--scale` speaks of the user's files, not of the default ones."""
    return Dataset.read(named or default, split, options.scale if named or options.data else None)


def _refuse_leak(validation: Dataset, train: Dataset) -> None:
    result = audit(validation.images, train.images, scale=1)
    if len(leaked := result.leaked):
        raise InputError(
            f"{validation.source}: validation {name_rows(leaked)} copy training "
            f"{name_rows(result.rows[leaked])} of {train.source}, so the score would not be "
            f"honest: drop them with `python -m export audit {shlex.quote(validation.source)} "
            f"--against {shlex.quote(train.source)} --write-clean clean.npz`"
        )


def _describe(evaluation: Evaluation, own_validation: bool) -> str:
    masks = "validation images" if own_validation else "masks of MNIST test (not the official file)"
    points = evaluation.olympiad_points
    return "\n".join(
        [
            f"Accuracy on {evaluation.accuracy.total:,} {masks}",
            *evaluation.member_lines(),
            f"  {'blend':<12}{evaluation.accuracy}",
            f"Calibration error: {evaluation.reliability.error:.3f}",
            "Olympiad points: " + ("only for ten pixels" if points is None else f"{points} of 100"),
        ]
    )
