"""The graph that cuts a window out of a picture: resampled, grey and standardised.

It has no weights. Resampling is a matrix product on each axis, which any engine can run, where
few have an antialiased Resize.
"""

import onnx.parser

from ...convert.finishing import IR_VERSION, OPSET, finish

# The bilinear resampling matrix of one axis. Its triangle widens when shrinking, to antialias.
_FILTER = """
    {a}_places = Range(half, {a}_count, one)
    {a}_laid = Reshape({a}_places, {crop_shape})
    {a}_offsets = Mul({a}_laid, {a}_step)
    {a}_centres = Add({a}_offsets, {start})
    {a}_clamped = Clip({a}_centres, zero, {a}_length)
    {a}_is_inside = Equal({a}_centres, {a}_clamped)
    {a}_inside = Cast<to = 1>({a}_is_inside)
    {a}_flat_sources = Range(half, {a}_length, one)
    {a}_sources = Reshape({a}_flat_sources, {source_shape})
    {a}_gaps = Sub({a}_clamped, {a}_sources)
    {a}_distances = Abs({a}_gaps)
    {a}_reach = Max({a}_step, one)
    {a}_slopes = Sub({a}_reach, {a}_distances)
    {a}_triangles = Relu({a}_slopes)
    {a}_totals = ReduceSum({a}_triangles, {source_axis})
    {a}_filter = Div({a}_triangles, {a}_totals)
"""
_ROWS = _FILTER.format(
    a="y", start="top", crop_shape="column", source_shape="row", source_axis="last"
)
_COLUMNS = _FILTER.format(
    a="x", start="left", crop_shape="row", source_shape="column", source_axis="second_last"
)

_GRAPH = f"""
<ir_version: {IR_VERSION}, opset_import: ["" : {OPSET}]>
crop (float[batch, channels, height, width] pixels, float[batch, 4] window, float[2] size)
    => (float[batch, 1, rows, columns] crop)
<
    float zero = {{0}}, float half = {{0.5}}, float one = {{1}}, float tiny = {{0.001}},
    float lowest = {{-8}}, float highest = {{8}}, float[1] ones = {{1}}, float[1] zeros = {{0}},
    int64 first = {{0}}, int64 second = {{1}}, int64 third = {{2}}, int64 fourth = {{3}},
    int64[1] last = {{-1}}, int64[1] second_last = {{-2}},
    int64[1] start = {{0}}, int64[1] two = {{2}}, int64[1] end = {{2147483647}},
    int64[4] row = {{1, 1, 1, -1}}, int64[4] column = {{1, 1, -1, 1}},
    int64[4] per_picture = {{0, 4, 1, 1}}, int64[3] planes = {{0, 0, -1}},
    int64[4] one_channel = {{2147483647, 1, 2147483647, 2147483647}}
>
{{
    shape = Shape(pixels)
    lengths = Cast<to = 1>(shape)
    y_length = Gather(lengths, third)
    x_length = Gather(lengths, fourth)
    y_count = Gather(size, first)
    x_count = Gather(size, second)
    sides = Reshape(window, per_picture)
    left, top, right, bottom = Split<axis = 1, num_outputs = 4>(sides)
    y_span = Sub(bottom, top)
    x_span = Sub(right, left)
    y_step = Div(y_span, y_count)
    x_step = Div(x_span, x_count)
    {_ROWS}
    {_COLUMNS}

    # Grey is the mix of channels with the most contrast at edges: roughly the first principal
    # component of the horizontal gradients. Luminance would lose red on green.
    colours = Reshape(pixels, planes)
    before = Slice(colours, start, second_last, last)
    after = Slice(colours, two, end, last)
    edges = Sub(after, before)
    edges_turned = Transpose<perm = [0, 2, 1]>(edges)
    covariance = MatMul(edges, edges_turned)
    magnitudes = ReduceL1(covariance, second_last)
    strongest = Hardmax(magnitudes)
    direction = MatMul(strongest, covariance)
    nonzero = Add(direction, tiny)
    length = ReduceL1(nonzero, last)
    mix = Div(nonzero, length)
    flat_grey = MatMul(mix, colours)
    grey_shape = Min(shape, one_channel)
    grey = Reshape(flat_grey, grey_shape)
    fewer_rows = MatMul(y_filter, grey)
    resampled = MatMul(fewer_rows, x_filter)

    # A large epsilon avoids amplifying the noise of empty paper. Outside the picture is zero.
    standard = InstanceNormalization<epsilon = 2.0>(resampled, ones, zeros)
    limited = Clip(standard, lowest, highest)
    inside = MatMul(y_inside, x_inside)
    crop = Mul(limited, inside)
}}
"""


def crop_graph() -> bytes:
    """From `pixels` of 0 to 255, a `window` and a `size` in rows and columns, to a `crop`."""
    return finish(onnx.parser.parse_model(_GRAPH), "crop")
