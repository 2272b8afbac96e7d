"""Answer files in order: each whole or not at all, going on past a bad one."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import groupby, islice
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import BinaryIO

import numpy as np

from ..classifier import Classifier, Prediction
from ..console import report_error
from ..errors import InputError, MissingExtraError
from ..formats import FORMATS, Answers, encode
from ..preprocess import Array
from ..progress import Progress
from ..readers import Examples, stream
from ..readers.pictures import SUFFIXES
from ..readers.sources import separate_files
from .shared import classify_file

_KEPT_TO_PLOT = 6
_PICTURES_AT_ONCE = 64
_SPOOL_BYTES = 2**20

FileAndSplit = tuple[str, str | None]


class AnswerWriter:
    def __init__(self, classifier: Classifier, format_name: str) -> None:
        self._classifier, self._format_name = classifier, format_name
        self._progress = Progress()
        self.rows = self.skipped_files = 0
        self.first_images: list[tuple[str, Array]] = []

    def write_all(self, sources: list[str], split: str | None, out: BinaryIO) -> None:
        with self._progress:
            for are_pictures, files in groupby(self._files(sources, split), _is_picture_file):
                while group := list(islice(files, _PICTURES_AT_ONCE if are_pictures else 1)):
                    if are_pictures and (results := self._classify_together(group)):
                        self._write(results, out)
                        continue
                    for file in group:
                        with self._skipping_a_bad_file():
                            self._write(classify_file(self._classifier, *file), out)

    def _files(self, sources: list[str], split: str | None) -> Iterator[FileAndSplit]:
        for source in sources:
            with self._skipping_a_bad_file():
                yield from separate_files(source, split)

    def _classify_together(self, files: list[FileAndSplit]) -> list[tuple[Examples, Prediction]]:
        """A batch is much faster than its images alone. Empty unless all are sound pictures."""
        with suppress(InputError, MissingExtraError):
            pictures = [next(stream(*file)) for file in files]
            if all(len(picture.files) == 1 for picture in pictures):
                batch = self._classifier.classify(
                    np.concatenate([each.images for each in pictures])
                )
                return [(each, batch[row : row + 1]) for row, each in enumerate(pictures)]
        return []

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


def _is_picture_file(file: FileAndSplit) -> bool:
    """A pipe is none, since it could not be read again."""
    path = Path(file[0])
    return SUFFIXES.fullmatch(path.suffix) is not None and path.is_file()
