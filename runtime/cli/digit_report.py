"""The report of `evaluate` for a digit classifier or a file of answers."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..contract import DIGITS
from ..manifest import AUTO
from ..scoring import Evaluation
from ..writing import printable
from .accuracy_text import describe_accuracy

_MOST_COUNTS_LISTED = 4
_HELD_OUT = {
    True: "yes, no image is a copy of one that the model learned from",
    False: "no, or not for certain",
    None: "not checked, since fingerprints cannot tell; `tenpixels audit` can",
}


@dataclass(frozen=True)
class DigitReport:
    """`model` names a bundle or a file of answers. `unusable` counts files that were not scored."""

    evaluation: Evaluation
    model: str
    source: str
    unusable: int

    def as_json(self) -> dict[str, Any]:
        evaluation = self.evaluation
        return {
            "model": self.model,
            "source": self.source,
            **evaluation.summary(),
            "unanswered": int(evaluation.unanswered.sum()),
            "unusable": self.unusable,
            "held_out": evaluation.is_held_out,
            "seen": evaluation.seen,
            "unseen_accuracy": evaluation.unseen.value if evaluation.unseen.total else None,
            "visible_pixels": evaluation.visible_pixels,
            "digits": [digit.value if digit.total else None for digit in evaluation.digits],
            "confusion": evaluation.confusion.tolist(),
        }

    def as_text(self) -> str:
        lines = [f"{name:<19}{printable(value)}" for name, value in self._headlines().items()]
        if len(self.evaluation.members) > 1:
            is_auto = self.evaluation.bundle and self.evaluation.bundle.manifest.kind == AUTO
            title = "Each model, on the images that it answered" if is_auto else "Each member alone"
            lines += [f"\n{title}", *self._member_lines()]
        lines += ["\nTrue digit (down) by answer (across)", *self._confusion_lines()]
        return "\n".join(lines)

    def plot(self, path: Path) -> None:
        from .plots.evaluation import plot_evaluation

        plot_evaluation(path, self.evaluation, self.model, self.source)

    def _headlines(self) -> dict[str, str]:
        evaluation = self.evaluation
        lines = {"Model" if evaluation.bundle else "Answers": self.model}
        lines["Images"] = f"{evaluation.accuracy.total:,} from {self.source}"
        if self.unusable:
            lines["Unusable"] = f"{self.unusable:,} more, named on stderr and not scored"
        if evaluation.unanswered.any():
            lines["Refused or blank"] = f"{evaluation.unanswered.sum():,}, counted as misses"
        lines["Visible pixels"] = _describe_counts(evaluation.visible_pixels)
        lines["Accuracy"] = describe_accuracy(evaluation.accuracy).strip()
        if evaluation.seen:
            lines["Seen in training"] = f"{evaluation.seen:,}, so that is no held-out score"
            if evaluation.unseen.total:
                unseen = describe_accuracy(evaluation.unseen).strip()
                lines["On unseen images"] = f"{unseen}, of {evaluation.unseen.total:,}"
        elif evaluation.bundle:
            lines["Held out"] = _HELD_OUT[evaluation.is_held_out]
        if evaluation.olympiad_points is not None:
            lines["Olympiad points"] = f"{evaluation.olympiad_points} of 100"
        if evaluation.reliability.counts.any():
            lines["Calibration error"] = f"{evaluation.reliability.error:.3f}"
        return lines

    def _member_lines(self) -> list[str]:
        lines = []
        for name, accuracy in self.evaluation.members.items():
            line = f"  {printable(name):<12}{describe_accuracy(accuracy)}"
            if accuracy.total < self.evaluation.accuracy.total:
                line += f"  used for {accuracy.total:,} images"
            lines.append(line)
        return lines

    def _confusion_lines(self) -> list[str]:
        confusion = self.evaluation.confusion
        width = max(len(str(confusion.max())) + 2, 4)
        lines = ["   " + "".join(f"{digit:{width}}" for digit in range(DIGITS)) + "  accuracy"]
        for digit, accuracy in enumerate(self.evaluation.digits):
            counts = "".join(f"{count or '.':>{width}}" for count in confusion[digit])
            share = f"{accuracy.value:8.1%}" if accuracy.total else ""
            lines.append(f"  {digit}{counts}  {share}")
        return lines


def _describe_counts(images_by_count: dict[int, int]) -> str:
    if len(images_by_count) <= _MOST_COUNTS_LISTED:
        return ", ".join(
            f"{pixels} (in {images:,} images)" for pixels, images in images_by_count.items()
        )
    total = sum(pixels * images for pixels, images in images_by_count.items())
    mean = total / sum(images_by_count.values())
    return f"{min(images_by_count)} to {max(images_by_count)}, {mean:.1f} on average"
