"""`python -m benchmarks.tuning FOLDER`: what `tune-numbers` gains, what it forgets, and its time.

The folder is laid out as for `benchmarks.real_pictures`. The command gets two thirds of one source,
and every score is on the held-out third of each.
"""

import subprocess
import sys
import tempfile
import time
from argparse import Namespace
from pathlib import Path

from runtime import InputError, NumberReader, cli
from runtime.scoring import NumberEvaluation

from .measuring import duration
from .real_pictures import Cell, load_groups

_FEWEST = 100  # Pictures, for another source to get a row.


def run(options: Namespace) -> int:
    groups = load_groups(options.folder, "rest")
    cells = [
        cell for (name, _), group in groups.items() if name == options.source for cell in group
    ]
    if not cells:
        raise InputError(f"{options.folder} has no pictures of {options.source}")
    with tempfile.TemporaryDirectory() as work:
        seconds = _tune(cells, Path(work), options.model)
        readers = NumberReader(options.model), NumberReader(Path(work, "tuned"))

    own: dict[str, list[Cell]] = {}
    others: dict[str, list[Cell]] = {}
    for (source, kind), group in load_groups(options.folder, "held-out").items():
        if source == options.source:
            own[f"{source}: {kind}"] = group
        else:
            others.setdefault(source, []).extend(group)
    own[f"{options.source}: all"] = [cell for group in own.values() for cell in group]
    others = {
        f"Not tuned on: {name}": each for name, each in others.items() if len(each) >= _FEWEST
    }

    print(f"\n| Right, from {readers[0].bundle} | Pictures | Before | After |\n|---|--:|--:|--:|")
    for name, group in (own | others).items():
        before, after = (_evaluate(reader, group).accuracy.value for reader in readers)
        print(f"| {name} | {len(group):,} | {before:.1%} | {after:.1%} |", flush=True)
    print(f"\nTuning on {len(cells):,} cells took {duration(seconds)}, as a whole process.")
    _check_threshold(readers[1], own[f"{options.source}: all"])
    return cli.SUCCESS


def _tune(cells: list[Cell], work: Path, model: str | None) -> float:
    """Run the command, which prints its own report, and give its time in seconds."""
    for number, cell in enumerate(cells):
        (folder := work / "cells" / (cell.value or "blank")).mkdir(parents=True, exist_ok=True)
        (folder / f"{number}.png").write_bytes(cell.content)  # The content tells the format.
    command = ["-m", "export", "tune-numbers", str(work / "cells"), "--out", str(work / "tuned")]
    start = time.perf_counter()
    subprocess.run([sys.executable, *command, *(["--model", model] if model else [])], check=False)
    return time.perf_counter() - start


def _evaluate(reader: NumberReader, cells: list[Cell], above: float = -1) -> NumberEvaluation:
    evaluation = NumberEvaluation()
    for cell, reading in zip(cells, reader.read([cell.content for cell in cells]), strict=True):
        if reading.confidence > above:
            evaluation.add(reading, cell.value)
    return evaluation


def _check_threshold(reader: NumberReader, cells: list[Cell]) -> None:
    """How the threshold that the command printed holds up on cells that it never had."""
    if sure := reader.bundle.manifest["measured"]["after"].get("sure"):
        accepted = _evaluate(reader, cells, above=sure["threshold"]).accuracy
        print(
            f"Its threshold, {sure['threshold']}, accepted {accepted.total:,} of these "
            f"{len(cells):,} other cells, and {accepted.correct:,} of those were right."
        )


if __name__ == "__main__":
    parser = cli.Parser(prog="python -m benchmarks.tuning")
    add = parser.add_argument
    add("folder", type=Path, help="real pictures, as SOURCE/VALUE/FILE")
    add("--source", default="logbook", help="the source to tune on (default: logbook)")
    add("--model", help="the numbers bundle to start from (default: the shipped one)")
    sys.exit(cli.run(lambda: run(parser.parse_args())))
