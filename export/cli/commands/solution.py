"""`tenpixels solution`."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from runtime import InputError
from runtime.cli import SUCCESS
from runtime.writing import printable, replacing

SUMMARY = "write a solution to paste into the olympiad's notebook"
EXTRA = "cli"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--out", type=python_path, required=True, metavar="F.py", help="the file")


def python_path(text: str) -> Path:
    if not text.lower().endswith(".py"):  # So that a slip cannot replace the notebook itself.
        raise ArgumentTypeError("must end in .py")
    return Path(text)


def run(options: Namespace) -> int:
    from ...models.pen.solution_file import assemble_solution

    text = assemble_solution()
    # The file is there to be edited, and its name is a likely one for a student's own work.
    if options.out.is_file() and options.out.read_bytes() not in (b"", text.encode()):
        raise InputError(f"{options.out}: holds other code; delete it, or choose another name")
    with replacing(options.out) as file:
        file.write(text.encode())
    print(f"Wrote {len(text.splitlines())} lines to {printable(str(options.out))}")
    print("Paste them into a cell below the one that sets train_imgs and train_labels")
    return SUCCESS
