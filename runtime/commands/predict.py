"""`python -m runtime predict`."""

import shutil
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from tempfile import SpooledTemporaryFile
from typing import BinaryIO

from ..classifier import Classifier
from ..console import FINDING, SUCCESS, UNUSABLE, note, report_error
from ..errors import InputError, MissingExtraError
from ..files import replacing
from ..formats import FORMATS, Answers, encode
from ..kaggle import refuse_tainted
from ..preprocess import Array
from ..progress import Progress
from ..readers.sources import separate_files
from .shared import classify_file, set_up

_PLOTTED = 6
_SPOOL_BYTES = 2**20


def run(options: Namespace) -> int:
    classifier = set_up(options, options.files, [options.output, options.plot])
    suffix = options.output.suffix[1:].lower() if options.output else ""
    format_name = options.format or (suffix if suffix in ("csv", "jsonl") else "table")
    if format_name == "kaggle" and not options.allow_leak:
        refuse_tainted(classifier.bundle)
    if format_name in ("csv", "kaggle"):  # These have no place for it.
        note(f"Model: {classifier.bundle}")

    writer = _AnswerWriter(classifier, format_name)
    destination = replacing(options.output) if options.output else nullcontext(sys.stdout.buffer)
    try:
        with destination as out:
            writer.write_all(options.files, options.split, out)
            if not writer.rows:
                sys.exit(UNUSABLE)  # Each cause is reported already, and no output must appear.
    except BrokenPipeError:
        _plot(options, classifier, writer.first_images)  # `| head` wants less text, not no picture.
        raise
    _plot(options, classifier, writer.first_images)
    return FINDING if writer.skipped_files else SUCCESS


def _plot(options: Namespace, classifier: Classifier, images: list[tuple[str, Array]]) -> None:
    if options.plot and images:
        from ..plots.predictions import plot_predictions

        plot_predictions(options.plot, classifier, images)


class _AnswerWriter:
    """Writes each file's answers whole or not at all, and goes on past a bad file."""

    def __init__(self, classifier: Classifier, format_name: str) -> None:
        self._classifier, self._format_name = classifier, format_name
        self._progress = Progress()
        self.rows = self.skipped_files = 0
        self.first_images: list[tuple[str, Array]] = []

    def write_all(self, sources: list[str], split: str | None, out: BinaryIO) -> None:
        with self._progress:
            for source in sources:
                with self._skipping_a_bad_file():
                    for file, file_split in separate_files(source, split):
                        with self._skipping_a_bad_file():
                            self._write(file, file_split, out)

    def _write(self, file: str, split: str | None, out: BinaryIO) -> None:
        rows, first_images, model = self.rows, list(self.first_images), str(self._classifier.bundle)
        with SpooledTemporaryFile(_SPOOL_BYTES) as spool:
            for chunk, prediction in classify_file(self._classifier, file, split, self._progress):
                answers = Answers(model, chunk.source, chunk.first_row, rows, prediction)
                spool.write(encode("".join(FORMATS[self._format_name](answers))))
                rows += len(chunk)
                wanted = chunk.images[: _PLOTTED - len(first_images)]
                first_images += [(chunk.place(row), image) for row, image in enumerate(wanted)]
            self.rows, self.first_images = rows, first_images
            self._progress.clear()
            spool.seek(0)
            shutil.copyfileobj(spool, out)
        out.flush()

    @contextmanager
    def _skipping_a_bad_file(self) -> Iterator[None]:
        try:
            yield
        except (InputError, MissingExtraError) as error:
            if self._format_name == "kaggle":  # Every later ImageId would be wrong.
                raise
            self._progress.clear()
            report_error(error)
            self.skipped_files += 1
