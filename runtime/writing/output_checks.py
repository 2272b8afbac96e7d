"""Check output paths before any work is done."""

from collections.abc import Iterable
from pathlib import Path

from ..errors import InputError
from ..readers import SourceName, files_behind
from .atomic import check_writable, real_path


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[SourceName | None]) -> None:
    """Raise `InputError` for an output that is a folder, read-only, an input, or named twice."""
    targets = [output for output in outputs if output]
    at_risk = any(output.is_file() for output in targets)
    sources = [file for source in inputs if source and at_risk for file in files_behind(source)]
    for index, output in enumerate(targets):
        if real_path(output) in map(real_path, targets[:index]):
            raise InputError(f"{output} is named for two outputs")
        if output.is_file() and any(file.exists() and output.samefile(file) for file in sources):
            raise InputError(f"{output} is an input; write to another file")
        check_writable(output)
