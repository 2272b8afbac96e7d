"""`tenpixels read`."""

import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import IO

from ... import contract
from ...errors import InputError
from ...files import File
from ...number_reader import NumberReader
from ...readers import stream_pictures
from ...reading import Reading
from ...writing import check_outputs, encode, printable
from ..console import FINDING, SUCCESS, UNUSABLE
from ..options import (
    add_engine_options,
    add_output_options,
    add_plot_option,
    open_output,
    output_format,
    whole_number,
)
from ..progress import Progress
from ..reading_formats import READING_FORMATS
from ..thumbnails import Thumbnail

SUMMARY = "read the number in each picture"
EXTRA = "cli"

_MAX_PLOTTED = 48
_BATCH_SIZE = 256


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("pictures", nargs="+", metavar="PICTURE", help="a picture, a folder, a zip, or - for stdin")
    length = whole_number(1, contract.LONGEST_NUMBER)
    add("--length", type=length, metavar="N", help="how many digits each number has, if known")
    add_output_options(parser, READING_FORMATS)
    add_plot_option(parser, f"the first {_MAX_PLOTTED} pictures, with their boxes and readings")
    add_engine_options(parser, "numbers or a bundle's folder (default: numbers)")


def run(options: Namespace) -> int:
    reader = NumberReader(options.model, threads=options.threads, providers=options.provider)
    check_outputs([options.output, options.plot], [*options.pictures, *reader.bundle.files])
    with open_output(options) as out:
        writer = _ReadingWriter(reader, options, out)
        writer.write_all()
        if writer.undecoded == writer.statuses.total():
            sys.exit(UNUSABLE)  # The errors are printed. Raising discards the output file.
    if options.plot:
        from ..plots.readings import plot_readings

        plot_readings(options.plot, f"Model: {reader.bundle}", writer.panels)
    return FINDING if writer.statuses[contract.UNUSABLE] else SUCCESS


class _ReadingWriter:
    """Writes a row for every picture, in order, and names each unusable one on stderr."""

    def __init__(self, reader: NumberReader, options: Namespace, out: IO[bytes]) -> None:
        self._reader, self._options, self._out = reader, options, out
        self._format = READING_FORMATS[output_format(options, str(reader.bundle))]
        self._progress = Progress()
        self.statuses: Counter[str] = Counter()
        self.undecoded = 0
        self.panels: list[tuple[str, Thumbnail, Reading]] = []

    def write_all(self) -> None:
        with self._progress:
            for files in self._batches():
                readings = self._reader.read(files, self._options.length)
                self._write([file.name for file in files], readings)
                if self._options.plot:
                    kept = zip(files[: _MAX_PLOTTED - len(self.panels)], readings, strict=False)
                    self.panels += [(file.name, Thumbnail.of(file), each) for file, each in kept]

    def _batches(self) -> Iterator[Sequence[File]]:
        """Batch files across sources. Files in a zip or on stdin go at once, before it closes."""
        queued: list[File] = []
        for source in self._options.pictures:
            try:
                for files in stream_pictures(source):
                    queued += files
                    if len(queued) >= _BATCH_SIZE or not files[0].path:
                        yield queued
                        queued = []
            except InputError as error:
                yield queued
                queued, cause = [], str(error).removeprefix(f"{source}: ")
                self._write([source], [Reading("", 0.0, contract.UNUSABLE, cause)])
        yield queued

    def _write(self, names: list[str], readings: list[Reading]) -> None:
        if not readings:
            return
        self._progress.clear()
        for name, reading in zip(names, readings, strict=True):
            if reading.status == contract.UNUSABLE:
                self._progress.report_error(InputError(f"{name}: {reading.cause}"))
                self.undecoded += not reading.was_seen
        shown = map(printable, names) if self._out.isatty() else names
        rows = list(zip(shown, readings, strict=True))
        self._out.write(encode(self._format(str(self._reader.bundle), rows, not self.statuses)))
        self._out.flush()
        self.statuses.update(reading.status for reading in readings)
        self._progress.advance(len(readings))
