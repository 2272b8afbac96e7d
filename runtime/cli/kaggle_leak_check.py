"""Refuse to write a Kaggle submission from a model that was trained on the test images."""

from ..bundle import Bundle
from ..errors import InputError
from ..manifest import Origin
from ..scoring import Novelty, Overlap
from .console import note

_ADVICE = """\
For a fair submission, train on Kaggle's train.csv alone:

    tenpixels train-digits --train train.csv --out kaggle
    tenpixels predict test.csv --model kaggle --format kaggle --output submission.csv
"""


def refuse_leaked_submission(bundle: Bundle, overlap: Overlap) -> None:
    """Decide by fingerprints or, if they cannot tell, by the origins in the model's manifest."""
    origins = bundle.manifest.origins
    unchecked = "and these rows cannot be checked against it, so its submission may be tainted"
    if overlap.seen:
        cause = (
            f"learned from {overlap.seen:,} of these {overlap.images:,} images "
            f"({overlap.seen / overlap.images:.0%}), so its submission would be tainted"
        )
    elif overlap.novelty == Novelty.NEW:
        return
    elif any(origin.mnist_splits for origin in origins):
        cause = f"learned from MNIST, which holds Kaggle's test images, {unchecked}"
    elif Origin.UNKNOWN in origins:
        cause = f"has inputs of unknown origin, maybe MNIST, {unchecked}"
    else:
        note(f"These rows could not be checked against what {bundle.name} learned from")
        return
    note(_ADVICE)
    raise InputError(f"{bundle.name} {cause}: train as shown above, or pass --allow-leak")
