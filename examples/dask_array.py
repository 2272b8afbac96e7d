"""Classify a Dask array, which may be larger than any one machine."""

from pathlib import Path

import dask
import dask.array as da
import numpy as np
from distributed import Client

from runtime import Classifier, ImageError


def predict(images: da.Array, model: str = "points") -> da.Array:
    """The digits, lazily. `images` has one image in each row."""
    classifier = dask.delayed(Classifier)(model)  # One task, so it is not loaded for each block.
    rows = images.rechunk(dict.fromkeys(range(1, images.ndim), -1))  # No block may cut an image.
    axes = range(1, images.ndim)
    return rows.map_blocks(_predict_block, classifier, drop_axis=axes, meta=np.empty(0, np.int64))


def _predict_block(
    block: np.ndarray, classifier: Classifier, block_info: dict | None = None
) -> np.ndarray:
    try:
        return classifier.predict(block)
    except ImageError as error:  # It counts from the start of the block.
        first_row = block_info[0]["array-location"][0][0]
        raise ImageError(first_row + error.index, error.cause) from None


if __name__ == "__main__":
    masks = np.load(Path(__file__).parents[1] / "artifacts/source/val.npz")
    # For a real cluster, pass its scheduler's address.
    with Client(n_workers=2, host="127.0.0.1", dashboard_address=None):
        digits = predict(da.from_array(masks["images"], chunks=500)).compute()
    print("Accuracy:", np.mean(digits == masks["labels"]))
