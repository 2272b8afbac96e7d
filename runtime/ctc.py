"""Decode the output of a network that was trained with connectionist temporal classification."""

from .contract import CHARACTERS, Floats

_NEGLIGIBLE = 2e-3  # A path that is this much less likely than the likeliest is dropped.
_BEAM_WIDTH = 32


def likely_texts(steps: Floats) -> dict[str, float]:
    """The likeliest texts and their probabilities, by prefix beam search.

    `steps` has a row of probabilities for each step: of CTC's blank, then of each character.
    """
    choices: list[list[tuple[str, float]]] = [[] for _ in range(len(steps))]
    rows, columns = (steps[:, 1:] > _NEGLIGIBLE).nonzero()
    for row, column in zip(rows.tolist(), columns.tolist(), strict=True):
        choices[row].append((CHARACTERS[column], steps.item(row, column + 1)))

    # Each prefix's probability over the paths that end in a blank (closed) or a character (open).
    closed: dict[str, float] = {"": 1.0}
    open_: dict[str, float] = {}
    for blank, characters in zip(steps[:, 0].tolist(), choices, strict=True):
        totals = _added(closed, open_)
        floor = max(totals.values(), default=0) * _NEGLIGIBLE
        if len(totals) > _BEAM_WIDTH:
            totals = dict(sorted(totals.items(), key=lambda entry: -entry[1])[:_BEAM_WIDTH])
        grown: dict[str, float] = {}
        for character, chance in characters:
            for text, total in totals.items():
                if total * chance < floor:
                    continue
                if text[-1:] == character:  # With no blank between, it is the same character.
                    grown[text] = grown.get(text, 0) + open_.get(text, 0) * chance
                    total = closed.get(text, 0)
                longer = text + character
                grown[longer] = grown.get(longer, 0) + total * chance
        closed = {text: total * blank for text, total in totals.items() if total * blank >= floor}
        open_ = grown
    return _added(closed, open_)


def _added(first: dict[str, float], second: dict[str, float]) -> dict[str, float]:
    totals = first.copy()
    for text, chance in second.items():
        totals[text] = totals.get(text, 0) + chance
    return totals
