"""The report of `evaluate` for a model that reads numbers."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from ..files import File
from ..reading import Reading
from ..scoring import KEPT_MISTAKES, SURE, NumberEvaluation
from ..writing import printable
from .accuracy_text import describe_accuracy
from .thumbnails import Thumbnail


class _Mistake(NamedTuple):
    source: str
    value: str
    reading: Reading
    thumbnail: Thumbnail | None


@dataclass
class NumberReport:
    """An evaluation and its most confident mistakes. `unusable` counts undecodable files."""

    model: str
    source: str
    keeps_thumbnails: bool
    evaluation: NumberEvaluation = field(default_factory=NumberEvaluation)
    mistakes: list[_Mistake] = field(default_factory=list)
    unusable: int = 0

    def add(self, file: File, reading: Reading, value: str) -> None:
        if self.evaluation.add(reading, value):
            return
        place = sum(kept.reading.confidence >= reading.confidence for kept in self.mistakes)
        if place < KEPT_MISTAKES:
            thumbnail = Thumbnail.of(file) if self.keeps_thumbnails else None
            self.mistakes.insert(place, _Mistake(file.name, value, reading, thumbnail))
            del self.mistakes[KEPT_MISTAKES:]

    def plot(self, path: Path) -> None:
        from .plots.readings import plot_readings

        panels = [
            (f"{source} is {value or 'blank'}", thumbnail, reading)
            for source, value, reading, thumbnail in self.mistakes
            if thumbnail
        ]
        plot_readings(path, f"The most confident mistakes of {self.model}", panels)

    def as_json(self) -> dict[str, Any]:
        evaluation = self.evaluation
        accuracy, sure = evaluation.accuracy, evaluation.sure
        return {
            "model": self.model,
            "source": self.source,
            "images": accuracy.total,
            "accuracy": accuracy.value,
            "interval": [round(bound, 6) for bound in accuracy.interval],
            "exact_accuracy": evaluation.exact.value,
            "kinds": {
                kind: {"images": each.total, "accuracy": each.value}
                for kind, each in evaluation.kinds.items()
                if each.total
            },
            "sure": sure.total / accuracy.total,
            "sure_accuracy": sure.value if sure.total else None,
            "calibration_error": round(evaluation.reliability.error, 4),
            "unanswered": evaluation.unanswered,
            "unusable": self.unusable,
            "mistakes": [
                {"source": source, "value": value, **vars(reading)}
                for source, value, reading, _ in self.mistakes
            ],
        }

    def as_text(self) -> str:
        evaluation = self.evaluation
        total, sure = evaluation.accuracy.total, evaluation.sure
        facts = {"Model": self.model, "Pictures": f"{total:,} from {self.source}"}
        if self.unusable:
            facts["Unusable"] = f"{self.unusable:,} more, named on stderr and not scored"
        facts["Accuracy"] = describe_accuracy(evaluation.accuracy).strip()
        facts["Exact match"] = describe_accuracy(evaluation.exact).strip()
        facts["Refused or blank"] = f"{evaluation.unanswered:,} numbers, counted as misses"
        right = f", of which {sure.value:.1%} are right" if sure.total else ""
        facts[f"Over {SURE:.0%} sure"] = f"{sure.total / total:.1%}{right}"
        facts["Calibration error"] = f"{evaluation.reliability.error:.3f}"
        lines = [f"{name:<19}{printable(fact)}" for name, fact in facts.items()]
        lines.append("\nBy kind")
        for kind, each in evaluation.kinds.items():
            if each.total:
                lines.append(f"  {kind:<24}{describe_accuracy(each)}  of {each.total:,}")
        if self.mistakes:
            lines.append("\nThe most confident mistakes")
        for source, value, reading, _ in self.mistakes:
            told = f"{value or 'blank'} read as {reading.text or reading.status}"
            lines.append(f"  {told:<24}{reading.confidence:7.1%}  {printable(source)}")
        return "\n".join(lines)
