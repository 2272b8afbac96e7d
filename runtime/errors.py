"""The package's errors, each also the builtin that a caller would expect, and its log."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

# Warnings name what was left unread, and the level below tells of progress.
log = logging.getLogger("tenpixels")


class TenpixelsError(Exception):
    """The base of every error that the package raises on purpose."""


class InputError(TenpixelsError, ValueError):
    """An array, a file or an argument cannot be used."""


class ImageError(InputError):
    """One image cannot be used. `index` is its place in the batch, from 0."""

    def __init__(self, index: int, cause: str) -> None:
        super().__init__(index, cause)
        self.index = index
        self.cause = cause

    def __str__(self) -> str:
        return f"image {self.index}: {self.cause}"


class BundleError(TenpixelsError, ValueError):
    """A bundle is missing, changed, too new, or gives the wrong outputs."""


class ProviderError(TenpixelsError, ValueError):
    """An execution provider is not available, or refuses its options."""


class CheckError(TenpixelsError, RuntimeError):
    """A check of the package's own work failed."""


class MissingExtraError(TenpixelsError, ImportError):
    """A feature needs an extra that is not installed."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn a failed import into advice on which extra to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"this needs {error.name}: install the extra tenpixels[{extra}]"
        ) from error
