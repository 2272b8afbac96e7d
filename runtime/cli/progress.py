"""A progress counter on the terminal, shown only once a run has taken a second."""

import sys
import time
from contextlib import suppress
from typing import Any, Self

from .console import report_error

_DELAY_SECONDS = 1.0  # A shorter run does not even import tqdm.


class Progress:
    def __init__(self) -> None:
        self._due = time.monotonic() + _DELAY_SECONDS if sys.stderr.isatty() else float("inf")
        self._count = 0
        self._bar: Any = None

    def advance(self, images: int) -> None:
        self._count += images
        if self._bar is not None:
            self._bar.update(images)
        elif time.monotonic() > self._due:
            self._due = float("inf")
            with suppress(ModuleNotFoundError):  # The base install has no tqdm.
                from tqdm import tqdm

                self._bar = tqdm(initial=self._count, unit=" images", leave=False)

    def clear(self) -> None:
        """Erase the counter before other text is printed. `advance` redraws it."""
        if self._bar is not None:
            self._bar.clear()

    def report_error(self, error: Exception) -> None:
        self.clear()
        report_error(error)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()
