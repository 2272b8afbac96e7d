"""Random texts for scenes: numbers, and other text that must not be read as a number."""

import string

from .rng import Rng

# Leaves out letters that look like digits, such as B, D, I, O, S, Z, b, g, l and q.
UNLIKE_A_DIGIT = "ACEFHKLMNPRTUVWXYacdefhkmnprtuvwxy#%&*+?@<>£€"
LETTERS = string.ascii_letters
_UNLIKE_IN_PRINT = UNLIKE_A_DIGIT + "BDGJQSZbgjqsz$"
_SEPARATORS = ":/"
_WITH_UNITS = [
    "${}",
    "${}",
    "£{}",
    "€{}",
    "{} €",
    "{}%",
    "{}%",
    "{}°",
    "({})",
    "#{}",
    "+{}",
    "{} kg",
]
SIGNS = _UNLIKE_IN_PRINT + _SEPARATORS + "()°"
GAP = " "

# How often a number has 1, 2, 3 and more digits.
_LENGTH_WEIGHTS = [34, 17, 14, 10, 8, 5, 2.5, 2, 1.5, 2, *[0.5] * 4, *[0.25] * 6]
_ENDINGS = [".", ".", ".", ",", "-", "-", ".-", "=", ".="]


def random_number(rng: Rng, length: int | None = None) -> str:
    """Digits and punctuation, as they are drawn. `label_of` gives the label."""
    length = length or rng.choices(range(1, len(_LENGTH_WEIGHTS) + 1), _LENGTH_WEIGHTS)[0]
    text = "".join(rng.choices(string.digits, k=length))
    if length == 1:
        text = "1" if rng.chance(0.06) else text  # The hardest to tell from a printed line.
        return rng.choices([text, f"-{text}", f"{text}.", f".{text}"], [93, 3, 3, 1])[0]
    if rng.chance(0.2):
        text = "1" + text[1:]
    if rng.chance(0.18):  # Round amounts, and other runs of one digit.
        run, digit = rng.randint(1, min(length - 1, 4)), rng.choice("0000001" + text)
        text = text[:-run] + digit * run
    mark, form = rng.choice("..,"), rng.random()
    if form < (0.36 if length > 2 else 0.2):
        decimals = min(rng.choice([1, 1, 2, 2, 3]), length - 1)
        text = text[:-decimals] + mark + text[-decimals:]
    elif form < 0.53 and length > 3:
        text = f"{int(text):,}".replace(",", rng.choice([mark, mark, mark, GAP]))
        if rng.chance(0.15):
            text += ("," if mark == "." else ".") + f"{rng.randrange(100):02}"
    elif form < 0.6 and length > 4:  # Dates and telephone numbers.
        step = rng.randint(2, 4)
        text = rng.choice("--. ").join(text[at : at + step] for at in range(0, length, step))
    if rng.chance(0.08):
        text = "-" + text
    return text + rng.choice(_ENDINGS) if rng.chance(0.09) else text


def label_of(number: str) -> str:
    """A number's label: with no spaces, and one dash for the double dash that may end an amount."""
    return number.replace(GAP, "").replace("=", "-")


def random_text(rng: Rng, is_printed: bool) -> str:
    """A letter, a word, or a number with something else in it."""
    letter, form = rng.choice(_UNLIKE_IN_PRINT if is_printed else UNLIKE_A_DIGIT), rng.random()
    if form < 0.25:
        return letter
    if form < 0.48:
        word = rng.choices(string.ascii_lowercase * 3 + GAP * 8, k=rng.randint(1, 9))
        word.insert(rng.randint(0, len(word)), letter)
        text = "".join(word).strip()
        return rng.choice([text, text, text.upper(), text.capitalize()])
    number = random_number(rng, rng.randint(1, 6))
    if form < 0.64:
        return rng.choice(_WITH_UNITS if is_printed else _WITH_UNITS[2:7]).format(number)
    if form < 0.72 and len(number) > 1:  # No handwritten slash, which looks like a 1.
        place = rng.randint(1, len(number) - 1)
        return number[:place] + rng.choice(_SEPARATORS if is_printed else ":") + number[place:]
    letter += rng.choice(LETTERS) if rng.chance(0.4) else ""
    place, gap = rng.choice([0, len(number), rng.randint(0, len(number))]), rng.choice(["", GAP])
    return gap.join([number[:place], letter, number[place:]]).strip()
