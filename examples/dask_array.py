"""Classify a Dask array, which may be larger than any one machine."""

from pathlib import Path

import dask
import dask.array as da
import numpy as np
from distributed import Client

from runtime import Classifier


def predict(images: da.Array, model: str = "points") -> da.Array:
    """The digits, lazily. `images` has one image in each row."""
    classifier = dask.delayed(Classifier)(model)  # One task, so it is not loaded for each block.
    rows = images.rechunk(dict.fromkeys(range(1, images.ndim), -1))  # No block may cut an image.
    return rows.map_blocks(
        lambda block, loaded: loaded.predict(block),
        classifier,
        drop_axis=range(1, images.ndim),
        meta=np.empty(0, np.int64),
    )


if __name__ == "__main__":
    masks = np.load(Path(__file__).parents[1] / "artifacts/source/val.npz")
    # For a real cluster, pass its scheduler's address.
    with Client(n_workers=2, host="127.0.0.1", dashboard_address=None):
        digits = predict(da.from_array(masks["images"], chunks=500)).compute()
    print("Accuracy:", np.mean(digits == masks["labels"]))
