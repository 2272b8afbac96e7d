"""Find the commands, and run the one that the arguments name."""

import argparse
import pkgutil
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from ..bundle import SHIPPED, load_bundle
from ..errors import needs_extra
from ..version import __version__
from ..writing import printable
from .console import UNUSABLE, run

COMMANDS = f"{__package__}.commands"


class Parser(argparse.ArgumentParser):
    """Reports a bad argument in one line, like any other error."""

    def error(self, message: str) -> NoReturn:
        """Print the one line, and exit with code 2."""
        self.exit(UNUSABLE, f"error: {printable(message)} (see {self.prog} --help)\n")


def main(arguments: Sequence[str] | None = None) -> int:
    """`python -m runtime`. Takes the command's arguments, and returns the exit code."""
    package = COMMANDS.removesuffix(".cli.commands")
    return run_command(
        f"python -m {package}", "Read digits and numbers in files.", [COMMANDS], arguments
    )


def run_command(
    program: str, description: str, packages: Sequence[str], arguments: Sequence[str] | None
) -> int:
    """Run a command, and return its exit code.

    Args:
        program: The name that the user typed.
        description: For its help.
        packages: Each module in these is a command, named as the module is, with dashes. It has a
            `SUMMARY`, the `EXTRA` that it may need, `add_arguments(parser)` and `run(options)`.
        arguments: Default: the process's own.
    """
    words = sys.argv[1:] if arguments is None else list(arguments)
    modules = {
        module.name.replace("_", "-"): f"{package}.{module.name}"
        for package in packages
        for module in pkgutil.iter_modules(import_module(package).__path__)
    }
    if words and words[0] in modules:  # The others are needed only for the help.
        modules = {words[0]: modules[words[0]]}

    def parse_and_run() -> int:
        parser = Parser(prog=program, description=description)
        parser.add_argument("--version", action=_Version, nargs=0, help="list version and models")
        group = parser.add_subparsers(metavar="COMMAND", required=True)
        for name, module in modules.items():
            command = import_module(module)
            own = group.add_parser(name, help=command.SUMMARY, description=command.SUMMARY)
            own.set_defaults(command=command)
            command.add_arguments(own)
        options = parser.parse_args(words)
        with needs_extra(options.command.EXTRA):
            return int(options.command.run(options))

    return run(parse_and_run)


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        models = ", ".join(str(load_bundle(name)) for name in SHIPPED)
        print(f"tenpixels {__version__}, with {models}")
        parser.exit()
