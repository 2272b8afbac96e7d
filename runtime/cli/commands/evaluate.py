"""`tenpixels evaluate`."""

import json
from argparse import ArgumentParser, Namespace

import numpy as np

from ...bundle import Bundle, load_bundle
from ...errors import InputError
from ...files import blaming
from ...manifest import NUMBERS
from ...number_reader import NumberReader
from ...readers import stream, stream_cells
from ...readers.answer_files import read_answers
from ...scoring import Evaluation, Overlap
from ...writing import check_outputs
from ..chunk_classification import classify_chunk
from ..console import FINDING, SUCCESS, UNUSABLE, note
from ..digit_report import DigitReport
from ..number_report import NumberReport
from ..options import (
    FILE_HELP,
    add_json_option,
    add_model_options,
    add_plot_option,
    open_classifier,
)
from ..progress import Progress

SUMMARY = "score a model, or a file of answers, on labelled images"
EXTRA = "cli"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file",
        metavar="FILE",
        help=f"{FILE_HELP}. For numbers: subfolders named by value, or a CSV of file and value",
    )
    parser.add_argument("--answers", metavar="F.csv", help="score this file instead of a model")
    add_json_option(parser)
    add_plot_option(parser, "the confusion matrix, calibration and the most confident mistakes")
    add_model_options(parser)


def run(options: Namespace) -> int:
    bundle = None if options.answers else load_bundle(options.model)
    report: DigitReport | NumberReport
    if bundle is None:
        report = _score_answers(options)
    elif bundle.manifest.kind == NUMBERS:
        report = _score_number_reader(bundle, options)
    else:
        report = _score_classifier(bundle, options)
    if not report.evaluation.accuracy.total:
        return UNUSABLE  # Every picture failed, and each error has been printed.
    print(json.dumps(report.as_json()) if options.json else report.as_text())
    if options.plot:
        report.plot(options.plot)
    return FINDING if report.unusable else SUCCESS


def _score_number_reader(bundle: Bundle, options: Namespace) -> NumberReport:
    reader = NumberReader(bundle, threads=options.threads, providers=options.provider)
    report = NumberReport(str(bundle), options.file, keeps_thumbnails=bool(options.plot))
    with Progress() as progress:
        for files, values in stream_cells(options.file, options.split):
            check_outputs([options.plot], [*bundle.files, *(file.path for file in files)])
            for file, reading, value in zip(files, reader.read(files), values, strict=True):
                if reading.was_seen:
                    report.add(file, reading, value)
                else:
                    progress.report_error(InputError(f"{file.name}: {reading.cause}"))
                    report.unusable += 1
            progress.advance(len(files))
    return report


def _score_classifier(bundle: Bundle, options: Namespace) -> DigitReport:
    classifier = open_classifier(options, bundle)
    check_outputs([options.plot], [options.file, *bundle.files])
    evaluation, overlap, unusable = Evaluation(bundle), Overlap(bundle, options.scale), 0
    with Progress() as progress:
        for chunk in stream(options.file, options.split, strict=False, threads=options.threads):
            labels, classified = chunk.require_labels(), classify_chunk(classifier, chunk)
            for error in classified.errors:
                progress.report_error(error)
            unusable += len(classified.errors) - len(classified.missed)
            evaluation.add_unanswered(labels[classified.missed])
            usable = classified.usable
            evaluation.add(
                chunk.images[usable],
                labels[usable],
                classified.prediction,
                seen=overlap.add(chunk)[usable],
                rows=chunk.first_row + usable,
            )
            progress.advance(len(chunk))
    if overlap.objection:
        note(f"This is no held-out score: {overlap.objection}")
    evaluation.novelty = overlap.novelty
    return DigitReport(evaluation, str(bundle), chunk.source, unusable)


def _score_answers(options: Namespace) -> DigitReport:
    if options.model or options.provider:
        raise InputError("--answers are scored as they are, with no --model or --provider")
    check_outputs([options.plot], [options.file, options.answers])
    answers, evaluation, images = read_answers(options.answers), Evaluation(), 0
    truth = []
    for chunk in stream(options.file, options.split, strict=False, threads=options.threads):
        if chunk.unread:  # Only unreadable files matter here, not the model's refusals.
            raise chunk.error_at(first := min(chunk.unread), chunk.faults[first])
        labels, rows = chunk.require_labels(), images + np.arange(len(chunk))
        images += len(chunk)
        truth.append(labels)
        if answers.pictures and any(chunk.files):
            with blaming(options.answers):
                rows = answers.rows_for(chunk.files)
        if images <= len(answers.digits):
            confidence = None if answers.confidence is None else answers.confidence[rows]
            evaluation.add_answers(chunk.images, labels, answers.digits[rows], confidence)
    if images != len(answers.digits):
        cause = f"has {len(answers.digits):,} answers, but {chunk.source} has {images:,} images"
        if len(answers.digits) == images + 1 and answers.may_have_a_header:
            cause += ". Its first line may be pandas' header: write it with header=False"
        raise InputError(f"{options.answers}: {cause}")
    if answers.scores_higher_with_a_header(np.concatenate(truth)):
        raise InputError(
            f"{options.answers}: its first line may be an answer, or pandas' header with one "
            "answer missing below it, and the two grade differently. If it is an answer, put a "
            "header such as label above it"
        )
    return DigitReport(evaluation, options.answers, chunk.source, unusable=0)
