"""Helpers that the audit's tests share."""

import csv
import io
from pathlib import Path

import numpy as np
from PIL import Image


def as_jpeg(picture, quality=75):
    picture.save(file := io.BytesIO(), "JPEG", quality=quality)
    return Image.open(file)


def save(picture, path):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    (Image.fromarray(picture) if isinstance(picture, np.ndarray) else picture).save(path)


def rows_of(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))
