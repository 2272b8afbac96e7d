"""Train the points model, and make a verified and scored bundle of it."""

import numpy as np

from runtime import Classifier, InputError
from runtime.contract import OLYMPIAD_PIXELS
from runtime.readers import SourceName

from ...data.inputs import Data
from ...data.mask_sampling import Masker
from ...data.whole_digits import load_whole_digits
from ...publishing import Folder, check_destination
from ..cli_defaults import POINTS_EPOCHS
from ..training.train_grid_model import train_grid_model
from .recipe import PointsRecipe

_SAMPLE = 500


def train_points(
    train: Data = None,
    *,
    out: Folder | None = None,
    epochs: int = POINTS_EPOCHS,
    seed: int = 0,
    hold_out: int | None = None,
    mnist: SourceName | None = None,
    split: str | None = None,
    scale: int | None = None,
) -> Classifier:
    """Train the points model on fresh masks of whole digits.

    Args:
        train: A path, or `(images, labels)`. Default: MNIST train.
        out: The bundle's folder. Progress is kept beside it, so the same call carries on after an
            interruption. Without it, nothing is written.
        epochs: How many masks of each digit it sees.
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
    recipe = PointsRecipe(epochs, seed)
    check_destination(out, {"kind": recipe.kind})
    digits, test = load_whole_digits(train, mnist, split, scale, hold_out)
    if np.median(Masker(digits.images[:_SAMPLE], 0.5).ink_counts) < OLYMPIAD_PIXELS:
        raise InputError(f"{digits.source}: is too dim: most digits lack ten pixels above 0.5")
    return Classifier(train_grid_model(recipe, digits, test, out), scale=scale)
