"""The commands of `export`, as whole processes."""

from pathlib import Path

from runtime.readers import find_mnist

from .measuring import heading, row, run_python


def run(scratch: Path) -> None:
    heading("python -m export")
    floor = run_python("-c", "import onnxscript, skl2onnx, torch._dynamo, torch.onnx", rounds=2)
    row("importing torch and the converters", floor)
    train = scratch / "train.npz"
    mask = "mask", find_mnist(), "--split", "train"
    commands: dict[str, tuple[str | Path, ...]] = {
        "mask, all of MNIST train": (*mask, "--out", scratch / "all.npz"),
        "mask, 5,000 of them": (*mask, "--count", "5000", "--seed", "106", "--out", train),
        "build, 500 examples": ("build", "--out", scratch / "small"),
        "build, 5,000 examples": ("build", "--train", train, "--out", scratch / "large"),
        "fuse": ("fuse", "ensemble", "--out", scratch / "fused"),
        "train-cnn": ("train-cnn", "--out", scratch / "cnn.pth"),
        "train-points, 24 epochs": ("train-points", "--epochs", "24", "--out", scratch / "points"),
    }
    for name, arguments in commands.items():
        cost = run_python("-m", "export", *arguments)
        uses_torch = name.startswith(("build", "train"))
        row(name, cost, f"{cost.seconds / floor.seconds:.1f} of that import's time" * uses_torch)
