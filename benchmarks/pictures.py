"""`python -m benchmarks.pictures`: how well the default reads generated pictures of one digit."""

import sys
from argparse import Namespace
from collections.abc import Sequence

import numpy as np
from PIL import Image
from sklearn.datasets import load_digits

from runtime import Classifier, cli
from runtime.contract import BLANK, NO_DIGIT, SIDE, Array
from runtime.preprocess import to_bytes
from runtime.scoring import SURE

from . import scenes
from .workload import mnist

_GENERATED, _EMPTY = 500, 200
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
    digits = mnist("test")
    images = to_bytes(digits.images[:_GENERATED]).reshape(-1, SIDE, SIDE)
    rng = np.random.default_rng(1)

    print(f"| {classifier.bundle} | Pictures | Right | Refused or blank | Wrong, over 90% sure |")
    print("|---|--:|--:|--:|--:|")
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
    return cli.SUCCESS


def _score(
    name: str, classifier: Classifier, pictures: Sequence[Image.Image], labels: Array
) -> None:
    answers = classifier.classify(pictures, strict=False)
    right = answers.digits == labels
    _print_shares(name, right, answers.digits == NO_DIGIT, ~right & (answers.confidence > SURE))


def _score_no_digit(name: str, classifier: Classifier, pictures: Sequence[Image.Image]) -> None:
    answers = classifier.classify(pictures, strict=False)
    _print_shares(name, answers.statuses == BLANK, answers.confidence > SURE)


def _print_shares(name: str, *columns: Array) -> None:
    shares = (f"{column.mean():.1%} |" for column in columns)
    print(f"| {name} | {len(columns[0]):,} |", *shares, flush=True)


if __name__ == "__main__":
    parser = cli.Parser(prog="python -m benchmarks.pictures")
    parser.add_argument("--model", default="auto", help="a shipped model or a bundle's folder")
    sys.exit(cli.run(lambda: run(parser.parse_args())))
