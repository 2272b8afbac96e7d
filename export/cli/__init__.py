"""The command line of `export`, and `tenpixels`, which has `runtime`'s commands too."""

from collections.abc import Sequence
from typing import NoReturn

from runtime import cli

_COMMANDS = f"{__name__}.commands"


def main(arguments: Sequence[str] | None = None) -> int:
    """`python -m export`. Takes the arguments after that, and gives the exit code."""
    return cli.run_command("python -m export", "Make tenpixels bundles.", [_COMMANDS], arguments)


def tenpixels(arguments: Sequence[str] | None = None) -> int:
    """`tenpixels`. Takes the arguments after that, and gives the exit code."""
    description = "Name digits, even from ten pixels; make the models; audit data for leaks."
    return cli.run_command("tenpixels", description, [cli.COMMANDS, _COMMANDS], arguments)


def script() -> NoReturn:
    """What the installed command runs."""
    cli.launch(tenpixels)
