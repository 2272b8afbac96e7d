"""Fit, convert, verify and write the bundles that `runtime` runs.

Each name below loads its libraries when it is first used, so importing this package is instant.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .convert.svm import convert_svm as convert_svm
    from .data.mask_dataset import mask as mask
    from .models.auto.train_gate import train_gate as train_gate
    from .models.digits.train_digits import train_digits as train_digits
    from .models.ensemble.build_ensemble import build as build
    from .models.ensemble.cnn.train_cnn import train_cnn as train_cnn
    from .models.ensemble.estimator import EnsembleClassifier as EnsembleClassifier
    from .models.numbers.train_numbers import train_numbers as train_numbers
    from .models.numbers.tuning.tune_numbers import tune_numbers as tune_numbers
    from .models.pen.draw_dataset import draw as draw
    from .models.points.train_points import train_points as train_points
    from .publishing.fused import fuse as fuse
    from .publishing.fused_numbers import fuse_numbers as fuse_numbers

# Each public name, with its module and the extra that it needs.
_PUBLIC = {
    "EnsembleClassifier": (".models.ensemble.estimator", "export"),
    "build": (".models.ensemble.build_ensemble", "export"),
    "convert_svm": (".convert.svm", "svm"),
    "draw": (".models.pen.draw_dataset", "cli"),
    "fuse": (".publishing.fused", "export"),
    "fuse_numbers": (".publishing.fused_numbers", "export"),
    "mask": (".data.mask_dataset", "cli"),
    "train_cnn": (".models.ensemble.cnn.train_cnn", "export"),
    "train_digits": (".models.digits.train_digits", "export"),
    "train_gate": (".models.auto.train_gate", "export"),
    "train_numbers": (".models.numbers.train_numbers", "scenes"),
    "train_points": (".models.points.train_points", "export"),
    "tune_numbers": (".models.numbers.tuning.tune_numbers", "scenes"),
}
__all__ = list(_PUBLIC)


def __dir__() -> list[str]:
    return [*globals(), *_PUBLIC]


if not TYPE_CHECKING:  # A type checker would then take any misspelt name for a good one.

    def __getattr__(name: str) -> Any:
        if name == "audit":  # A package, with the function of that name in it.
            return import_module(".audit", __name__)
        if name not in _PUBLIC:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from runtime.errors import needs_extra

        module, extra = _PUBLIC[name]
        with needs_extra(extra):
            return getattr(import_module(module, __name__), name)
