"""`tenpixels tune-numbers`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Mapping
from typing import Any

import export
from runtime.cli import FINDING, SUCCESS, describe_summary

from ...models.cli_defaults import TUNING_EPOCHS
from ..bundle_reports import describe_verification, loading_advice
from ..options import add_seed_option
from ..training_command import add_run_options

SUMMARY = "tune the numbers model on labelled cells of your own forms"
EXTRA = "scenes"


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("cells", metavar="CELLS", help="subfolders named by value, or a CSV of file and value")
    add_run_options(parser, TUNING_EPOCHS, "passes over the cells")
    add("--model", metavar="M", help="the bundle to start from (default: numbers)")
    add("--split", metavar="NAME", help="the split to read, of a folder with several")
    add_seed_option(parser)


def run(options: Namespace) -> int:
    keywords = {
        name: getattr(options, name) for name in ("out", "model", "epochs", "seed", "split")
    }
    bundle = export.tune_numbers(options.cells, **keywords).bundle
    measured = bundle.manifest.get("measured", {})
    print(describe_verification(bundle))
    if measured:
        print(*_score_table(measured["before"], measured["after"]), "", sep="\n")
        print(_describe_threshold(measured["after"]), end="\n\n")
    if skipped := bundle.manifest["tuning"]["skipped"]:
        print(f"Skipped {skipped:,} of the cells, as named above", end="\n\n")
    print(loading_advice(options.out, "NumberReader", "reader"))
    return FINDING if skipped or measured.get("is_worse") else SUCCESS


def _score_table(before: Mapping[str, Any], after: Mapping[str, Any]) -> Iterator[str]:
    yield f"{'Held-out cells':<26}{'Count':>6}{'Before':>9}{'After':>9}"
    for kind, new in after.items():
        if kind != "sure":
            old = before[kind]["accuracy"]
            yield f"  {kind:<24}{new['images']:>6,}{old:>9.2%}  {describe_summary(new)}"


def _describe_threshold(scores: Mapping[str, Any]) -> str:
    if not (sure := scores.get("sure")):
        return "There is no confidence above which 99% of the held-out cells were right"
    count, total = sure["images"], scores["all"]["images"]
    verdict = "Accept readings above it" if sure["is_enough"] else "They are too few to show 99%"
    return (
        f"Confidence above {sure['threshold']:.4f}: {count:,} of the {total:,} held-out cells\n"
        f"Right among those: {describe_summary(sure).strip()}. {verdict}"
    )
