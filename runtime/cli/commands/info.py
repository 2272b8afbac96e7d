"""`tenpixels info`."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Mapping
from typing import Any

from ...bundle import load_bundle
from ...writing import printable
from ..console import SUCCESS
from ..options import MODEL_HELP, add_json_option

SUMMARY = "describe a model"
EXTRA = "cli"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", nargs="?", metavar="MODEL", help=MODEL_HELP)
    add_json_option(parser)


def run(options: Namespace) -> int:
    bundle = load_bundle(options.model)
    if options.json:
        print(json.dumps({"model": str(bundle), **bundle.manifest}))
        return SUCCESS
    graphs = {
        file: f"{len(graph):,} bytes, checksum matches" for file, graph in bundle.graphs.items()
    }
    print("\n".join(_outline({"model": str(bundle), **bundle.manifest, "graphs": graphs})))
    return SUCCESS


def _outline(fields: Mapping[str, Any], indent: str = "") -> Iterator[str]:
    for key, value in fields.items():
        if isinstance(value, Mapping):
            yield printable(indent + key)
            yield from _outline(value, indent + "  ")
        else:
            text = ", ".join(map(str, value)) if isinstance(value, list) else value
            yield printable(f"{indent + key:<24} {text}")
