"""The process around a command: its streams, its notes and its exit code."""

import errno
import gc
import io
import logging
import os
import signal
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NoReturn

from ..errors import CheckError, TenpixelsError, log
from ..writing import printable

SUCCESS, FINDING, UNUSABLE = 0, 1, 2
_INTERNAL_ERROR = 70  # Python's own code for a crash, 1, would pass for a finding.
_BY_SIGNAL = 128  # Plus the signal's number, as a shell reports it.
_INTERRUPTED, _PIPE_CLOSED = 130, 141


def note(message: str) -> None:
    """Tell the user something that is no result, on stderr."""
    print(message, file=sys.stderr)


def report_error(error: Exception) -> None:
    message = str(error)
    if isinstance(error, OSError) and error.filename:
        message = f"{error.filename}: {error.strerror}"
    note("error: " + printable(" ".join(message.splitlines())))


def is_closed_pipe(error: OSError) -> bool:
    on_windows = os.name == "nt" and error.errno == errno.EINVAL and not error.filename
    return isinstance(error, BrokenPipeError) or on_windows


def run(work: Callable[[], int]) -> int:
    """The exit code of `work`, with no traceback for anything that a user can cause."""
    try:
        with _logging_to_stderr():
            code = work()
        sys.stdout.flush()
    except KeyboardInterrupt:
        return _INTERRUPTED
    except MemoryError:
        note("error: there is not enough memory for this input")
        return UNUSABLE
    except (TenpixelsError, OSError) as error:
        if isinstance(error, OSError) and is_closed_pipe(error):
            _redirect_to_devnull(
                sys.stdout.fileno()
            )  # Python flushes it again at exit, and would complain.
            return _PIPE_CLOSED
        report_error(error)
        return FINDING if isinstance(error, CheckError) else UNUSABLE
    return code


def launch(main: Callable[[], int]) -> NoReturn:
    """Run `main` as the whole process, which is ours to set up, and exit with its code."""
    # What is loaded now lives until the exit, and so does what is left at the end. Sparing both
    # the collector's sweeps is a tenth of a short run.
    gc.freeze()
    gc.set_threshold(50_000)
    _set_up_streams()
    warnings.filterwarnings("ignore", module="PIL")  # Of metadata, which no answer depends on.
    signal.signal(signal.SIGTERM, _stop)
    try:
        code = main()
    except Exception:
        traceback.print_exc()
        code = _INTERNAL_ERROR
    try:
        sys.stdout.flush()
    except OSError:  # It is reported already, and must not change the exit code.
        _redirect_to_devnull(sys.stdout.fileno())
    gc.freeze()
    sys.exit(code)


def _set_up_streams() -> None:
    for descriptor, name in ((1, "stdout"), (2, "stderr")):
        if getattr(sys, name) is None:  # Closed. The next file to open would take its number.
            _redirect_to_devnull(descriptor)
            setattr(sys, name, os.fdopen(descriptor, "w", closefd=False))
        if isinstance(stream := getattr(sys, name), io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def _redirect_to_devnull(descriptor: int) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)


def _stop(number: int, frame: object) -> None:
    """Unwind, so that no half-written file stays."""
    sys.exit(_BY_SIGNAL + number)


class _StderrHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(printable(record.getMessage()))


@contextmanager
def _logging_to_stderr() -> Iterator[None]:
    handler, level = _StderrHandler(), log.level
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(level)
