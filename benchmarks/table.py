"""`python -m benchmarks.table`: the published table's seven rows measured again, and the pen's."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import SVC
from tqdm import tqdm

from export.data import default_files
from export.data.datasets import Dataset
from export.models.ensemble.cnn.checkpoint import Checkpoint
from export.models.ensemble.cnn.network import Cnn
from export.models.ensemble.model import Ensemble, extract_features
from export.models.ensemble.networks import Trunk
from export.models.ensemble.recipe import MEMBERS, Recipe
from export.models.pen.solution_file import assemble_solution
from runtime import Classifier, cli
from runtime.contract import PIXELS, Digits
from runtime.manifest import Origin

from .workload import masks

PUBLISHED = {
    "RBF SVC on raw pixels": 36.7,
    "Multinomial naive Bayes on raw pixels": 40.9,
    "Density": 56.6,
    "CNN on the raw image": 19.3,
    "CNN on the 5×5 view": 44.9,
    "Feature SVC": 59.7,
    "Blend": 63.45,
}


def editorial_answers(cnn: Cnn, train: Dataset, validation: Dataset) -> dict[str, Digits]:
    """The answers of each method of `PUBLISHED`."""
    train.require_each_digit()
    known, unseen = (extract_features(Trunk(cnn), part.images) for part in (train, validation))
    ensemble = Ensemble.fit(cnn, train.images, known, train.labels, Recipe())
    blend, _, shares = ensemble.run(validation.images, unseen)
    members = dict(zip(MEMBERS, shares.argmax(axis=2).T, strict=True))
    raw_train, raw = train.images.reshape(-1, PIXELS), validation.images.reshape(-1, PIXELS)
    answers = [
        SVC(C=10).fit(raw_train, train.labels).predict(raw),
        MultinomialNB().fit(raw_train, train.labels).predict(raw),
        members["density"],
        cnn(torch.from_numpy(validation.images)).argmax(1).numpy(),
        members["cnn"],
        members["feature_svc"],
        blend.argmax(axis=1),
    ]
    return dict(zip(PUBLISHED, answers, strict=True))


def solution_answers(train: Dataset, validation: Dataset) -> Digits:
    """The answers of the file that `tenpixels solution` writes, run as the notebook runs it."""
    notebook: dict[str, Any] = {
        "train_imgs": torch.from_numpy(train.images).half(),
        "train_labels": torch.from_numpy(train.labels),
    }
    exec(assemble_solution(), notebook)
    answers = [notebook["solution"](image) for image in torch.from_numpy(validation.images).half()]
    notebook.clear()  # Its functions refer back to it, which would keep the drawings in memory.
    return np.array(answers)


def score_methods(
    cnn: Cnn, model: Classifier | None, train: Dataset, validation: Dataset
) -> dict[str, float]:
    """Each method's accuracy, in percent."""
    answers = editorial_answers(cnn, train, validation)
    answers["The pen: `tenpixels solution`"] = solution_answers(train, validation)
    if model:
        answers[f"The bundle `{model.bundle.name}`"] = model.predict(validation.images)
    return {
        method: 100 * float(np.mean(digits == validation.labels))
        for method, digits in answers.items()
    }


def draws(count: int) -> Iterator[tuple[Dataset, Dataset]]:
    """500 masks of MNIST train to fit on, and 2,000 of MNIST test to score on."""
    for seed in tqdm(range(1, count + 1), "Draws", disable=None):
        train, validation = masks("train", 500, seed), masks("test", 2000, seed)
        yield (
            Dataset(*train, "train", Origin.MNIST_TRAIN),
            Dataset(*validation, "test", Origin.MNIST_TEST),
        )


def run(options: Namespace) -> int:
    folder = options.data or default_files.default_folder()
    cnn = Checkpoint.of(folder / default_files.CHECKPOINT).cnn
    model = Classifier(options.model) if options.model else None
    if options.data:
        files = (
            Dataset.read(folder / name) for name in (default_files.TRAIN, default_files.VALIDATION)
        )
        title, results = str(folder), [score_methods(cnn, model, *files)]
    else:
        title = f"Our CNN and masks, {options.draws} draws"
        results = [score_methods(cnn, model, *pair) for pair in draws(options.draws)]
    print(f"| Method | Published, official files | {title} |\n|---|--:|--:|")
    for method in results[0]:
        scores = np.array([result[method] for result in results])
        spread = "" if options.data else f" ± {scores.std(ddof=1):.2f}"
        print(f"| {method} | {PUBLISHED.get(method, '')} | {scores.mean():.2f}{spread} |")
    return cli.SUCCESS


if __name__ == "__main__":
    parser = cli.Parser(prog="python -m benchmarks.table", description=__doc__)
    parser.add_argument(
        "--data", type=Path, metavar="DIR", help="a folder in the olympiad's layout"
    )
    parser.add_argument("--model", metavar="DIR", help="also score this bundle, as it is")
    parser.add_argument("--draws", type=cli.whole_number(2), default=10, help="default: 10")
    sys.exit(cli.run(lambda: run(parser.parse_args())))
