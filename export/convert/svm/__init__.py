"""Convert scikit-learn's support vector machines to standard ONNX operators."""

from typing import TYPE_CHECKING, Any

from runtime.errors import needs_extra

if TYPE_CHECKING:
    import onnx


def convert_svm(model: Any, sample: Any) -> "onnx.ModelProto":  # noqa: UP037 - for `inspect`.
    """Convert a fitted SVM to ONNX, and check that the graph's outputs match scikit-learn's.

    The graph computes in float32 where that is exact enough, and otherwise in float64.

    Args:
        model: An SVC, NuSVC, SVR, NuSVR, OneClassSVM, LinearSVC or LinearSVR, alone or within a
            pipeline, a search, a calibration or another wrapper that skl2onnx converts.
        sample: Rows as `model.predict` takes them: an array, a sparse matrix, a DataFrame or a
            list. Every one is checked; a few hundred are enough.

    Returns:
        A model whose input `X` is float32 if the sample is, and otherwise float64. A table with
        text has an input for each column instead. The outputs are `label` (`predict`), and if
        the model has them `scores` (`decision_function`) and `probabilities` (`predict_proba`).
        A row that scikit-learn would refuse for holding NaN gets NaN, and an invalid label.

    Raises:
        InputError: The sample cannot be used, or the model has a part that does not convert.
        CheckError: No graph agrees with scikit-learn. It names the first step that disagrees.
        MissingExtraError: The extra `svm` is not installed.
    """
    with needs_extra("svm"):
        from .conversion import convert
    return convert(model, sample)
