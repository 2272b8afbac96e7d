"""`tenpixels evaluate`."""

import json
import sys
from argparse import ArgumentParser, Namespace

import numpy as np

from ...errors import InputError
from ...readers import blaming, read_answers, stream
from ...scoring import Evaluation, Overlap
from ..classifying import classify_chunk
from ..console import FINDING, SUCCESS, UNUSABLE, note, report_error
from ..guarding import check_outputs
from ..options import (
    FILE_HELP,
    add_json_option,
    add_model_options,
    add_plot_option,
    open_classifier,
)
from ..progress import Progress
from ..report import Report

SUMMARY = "score a model, or anyone's answers, on labelled images"
EXTRA = "cli"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help=FILE_HELP)
    parser.add_argument("--answers", metavar="F.csv", help="score these in place of a model's")
    add_json_option(parser)
    add_plot_option(parser, "the confusion matrix, reliability and the surest mistakes")
    add_model_options(parser)


def run(options: Namespace) -> int:
    report = _score_answers(options) if options.answers else _score_model(options)
    print(json.dumps(report.as_json()) if options.json else report.as_text())
    if options.plot:
        from ..plots.evaluation import plot_evaluation

        plot_evaluation(options.plot, report.evaluation, report.model, report.source)
    return FINDING if report.unusable else SUCCESS


def _score_model(options: Namespace) -> Report:
    classifier = open_classifier(options)
    bundle = classifier.bundle
    check_outputs([options.plot], [options.file, *bundle.files])
    evaluation, overlap, unusable = Evaluation(bundle), Overlap(bundle, options.scale), 0
    with Progress() as progress:
        for chunk in stream(options.file, options.split, strict=False, threads=options.threads):
            labels, classified = chunk.require_labels(), classify_chunk(classifier, chunk)
            for error in classified.errors:
                progress.clear()
                report_error(error)
            unusable += len(classified.errors)
            usable = classified.usable
            evaluation.add(
                chunk.images[usable],
                labels[usable],
                classified.prediction,
                seen=overlap.add(chunk)[usable],
                rows=chunk.first_row + usable,
            )
            progress.advance(len(chunk))
    if not evaluation.accuracy.total:
        sys.exit(UNUSABLE)  # Each cause is reported already.
    if overlap.objection:
        note(f"This is no held-out score: {overlap.objection}")
    evaluation.novelty = overlap.novelty
    return Report(evaluation, str(bundle), chunk.source, unusable)


def _score_answers(options: Namespace) -> Report:
    if options.model or options.provider:
        raise InputError("--answers are scored as they are, with no --model or --provider")
    check_outputs([options.plot], [options.file, options.answers])
    answers, evaluation, images = read_answers(options.answers), Evaluation(), 0
    for chunk in stream(options.file, options.split, threads=options.threads):
        labels, rows = chunk.require_labels(), images + np.arange(len(chunk))
        images += len(chunk)
        if answers.pictures and any(chunk.files):
            with blaming(options.answers):
                rows = answers.rows_for(chunk.files)
        if images <= len(answers.digits):
            confidence = None if answers.confidence is None else answers.confidence[rows]
            evaluation.add_answers(chunk.images, labels, answers.digits[rows], confidence)
    if images != len(answers.digits):
        cause = f"has {len(answers.digits):,} answers, but {chunk.source} has {images:,} images"
        if len(answers.digits) == images + 1 and answers.digits[0] == 0:
            cause += ". Its first line, 0, may be pandas' header: write it with header=False"
        raise InputError(f"{options.answers}: {cause}")
    return Report(evaluation, options.answers, chunk.source, unusable=0)
