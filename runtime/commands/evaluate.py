"""`python -m runtime evaluate`."""

import json
from argparse import Namespace
from typing import Any

from ..console import SUCCESS, printable
from ..evaluation import Evaluation, note_if_not_held_out
from ..preprocess import DIGITS
from ..progress import Progress
from .shared import classify_file, set_up


def run(options: Namespace) -> int:
    classifier = set_up(options, [options.file], [options.plot])
    evaluation = Evaluation(classifier.bundle)
    with Progress() as progress:
        for examples, prediction in classify_file(classifier, options.file, options.split):
            evaluation.add(examples.images, examples.require_labels(), prediction)
            progress.advance(len(examples))
    note_if_not_held_out(classifier.bundle, examples.origin)
    if options.json:
        print(json.dumps(_as_json(evaluation, examples.source)))
    else:
        print(_as_text(evaluation, examples.source))
    if options.plot:
        from ..plots.evaluation import plot_evaluation

        plot_evaluation(options.plot, evaluation, examples.source)
    return SUCCESS


def _as_json(evaluation: Evaluation, source: str) -> dict[str, Any]:
    return {
        "model": str(evaluation.bundle),
        "source": source,
        **evaluation.summary(),
        "visible_pixels": evaluation.visible_pixels,
        "digits": [digit.value if digit.total else None for digit in evaluation.digits],
        "confusion": evaluation.confusion.tolist(),
    }


def _as_text(evaluation: Evaluation, source: str) -> str:
    points = evaluation.olympiad_points
    width = max(len(str(evaluation.confusion.max())) + 2, 4)
    lines = [
        f"Model              {evaluation.bundle}",
        f"Images             {evaluation.accuracy.total:,} from {printable(source)}",
        f"Visible pixels     {_describe_counts(evaluation.visible_pixels)}",
        f"Accuracy           {str(evaluation.accuracy).strip()}",
        *([] if points is None else [f"Olympiad points    {points} of 100"]),
        f"Calibration error  {evaluation.reliability.error:.3f}",
        *(["\nEach member alone", *evaluation.member_lines()] * (len(evaluation.members) > 1)),
        "\nTrue digit (down) by answer (across)",
        "   " + "".join(f"{digit:{width}}" for digit in range(DIGITS)) + "  accuracy",
    ]
    for digit, accuracy in enumerate(evaluation.digits):
        counts = "".join(f"{count or '.':>{width}}" for count in evaluation.confusion[digit])
        lines.append(f"  {digit}{counts}  " + (f"{accuracy.value:8.1%}" if accuracy.total else ""))
    return "\n".join(lines)


def _describe_counts(images_by_count: dict[int, int]) -> str:
    if len(images_by_count) <= 4:
        return ", ".join(
            f"{pixels} (in {images:,} images)" for pixels, images in images_by_count.items()
        )
    total = sum(pixels * images for pixels, images in images_by_count.items())
    mean = total / sum(images_by_count.values())
    return f"{min(images_by_count)} to {max(images_by_count)}, {mean:.1f} on average"
