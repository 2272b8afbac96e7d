"""Tune a numbers bundle on a user's cells, and make a verified and scored bundle of the result."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from torch import Tensor

from runtime import BundleError, InputError, NumberReader
from runtime.bundle import Bundle, NameOrPath
from runtime.errors import log
from runtime.number_engine import NumberEngine
from runtime.readers import SourceName
from runtime.sessions import CPU

from ....data.inputs import is_path
from ....publishing import Folder, check_destination, make_bundle, publish
from ...cli_defaults import TUNING_EPOCHS
from ...torch_threads import on_one_thread
from ..verification import READER, VERIFIED_PICTURES, verify
from .cells import describe_cells, load_cells, refuse_untyped_cells, split_cells
from .scoring import score
from .training_loop import TuningRecipe, as_scenes, tune_reader
from .weights import can_load_reader, with_weights

_LIBRARIES = ("numpy", "onnx", "torch")


def tune_numbers(
    cells: SourceName,
    *,
    out: Folder | None = None,
    model: NameOrPath = None,
    epochs: int = TUNING_EPOCHS,
    seed: int = 0,
    split: str | None = None,
) -> NumberReader:
    """Fine-tune the numbers model on labelled cells, and score it on a fifth that is held out.

    A bad picture or value is skipped. That is logged as a warning, and so is a result that is worse
    than before, or that rests on too few cells.

    Args:
        cells: A folder or a zip whose subfolders are named by value, or a CSV of file and value.
        out: The new bundle's folder. Without it, nothing is written.
        model: The bundle to start from, which may be a tuned one. Default: the shipped `numbers`.
        epochs: Passes over the cells, or over a random 1,000 of them if there are more.
        seed: The same seed gives the same weights on one machine. It does not change the split.
        split: The split to read, of a folder with several.

    Returns:
        The tuned model. `bundle.manifest["measured"]` has the scores `before` and `after`.

    Raises:
        InputError: An argument cannot be used, no cell can, or `out` holds something else.
        BundleError: `model` is not a numbers bundle that can be tuned.
        CheckError: The new graph disagrees with torch. Nothing is written.
    """
    if not is_path(cells):
        raise InputError(
            f"cells must be the path of a folder, a zip or a CSV, not {type(cells).__name__}"
        )
    before = NumberReader(model)
    start = before.bundle
    if not can_load_reader(start.graphs.get(READER, b"")):
        raise BundleError(f"{start.name} has other layers than this release can tune")
    recipe = TuningRecipe(epochs, seed, start=start.graphs[READER])
    _check_destination(out, start)
    usable, skipped = load_cells(cells, split)
    refuse_untyped_cells(usable, before)
    training, held_out = split_cells(usable)

    engine = NumberEngine(start, {CPU: {}})
    scenes = as_scenes(training, engine)
    log.info(f"Tuning {start} on {len(training):,} cells, with {len(held_out):,} held out")
    with on_one_thread():  # The network is too small for a second thread to help.
        reader = tune_reader(recipe, scenes, engine)

    def probabilities(lines: Tensor) -> Iterator[Tensor]:
        return (logits.softmax(dim=-1) for logits in reader(lines))

    fields = _inherited_fields(start, describe_cells(training))
    fields["tuning"] = {**recipe.describe(), "cells": len(training), "skipped": skipped}
    graphs = {**start.graphs, READER: with_weights(recipe.start, reader)}
    bundle = make_bundle(out, graphs, _LIBRARIES, fields)
    pictures = [cell.pixels for cell in training[:VERIFIED_PICTURES]]
    bundle = bundle.with_fields(verified=verify(bundle, {READER: probabilities}, pictures))
    if held_out:
        scores = {"before": score(before, held_out), "after": score(NumberReader(bundle), held_out)}
        is_worse = scores["after"]["all"]["accuracy"] < scores["before"]["all"]["accuracy"]
        bundle = bundle.with_fields(
            measured={"held_out": describe_cells(held_out), **scores, "is_worse": is_worse}
        )
    _warn_of_doubts(bundle.manifest.get("measured"))
    if out is not None:
        publish(bundle, out)
    return NumberReader(bundle)


def _check_destination(out: Folder | None, start: Bundle) -> None:
    check_destination(out, {"kind": start.manifest.kind, "tuned_from": start.fingerprint})
    if out is not None and Path(out).resolve() == Path(start.files[0]).parent.resolve():
        raise InputError(f"{out} is the model that the tuning starts from: choose another folder")


def _inherited_fields(start: Bundle, cells: dict[str, Any]) -> dict[str, Any]:
    """The starting bundle's manifest with the new cells added, and without its scores."""
    fields = {key: value for key, value in start.manifest.items() if key != "measured"}
    sources = fields.get("learned_from", {})
    round_number = 1 + sum(name.startswith("cells") for name in sources)
    fields["learned_from"] = {**sources, f"cells_{round_number}": cells}
    return {**fields, "tuned_from": start.fingerprint}


def _warn_of_doubts(measured: dict[str, Any] | None) -> None:
    if not measured:
        log.warning("Too few cells: none is held out, so nothing shows whether the tuning helped")
        return
    if measured["is_worse"]:
        log.warning(
            "The tuned model is worse than before on the held-out cells. "
            "Keep the model that you had, or check the cells' values and add more"
        )
    sure = measured["after"].get("sure", {"images": 0, "is_enough": False})
    if not sure["is_enough"]:
        log.warning(
            "Too few cells to tell where 99% are right: the 99 most confident held-out cells must "
            f"all be right, and only the first {sure['images']} can be counted. "
            "Tune again with more cells, about 1,000, before you accept readings unchecked"
        )
