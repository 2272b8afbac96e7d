"""`tenpixels predict`."""

import io
import sys
from argparse import ArgumentParser, Namespace
from typing import IO

from ...classifier import Classifier
from ...contract import Array
from ...prediction import Prediction
from ...writing import check_outputs
from ..console import FINDING, SUCCESS, UNUSABLE, is_closed_pipe
from ..options import (
    FILE_HELP,
    add_model_options,
    add_output_options,
    add_plot_option,
    open_classifier,
    open_output,
    output_format,
)
from ..prediction_formats import PREDICTION_FORMATS
from ..prediction_writer import PredictionWriter

SUMMARY = "predict the digit in each image"
EXTRA = "cli"


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help=FILE_HELP)
    add_output_options(parser, PREDICTION_FORMATS)
    add("--allow-leak", action="store_true", help="allow --format kaggle for training images")
    add_plot_option(parser, "the first images, their probabilities and the members' shares")
    add_model_options(parser)


def run(options: Namespace) -> int:
    classifier = open_classifier(options)
    check_outputs([options.output, options.plot], [*options.files, *classifier.bundle.files])
    format_name = output_format(options, str(classifier.bundle))
    with open_output(options) as out:
        writer = _write(options, classifier, format_name, out)
        if not writer.rows:
            sys.exit(UNUSABLE)  # The errors are printed. Raising discards the output file.
    _plot(options, classifier, writer.first_images)
    return FINDING if writer.errors else SUCCESS


def _write(
    options: Namespace, classifier: Classifier, format_name: str, out: IO[bytes]
) -> PredictionWriter:
    is_submission, overlap = format_name == "kaggle", None
    if is_submission and not options.allow_leak:
        from ...scoring import Overlap  # Imported late, so that other formats start faster.
        from ..kaggle_leak_check import refuse_leaked_submission

        overlap = Overlap(classifier.bundle, options.scale)
    submission = io.BytesIO()  # Buffered until every row and the leak check have passed.
    writer = PredictionWriter(
        classifier, format_name, submission if is_submission else out, overlap
    )
    try:
        writer.write_all(options.files, options.split)
        if overlap:
            refuse_leaked_submission(classifier.bundle, overlap)
        out.write(submission.getvalue())
    except OSError as error:
        if is_closed_pipe(error):  # After `| head`, the plot is still wanted.
            _plot(options, classifier, writer.first_images)
        raise
    return writer


def _plot(
    options: Namespace, classifier: Classifier, images: list[tuple[str, Array, Prediction]]
) -> None:
    if options.plot and images:
        from ..plots.predictions import plot_predictions

        plot_predictions(options.plot, str(classifier.bundle), images)
