"""`runtime.number_engine` in ONNX Script: find the writing, zoom in if it is small, and read it."""

import numpy as np
import onnx
from onnx import TensorProto, helper
from onnxscript.optimizer import optimize

from runtime.contract import LONGEST_NUMBER, VIEW_SIDE, Content
from runtime.number_engine import (
    FINER_VIEWS,
    MOST_ZOOMS,
    TOLERATED_SQUEEZE,
    ZOOM_BELOW_HEIGHT,
    ZOOM_MARGINS,
)

from ..finishing import IR_VERSION
from .boxes_and_crops import crop, crop_line, frame_of, grown, part, sides_of, view_width, within
from .decoding import interpret
from .scripting import Tensor, bundle, op, script, types

_FLOAT, _INT64, _UINT8 = TensorProto.FLOAT, TensorProto.INT64, TensorProto.UINT8
_NUMBER, _BLANK = [int(Content.NUMBER)], [int(Content.BLANK)]
_ALL_BLANK = np.array([content == Content.BLANK for content in Content], np.float32)
_RESOLUTIONS = np.array([1, *FINER_VIEWS, 1e9], np.float32)  # No picture is as large as the last.
_MARGIN_HEIGHTS, _MARGIN_PIXELS = ZOOM_MARGINS

_OUTPUT_SIZES = [LONGEST_NUMBER, 1, 1, 4]
_READING_AND_COUNT = [sum(_OUTPUT_SIZES), 1]
_STATE_SHAPE = [sum(_READING_AND_COUNT)]
_NOTHING_READ = np.zeros(_STATE_SHAPE, np.float32)


@script
def _locate(pixels: Tensor, first_resolution: Tensor) -> tuple[Tensor, Tensor]:
    """The writing's box, and the probability that there is any."""
    frame = frame_of(pixels)
    state = op.Concat(frame, [0.0], frame, [0.0], axis=0)
    goes_on = op.Identity(True)
    while goes_on:
        box, presence, window, zooms = op.Split(op.Reshape(state, [10]), [4, 1, 4, 1])
        resolution = op.Where(zooms == 0, first_resolution, 1)
        columns = view_width(window)
        view = crop(pixels, window, resolution * VIEW_SIDE, resolution * columns)
        fractions, chance = bundle.finder(view)
        is_kept = op.Or(zooms == 0, chance >= 0.5)  # A zoom that loses the writing is ignored.
        box = op.Where(is_kept, part(window, op.Reshape(fractions, [4])), box)
        presence = op.Where(is_kept, chance, presence)

        width, height = sides_of(window)
        _, text_height = sides_of(box)
        view_pixel = op.Max(height / VIEW_SIDE, width / columns / TOLERATED_SQUEEZE)
        is_coarse = op.Or(resolution > 1, text_height < view_pixel * ZOOM_BELOW_HEIGHT)
        can_zoom = op.And(view_pixel > 1, zooms < MOST_ZOOMS)
        goes_on = op.Squeeze(op.And(chance >= 0.5, op.And(is_coarse, can_zoom)), [0])
        margin = text_height * _MARGIN_HEIGHTS + view_pixel * _MARGIN_PIXELS
        window = within(grown(box, margin, text_height), frame)
        state = op.Concat(box, presence, window, zooms + 1, axis=0)
    return op.Slice(state, [0], [4]), op.Slice(state, [4], [5])


@script
def _search(pixels: Tensor, resolution: Tensor) -> tuple[Tensor, Tensor]:
    """The outputs in one vector, and whether the picture seems blank at this resolution."""
    writing, presence = _locate(pixels, resolution)
    characters, content = bundle.reader(crop_line(pixels, writing))
    weight = presence * op.Cast(presence >= 0.5, to=_FLOAT)
    contents = op.Reshape(content, [-1]) * weight + (1 - presence) * _ALL_BLANK
    codes, confidence, status = interpret(op.Squeeze(characters, [0]), contents)
    frame = frame_of(pixels)
    inside = within(writing, frame)
    box = inside * op.Cast(op.Not(status == _BLANK), to=_FLOAT)
    reading = op.Concat(codes, confidence, op.Cast(status, to=_FLOAT), box, axis=0)
    _, text_height = sides_of(inside)
    _, height = sides_of(frame)
    is_tall = op.And(resolution > 1, text_height > height / resolution)
    is_a_border = op.And(is_tall, op.Gather(contents, _NUMBER) > 0.5)
    return reading, op.Or(is_a_border, op.Gather(contents, _BLANK) > 0.5)


@script
def _read(pixels: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    colours = op.Slice(pixels, [0], [3], [2])  # Without alpha.
    width, height = sides_of(frame_of(colours))
    state = op.Identity(_NOTHING_READ)
    goes_on = op.Identity(True)
    while goes_on:
        earlier, count = op.Split(op.Reshape(state, _STATE_SHAPE), _READING_AND_COUNT)
        place = op.Cast(count, to=_INT64)
        reading, is_blank = _search(colours, op.Gather(_RESOLUTIONS, place))
        reading = op.Where(op.And(is_blank, count > 0), earlier, reading)
        has_detail = op.Min(width, height) >= op.Gather(_RESOLUTIONS, place + 1) * VIEW_SIDE
        goes_on = op.Squeeze(op.And(is_blank, has_detail), [0])
        state = op.Concat(reading, count + 1, axis=0)
    last, _ = op.Split(state, _READING_AND_COUNT)
    text, confidence, verdict, box = op.Split(last, _OUTPUT_SIZES)
    codes = op.Cast(text, to=_UINT8)
    status = op.Cast(verdict, to=_INT64)
    return codes, confidence, status, box


def pipeline_model() -> onnx.ModelProto:
    """The graph without weights. It calls `crop`, `finder` and `reader`, which `link` adds."""
    model: onnx.ModelProto = _read.to_model_proto(
        input_types=[types.UINT8["height", "width", "channels"]],
        output_types=[types.UINT8[LONGEST_NUMBER], types.FLOAT[1], types.INT64[1], types.FLOAT[4]],
        ir_version=IR_VERSION,
    )
    model.opset_import.append(helper.make_opsetid(bundle.domain, bundle.version))
    return optimize(model)
