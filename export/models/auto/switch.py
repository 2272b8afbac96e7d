"""The rule that tells strokes from a mask, as a graph, and the bundle that carries it."""

import numpy as np
import onnx
from onnx.parser import parse_graph

from runtime.bundle import Bundle
from runtime.contract import IMAGE_SHAPE, INPUT, OLYMPIAD_PIXELS, SIDE, SWITCH_OUTPUT

from ...convert.finishing import finish
from ...publishing import make_bundle

INK = 0.2  # Of the image's brightest pixel.
# For each inked pixel. A one-pixel stroke has two loose ends in all, and a mask nearly two a pixel.
MOST_LOOSE_ENDS = 0.15
# Specks are loose ends too. Strokes then show by their bulk: each pixel's neighbours past five.
LEAST_BULK = 60

# A pixel inside a stroke has two inked neighbours or more. Each one that it lacks is a loose end.
# Ceil stands for a comparison, which is slower; Min and Max for And and Or, which OpenCV 4 lacks.
_SWITCH = f"""
switch (float[batch, 1, 28, 28] {INPUT}) => (float[batch, 1] {SWITCH_OUTPUT}) {{
    pixels = Flatten({INPUT})
    peak = ReduceMax(pixels, across)
    faintest = Mul(peak, ink)
    above_faintest = Sub(pixels, faintest)
    inked = Ceil(above_faintest)

    plane = Reshape(inked, square)
    in_rows = MatMul(plane, three_wide)
    in_squares = MatMul(three_wide, in_rows)
    with_neighbours = Flatten(in_squares)
    needed = Mul(inked, three)
    shortfall = Sub(needed, with_neighbours)
    lacking = Relu(shortfall)
    loose_ends = ReduceSum(lacking, across)

    own = Mul(with_neighbours, inked)
    past_five = Sub(own, six)
    bulky = Relu(past_five)
    bulk = ReduceSum(bulky, across)

    count = ReduceSum(inked, across)
    allowed = Mul(count, most_loose_ends)
    ends_to_spare = Sub(allowed, loose_ends)
    pixels_to_spare = Sub(count, fewest)
    both = Min(ends_to_spare, pixels_to_spare)
    bulk_to_spare = Sub(bulk, least_bulk)
    either = Max(both, bulk_to_spare)
    is_strokes = Greater(either, zero)
    {SWITCH_OUTPUT} = Cast<to = 1>(is_strokes)
}}
"""


def make_auto() -> Bundle:
    """The shipped `auto`. It holds no weights: its members are the shipped models so named."""
    graph = parse_graph(_SWITCH)
    numbers = {
        "ink": [INK],
        "most_loose_ends": [MOST_LOOSE_ENDS],
        "fewest": [OLYMPIAD_PIXELS],
        "least_bulk": [LEAST_BULK],
        "three": [3],
        "six": [6],
        "zero": [0],
        "three_wide": sum(np.eye(SIDE, k=offset) for offset in (-1, 0, 1)),
    }
    shapes = {"across": [1], "square": [-1, *IMAGE_SHAPE]}
    for constants, dtype in ((numbers, np.float32), (shapes, np.int64)):
        for name, value in constants.items():
            graph.initializer.append(onnx.numpy_helper.from_array(np.array(value, dtype), name))
    switch = finish(onnx.helper.make_model(graph, producer_name="tenpixels"), "switch")
    fields = {
        "kind": "auto",
        "members": ["points", "digits"],
        "chunk_sizes": [64],
        "switch": {"first_up_to_pixels": OLYMPIAD_PIXELS},
        "recipe": {"ink": INK, "most_loose_ends": MOST_LOOSE_ENDS, "least_bulk": LEAST_BULK},
    }
    return make_bundle(None, {"switch.onnx": switch}, [], fields)
