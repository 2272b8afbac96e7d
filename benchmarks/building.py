"""The commands of `export`, as whole processes."""

from pathlib import Path

from .measuring import heading, row, run_python


def run(scratch: Path) -> None:
    heading("python -m export")
    row("build, 500 examples", run_python("-m", "export", "build", "--out", scratch / "built"))
