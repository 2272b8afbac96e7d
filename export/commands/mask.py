"""`python -m export mask`."""

from argparse import Namespace

import numpy as np

from runtime.console import SUCCESS, note
from runtime.errors import ImageError, InputError
from runtime.files import check_outputs, replacing
from runtime.readers import read

from ..datasets import save_npz
from ..masking import Masker
from ..origins import recognise


def run(options: Namespace) -> int:
    if not 0 <= options.min_ink < 1:
        raise InputError(f"--min-ink must be at least 0 and under 1, not {options.min_ink:g}")
    check_outputs([options.out], [options.file])
    examples = read(options.file, options.split)
    images = examples.prepared(options.scale)
    rng = np.random.default_rng(options.seed)
    rows = np.arange(len(images))
    if options.count is not None:
        if options.count > len(rows):
            raise InputError(f"{options.file}: has {len(rows):,} images, fewer than --count")
        rows = rng.choice(rows, options.count, replace=False)

    masker = Masker(images[rows], options.min_ink)
    if not masker.ink_counts.all():
        row = int(rows[masker.ink_counts.argmin()])
        raise examples.locate(ImageError(row, f"has no pixel above {options.min_ink:g} to show"))
    if short := np.count_nonzero(masker.ink_counts < options.pixels):
        note(f"{short:,} images have under {options.pixels} pixels to draw from, and show them all")
    masks = masker.draw(options.pixels, rng).astype(np.float16)
    labels = None if examples.labels is None else examples.labels[rows]
    with replacing(options.out) as file:
        save_npz(file, masks, labels, examples.origin or recognise(images))
    size = f"{'up to ' if short else ''}{options.pixels} pixel{'s' * (options.pixels > 1)}"
    unlabelled = ", with no labels," if labels is None else ""
    print(f"Wrote {len(masks):,} masks of {size}{unlabelled} to {options.out}")
    return SUCCESS
