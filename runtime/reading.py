"""Turn the networks' probabilities into a `Reading`: a text, a blank or a refusal."""

from dataclasses import dataclass

from .contract import BLANK, BLANK_CAUSE, DIGITS, LONGEST_NUMBER, OK, UNUSABLE, Content, Status
from .number_engine import Observation

# The prior odds that a picture does not hold as many digits as the caller expects.
_ODDS_OF_A_SURPRISE = 0.05
_WITHOUT_MARKS = str.maketrans("", "", ".,-")
_CAUSES = {
    Content.TEXT: "shows letters or signs, not a number alone: crop the picture to the number",
    Content.SEVERAL: "shows several lines or numbers: crop the picture to one",
    Content.DOTS: (
        "shows scattered marks, not one number. If it is a mask, its grid is lost: it must be "
        "28×28, or enlarged by a whole factor with no smoothing and no margin"
    ),
}


@dataclass(frozen=True)
class Reading:
    """What `NumberReader.read` says of one picture.

    Attributes:
        text: Digits, points, commas and minus signs, as written. Empty unless the status is ok.
        confidence: The probability that the whole text, or the blank, is right, if a point and a
            comma count as the same. 0 if unusable.
        status: `"ok"`, `"blank"` or `"unusable"`.
        cause: Why there is no text, or None.
        box: The writing's left, top, right and bottom, in the pixels of the upright picture.
            None if there is no writing.
    """

    text: str
    confidence: float
    status: Status
    cause: str | None = None
    box: tuple[int, int, int, int] | None = None

    @property
    def was_seen(self) -> bool:
        """Whether the picture reached the model. False for a missing or damaged one."""
        return self.status != UNUSABLE or self.box is not None


def digits_of(text: str) -> str:
    """A text without its points, commas and minus signs."""
    return text.translate(_WITHOUT_MARKS)


def interpret(observation: Observation, length: int | None = None) -> Reading:
    """The likeliest of a number, a blank and anything else, given the count of digits if known."""
    texts, wrong_lengths, empty = _weigh(observation, length)
    objections = {cause: observation.contents[content] for content, cause in _CAUSES.items()}
    for found, chance in wrong_lengths.items():
        objections[f"shows {found} digit{'s' * (found != 1)}, not {length}"] = chance
    objection = sum(objections.values())
    number, blank = sum(texts.values()), observation.contents[Content.BLANK] + empty

    if blank >= max(number, objection) or observation.box is None:
        return Reading("", min(blank, 1.0), BLANK, BLANK_CAUSE)
    left, top, right, bottom = map(round, observation.box)
    box = left, top, right, bottom
    # An expected length favours a number over these objections, but does not favour a blank.
    if max(blank, objection * (_ODDS_OF_A_SURPRISE if length else 1)) >= number:
        return Reading("", 0.0, UNUSABLE, max(objections, key=objections.__getitem__), box)
    text, chance = _likeliest(texts)
    if len(text) > LONGEST_NUMBER:
        return Reading("", 0.0, UNUSABLE, f"shows over {LONGEST_NUMBER} characters, the limit", box)
    return Reading(text, min(chance / _evidence(wrong_lengths), 1.0), OK, None, box)


def digit_probabilities(observation: Observation) -> list[float]:
    """Each digit's probability, if one is expected. What doubt is left is spread evenly."""
    texts, wrong_lengths, _ = _weigh(observation, length=1)
    chances, evidence = [0.0] * DIGITS, _evidence(wrong_lengths)
    for text, chance in texts.items():
        chances[int(digits_of(text))] += chance / evidence
    doubt = max(1 - sum(chances), 1e-6) / DIGITS
    return [chance + doubt for chance in chances]


def _weigh(
    observation: Observation, length: int | None
) -> tuple[dict[str, float], dict[int, float], float]:
    """The probability of each text that fits the length, of each other length, and of no digit."""
    texts: dict[str, float] = {}
    wrong_lengths: dict[int, float] = {}
    for text, chance in observation.texts.items():
        chance *= observation.contents[Content.NUMBER]
        if (found := len(digits_of(text))) and length in (None, found):
            texts[text] = chance
        else:
            wrong_lengths[found] = wrong_lengths.get(found, 0) + chance
    return texts, wrong_lengths, wrong_lengths.pop(0, 0.0)


def _evidence(wrong_lengths: dict[int, float]) -> float:
    """The normalising constant of Bayes' rule, once the prior on the length is applied."""
    return 1 - (1 - _ODDS_OF_A_SURPRISE) * sum(wrong_lengths.values())


def _likeliest(texts: dict[str, float]) -> tuple[str, float]:
    """A handwritten point is often no different from a comma, so their probabilities are summed."""
    pools: dict[str, list[str]] = {}
    for text in texts:
        pools.setdefault(text.replace(",", "."), []).append(text)
    chance, pool = max((sum(texts[text] for text in pool), pool) for pool in pools.values())
    return max(pool, key=texts.__getitem__), chance
