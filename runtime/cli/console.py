"""Run a command as a process: standard streams, signals, error messages and exit codes."""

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
_INTERNAL_ERROR = 70  # Python exits with 1 on a crash, which here means a finding.
_BY_SIGNAL = 128  # Plus the signal's number, as a shell reports it.
_INTERRUPTED, _PIPE_CLOSED = 130, 141


def note(message: str) -> None:
    """Print a message that is not a result, on stderr."""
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
    """Run `work` and return its exit code, printing expected errors without a traceback."""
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
    """Set up the process, run `main`, and exit with its code. Only entry points call this."""
    # Keep the garbage collector from scanning long-lived objects, now and again at exit. That
    # saves a tenth of a short run.
    gc.freeze()
    gc.set_threshold(50_000)
    _set_up_streams()
    warnings.filterwarnings("ignore", module="PIL")  # They concern only metadata.
    warnings.filterwarnings("ignore", module="sklearn.experimental")  # skl2onnx imports from it.
    signal.signal(signal.SIGTERM, _stop)
    try:
        code = main()
    except Exception:
        traceback.print_exc()
        code = _INTERNAL_ERROR
    try:
        sys.stdout.flush()
    except OSError:  # `run` has reported this, and it must not change the exit code.
        _redirect_to_devnull(sys.stdout.fileno())
    if "torch" not in sys.modules:  # Its triton would report each uncollected object as a leak.
        gc.freeze()
    sys.exit(code)


def _set_up_streams() -> None:
    for descriptor, name in ((1, "stdout"), (2, "stderr")):
        if getattr(sys, name) is None:  # Closed, so the next open file would get its descriptor.
            _redirect_to_devnull(descriptor)
            setattr(sys, name, os.fdopen(descriptor, "w", closefd=False))
        if isinstance(stream := getattr(sys, name), io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def _redirect_to_devnull(descriptor: int) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)


def _stop(number: int, frame: object) -> None:
    """Turn SIGTERM into `SystemExit`, so that temporary files are cleaned up."""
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
