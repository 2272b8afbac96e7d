"""A count of images on the terminal, for runs that turn out to be long."""

import sys
import time
from contextlib import suppress
from typing import Any, Self

from .console import report_error

_DELAY_SECONDS = 1.0  # Seconds. A shorter run does not even pay for importing tqdm.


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
            with suppress(ModuleNotFoundError):  # The base install goes without.
                from tqdm import tqdm

                self._bar = tqdm(initial=self._count, unit=" images", leave=False)

    def clear(self) -> None:
        """Wipe the count before other text is printed. It comes back as it advances."""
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
