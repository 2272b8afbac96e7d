"""Samples and helpers that need nothing but numpy."""

import io
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np

ROOT = Path(__file__).parents[1]
DATA = ROOT / "tests" / "data"
SOURCE = ROOT / "artifacts" / "source"
ENSEMBLE = ROOT / "artifacts" / "ensemble"
POINTS = ROOT / "artifacts" / "points"


def whole_digits(count=1000):
    """The first images of MNIST train as bytes, N×28×28, and their labels."""
    with np.load(DATA / "digits.npz") as file:
        return file["images"][:count], file["labels"][:count].astype(np.int64)


def masks_of(images, pixels=10, seed=0, min_level=127):
    """Masks drawn the slow and obvious way."""
    rng, masks = np.random.default_rng(seed), np.zeros_like(images)
    for image, mask in zip(images, masks, strict=True):
        shown = rng.permutation(np.flatnonzero(image > min_level))[:pixels]
        mask.flat[shown] = image.flat[shown]
    return masks


def unit(images):
    return (images / 255).astype(np.float32).reshape(-1, 1, 28, 28)


def golden():
    """The golden images as bytes, and each model's expected outputs."""
    document = json.loads((DATA / "golden.json").read_text())
    images = np.zeros((len(document["cases"]), 784), np.uint8)
    for image, case in zip(images, document["cases"], strict=True):
        image[case["pixels"]] = case["levels"]
    expected = {
        model: {
            output: np.array([case[model][output] for case in document["cases"]])
            for output in ("scores", "probabilities")
        }
        for model in document["models"]
    }
    return images.reshape(-1, 28, 28), expected


def assert_golden(model, run):
    """`run` takes the graphs' input, and gives the scores and the probabilities."""
    images, expected = golden()
    for rows in (slice(None), slice(1), slice(-1, None)):  # A batch, a lone mask and a lone digit.
        for actual, wanted in zip(run(unit(images[rows])), expected[model].values(), strict=True):
            np.testing.assert_allclose(actual, wanted[rows], atol=1e-3, rtol=0)


def python(*arguments, cwd, env=None, **options):
    """Run Python in a new process. `None` in `env` unsets a variable."""
    merged = {
        key: value for key, value in {**os.environ, **(env or {})}.items() if value is not None
    }
    options = {"capture_output": True, "text": True, "timeout": 300, **options}
    return subprocess.run([sys.executable, *map(str, arguments)], cwd=cwd, env=merged, **options)


def code_blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL
    )


def write_idx(path, array):
    sizes = b"".join(size.to_bytes(4, "big") for size in array.shape)
    path.write_bytes(bytes([0, 0, 8, array.ndim]) + sizes + array.astype(np.uint8).tobytes())
    return path


def write_mnist(folder, train=800):
    """A small stand-in for the MNIST download."""
    folder.mkdir()
    images, labels = whole_digits()
    for name, rows in [("train", slice(train)), ("t10k", slice(train, None))]:
        write_idx(folder / f"{name}-images-idx3-ubyte", images[rows])
        write_idx(folder / f"{name}-labels-idx1-ubyte", labels[rows])
    return folder


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def write_kaggle(path, images, labels=None):
    names = ["label"] * (labels is not None) + [f"pixel{index}" for index in range(784)]
    rows = np.column_stack([*([] if labels is None else [labels]), images.reshape(-1, 784)])
    np.savetxt(path, rows, "%d", ",", header=",".join(names), comments="")
    return path


def printed(text, size=40, margin=15):
    """Black on white, in matplotlib's DejaVu Sans. This needs the `cli` extra."""
    import matplotlib
    from PIL import Image, ImageDraw, ImageFont, ImageOps

    font = ImageFont.truetype(Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf"), size)
    *_, width, height = ImageDraw.Draw(Image.new("L", (1, 1))).textbbox((0, 0), text, font)
    picture = Image.new("L", (width, height), 255)
    ImageDraw.Draw(picture).text((0, 0), text, 0, font)
    return ImageOps.expand(picture, margin, 255)


def encoded(picture, form="PNG", **options):
    picture.save(content := io.BytesIO(), form, **options)
    return content.getvalue()
