"""What both command lines share: argument types, notes, progress and exit codes."""

import argparse
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NoReturn

from .errors import CheckError, TenpixelsError, needs_extra

SUCCESS, FINDING, UNUSABLE = 0, 1, 2
_INTERRUPTED, _PIPE_CLOSED = 130, 141  # What a shell reports for SIGINT and SIGPIPE.


class Parser(argparse.ArgumentParser):
    """Reports a bad argument in one line, like any other error."""

    def error(self, message: str) -> NoReturn:
        self.exit(UNUSABLE, f"error: {message} (see {self.prog} --help)\n")

    def add_commands(self, *commands: tuple[str, str, Callable[["Parser"], None]]) -> None:
        """Each is a name, a summary and a function that adds its arguments."""
        group = self.add_subparsers(dest="command", required=True)
        for name, summary, add_arguments in commands:
            add_arguments(group.add_parser(name, help=summary, description=summary))


def whole_number(lowest: int, highest: int = 2**31 - 1) -> Callable[[str], int]:
    """An argument type for whole numbers in a range."""

    def parse(text: str) -> int:
        if not (text.isdecimal() and lowest <= int(text) <= highest):
            raise argparse.ArgumentTypeError(
                f"must be a whole number from {lowest} to {highest}, not {text!r}"
            )
        return int(text)

    return parse


def add_scale_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--scale", type=int, choices=(1, 255), help="the input's range (default: inferred)"
    )


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    add_scale_option(parser)
    parser.add_argument("--split", metavar="NAME", help="the split to read, of a file with several")


def add_json_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def add_threads_option(parser: argparse.ArgumentParser) -> None:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    parser.add_argument(
        "--threads",
        type=whole_number(1, 1024),
        default=cores,
        metavar="N",
        help="default: all cores",
    )


def add_plot_option(parser: argparse.ArgumentParser, subject: str) -> None:
    def plot_path(text: str) -> Path:
        if Path(text).suffix.lower() not in (".png", ".jpg", ".jpeg", ".svg", ".pdf"):
            raise argparse.ArgumentTypeError("must end in .png, .jpg, .svg or .pdf")
        with needs_extra("cli"):  # Now, not once the work is done.
            import matplotlib  # noqa: F401
        return Path(text)

    parser.add_argument("--plot", type=plot_path, metavar="F.png", help=f"draw {subject}")


def printable(text: str) -> str:
    """A user's text with its control characters spelled out, so that a terminal obeys none."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def note(message: str) -> None:
    print(message, file=sys.stderr)


def report_error(error: Exception) -> None:
    named = isinstance(error, OSError) and error.filename
    message = f"{error.filename}: {error.strerror}" if named else str(error)  # type: ignore[attr-defined]
    note("error: " + printable(" ".join(message.splitlines())))


def run(
    parser: Parser, dispatch: Callable[[Any], int], arguments: Sequence[str] | None = None
) -> int:
    """Run a command and give its exit code, with no traceback for anything a user can cause."""
    try:
        code = dispatch(parser.parse_args(arguments))
        sys.stdout.flush()
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        # Python flushes stdout again at exit, and would complain there.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED
    except (TenpixelsError, OSError) as error:
        report_error(error)
        return FINDING if isinstance(error, CheckError) else UNUSABLE
    return code
