"""What `predict` and `evaluate` share: a classifier from options, run over a file's chunks."""

from argparse import Namespace
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..classifier import Classifier, Prediction
from ..errors import ImageError
from ..files import check_outputs
from ..readers import Examples, stream


def set_up(options: Namespace, sources: Iterable[str], outputs: list[Path | None]) -> Classifier:
    """The classifier, once it is sure that no output would replace a source or the model."""
    classifier = Classifier(
        options.model, threads=options.threads, providers=options.provider, scale=options.scale
    )
    check_outputs(outputs, [*sources, *classifier.bundle.files])
    return classifier


def classify_file(
    classifier: Classifier, source: str, split: str | None
) -> Iterator[tuple[Examples, Prediction]]:
    for examples in stream(source, split):
        try:
            prediction = classifier.classify(examples.images)
        except ImageError as error:
            raise examples.locate(error) from error
        yield examples, prediction
