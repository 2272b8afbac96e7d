"""The user's sample rows: they decide the graph's inputs, and feed the parity check."""

from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import onnx

from runtime.contract import Array
from runtime.errors import InputError

from ..decision.svm_parameters import dense
from ..graph.graph_builder import FLOAT32, FLOAT64, TEXT, Tensor

_BATCH_ROWS, _BATCH_CELLS = 2048, 4_000_000


@dataclass(frozen=True)
class Sample:
    rows: Any  # An array, a sparse matrix or a DataFrame.
    inputs: list[Tensor]

    @classmethod
    def of(cls, rows: Any) -> Sample:
        """Infer the inputs. Raises `InputError` unless given feature rows or a list of texts."""
        if hasattr(rows, "tocsr"):
            rows = rows.tocsr()
        elif hasattr(rows, "columns"):
            rows = _as_plain_table(rows)
        else:
            rows = np.asarray(rows, object if isinstance(rows, list | tuple) else None)
        if not rows.shape or 0 in rows.shape:
            raise InputError("the sample is empty: give some rows, as `predict` takes them")
        if len(rows.shape) == 1 and _type_of(rows) == TEXT:
            return cls(rows, [Tensor("X", TEXT, ())])
        if len(rows.shape) != 2:
            raise InputError(f"the sample's shape is {rows.shape}; it must be rows × features")

        width = rows.shape[1]
        if hasattr(rows, "columns") or rows.dtype == object:
            types = [_type_of(_column(rows, place)) for place in range(width)]
        else:
            types = [_type_of(dense(rows[:1]))]
        if TEXT not in types:
            return cls(
                rows, [Tensor("X", FLOAT32 if set(types) == {FLOAT32} else FLOAT64, (width,))]
            )
        if set(types) == {TEXT} and not hasattr(rows, "columns"):
            return cls(rows, [Tensor("X", TEXT, (width,))])
        names = getattr(rows, "columns", [f"x{place}" for place in range(width)])
        return cls(
            rows, [Tensor(str(name), dtype, (1,)) for name, dtype in zip(names, types, strict=True)]
        )

    def widened(self) -> Sample:
        """The same numbers in float64, so that scikit-learn does no arithmetic in float32."""
        if len(self.inputs) == 1:
            return Sample(self.rows.astype(FLOAT64), self.inputs)
        narrow = [tensor.name for tensor in self.inputs if tensor.dtype == FLOAT32]
        return Sample(self.rows.astype(dict.fromkeys(narrow, FLOAT64)), self.inputs)

    def batches(self) -> Iterator[Any]:
        """The rows, a few at a time."""
        return batches(self.rows)

    def feeds(self, rows: Any, graph: onnx.ModelProto) -> dict[str, Array]:
        """Some rows as the graph's input dictionary."""
        if len(self.inputs) == 1:
            columns = [dense(rows)]
        else:
            columns = [_column(rows, place)[:, None] for place in range(len(self.inputs))]
        used = {entry.name for entry in graph.graph.input}
        return {
            tensor.name: column.astype(str if tensor.dtype == TEXT else tensor.dtype)
            for tensor, column in zip(self.inputs, columns, strict=True)
            if tensor.name in used
        }


def _as_plain_table(table: Any) -> Any:
    """A pandas DataFrame with numpy dtypes, and NaN for every missing value."""
    if not hasattr(table, "iloc"):
        try:
            import pandas

            table = pandas.DataFrame({name: np.asarray(table[name]) for name in table.columns})
        except (ImportError, KeyError, TypeError, ValueError) as error:
            raise InputError(
                f"the sample is a {type(table).__name__}, which is read only through pandas: "
                "install that, or pass an array"
            ) from error
    table = table.copy(deep=False)
    for place, (_, column) in enumerate(table.items()):
        is_nullable_type = getattr(column.dtype, "na_value", np.nan) is not np.nan
        if is_nullable_type:
            plain = getattr(column.dtype, "numpy_dtype", TEXT)
            if column.hasnans and plain.kind in "biu":
                plain = FLOAT64
            table.isetitem(
                place, column.to_numpy(plain, **{"na_value": np.nan} if column.hasnans else {})
            )
        elif column.dtype == TEXT:
            table.isetitem(place, column.where(column.map(str) != "<NA>", np.nan))
    return table


def batches(rows: Any) -> Iterator[Any]:
    """Batches of rows that are small enough to make dense."""
    size = min(_BATCH_ROWS, max(_BATCH_CELLS // int(np.prod(rows.shape[1:])), 1))
    for start in range(0, rows.shape[0], size):
        yield take(rows, slice(start, start + size))


def take(rows: Any, places: Any) -> Any:
    """Index by position, whatever a DataFrame's own index is."""
    return getattr(rows, "iloc", rows)[places]


def _column(rows: Any, place: int) -> Array:
    return np.asarray(take(rows, (slice(None), place)))


def _type_of(values: Array) -> np.dtype[Any]:
    if values.dtype == object and all(isinstance(each, Real | np.bool_ | None) for each in values):
        values = np.array([np.nan if each is None else each for each in values])
    match values.dtype.kind:
        case "f":
            return FLOAT64 if values.dtype.itemsize > FLOAT32.itemsize else FLOAT32
        case "i" | "u":
            return np.dtype(np.int64)
        case "b":
            return np.dtype(bool)
    return TEXT
