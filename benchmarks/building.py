"""The commands of `export`, as whole processes."""

from pathlib import Path

import numpy as np

from runtime.readers import read

from .measuring import heading, row, run_python


def run(scratch: Path) -> None:
    heading("Making models and masks")
    floor = run_python("-c", "import onnxscript, skl2onnx, torch._dynamo, torch.onnx", rounds=2)
    row("importing torch and the converters", floor)
    train = scratch / "train.npz"
    large, digits = scratch / "large.npy", read("mnist", "train").images
    np.save(large, np.resize(digits, (200_000, *digits.shape[1:])))
    mask = "mask", "mnist", "--split", "train"
    commands: dict[str, tuple[str | Path, ...]] = {
        "mask, all of MNIST train": (*mask, "--out", scratch / "all.npz"),
        "mask, 500 of 200,000": ("mask", large, "--count", "500", "--out", scratch / "few.npz"),
        "mask, 5,000 of MNIST train": (*mask, "--count", "5000", "--seed", "106", "--out", train),
        "build, 500 examples": ("build", "--out", scratch / "small"),
        "build, 5,000 examples": ("build", "--train", train, "--out", scratch / "large"),
        "fuse": ("fuse", "ensemble", "--out", scratch / "fused"),
        "train-cnn, 1 epoch": ("train-cnn", "--epochs", "1", "--out", scratch / "cnn.pth"),
        "train-points, 8 epochs": ("train-points", "--epochs", "8", "--out", scratch / "points"),
    }
    for name, arguments in commands.items():
        cost = run_python("-m", "export", *arguments)
        uses_torch = name.startswith(("build", "train"))
        ratio = f"{cost.seconds / floor.seconds:.1f}x that import" if uses_torch else ""
        row(name, cost, ratio)
