"""`python -m runtime predict`."""

import shutil
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import islice
from tempfile import SpooledTemporaryFile
from typing import BinaryIO

from ..bundle import Bundle
from ..classifier import Classifier
from ..classifying import classify_file, open_classifier
from ..console import FINDING, SUCCESS, UNUSABLE, note, report_error
from ..errors import InputError, MissingExtraError
from ..files import replacing
from ..formats import choose_format
from ..preprocess import Array
from ..progress import Progress
from ..readers import separate_files

_PLOTTED = 6
_SPOOL_BYTES = 2**20
_HONEST_ROUTE = """\
The honest route learns from Kaggle's train.csv alone:

    python -m export train-cnn --train train.csv --out kaggle/mnist_classifier.pth
    python -m export mask train.csv --count 500 --out kaggle/train.npz
    python -m export build --checkpoint kaggle/mnist_classifier.pth --train kaggle/train.npz \\
        --out kaggle/model
    python -m runtime predict test.csv --model kaggle/model --format kaggle --output submission.csv
"""


class _NothingReadError(Exception):
    """Every cause has been reported already, and no output must appear."""


def run(options: Namespace) -> int:
    classifier = open_classifier(options, options.files, [options.output, options.plot])
    if options.format == "kaggle" and not options.allow_leak:
        _refuse_leak(classifier.bundle)
    if options.format in ("csv", "kaggle"):
        note(f"Model: {classifier.bundle}")
    try:
        with (
            replacing(options.output) if options.output else nullcontext(sys.stdout.buffer) as out,
            Progress() as progress,
        ):
            report = _Report(classifier, options, out, progress)
            for source, split in report.sources():
                report.add(source, split)
            if not report.rows:
                raise _NothingReadError
    except _NothingReadError:
        return UNUSABLE
    if options.plot:
        from ..plots.predictions import plot_predictions

        plot_predictions(options.plot, classifier, report.first_images)
    return FINDING if report.failed else SUCCESS


class _Report:
    """Writes each file's rows whole or not at all, and goes on past a bad file."""

    def __init__(
        self, classifier: Classifier, options: Namespace, out: BinaryIO, progress: Progress
    ) -> None:
        self._classifier, self._options, self._out = classifier, options, out
        self._format = choose_format(options.format, classifier.bundle)
        self._progress = progress
        self.rows = 0
        self.failed = False
        self.first_images: list[tuple[str, Array]] = []

    def sources(self) -> Iterator[tuple[str, str | None]]:
        for named in self._options.files:
            try:
                yield from separate_files(named, self._options.split)
            except InputError as error:
                self._fail(error)

    def add(self, source: str, split: str | None) -> None:
        rows, first_images = self.rows, list(self.first_images)
        with SpooledTemporaryFile(_SPOOL_BYTES) as spool:
            spool.write(b"" if rows else _encode(self._format.header))
            try:
                for chunk, prediction in classify_file(
                    self._classifier, source, split, self._progress
                ):
                    lines = self._format.lines(chunk.source, chunk.first_row, rows, prediction)
                    spool.write(_encode("".join(lines)))
                    rows += len(chunk)
                    for row, image in islice(enumerate(chunk.images), _PLOTTED - len(first_images)):
                        first_images.append((chunk.place(row), image))
            except (InputError, MissingExtraError) as error:
                self._fail(error)
                return
            self._progress.clear()
            spool.seek(0)
            shutil.copyfileobj(spool, self._out)
        self._out.flush()
        self.rows, self.first_images = rows, first_images

    def _fail(self, error: Exception) -> None:
        if self._options.format == "kaggle":  # Every later ImageId would be wrong.
            raise error
        self._progress.clear()
        report_error(error)
        self.failed = True


def _encode(text: str) -> bytes:
    return text.encode(errors="backslashreplace")


def _refuse_leak(bundle: Bundle) -> None:
    if bundle.origins == {"user"}:
        return
    saw_mnist = any(origin.startswith("mnist") for origin in bundle.origins)
    history = "learned from MNIST" if saw_mnist else "has inputs of unknown origin, maybe MNIST"
    note(_HONEST_ROUTE)
    raise InputError(
        f"{bundle.name} {history}, which holds Kaggle's test images, so its submission would be "
        "tainted: take the route above, or pass --allow-leak"
    )
