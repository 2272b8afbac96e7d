"""Answer files in order: each whole or not at all, going on past a bad one."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from tempfile import SpooledTemporaryFile
from typing import BinaryIO

import numpy as np

from ..classifier import Classifier, Prediction
from ..console import report_error
from ..errors import ImageError, InputError, MissingExtraError
from ..formats import FORMATS, Answers, encode
from ..preprocess import Array
from ..progress import Progress
from ..readers import Examples, stream
from ..readers.sources import separate_files
from .shared import classify_chunks

_KEPT_TO_PLOT = 6
_PICTURES_AT_ONCE = 64
_SPOOL_BYTES = 2**20


class AnswerWriter:
    def __init__(self, classifier: Classifier, format_name: str) -> None:
        self._classifier, self._format_name = classifier, format_name
        self._progress = Progress()
        self._pictures: list[Examples] = []  # Read, and waiting to be classified as one batch.
        self.rows = self.skipped_files = 0
        self.first_images: list[tuple[str, Array]] = []

    def write_all(self, sources: list[str], split: str | None, out: BinaryIO) -> None:
        with self._progress:
            for source in sources:
                with self._skipping_a_bad_file():
                    for file, file_split in separate_files(source, split):
                        with self._skipping_a_bad_file():
                            self._answer(stream(file, file_split), out)
            self._answer_pictures(out)

    def _answer(self, chunks: Iterator[Examples], out: BinaryIO) -> None:
        first = next(chunks)
        if first.files:
            self._pictures.append(first)
        if not first.files or len(self._pictures) == _PICTURES_AT_ONCE:
            self._answer_pictures(out)
        if not first.files:
            self._write(classify_chunks(self._classifier, chain([first], chunks)), out)

    def _answer_pictures(self, out: BinaryIO) -> None:
        pictures, self._pictures = self._pictures, []
        try:
            batch = self._classifier.classify(np.array([each.images[0] for each in pictures]))
        except ImageError:
            for picture in pictures:
                with self._skipping_a_bad_file():
                    self._write(classify_chunks(self._classifier, [picture]), out)
        else:
            self._write(((each, batch[row : row + 1]) for row, each in enumerate(pictures)), out)

    def _write(self, results: Iterable[tuple[Examples, Prediction]], out: BinaryIO) -> None:
        rows, first_images, model = self.rows, list(self.first_images), str(self._classifier.bundle)
        with SpooledTemporaryFile(_SPOOL_BYTES) as spool:
            for chunk, prediction in results:
                answers = Answers(model, chunk.source, chunk.first_row, rows, prediction)
                spool.write(encode("".join(FORMATS[self._format_name](answers))))
                rows += len(chunk)
                self._progress.advance(len(chunk))
                wanted = chunk.images[: _KEPT_TO_PLOT - len(first_images)]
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
