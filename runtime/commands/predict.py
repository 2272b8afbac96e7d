"""`python -m runtime predict`."""

import sys
from argparse import Namespace
from contextlib import nullcontext

from ..classifier import Classifier
from ..console import FINDING, SUCCESS, UNUSABLE, note
from ..files import replacing
from ..kaggle import refuse_tainted
from ..preprocess import Array
from .answering import AnswerWriter
from .shared import set_up


def run(options: Namespace) -> int:
    classifier = set_up(options, options.files, [options.output, options.plot])
    suffix = options.output.suffix[1:].lower() if options.output else ""
    format_name = options.format or (suffix if suffix in ("csv", "jsonl") else "table")
    if format_name == "kaggle" and not options.allow_leak:
        refuse_tainted(classifier.bundle)
    if format_name in ("csv", "kaggle"):  # These have no place for it.
        note(f"Model: {classifier.bundle}")

    writer = AnswerWriter(classifier, format_name)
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
