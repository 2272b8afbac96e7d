"""PP-OCR's text recogniser as a peer, if `rapidocr-onnxruntime` is installed.

Only its model is used, so `pip install --no-deps` is enough. It is given its best chance: no text
detection, no padding to a line's width, and only the characters of numbers to choose from.
"""

from collections.abc import Iterable
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path

import numpy as np
import onnxruntime
from PIL import Image

from runtime.contract import CHARACTERS, DIGITS, Array

_HEIGHT, _NARROWEST = 48, 16


class Recogniser:
    """The model in this file, on one thread."""

    def __init__(self, model: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        characters = self._session.get_modelmeta().custom_metadata_map["character"].split("\n")
        # The first column is for no character.
        self._columns = [0, *(1 + characters.index(character) for character in CHARACTERS)]

    def read_digits(self, pictures: Iterable[Image.Image]) -> Array:
        """The digit that is likeliest anywhere along each picture."""
        return np.array(
            [self._steps(each)[:, 1 : 1 + DIGITS].max(axis=0).argmax() for each in pictures]
        )

    def read_numbers(self, pictures: Iterable[Image.Image]) -> list[str]:
        """Each picture's text, decoded greedily as PP-OCR does."""
        paths = (self._steps(picture).argmax(axis=1).tolist() for picture in pictures)
        return [
            "".join(CHARACTERS[code - 1] for code, _ in groupby(path) if code) for path in paths
        ]

    def _steps(self, picture: Image.Image) -> Array:
        width = max(round(_HEIGHT * picture.width / picture.height), _NARROWEST)
        line = picture.convert("RGB").resize((width, _HEIGHT), Image.Resampling.BILINEAR)
        planes = np.asarray(line, np.float32).transpose(2, 0, 1)[np.newaxis, ::-1] / 127.5 - 1
        (steps,) = self._session.run(None, {"x": planes})
        return np.asarray(steps[0][:, self._columns])


def find_recogniser() -> Recogniser | None:
    package = find_spec("rapidocr_onnxruntime")
    if package is None or package.origin is None:
        return None
    return Recogniser(next(Path(package.origin).parent.glob("models/*rec*.onnx")))
