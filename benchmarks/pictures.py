"""`python -m benchmarks.pictures [FOLDER]`: how well pictures of digits are read, and how fast."""

import sys
import time
from argparse import Namespace
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image
from sklearn.datasets import load_digits

from runtime import Classifier, cli
from runtime.contract import NO_DIGIT, SIDE, Array
from runtime.pictures import read_digits
from runtime.preprocess import to_bytes
from runtime.readers import File

from . import scenes
from .measuring import duration, race
from .ocr import Recogniser, find_recogniser
from .workload import mnist

Pictures = Sequence[File | Image.Image]

_SURE = 0.9
_GENERATED, _EMPTY, _TIMED = 500, 200, 200
_SCENES: dict[str, scenes.Scene] = {
    "In a whole or partial box, tilted up to 3°": scenes.in_box,
    "The same, so large that it may touch the box": scenes.touching_box,
    "On ruled or squared paper, in shadow": scenes.in_notebook,
    "On plain paper, in shadow": scenes.in_shadow,
    "Cropped to its ink, in any two colours": scenes.cropped,
}
_EMPTY_SCENES: dict[str, scenes.Scene] = {
    "Boxes": scenes.in_box,
    "Ruled or squared paper, in shadow": scenes.in_notebook,
    "Plain paper, in shadow": scenes.in_shadow,
}
_UNLIKE_A_DIGIT = "ACEFHKMNPRUVWXYacdefhkmnpruvwxy#%*+=<>@&"


def run(options: Namespace) -> int:
    classifier = Classifier(options.model, scale=255, threads=1)
    digits, peer = mnist("test"), find_recogniser()
    images = to_bytes(digits.images[:_GENERATED]).reshape(-1, SIDE, SIDE)
    rng = np.random.default_rng(1)

    print(f"| {classifier.bundle} | Pictures | Right | Refused or blank | Wrong, over 90% sure |")
    print("|---|--:|--:|--:|--:|")
    real = dict(_real_sources(options.folder)) if options.folder else {}
    answers = [_score(name, classifier, *source) for name, source in real.items()]
    if answers:
        _print_score("All real pictures", *map(np.concatenate, zip(*answers, strict=True)))
    small = load_digits()
    levels = np.rint(small.images * 255 / 16).astype(np.uint8)
    _score("scikit-learn's 8×8 digits", classifier, [*map(Image.fromarray, levels)], small.target)
    for name, scene in _SCENES.items():
        pictures = [scene(image, rng) for image in images]
        _score(name, classifier, pictures, digits.labels[:_GENERATED])

    print("\n| No digit | Pictures | Blank | Over 90% sure of a digit |\n|---|--:|--:|--:|")
    for name, scene in _EMPTY_SCENES.items():
        _score_no_digit(name, classifier, [scene(images[0] * 0, rng) for _ in range(_EMPTY)])
    symbols = [picture for symbol in _UNLIKE_A_DIGIT for picture in scenes.typeset(symbol)]
    _score_no_digit("Letters and symbols unlike a digit", classifier, symbols)

    if peer:
        _race_whole_digits(classifier, peer, images[:_TIMED])
        if real:
            _race_real_pictures(classifier, peer, list(real.values()))
    return cli.SUCCESS


def _real_sources(folder: Path) -> Iterator[tuple[str, tuple[list[File], Array]]]:
    for source in sorted(folder.iterdir()):
        if paths := sorted(source.glob("[0-9]/*")):
            files = [File.at(str(path), path.parts[-2:]) for path in paths]
            yield source.name, (files, np.array([int(path.parent.name) for path in paths]))


def _answer(classifier: Classifier, pictures: Pictures) -> tuple[Array, Array, Array]:
    """Each picture's digit or `NO_DIGIT`, its confidence, and whether it was found blank."""
    images, faults = read_digits(pictures)
    inked = images.any(axis=(1, 2))
    digits, confidence = np.full(len(images), NO_DIGIT), np.zeros(len(images))
    if inked.any():
        prediction = classifier.classify(images[inked], strict=False)
        digits[inked], confidence[inked] = prediction.digits, prediction.confidence
    return digits, confidence, np.asarray(~inked & ~np.isin(range(len(images)), list(faults)))


def _score(
    name: str, classifier: Classifier, pictures: Pictures, labels: Array
) -> tuple[Array, Array, Array]:
    digits, confidence, _ = _answer(classifier, pictures)
    _print_score(name, digits, confidence, labels)
    return digits, confidence, labels


def _print_score(name: str, digits: Array, confidence: Array, labels: Array) -> None:
    right = digits == labels
    _print_shares(name, right, digits == NO_DIGIT, ~right & (confidence > _SURE))


def _score_no_digit(name: str, classifier: Classifier, pictures: Pictures) -> None:
    _, confidence, is_blank = _answer(classifier, pictures)
    _print_shares(name, is_blank, confidence > _SURE)


def _print_shares(name: str, *columns: Array) -> None:
    shares = (f"{column.mean():.1%} |" for column in columns)
    print(f"| {name} | {len(columns[0]):,} |", *shares, flush=True)


def _race_whole_digits(classifier: Classifier, peer: Recogniser, images: Array) -> None:
    pictures = [Image.fromarray(255 - image) for image in images]
    entrants = {"ours": partial(classifier.predict, images), "peer": partial(peer.read, pictures)}
    ours, theirs = (seconds / len(images) for seconds in race(entrants, rounds=3).values())
    print(
        f"\nWhole digits at 28×28, on one thread: {duration(ours)} each, against "
        f"{duration(theirs)} for PP-OCR's recogniser ({theirs / ours:.0f} times as fast)."
    )


def _race_real_pictures(
    classifier: Classifier, peer: Recogniser, sources: list[tuple[list[File], Array]]
) -> None:
    files = [file for files, _ in sources for file in files]
    labels = np.concatenate([labels for _, labels in sources])
    start = time.perf_counter()
    _answer(classifier, files)
    middle = time.perf_counter()
    digits = peer.read(Image.open(file.name) for file in files)
    ours, theirs = (middle - start) / len(files), (time.perf_counter() - middle) / len(files)
    print(
        f"Real pictures, from file to digit: {duration(ours)} each, against {duration(theirs)} "
        f"for PP-OCR's recogniser, which gets {np.mean(digits == labels):.1%} right."
    )


if __name__ == "__main__":
    parser = cli.Parser(prog="python -m benchmarks.pictures")
    parser.add_argument("folder", nargs="?", type=Path, help="real pictures, as SOURCE/DIGIT/FILE")
    parser.add_argument("--model", default="auto", help="a shipped model or a bundle's folder")
    sys.exit(cli.run(lambda: run(parser.parse_args())))
