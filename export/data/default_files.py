"""The three inputs of a build, in the olympiad's layout."""

from importlib.resources import files
from pathlib import Path

from runtime.bundle import shipped_folder

CHECKPOINT, TRAIN, VALIDATION = "mnist_classifier.pth", "train.npz", "val.npz"


def default_folder() -> Path:
    return Path(str(shipped_folder(files("export"), "source")))
