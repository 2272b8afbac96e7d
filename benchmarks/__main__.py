"""`python -m benchmarks [SECTION...]`: speed and memory, as Markdown tables."""

import compileall
import sys
import tempfile
from argparse import Namespace
from importlib import import_module
from importlib.resources import files
from pathlib import Path

from runtime import cli
from runtime.errors import InputError

SECTIONS = ("peers", "methods", "memory", "reading", "building", "auditing", "svm", "olympiad")


def run(options: Namespace) -> int:
    if unknown := set(options.sections) - set(SECTIONS):
        raise InputError(f"no section {unknown.pop()}; there are {', '.join(SECTIONS)}")
    for package in ("export", "runtime"):  # As pip does, so that no process pays to compile them.
        compileall.compile_dir(str(files(package)), quiet=1)
    for section in options.sections or SECTIONS:
        with tempfile.TemporaryDirectory() as scratch:
            import_module(f"{__package__}.{section}").run(Path(scratch))
    return cli.SUCCESS


parser = cli.Parser(prog="python -m benchmarks", description="Measure speed and memory.")
parser.add_argument("sections", nargs="*", help=f"of {', '.join(SECTIONS)} (default: all)")
sys.exit(cli.run(lambda: run(parser.parse_args())))
