"""`python -m benchmarks.real_pictures FOLDER`: accuracy and speed on real pictures, beside PP-OCR.

The folder is laid out as SOURCE/VALUE/FILE, where an empty cell's value is `blank`.
"""

import io
import sys
import zlib
from argparse import Namespace
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageOps

from runtime import Classifier, NumberReader, Reading, cli
from runtime.contract import BLANK, OK, Array
from runtime.scoring import SURE, is_right, kind_of

from .measuring import duration, race
from .ocr import Recogniser, find_recogniser

_ONE_DIGIT = kind_of("1")
_FEWEST = 20  # Pictures, for a row of their own.


class Cell(NamedTuple):
    content: bytes
    value: str

    def open(self) -> Image.Image:
        return Image.open(io.BytesIO(self.content))


def run(options: Namespace) -> int:
    groups = load_groups(options.folder, options.part)
    reader, classifier, peer = NumberReader(options.model), Classifier(), find_recogniser()
    digits = {source: cells for (source, kind), cells in groups.items() if kind == _ONE_DIGIT}
    others = {
        f"{source}: {kind}": cells for (source, kind), cells in groups.items() if kind != _ONE_DIGIT
    }
    others["All numbers"] = [cell for cells in others.values() for cell in cells if cell.value]
    if options.margin in digits:
        rng = np.random.default_rng(0)
        digits[f"{options.margin}, with a black margin"] = [
            _with_margin(cell, rng) for cell in digits[options.margin]
        ]

    print(
        f"| {reader.bundle} | Pictures | Right | PP-OCR | Over 90% sure | Right, if so "
        "| Given one digit by Classifier |"
    )
    print("|---|--:|--:|--:|--:|--:|--:|")
    for name, cells in others.items():
        if len(cells) >= _FEWEST:
            _score_numbers(name, cells, reader, classifier, peer)
    print(
        f"\n| {classifier.bundle} | Pictures | Right | PP-OCR | Refused or blank "
        "| Wrong, over 90% sure |"
    )
    print("|---|--:|--:|--:|--:|--:|")
    for name, cells in digits.items():
        _score_digits(name, cells, classifier, peer)

    if peer:
        print(
            "\n| From a file's bytes | In a list | Alone | PP-OCR | Times as fast |"
            "\n|---|--:|--:|--:|--:|"
        )
        for source in options.time:
            cells = [
                cell for (name, _), group in groups.items() if name == source for cell in group
            ]
            _race(f"{source}, NumberReader", cells, reader.read, peer.read_numbers)
            _race(
                f"{source}, Classifier",
                digits[source],
                lambda each: classifier.classify(each, strict=False),
                peer.read_digits,
            )
    return cli.SUCCESS


def load_groups(folder: Path, part: str) -> dict[tuple[str, str], list[Cell]]:
    """By source and kind. A third is held out, by a checksum of each picture's place."""
    groups = defaultdict(list)
    for path in sorted(folder.glob("*/*/*")):
        is_held_out = zlib.crc32(path.relative_to(folder).as_posix().encode()) % 3 == 0
        if part == "all" or is_held_out == (part == "held-out"):
            source, value = path.parts[-3], path.parts[-2].replace("blank", "")
            groups[source, kind_of(value)].append(Cell(path.read_bytes(), value))
    return dict(sorted(groups.items()))


def _with_margin(cell: Cell, rng: np.random.Generator) -> Cell:
    """As a scanner leaves on one to four sides."""
    picture = cell.open().convert("RGB")
    is_black = rng.permutation(4) < rng.integers(1, 5)
    left, top, right, bottom = (
        (is_black * rng.uniform(0.05, 0.3, 4) * min(picture.size)).astype(int).tolist()
    )
    ImageOps.expand(picture, (left, top, right, bottom)).save(file := io.BytesIO(), "PNG")
    return Cell(file.getvalue(), cell.value)


def _score_numbers(
    name: str,
    cells: list[Cell],
    reader: NumberReader,
    classifier: Classifier,
    peer: Recogniser | None,
) -> None:
    def hits(readings: list[Reading]) -> Array:
        return np.array(
            [is_right(each, cell.value) for each, cell in zip(readings, cells, strict=True)]
        )

    contents = [cell.content for cell in cells]
    readings = reader.read(contents)
    right, sure = hits(readings), np.array([reading.confidence > SURE for reading in readings])
    theirs = None
    if peer:
        texts = peer.read_numbers(map(Cell.open, cells))
        theirs = hits([Reading(text, 1, OK if text.strip(".,-") else BLANK) for text in texts])
    answered = classifier.classify(contents, strict=False).statuses == OK
    _print_row(name, right, theirs, sure, right[sure], answered)


def _score_digits(
    name: str, cells: list[Cell], classifier: Classifier, peer: Recogniser | None
) -> None:
    labels = np.array([int(cell.value) for cell in cells])
    answers = classifier.classify([cell.content for cell in cells], strict=False)
    right = answers.digits == labels
    theirs = peer.read_digits(map(Cell.open, cells)) == labels if peer else None
    _print_row(name, right, theirs, answers.statuses != OK, ~right & (answers.confidence > SURE))


def _print_row(name: str, first: Array, *others: Array | None) -> None:
    shares = (
        "|" if column is None or not len(column) else f"{column.mean():.1%} |"
        for column in (first, *others)
    )
    print(f"| {name} | {len(first):,} |", *shares, flush=True)


def _race(
    name: str, cells: list[Cell], ours: Callable[..., object], theirs: Callable[..., object]
) -> None:
    contents = [cell.content for cell in cells]
    entrants = {
        "list": lambda: ours(contents),
        "alone": lambda: list(map(ours, contents)),
        "peer": lambda: theirs(map(Cell.open, cells)),
    }
    together, alone, peer = (seconds / len(cells) for seconds in race(entrants).values())
    times = " | ".join(map(duration, (together, alone, peer)))
    print(f"| {name} | {times} | {peer / together:.1f}; {peer / alone:.1f} |", flush=True)


if __name__ == "__main__":
    parser = cli.Parser(prog="python -m benchmarks.real_pictures")
    add = parser.add_argument
    add("folder", type=Path, help="real pictures, as SOURCE/VALUE/FILE")
    add("--part", choices=("held-out", "rest", "all"), default="held-out")
    add("--model", help="a numbers bundle (default: the shipped one)")
    add("--margin", metavar="SOURCE", help="also score its digits with a scan's black margin")
    add("--time", metavar="SOURCE", nargs="*", default=[], help="time these against PP-OCR")
    sys.exit(cli.run(lambda: run(parser.parse_args())))
