"""The pen: the olympiad's solution in a process like the notebook's, and drawing digits."""

from pathlib import Path

import numpy as np

from export.data import default_files

from .measuring import Cost, heading, row, run_python
from .workload import masks

_NOTEBOOK = """
import pathlib, sys, time
import numpy, torch
torch.set_num_threads(1)
code, train, images = sys.argv[1:]
train = numpy.load(train)
train_imgs, train_labels = torch.from_numpy(train["images"]), torch.from_numpy(train["labels"])
images = torch.from_numpy(numpy.load(images))
start = time.perf_counter()
exec(pathlib.Path(code).read_text("utf-8"))
fitted = time.perf_counter()
answers = [solution(image) for image in images]
print(fitted - start, time.perf_counter() - fitted)
"""
_DRAWING = """
import time
from export.models.pen.draw_dataset import draw
start = time.perf_counter()
draw(100_000)
print(time.perf_counter() - start)
"""
_ONE_THREAD = "import os; os.environ.update(OMP_NUM_THREADS='1', OPENBLAS_NUM_THREADS='1')"
_OLYMPIAD_SECONDS = 180


def run(scratch: Path) -> None:
    heading("The pen")
    train = default_files.default_folder() / default_files.TRAIN
    code, images = scratch / "solution.py", scratch / "masks.npy"
    run_python("-m", "export", "solution", "--out", code)
    np.save(images, masks("train", 2000, seed=107)[0].astype(np.float16))
    notebook = run_python("-c", _ONE_THREAD + _NOTEBOOK, code, train, images)
    fitting, calls = map(float, notebook.output.split())
    row("solution: running the cell", Cost(fitting))
    row("solution: 2,000 calls", Cost(calls))
    share = f"{(fitting + calls) / _OLYMPIAD_SECONDS:.0%} of the three minutes allowed"
    row("solution: both", Cost(fitting + calls, notebook.peak_bytes), share)

    drawing = run_python("-c", _ONE_THREAD + _DRAWING)
    row("export.draw, 100,000 digits", Cost(float(drawing.output), drawing.peak_bytes))
    command = "-m", "export", "draw", "--count", "100000", "--out", scratch / "drawn.npz"
    row("tenpixels draw, 100,000 digits", run_python(*command))
    row("the same with --fit", run_python(*command, "--fit", train))
