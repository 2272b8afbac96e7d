"""`python -m benchmarks.fused_numbers FOLDER`: how often the fused graph agrees with NumberReader.

The folder is as for `real_pictures`, whose held-out third is left out.
"""

import sys
from argparse import Namespace
from pathlib import Path

import numpy as np

from export import fuse_numbers
from export.publishing import SINGLE_GRAPH
from export.publishing.fused_numbers import reading_of
from runtime import NumberReader, cli
from runtime.contract import OK
from runtime.sessions import CPU, open_session

from .real_pictures import load_groups


def run(options: Namespace) -> int:
    reader = NumberReader(options.model)
    session = open_session(SINGLE_GRAPH, fuse_numbers(reader).graphs[SINGLE_GRAPH], {CPU: {}})
    pairs = []
    for cells in load_groups(options.folder, "rest").values():
        for cell in cells:
            pixels = np.asarray(cell.open().convert("RGB"))
            pairs.append((reading_of(*session.run(None, {"pixels": pixels})), *reader.read(pixels)))
    others = [(a, b) for a, b in pairs if (a.text, a.status) != (b.text, b.status)]
    surest = max((each.confidence for pair in others for each in pair), default=0)
    print(f"{reader.bundle}: the same text and status on {len(pairs) - len(others):,} pictures")
    print(f"Another on {len(others):,}, where neither was over {surest:.0%} sure")
    extra = sum(fused.status == OK != original.status for fused, original in others)
    print(f"A text where NumberReader gives none: {extra}")
    return cli.SUCCESS


if __name__ == "__main__":
    parser = cli.Parser(prog="python -m benchmarks.fused_numbers")
    parser.add_argument("folder", type=Path, help="real pictures, as SOURCE/VALUE/FILE")
    parser.add_argument("--model", help="a numbers bundle (default: the shipped one)")
    sys.exit(cli.run(lambda: run(parser.parse_args())))
