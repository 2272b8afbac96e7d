"""`tenpixels build`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

import export
from runtime import InputError
from runtime.cli import SUCCESS, add_plot_option, add_scale_option, describe_summary
from runtime.writing import check_outputs

from ..bundle_reports import describe_verification, loading_advice

SUMMARY = "fit the ensemble, then write, verify and score its bundle"
EXTRA = "export"

_DEFAULT_OUT = Path("artifacts/ensemble")
_OWN_INPUTS = ("data", "train", "val", "checkpoint", "recipe")


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--data", metavar="DIR", help="holds mnist_classifier.pth, train.npz and val.npz")
    add("--train", metavar="F", help="masked examples to fit on")
    add("--val", metavar="F", help="masked examples to score on")
    add("--checkpoint", metavar="F", help="the CNN's state dict")
    add("--recipe", metavar="F.toml", help="overrides the sigmas, Cs and weights")
    add("--out", type=Path, metavar="DIR", help=f"needed with any of those; else {_DEFAULT_OUT}")
    add("--train-split", metavar="NAME", help="the split of --train, if it has several")
    add("--val-split", metavar="NAME", help="the split of --val, if it has several")
    add_scale_option(parser)
    add_plot_option(parser, "the ten density maps")


def run(options: Namespace) -> int:
    own = {name: value for name in _OWN_INPUTS if (value := getattr(options, name))}
    if own and not options.out:
        raise InputError(
            f"--{next(iter(own))} needs --out, so that {_DEFAULT_OUT} is not replaced by accident"
        )
    out = options.out or _DEFAULT_OUT
    check_outputs([options.plot], own.values())
    bundle = export.build(
        **own,
        out=out,
        train_split=options.train_split,
        val_split=options.val_split,
        scale=options.scale,
    ).bundle
    if options.plot:
        from ..density_plot import plot_density

        plot_density(options.plot, bundle)
    print(describe_verification(bundle))
    print(_describe(bundle.manifest["measured"]["validation"], bool(options.data or options.val)))
    print(loading_advice(out))
    return SUCCESS


def _describe(measured: dict[str, Any], own_validation: bool) -> str:
    masks = "validation images" if own_validation else "masks of MNIST test (not the official file)"
    lines = [f"Accuracy on {measured['images']:,} {masks}"]
    if measured["left_out"]:
        lines.append(
            f"Left out, since the model learned from their digits: {measured['left_out']:,}"
        )
    for member, accuracy in measured["members"].items():
        lines.append(f"  {member:<12}" + ("      –" if accuracy is None else f"{accuracy:7.2%}"))
    lines.append(f"  {'blend':<12}{describe_summary(measured)}")
    lines.append(f"Calibration error: {measured['calibration_error']:.3f}")
    if measured["held_out"] is None:
        lines.append("Not checked for digits that it learned from: an input has no fingerprints")
    if measured["olympiad_points"] is not None:
        points = f"{measured['olympiad_points']} of 100"
    elif measured["held_out"] is False:
        points = "none, since the model may have learned from these digits"
    else:
        points = "only for ten pixels"
    return "\n".join([*lines, f"Olympiad points: {points}", ""])
