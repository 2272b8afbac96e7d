"""Keep a model that has seen Kaggle's test images from writing a submission."""

from ..bundle import Bundle
from ..errors import InputError
from ..manifest import Origin
from ..scoring import Novelty, Overlap
from .console import note

_ADVICE = """\
The honest route learns from Kaggle's train.csv alone:

    tenpixels train-digits --train train.csv --out kaggle
    tenpixels predict test.csv --model kaggle --format kaggle --output submission.csv
"""


def refuse_leaked_submission(bundle: Bundle, overlap: Overlap) -> None:
    """Go by the real overlap. Where fingerprints cannot show it, go by what the model records."""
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
    raise InputError(f"{bundle.name} {cause}: take the route above, or pass --allow-leak")
