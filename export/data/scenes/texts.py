"""What a scene says: a number, or text that must not be taken for one."""

import string

from .dice import Dice

# None of these is as like a digit as B, D, I, O, S, Z, b, g, l and q are.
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


def random_number(dice: Dice, length: int | None = None) -> str:
    """Digits and marks, as they are to be written."""
    length = length or dice.choices(range(1, len(_LENGTH_WEIGHTS) + 1), _LENGTH_WEIGHTS)[0]
    text = "".join(dice.choices(string.digits, k=length))
    if length == 1:
        text = "1" if dice.chance(0.06) else text  # The hardest to tell from a printed line.
        return dice.choices([text, f"-{text}", f"{text}.", f".{text}"], [93, 3, 3, 1])[0]
    if dice.chance(0.2):
        text = "1" + text[1:]
    if dice.chance(0.18):  # Round amounts, and other runs of one digit.
        run, digit = dice.randint(1, min(length - 1, 4)), dice.choice("0000001" + text)
        text = text[:-run] + digit * run
    mark, form = dice.choice("..,"), dice.random()
    if form < (0.36 if length > 2 else 0.2):
        decimals = min(dice.choice([1, 1, 2, 2, 3]), length - 1)
        text = text[:-decimals] + mark + text[-decimals:]
    elif form < 0.53 and length > 3:
        text = f"{int(text):,}".replace(",", dice.choice([mark, mark, mark, GAP]))
        if dice.chance(0.15):
            text += ("," if mark == "." else ".") + f"{dice.randrange(100):02}"
    elif form < 0.6 and length > 4:  # Dates and telephone numbers.
        step = dice.randint(2, 4)
        text = dice.choice("--. ").join(text[at : at + step] for at in range(0, length, step))
    if dice.chance(0.08):
        text = "-" + text
    return text + dice.choice(_ENDINGS) if dice.chance(0.09) else text


def label_of(number: str) -> str:
    """The right reading. An amount may end in a double dash, which counts as one."""
    return number.replace(GAP, "").replace("=", "-")


def random_text(dice: Dice, is_printed: bool) -> str:
    """A letter, a word, or a number with something else in it."""
    letter, form = dice.choice(_UNLIKE_IN_PRINT if is_printed else UNLIKE_A_DIGIT), dice.random()
    if form < 0.25:
        return letter
    if form < 0.48:
        word = dice.choices(string.ascii_lowercase * 3 + GAP * 8, k=dice.randint(1, 9))
        word.insert(dice.randint(0, len(word)), letter)
        text = "".join(word).strip()
        return dice.choice([text, text, text.upper(), text.capitalize()])
    number = random_number(dice, dice.randint(1, 6))
    if form < 0.64:
        return dice.choice(_WITH_UNITS if is_printed else _WITH_UNITS[2:7]).format(number)
    if form < 0.72 and len(number) > 1:  # A written stroke is a 1 as often as it is a slash.
        place = dice.randint(1, len(number) - 1)
        return number[:place] + dice.choice(_SEPARATORS if is_printed else ":") + number[place:]
    letter += dice.choice(LETTERS) if dice.chance(0.4) else ""
    place, gap = dice.choice([0, len(number), dice.randint(0, len(number))]), dice.choice(["", GAP])
    return gap.join([number[:place], letter, number[place:]]).strip()
