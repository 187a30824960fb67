"""Steps with weights or windows, in float and quantized."""

import numpy as np

from tests.generated.onnx.graph import derived, is_open, rounded, step

SPATIAL = (3, 4)


def weights(g, *shape, depth):
    return g.floats(*shape) / np.float32(np.sqrt(depth))


def window(g, x, dilates):
    """The output's spatial extents, and the attributes that give them."""
    kernel = [g.between(1, min(3, int(n))) for n in x.shape[2:]]
    strides = [g.between(1, 2) for _ in kernel]
    attributes = {"kernel_shape": kernel, "strides": strides}
    # ONNX Runtime's pools crop where a stride is longer than the kernel.
    if g.chance(0.3) and min(kernel) >= max(strides):
        attributes["auto_pad"] = g.pick(["SAME_UPPER", "SAME_LOWER"])
        starts = [int(n) for n in x.shape[2:]]
    else:
        pads = [g.between(0, k - 1) for k in kernel * 2]
        spans = [int(n) + sum(pads[i :: len(kernel)]) for i, n in enumerate(x.shape[2:])]
        dilation = 1
        if dilates and all(n >= 2 * k for n, k in zip(spans, kernel, strict=True)):
            dilation = g.between(1, 2)
            attributes["dilations"] = [dilation] * len(kernel)
        attributes["pads"] = pads
        starts = [n - (k - 1) * dilation for n, k in zip(spans, kernel, strict=True)]
    sizes = zip(starts, strides, x.shape[2:], strict=True)
    return [derived(-(-start // stride), n) for start, stride, n in sizes], attributes


def convolution(g, x):
    """The filter's shape, the result and the attributes."""
    channels = x.shape[1]
    group = g.pick([1, 1, *(n for n in range(1, channels + 1) if channels % n == 0)])
    size, attributes = window(g, x, dilates=True)
    filters = group * g.between(1, max(1, 18 // group))
    shape = (filters, channels // group, *attributes["kernel_shape"])
    return shape, x.reshaped(filters, *size), {**attributes, "group": group}


@step("Conv", ranks=SPATIAL, weight=10)
def convolve(g, name, x):
    if not is_open(x.shape[1]):
        shape, y, attributes = convolution(g, x)
        operands = [x, weights(g, *shape, depth=np.prod(shape[1:])), g.floats(shape[0])]
        g.add(name, operands[: g.between(2, 3)], rounded(y), **attributes)


@step("ConvTranspose", ranks=SPATIAL, weight=3)
def convolve_back(g, name, x):
    if is_open(x.shape[1]):
        return
    axes, kernel, stride, filters = x.rank - 2, g.between(2, 3), g.between(1, 2), g.between(1, 5)
    size = [derived((int(n) - 1) * stride + kernel - 1, n) for n in x.shape[2:]]
    operands = [x, weights(g, x.shape[1], filters, *[kernel] * axes, depth=x.shape[1] * kernel)]
    attributes = {"strides": [stride] * axes, "pads": [1] * axes + [0] * axes}
    g.add(name, [*operands, g.floats(filters)], rounded(x).reshaped(filters, *size), **attributes)


@step("MaxPool", "AveragePool", ranks=SPATIAL, weight=2)
def pool(g, name, x):
    size, attributes = window(g, x, dilates=False)
    if name == "AveragePool":
        # From opset 19, ONNX Runtime miscounts the padding at the end of an axis.
        x, attributes["count_include_pad"] = rounded(x), g.between(0, int(g.opset < 19))
    g.add(name, [x], x.reshaped(x.shape[1], *size), **attributes)


@step("GlobalAveragePool", ranks=SPATIAL)
def pool_all(g, name, x):
    g.add(name, [x], rounded(x).reshaped(x.shape[1], *[1] * (x.rank - 2)))


@step("BatchNormalization", "InstanceNormalization", ranks=SPATIAL, weight=2)
@step("LayerNormalization", weight=3)
def normalize(g, name, x):
    by_layer = name == "LayerNormalization"
    channels = x.shape[-1 if by_layer else 1]
    if is_open(channels) or (by_layer and g.opset < 17):
        return
    operands = [x, g.floats(channels), g.floats(channels)]
    if name == "BatchNormalization":
        operands += [g.floats(channels), np.abs(g.floats(channels))]
    # A large epsilon keeps a small variance from magnifying rounding errors.
    g.add(name, operands, rounded(x), epsilon=0.25)


@step("Gemm", ranks=(2,), weight=6)
@step("MatMul", weight=3)
def multiply(g, name, x):
    depth, units = x.shape[-1], g.between(1, 20)
    if is_open(depth):
        return
    matrix, y = weights(g, depth, units, depth=depth), rounded(x).resized(x.rank - 1, units)
    if name == "MatMul":
        g.add(name, [x, matrix], y)
    else:
        flip = g.between(0, 1)
        g.add(name, [x, matrix.T if flip else matrix, g.floats(units)], y, transB=flip, alpha=0.5)


@step("LSTM", "GRU", "RNN", ranks=(3,), weight=2)
def recur(g, name, x):
    batch, length, depth = x.shape
    if is_open(depth):
        return
    hidden, ways = g.between(1, 6), g.between(1, 2)
    rows = {"LSTM": 4, "GRU": 3, "RNN": 1}[name] * hidden
    matrices = [weights(g, ways, rows, n, depth=n) for n in (depth, hidden)]
    direction = "bidirectional" if ways == 2 else g.pick(["forward", "reverse"])
    steps = g.node("Transpose", x, perm=[1, 0, 2])
    bias = g.floats(ways, 2 * rows)
    y = g.node(name, steps, *matrices, bias, hidden_size=hidden, direction=direction)
    g.add("Transpose", [y], rounded(x).reshaped(ways, length, hidden), perm=[2, 1, 0, 3])


@step("Resize", ranks=(4,), weight=3)
def resize(g, name, x):
    if g.opset >= 10:
        region = [np.zeros(0, np.float32)] * (g.opset >= 11)
        y = rounded(x).reshaped(x.shape[1], *(derived(int(n) * 2, n) for n in x.shape[2:]))
        g.add(name, [x, *region, np.float32([1, 1, 2, 2])], y, mode=g.pick(["nearest", "linear"]))


def quantization(g):
    """The scale is a power of two, so that sums of products are exact in float as well."""
    dtype, middle = g.pick([(np.uint8, 128), (np.int8, 0)])
    return np.float32(2**-5), dtype(middle + g.between(-20, 20))


def requantize(g, source, y):
    parameters = quantization(g)
    integers = g.node("QuantizeLinear", source, *parameters)
    return g.add("DequantizeLinear", [integers, *parameters], y)


@step("QuantizeLinear", sharp=True, weight=12)
def quantize(g, _, x):
    if g.opset < 10:
        return
    x = requantize(g, x, x)
    if x.rank == 2 or is_open(x.shape[1]):
        return
    shape, y, attributes = convolution(g, x)
    per_channel = g.opset >= 13 and shape[0] > 1 and g.chance()
    scales = 2.0 ** g.rng.integers(-9, -7, shape[:1] if per_channel else ())
    operands = g.rng.integers(-100, 100, shape, np.int8), np.float32(scales)
    filters = g.node("DequantizeLinear", *operands, **({"axis": 0} if per_channel else {}))
    requantize(g, g.node("Conv", x, filters, **attributes), y)


@step("QLinearConv", ranks=SPATIAL, sharp=True, weight=8)
def convolve_integers(g, name, x):
    if g.opset < 10 or is_open(x.shape[1]):
        return
    shape, y, attributes = convolution(g, x)
    parameters = np.float32(2**-5), np.uint8(g.between(108, 148))
    filters = g.rng.integers(28, 228, shape, np.uint8), np.float32(2**-8), np.uint8(128)
    source = g.node("QuantizeLinear", x, *parameters)
    integers = g.node(name, source, *parameters, *filters, *parameters, **attributes)
    g.add("DequantizeLinear", [integers, *parameters], y)
