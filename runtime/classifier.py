"""`Classifier`: name one digit in each image, with any digit model."""

import math
from collections.abc import Sequence
from importlib import import_module
from typing import Any, NoReturn

import numpy as np

from .bundle import Bundle, NameOrPath, load_bundle
from .cascade import open_engine
from .contract import (
    BLANK_CAUSE,
    DIGITS,
    IMAGE_SHAPE,
    NO_DIGIT,
    OUTPUTS,
    Array,
    Digits,
    Floats,
    output_shape,
)
from .errors import ImageError, InputError
from .forking import no_fork
from .inputs import as_items, is_picture
from .labels import as_labels, check_label_count
from .picture_averaging import NEEDS_NO_GRID, blend, blends
from .prediction import Prediction
from .preprocess import as_batch, check_scale, examine, prepare
from .sessions import Provider, choose_providers
from .threads import check_threads, for_each

# A block of images is checked at once, and run by one thread.
_LARGEST_BLOCK, _WORTH_A_THREAD = 512, 128
_ANSWERS = "digits"  # Collected like an output of the graphs.


class Classifier:
    """Names digits with a shipped model, or with the bundle at a path.

    Every method takes one image or a batch. An image is 28×28, 784, 1×28×28 or 28×28×1, light on
    zeros, from 0 to 1 or from 0 to 255, in an array, a list, a tensor or a DataFrame. It may also
    be a picture of one digit, of any size: an H×W×3 or H×W×4 array, or with the `cli` extra a PIL
    image, bytes, a path, a binary file or a data URL.
    Each method raises `InputError` for anything else, and `ImageError` for the first image that
    cannot be used.

    Args:
        model: A shipped model's name or a bundle's folder. Default: `auto`, which runs
            `points`, and then `digits` where that is likely to do better.
        threads: How many threads share a large batch.
        providers: onnxruntime's execution providers, as names or `(name, options)`. Default: the
            CPU. They compute in float32 unless their options say otherwise.
        scale: 1 or 255, to state an array's range in place of inferring it for each image.

    Raises:
        BundleError: The bundle is missing, changed, too new or does not give ten scores.
        ProviderError: A provider is not available, or refuses its options.
        InputError: Another argument is wrong.
    """

    def __init__(
        self,
        model: NameOrPath | Bundle = None,
        *,
        threads: int = 1,
        providers: Sequence[Provider] | None = None,
        scale: int | None = None,
    ) -> None:
        check_threads(threads)
        check_scale(scale)
        self.bundle = model if isinstance(model, Bundle) else load_bundle(model)
        self.threads = threads
        self.scale = scale
        self._providers = choose_providers(providers)
        self._engine = open_engine(self.bundle, self._providers)

    @property
    def providers(self) -> list[str]:
        """The providers that onnxruntime has started, in order of preference."""
        return list(self._engine.providers)

    @property
    def classes_(self) -> Digits:
        """The digit that each column stands for, as scikit-learn asks: 0 to 9."""
        return np.arange(DIGITS, dtype=np.int64)

    def predict(self, images: Any) -> Digits:
        """The digits, (N,). A lone image is a batch of one."""
        if (items := as_items(images)) is not None:
            return self._classify_items(items).digits
        return self._collect(images, self.scale, (_ANSWERS,))[0]

    def predict_proba(self, images: Any) -> Floats:
        """Calibrated probabilities, (N, 10)."""
        if (items := as_items(images)) is not None:
            return self._classify_items(items).probabilities
        return self._collect(images, self.scale, ("probabilities",))[0]

    def decision_function(self, images: Any) -> Floats:
        """The scores whose largest entry is the digit, (N, 10)."""
        if (items := as_items(images)) is not None:
            return self._classify_items(items).scores
        return self._collect(images, self.scale, ("scores",))[0]

    def explain(self, images: Any) -> dict[str, Floats]:
        """Each member's share of the scores, (N, 10), by name. The shares sum to the scores."""
        return self.classify(images).shares

    def classify(self, images: Any, *, strict: bool = True) -> Prediction:
        """Digits, probabilities, scores and shares, from one pass.

        Args:
            images: One image or a batch.
            strict: If false, a blank or unusable image gets the digit -1, its status and its
                cause, and the batch goes on.
        """
        if (items := as_items(images, strict)) is not None:
            return self._classify_items(items, strict)
        faults: dict[int, str] = {}
        outputs = self._collect(images, self.scale, OUTPUTS, None if strict else faults)
        return self._as_prediction(outputs, faults)

    def score(self, images: Any, labels: Any, sample_weight: Any = None) -> float:
        """The share of images that get their label, from 0 to 1.

        Args:
            images: A batch of at least one image.
            labels: A digit for each image: numbers, their text or one-hot rows.
            sample_weight: How much each image counts. Default: all alike.

        Raises:
            InputError: The labels or the weights are not one for each image.
        """
        truth = as_labels(np.atleast_1d(labels))
        if truth is None or not len(truth):
            raise InputError("a score needs at least one labelled image")
        answers = self.predict(images)
        check_label_count(len(truth), len(answers))
        if sample_weight is not None and np.shape(sample_weight) != truth.shape:
            raise InputError("sample_weight must have one number for each image")
        return float(np.average(answers == truth, weights=sample_weight))

    def fit(self, *_: object, **__: object) -> NoReturn:
        """Raises `InputError`. It is here since scikit-learn knows an estimator by this method."""
        raise InputError(
            "a Classifier is fitted already. Wrap it in scikit-learn's FrozenEstimator to use it "
            "as it is, or fit an export.EnsembleClassifier"
        )

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_tags__(self) -> Any:
        """Tells scikit-learn's scorers and displays that this is a classifier, already fitted."""
        tags = import_module("sklearn.utils")  # By name, so that no app's bundler follows it.
        return tags.Tags(
            estimator_type="classifier",
            target_tags=tags.TargetTags(required=True),
            classifier_tags=tags.ClassifierTags(),
        )

    def __getstate__(self) -> dict[str, Any]:
        """Sessions do not pickle, but the bundle does, so a worker does not need its folder."""
        return {name: value for name, value in vars(self).items() if name != "_engine"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._engine = open_engine(self.bundle, self._providers)

    def __repr__(self) -> str:
        return f"<Classifier {self.bundle}>"

    def _classify_items(self, items: list[Any], strict: bool = True) -> Prediction:
        """Pictures, and any arrays among them, each judged as it would be alone."""
        with no_fork:
            from .pictures import find_digits  # Lazy, so that arrays never load it.

        is_blended = blends(self.bundle)
        rows = [row for row, item in enumerate(items) if is_picture(item)]
        sure = NEEDS_NO_GRID if is_blended else math.inf
        found = find_digits([items[row] for row in rows], self.threads, sure)
        images, faults = self._prepare_arrays(items)
        causes = dict.fromkeys(range(len(rows)), BLANK_CAUSE)
        if found.images.any():
            images[rows], causes = examine(found.images, None)
        causes |= found.faults | found.refusals
        faults |= {rows[index]: cause for index, cause in causes.items()}

        if len(faults) < len(items):
            outputs = self._collect(images, 1, OUTPUTS, faults)
        else:  # As when the line reader is sure of every picture.
            outputs = [self._empty_result(name, len(items)) for name in OUTPUTS]
        prediction = self._as_prediction(outputs, faults)
        if is_blended:
            chances = np.zeros_like(prediction.scores)
            chances[rows] = found.chances
            blend(prediction, chances)
        if strict and (unanswered := [row for row in faults if prediction.digits[row] < 0]):
            raise ImageError(min(unanswered), faults[min(unanswered)])
        return prediction

    def _prepare_arrays(self, items: list[Any]) -> tuple[Floats, dict[int, str]]:
        """An image for each item, and the faults. A picture's is left as zeros."""
        images, faults = np.zeros((len(items), *IMAGE_SHAPE), np.float32), {}
        for row, item in enumerate(items):
            try:
                if not is_picture(item):
                    images[row] = prepare(_as_one_image(item), self.scale)[0]
            except InputError as error:
                faults[row] = error.cause if isinstance(error, ImageError) else str(error)
        return images, faults

    def _as_prediction(self, outputs: list[Array], faults: dict[int, str]) -> Prediction:
        scores, probabilities, shares = outputs
        digits, causes = scores.argmax(axis=1), np.empty(len(scores), object)
        for row, cause in faults.items():
            digits[row], causes[row] = NO_DIGIT, cause
            scores[row] = probabilities[row] = shares[row] = 0
        by_member = dict(zip(self.bundle.manifest.members, shares.swapaxes(0, 1), strict=True))
        return Prediction(digits, probabilities, scores, by_member, causes)

    def _collect(
        self,
        images: Any,
        scale: int | None,
        names: Sequence[str],
        faults: dict[int, str] | None = None,
    ) -> list[Array]:
        """Run the batch a block at a time, so that only the named results grow with it.

        Unusable images raise, unless there are `faults` to record them in.
        """
        batch = as_batch(images)
        if 0 < len(batch) <= _WORTH_A_THREAD:
            return self._run_block(batch, scale, 0, names, faults)
        size = min(max(math.ceil(len(batch) / self.threads), _WORTH_A_THREAD), _LARGEST_BLOCK)
        results = [self._empty_result(name, len(batch)) for name in names]

        def fill(start: int) -> None:
            rows = slice(start, start + size)
            parts = self._run_block(batch[rows], scale, start, names, faults)
            for result, part in zip(results, parts, strict=True):
                result[rows] = part

        for_each(fill, range(0, len(batch), size), self.threads)
        return results

    def _run_block(
        self,
        block: Array,
        scale: int | None,
        first: int,
        names: Sequence[str],
        faults: dict[int, str] | None,
    ) -> list[Array]:
        if faults is None:
            images = prepare(block, scale, first)
        else:
            images, causes = examine(block, scale)
            for row, cause in causes.items():
                faults.setdefault(first + row, cause)
        if names == (_ANSWERS,):
            return [self._engine.run(images, ("scores",))[0].argmax(axis=1)]
        return self._engine.run(images, names)

    def _empty_result(self, name: str, count: int) -> Array:
        if name == _ANSWERS:
            return np.empty(count, np.int64)
        return np.empty(output_shape(name, count, len(self.bundle.manifest.members)), np.float32)


def _as_one_image(item: Any) -> Array:
    if not hasattr(item, "__len__"):
        raise InputError(f"has the type {type(item).__name__}, which is no image")
    if len(batch := as_batch(item)) != 1:
        raise InputError(f"has the wrong shape, {batch.shape}: it is a batch among images")
    return batch
