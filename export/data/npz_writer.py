"""Write examples as an NPZ in the olympiad's layout."""

import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from runtime.contract import Array
from runtime.writing import replacing


def save_npz(path: Path, images: Iterable[Array], count: int, **others: Any) -> None:
    """Write `count` images, which come in chunks so that they need not be held at once.

    `others` are further arrays, such as `labels`, `origin` and `fingerprints`. Those that are
    None are left out.
    """
    with (
        replacing(path) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        with archive.open("images.npy", "w", force_zip64=True) as entry:
            for number, chunk in enumerate(images):
                if number == 0:
                    shape = (count, *chunk.shape[1:])
                    header = {"descr": chunk.dtype.str, "fortran_order": False, "shape": shape}
                    np.lib.format.write_array_header_1_0(entry, header)
                entry.write(chunk.tobytes())
        for name, values in others.items():
            if values is not None:
                with archive.open(f"{name}.npy", "w", force_zip64=True) as entry:
                    np.lib.format.write_array(entry, np.asarray(values), allow_pickle=False)
