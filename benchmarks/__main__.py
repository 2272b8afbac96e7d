"""`python -m benchmarks [SECTION...]`: speed and memory, as Markdown tables."""

import os

# Some systems hold OpenBLAS to an old kernel, which would flatter us beside numpy and scikit-learn.
# It reads these when numpy loads.
for variable in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
    os.environ.pop(variable, None)

import compileall
import sys
import tempfile
from argparse import Namespace
from importlib import import_module
from importlib.resources import files
from pathlib import Path

from threadpoolctl import threadpool_info

from runtime import cli
from runtime.errors import InputError

SECTIONS = ("peers", "methods", "memory", "reading", "building", "auditing", "svm", "olympiad")


def run(options: Namespace) -> int:
    if unknown := set(options.sections) - set(SECTIONS):
        raise InputError(f"no section {unknown.pop()}; there are {', '.join(SECTIONS)}")
    for package in ("export", "runtime"):  # As pip does, so that no process pays to compile them.
        compileall.compile_dir(str(files(package)), quiet=1)
    print("BLAS kernel:", *{pool.get("architecture") for pool in threadpool_info()} - {None})
    for section in options.sections or SECTIONS:
        with tempfile.TemporaryDirectory() as scratch:
            import_module(f"{__package__}.{section}").run(Path(scratch))
    return cli.SUCCESS


parser = cli.Parser(prog="python -m benchmarks", description="Measure speed and memory.")
parser.add_argument("sections", nargs="*", help=f"of {', '.join(SECTIONS)} (default: all)")
sys.exit(cli.run(lambda: run(parser.parse_args())))
