"""Train the digits model, and make a verified and scored bundle of it."""

import os

from runtime import Classifier
from runtime.readers import SourceName

from ...data.fonts import find_fonts
from ...data.inputs import Data
from ...data.whole_digits import load_whole_digits
from ...publishing import Folder, check_destination
from ..cli_defaults import DIGITS_EPOCHS
from ..training.train_grid_model import train_grid_model
from .recipe import DigitsRecipe


def train_digits(
    train: Data = None,
    *,
    out: Folder | None = None,
    fonts: str | os.PathLike[str] | None = None,
    epochs: int = DIGITS_EPOCHS,
    seed: int = 0,
    hold_out: int | None = None,
    mnist: SourceName | None = None,
    split: str | None = None,
    scale: int | None = None,
) -> Classifier:
    """Train the digits model on whole digits, with the pen's, printed ones and degradations.

    Args:
        train: A path, or `(images, labels)`. It learns from no other real digit.
            Default: MNIST train.
        out: The bundle's folder. Progress is kept beside it, so the same call carries on after an
            interruption. Without it, nothing is written.
        fonts: A folder with TrueType or OpenType fonts, to learn from besides matplotlib's.
        epochs: How many times it sees each digit, warped and degraded afresh.
        seed: The same seed gives the same weights on one machine.
        hold_out: How many digits to keep back and score on. Default: a test split, if there is one.
        mnist: A folder with MNIST's IDX files, in place of the download.
        split: The split of `train`. Default: its only one, or `train`.
        scale: 1 or 255, to state the images' range.

    Returns:
        The new model. `bundle.manifest["measured"]` has its accuracy, if it was scored.

    Raises:
        InputError: An argument or an image cannot be used, or `out` holds something else.
        CheckError: The graph disagrees with torch. Nothing is written.
    """
    font_files = find_fonts(None) + ([] if fonts is None else find_fonts(fonts))
    recipe = DigitsRecipe(epochs, seed, fonts=tuple(font_files))
    check_destination(out, {"kind": recipe.kind})
    digits, test = load_whole_digits(train, mnist, split, scale, hold_out)
    return Classifier(train_grid_model(recipe, digits, test, out), scale=scale)
