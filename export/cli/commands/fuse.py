"""`tenpixels fuse`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import export
from runtime.bundle import load_bundle
from runtime.cli import SUCCESS
from runtime.manifest import NUMBERS
from runtime.writing import printable

from ..bundle_reports import describe_verification, loading_advice

SUMMARY = "wire a bundle's graphs into one file, for any ONNX engine"
EXTRA = "export"


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("bundle", metavar="BUNDLE", help="a shipped model's name, or a bundle's folder")
    add("--out", type=Path, required=True, metavar="DIR", help="the new bundle's folder")


def run(options: Namespace) -> int:
    reads_numbers = load_bundle(options.bundle).manifest.kind == NUMBERS
    if reads_numbers:
        bundle = export.fuse_numbers(options.bundle, out=options.out)
    else:
        bundle = export.fuse(options.bundle, out=options.out).bundle
    [graph] = bundle.graphs
    print(describe_verification(bundle))
    print(f"Other engines need only {printable(str(options.out / graph))}.")
    if not reads_numbers:
        print(loading_advice(options.out))
    return SUCCESS
