"""Keep a model that has seen Kaggle's test images from writing a submission."""

from .bundle import Bundle
from .console import note
from .errors import InputError

_HONEST_ROUTE = """\
The honest route learns from Kaggle's train.csv alone:

    python -m export train-cnn --train train.csv --out kaggle/mnist_classifier.pth
    python -m export mask train.csv --count 500 --out kaggle/train.npz
    python -m export build --checkpoint kaggle/mnist_classifier.pth --train kaggle/train.npz \\
        --out kaggle/model
    python -m runtime predict test.csv --model kaggle/model --format kaggle --output submission.csv
"""


def refuse_tainted(bundle: Bundle) -> None:
    if bundle.origins == {"user"}:
        return
    saw_mnist = any(origin.startswith("mnist") for origin in bundle.origins)
    history = "learned from MNIST" if saw_mnist else "has inputs of unknown origin, maybe MNIST"
    note(_HONEST_ROUTE)
    raise InputError(
        f"{bundle.name} {history}, which holds Kaggle's test images, so its submission would be "
        "tainted: take the route above, or pass --allow-leak"
    )
