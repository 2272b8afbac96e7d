"""`runtime.geometry` and `runtime.cropping` in ONNX Script.

A box is four floats: left, top, right and bottom. A single number is a tensor of one element.
"""

from onnx import TensorProto

from runtime.contract import LINE_HEIGHT, VIEW_SIDE
from runtime.cropping import COLUMNS_PER_COLUMN, ROWS_PER_ROW, SMALL_PICTURE
from runtime.geometry import (
    ASPECT_PER_SQUARE,
    COLUMNS_PER_STEP,
    LINE_MARGINS,
    MOST_SQUARES,
    NARROWEST_LINE,
    WIDEST_LINE,
)

from .scripting import Tensor, bundle, op, script

_FLOAT, _INT64 = TensorProto.FLOAT, TensorProto.INT64
_MARGIN_ACROSS, _MARGIN_DOWN = LINE_MARGINS


@script
def frame_of(pixels: Tensor) -> Tensor:
    """The box of a whole picture, of H×W×C."""
    return op.Cast(op.Gather(op.Shape(pixels), [0, 0, 1, 0]), to=_FLOAT) * [0.0, 0.0, 1.0, 1.0]


@script
def sides_of(box: Tensor) -> tuple[Tensor, Tensor]:
    """The width and the height."""
    left, top, right, bottom = op.Split(box, [1, 1, 1, 1])
    return right - left, bottom - top


@script
def grown(box: Tensor, across: Tensor, down: Tensor) -> Tensor:
    return box + op.Concat(-across, -down, across, down, axis=0)


@script
def within(box: Tensor, frame: Tensor) -> Tensor:
    """The part of a box that is in the picture's frame."""
    return op.Min(op.Relu(box), op.Gather(frame, [2, 3, 2, 3]))


@script
def part(box: Tensor, fractions: Tensor) -> Tensor:
    """The box whose edges lie at these fractions of this one's width and height."""
    start, end = op.Gather(box, [0, 1, 0, 1]), op.Gather(box, [2, 3, 2, 3])
    return start + fractions * (end - start)


@script
def view_width(window: Tensor) -> Tensor:
    width, height = sides_of(window)
    return op.Min(op.Floor(width / height / ASPECT_PER_SQUARE) + 1, MOST_SQUARES) * VIEW_SIDE


@script
def crop(pixels: Tensor, window: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
    """1×1×rows×columns. The crop graph gets only the part of a large picture that it needs."""
    frame = frame_of(pixels)
    width, height = sides_of(window)
    frame_width, frame_height = sides_of(frame)
    is_large = op.Cast(frame_width * frame_height > SMALL_PICTURE, to=_FLOAT)
    reached = within(grown(window, width / columns + 1, height / rows + 1), frame)
    start, end = op.Split(reached * is_large + frame * (1 - is_large), [2, 2])
    start = op.Floor(start)

    # Average pooling. Each pair here is across, then down.
    kept = op.Concat(columns * COLUMNS_PER_COLUMN, rows * ROWS_PER_ROW, axis=0)
    kernel = op.Max(op.Floor((op.Ceil(end) - start) / kept) * is_large, 1)
    count = op.Floor((op.Ceil(end) - start) / kernel)
    first, last = op.Cast(start, to=_INT64), op.Cast(start + count * kernel, to=_INT64)
    region = op.Cast(op.Slice(pixels, first, last, [1, 0]), to=_FLOAT)
    pooled_columns, pooled_rows = op.Split(op.Cast(count, to=_INT64), [1, 1])
    across, down = op.Split(op.Cast(kernel, to=_INT64), [1, 1])
    by_rows = op.Reshape(region, op.Concat(pooled_rows, down, [-1], axis=0))
    shape = op.Concat([1], pooled_rows, pooled_columns, across, [-1], axis=0)
    pooled = op.ReduceMean(op.Reshape(op.ReduceMean(by_rows, [1]), shape), [3], keepdims=0)

    moved = (window - op.Concat(start, start, axis=0)) / op.Concat(kernel, kernel, axis=0)
    planes = op.Transpose(pooled, perm=[0, 3, 1, 2])
    return bundle.crop(planes, op.Unsqueeze(moved, [0]), op.Concat(rows, columns, axis=0))


@script
def crop_line(pixels: Tensor, writing: Tensor) -> Tensor:
    """The reader's input, for the box of the writing."""
    _, text_height = sides_of(writing)
    window = grown(writing, text_height * _MARGIN_ACROSS, text_height * _MARGIN_DOWN)
    width, height = sides_of(window)
    steps = op.Round(width * LINE_HEIGHT / height / COLUMNS_PER_STEP)
    columns = op.Clip(steps * COLUMNS_PER_STEP, NARROWEST_LINE, WIDEST_LINE)
    return crop(pixels, window, op.Expand(op.CastLike(LINE_HEIGHT, columns), [1]), columns)
