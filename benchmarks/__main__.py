"""`python -m benchmarks [SECTION...]`: speed and memory, as Markdown tables."""

import sys
import tempfile
from argparse import Namespace
from importlib import import_module
from pathlib import Path

from runtime import console
from runtime.errors import InputError

SECTIONS = ("peers", "memory", "reading", "building")


def run(options: Namespace) -> int:
    if unknown := set(options.sections) - set(SECTIONS):
        raise InputError(f"no section {unknown.pop()}; there are {', '.join(SECTIONS)}")
    for section in options.sections or SECTIONS:
        with tempfile.TemporaryDirectory() as scratch:
            import_module(f"{__package__}.{section}").run(Path(scratch))
    return console.SUCCESS


parser = console.Parser(prog="python -m benchmarks", description="Measure speed and memory.")
parser.add_argument("sections", nargs="*", help=f"of {', '.join(SECTIONS)} (default: all)")
sys.exit(console.run(parser, run))
