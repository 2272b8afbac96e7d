"""Each method of `Classifier`, for each model, batch size, input type and thread count."""

import json
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np

from runtime.preprocess import to_bytes

from .measuring import duration, heading, megabytes, race, row, run_python
from .method_timer import METHODS
from .stock import StockEnsemble, default_plain
from .workload import masks, models

_SIZES = (1, 32, 2000, 50_000)


def run(scratch: Path) -> None:
    bundles = models(scratch)
    heading("Loading, as a whole process")
    floor = run_python("-c", "import onnxruntime", rounds=10)
    row("import onnxruntime", floor)
    for name, model in bundles.items():
        cost = run_python("-c", f"import runtime; runtime.Classifier({model!r})", rounds=10)
        row(name, cost, f"{duration(cost.seconds - floor.seconds)} more")

    floats, stock = masks("test", max(_SIZES), seed=105)[0], StockEnsemble(default_plain())
    stock_times = {}
    for size in _SIZES:
        np.save(scratch / f"{size} floats", floats[:size])
        np.save(scratch / f"{size} bytes", to_bytes(floats[:size]))
        sample = floats[: min(size, 2000)]
        stock_times[size] = race({"": partial(stock.predict, sample)})[""] / len(sample)
    del bundles["digits"]  # These images are masks.
    for name, model in bundles.items():
        print(f"\n### {name}: each method, for an image\n")
        print(
            "| Images | Threads |",
            *(f"`{method}` |" for method in METHODS),
            "Peak memory | Against |",
        )
        print("|--:" * (3 + len(METHODS)) + "|---|")
        for size, kind in product(_SIZES, ("bytes", "floats")):
            _time_methods(model, scratch / f"{size} {kind}.npy", stock_times[size])


def _time_methods(model: str, images: Path, stock_time: float) -> None:
    for threads in (1, 2):
        cost = run_python("-m", f"{__package__}.method_timer", model, images, str(threads))
        times = json.loads(cost.output)
        if threads == 1:
            alone = sum(times)
        against = (
            f"{stock_time / times[0]:.1f}x stock"
            if threads == 1
            else f"{alone / sum(times):.2f}x one thread"
        )
        size, kind = images.stem.split()
        cells = [f"{int(size):,}, {kind}", threads, *map(duration, times), megabytes(cost), against]
        print("|", *(f"{cell} |" for cell in cells), flush=True)
