"""Steps with weights or windows."""

from dataclasses import replace

import numpy as np

from tests.generated.steps import FLOAT, step
from tests.support.tflite_builder import options

SAME, VALID = 0, 1


def weights_and_bias(g, x, shape, axis, depth, per_channel=True):
    """`axis` counts the output channels, each of which sums `depth` products."""
    channels = shape[axis]
    if x.quant is None:
        weights = (g.rng.standard_normal(shape) / np.sqrt(depth)).astype("float32")
        return weights, g.constant("float32", (channels,))
    count = channels if per_channel and x.dtype == "int8" and g.chance() else 1
    scales = (g.rng.uniform(0.005, 0.012, count) / np.sqrt(depth)).astype("float32")
    zero_point = g.between(110, 140) if x.dtype == "uint8" else 0
    values = g.rng.integers(-100, 100, shape) + zero_point
    weights = g.main.constant(values, x.dtype, (scales, zero_point, axis))
    return weights, g.constant("int32", (channels,), (scales * np.float32(x.quant[0]), 0))


def window(g, x, dilates):
    """A kernel size, the output's height and width, and the options that give them."""
    kernel = [g.between(1, 3), g.between(1, 3)]
    strides = [g.between(1, 2), g.between(1, 2)]
    dilation = g.between(1, 2) if dilates else 1
    starts = [n - (k - 1) * dilation for n, k in zip(x.shape[1:3], kernel, strict=True)]
    padding = VALID if min(starts) > 0 and g.chance() else SAME
    spans = starts if padding == VALID else x.shape[1:3]
    size = [-(-n // stride) for n, stride in zip(spans, strides, strict=True)]
    fields = {"padding": padding, "strideH": strides[0], "strideW": strides[1]}
    if dilates:
        fields |= {"dilationHFactor": dilation, "dilationWFactor": dilation}
    return kernel, size, {**fields, "fusedActivationFunction": g.between(0, 3)}


@step("CONV_2D", ranks=(4,), weight=8)
def convolve(g, name, x):
    kernel, size, fields = window(g, x, dilates=True)
    shape = (g.between(1, 18), *kernel, x.shape[3])
    operands = [x, *weights_and_bias(g, x, shape, 0, np.prod(shape[1:]))]
    g.add(
        name, operands, g.computed(x).reshaped(*size, shape[0]), table=options("Conv2D", **fields)
    )


@step("DEPTHWISE_CONV_2D", ranks=(4,), weight=8)
def convolve_channels(g, name, x):
    kernel, size, fields = window(g, x, dilates=True)
    multiplier = g.between(1, 2)
    shape = (1, *kernel, x.shape[3] * multiplier)
    operands = [x, *weights_and_bias(g, x, shape, 3, np.prod(kernel))]
    table = options("DepthwiseConv2D", depthMultiplier=multiplier, **fields)
    g.add(name, operands, g.computed(x).reshaped(*size, shape[3]), table=table)


@step("TRANSPOSE_CONV", dtypes=FLOAT, ranks=(4,), weight=4)
def convolve_back(g, name, x):
    if g.open_batch:
        return
    stride = g.between(1, 2)
    shape = (g.between(1, 5), g.between(2, 3), g.between(2, 3), x.shape[3])
    weights, bias = weights_and_bias(g, x, shape, 0, np.prod(shape[1:]))
    y = g.computed(x).reshaped(x.shape[1] * stride, x.shape[2] * stride, shape[0])
    table = options("TransposeConv", padding=SAME, strideH=stride, strideW=stride)
    g.add(name, [list(y.shape), weights, x, bias], y, table=table)


@step("AVERAGE_POOL_2D", "MAX_POOL_2D", ranks=(4,), weight=2)
def pool(g, name, x):
    kernel, size, fields = window(g, x, dilates=False)
    table = options("Pool2D", filterHeight=kernel[0], filterWidth=kernel[1], **fields)
    y = replace(g.computed(x), quant=x.quant)
    g.add(name, [x], y.reshaped(*size, x.shape[3]), table=table)


@step("FULLY_CONNECTED", weight=2)
def connect(g, name, x):
    units, depth = g.between(1, 20), x.shape[-1]
    operands = [x, *weights_and_bias(g, x, (units, depth), 0, depth, per_channel=False)]
    table = options(
        "FullyConnected", keepNumDims=x.rank > 2, fusedActivationFunction=g.between(0, 1)
    )
    # LiteRT rounds a quantized sum once here, where TFLite and Assay round twice.
    y = replace(g.computed(x), exact=False)
    g.add(name, operands, y.resized(x.rank - 1, units), table=table)


@step("BATCH_MATMUL", dtypes=FLOAT, ranks=(3, 4))
def multiply_matrices(g, name, x):
    y = g.computed(x).resized(x.rank - 1, x.shape[-2])
    g.add(name, [x, g.partner(x)], y, table=options("BatchMatMul", adjY=True))


@step("SOFTMAX")
def softmax(g, name, x):
    quant = {"int8": (1 / 256, -128), "uint8": (1 / 256, 0)}.get(x.dtype)
    # LiteRT's 8-bit sum overflows on a long row.
    if x.shape[-1] < 256:
        g.add(name, [x], replace(g.computed(x), quant=quant), table=options("Softmax", beta=1.0))


@step("LOG_SOFTMAX", dtypes=FLOAT)
@step("L2_NORMALIZATION", dtypes=FLOAT, sharp=True, weight=3)
def normalize(g, name, x):
    g.add(name, [x], g.computed(x))


@step("RESIZE_BILINEAR", dtypes=FLOAT, ranks=(4,), weight=3)
@step("RESIZE_NEAREST_NEIGHBOR", ranks=(4,), copies=True)
def resize(g, name, x):
    size = [g.between(1, 9), g.between(1, 9)]
    bilinear = name == "RESIZE_BILINEAR"
    table = options(
        "ResizeBilinear" if bilinear else "ResizeNearestNeighbor", halfPixelCenters=g.chance()
    )
    y = g.computed(x) if bilinear else x
    g.add(name, [x, size], y.reshaped(*size, x.shape[3]), table=table)
