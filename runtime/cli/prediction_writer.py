"""Classify the sources of `predict` in order, and write their rows."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from tempfile import SpooledTemporaryFile
from typing import IO, TYPE_CHECKING

from ..classifier import Classifier
from ..contract import Array
from ..errors import InputError, MissingExtraError, TenpixelsError
from ..prediction import Prediction
from ..readers import Examples, open_source, stream_parts
from ..writing import encode, printable
from .chunk_classification import classify_chunk
from .prediction_formats import PREDICTION_FORMATS, Results
from .progress import Progress

if TYPE_CHECKING:
    from ..scoring import Overlap

_MAX_PLOTTED = 6
_BATCH_SIZE = 256
_SPOOL_BYTES = 2**20


class PredictionWriter:
    """Writes predictions to `out`, and adds the images to `overlap` if there is one.

    A data file's rows are written only once all of it has been read. A bad file is reported and
    skipped.
    """

    def __init__(
        self, classifier: Classifier, format_name: str, out: IO[bytes], overlap: Overlap | None
    ) -> None:
        self._classifier, self._format_name = classifier, format_name
        self._out, self._overlap = out, overlap
        self._progress = Progress()
        self._queued: list[Examples] = []  # Single pictures, held to be run as a batch.
        self.rows = self.errors = 0
        self.first_images: list[tuple[str, Array, Prediction]] = []

    def write_all(self, sources: list[str], split: str | None) -> None:
        with self._progress:
            for source in sources:
                with self._reporting_errors():
                    self._write_source(source, split)
            self._write_queued()

    def _write_source(self, source: str, split: str | None) -> None:
        threads = self._classifier.threads
        with open_source(source) as opened:
            parts = opened.choose(split)
            for part in parts:
                name = opened.name if len(parts) == 1 else part.name
                chunks = stream_parts(name, [part], labels=False, strict=False, threads=threads)
                with self._reporting_errors():
                    if part.is_pictures:
                        for chunk in chunks:
                            self._queue(chunk)
                    else:
                        self._write_queued()
                        self._write(chunks)

    def _queue(self, pictures: Examples) -> None:
        self._queued.append(pictures)
        if len(self._queued) + len(pictures) > _BATCH_SIZE:
            self._write_queued()

    def _write_queued(self) -> None:
        queued, self._queued = self._queued, []
        if queued:
            self._write([Examples.join(queued)])

    def _write(self, chunks: Iterable[Examples]) -> None:
        rows, first_images = self.rows, list(self.first_images)
        with SpooledTemporaryFile(_SPOOL_BYTES) as spool:
            for chunk in chunks:
                classified = classify_chunk(self._classifier, chunk)
                for error in classified.errors:
                    self._report(error)
                if not (usable := classified.usable.tolist()):
                    continue
                if self._overlap:
                    self._overlap.add(chunk)
                model, places = str(self._classifier.bundle), self._places(chunk, usable)
                results = Results(model, *places, classified.prediction, rows)
                spool.write(encode(PREDICTION_FORMATS[self._format_name](results)))
                rows += len(usable)
                self._progress.advance(len(chunk))
                for row, index in enumerate(usable[: _MAX_PLOTTED - len(first_images)]):
                    first_images.append(
                        (chunk.place(index), chunk.images[index], classified.prediction[row])
                    )
            self.rows, self.first_images = rows, first_images
            self._progress.clear()
            spool.seek(0)
            shutil.copyfileobj(spool, self._out)
        self._out.flush()

    def _places(self, chunk: Examples, indices: list[int]) -> tuple[list[str], list[int]]:
        """Each image's file, and its row there."""
        if any(chunk.files):
            sources, rows = [chunk.files[index] for index in indices], [0] * len(indices)
        else:
            sources = [chunk.source] * len(indices)
            rows = [chunk.first_row + index for index in indices]
        return list(map(printable, sources)) if self._out.isatty() else sources, rows

    @contextmanager
    def _reporting_errors(self) -> Iterator[None]:
        try:
            yield
        except (InputError, MissingExtraError) as error:
            self._report(error)

    def _report(self, error: TenpixelsError) -> None:
        if self._format_name == "kaggle":  # Every later ImageId would be wrong.
            raise error
        self._progress.report_error(error)
        self.errors += 1
