"""The CPU backend's layers and pools, in the forms that only ONNX has, against the reference."""

import json

import numpy as np
import pytest

from tests.support import assay_cli
from tests.support.onnx_builder import Const, Graph, single_node
from tests.support.oracle import assert_close

SEEDS = range(12)
CHANNELS = [1, 3, 8, 17, 40, 70]


def check(model, inputs, folder):
    """No layer or pool may fall back to the reference."""
    (want,), (got,) = (assay_cli.run(model, inputs, backend=name) for name in ("reference", "cpu"))
    assert_close(got, want, steps=0, tolerance=2e-5)
    path = folder / "model.onnx"
    path.write_bytes(model.SerializeToString())
    line = "bench", path, "--backend=cpu", "--runs=1", "--profile", "--format=json"
    operators = json.loads(assay_cli.assay(*line).stdout)["operators"]
    # Changes of layout go by the name of the operator that they serve.
    assert any(item["backend"] == "cpu" for item in operators)
    assert all(item["backend"] == "cpu" for item in operators if int(item["macs"]))


def reals(random, *shape):
    return random.uniform(-1, 1, shape).astype(np.float32)


def integers(random, dtype, *shape):
    return random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)


def window(random):
    """The extents of an input and of a filter over one or two axes, and their attributes."""
    rank = random.integers(1, 3)
    taps = random.choice([1, 2, 3, 3, 5], rank)
    attributes = {
        "strides": random.choice([1, 1, 2], rank).tolist(),
        "pads": random.integers(0, np.tile(taps, 2)).tolist(),
    }
    return random.integers(9, 20, rank).tolist(), taps.tolist(), attributes


def grouping(random):
    """The groups, and the inputs and outputs of each."""
    if random.integers(3) == 0:
        return int(random.choice(CHANNELS)), 1, 1
    return int(random.choice([1, 1, 3])), *random.choice(CHANNELS, 2).tolist()


@pytest.mark.parametrize("seed", SEEDS)
def test_convolution_with_epilogue(seed, tmp_path):
    random = np.random.default_rng(seed)
    groups, inputs, outputs = (1, 40, 70) if seed % 3 == 0 else grouping(random)
    size, taps = [11, 14][seed % 2 :], [3, 3][seed % 2 :]
    arrays = [reals(random, 2, groups * channels, *size) for channels in (inputs, outputs)]
    graph = Graph()
    image, residual = (graph.input(np.float32, array.shape) for array in arrays)
    weights = graph.constant(reals(random, groups * outputs, inputs, *taps) / inputs)
    bias = graph.constant(reals(random, groups * outputs))
    dilations = random.integers(1, 3, len(taps)).tolist()
    result = graph.node(
        "Conv", image, weights, bias, group=groups, dilations=dilations, pads=dilations * 2
    )
    function = random.choice(["Relu", "HardSwish", "Sigmoid"])
    graph.output(graph.node(function, graph.node("Add", result, residual)))
    check(graph.model(), arrays, tmp_path)


@pytest.mark.parametrize("shape", [(1, 3, 9, 8), (2, 70, 13, 14), (3, 40, 31, 32)], ids=str)
@pytest.mark.parametrize("taps", [1, 3])
@pytest.mark.parametrize("residual", ["spent", "the input too", "read later"])
def test_layers_that_may_write_over_their_residual(residual, taps, shape, tmp_path):
    random = np.random.default_rng(0)
    graph = Graph()

    def convolved(x):
        weights = reals(random, shape[1], shape[1], taps, taps) / taps / np.float32(shape[1] ** 0.5)
        return graph.node("Conv", x, graph.constant(weights), pads=[taps // 2] * 4)

    x = first = convolved(graph.input(np.float32, shape))
    for function in "Relu", "Tanh", "Relu":
        source = x if residual == "the input too" else graph.node("Relu", convolved(x))
        x = graph.node(function, graph.node("Add", convolved(source), x))
    graph.output(graph.node("Mul", x, first) if residual == "read later" else convolved(x))
    check(graph.model(), [reals(random, *shape)], tmp_path)


@pytest.mark.parametrize("seed", SEEDS)
def test_transposed_convolution(seed, tmp_path):
    random = np.random.default_rng(seed)
    (size, taps, attributes), (groups, inputs, outputs) = window(random), grouping(random)
    strides = np.minimum(attributes["strides"], taps)
    attributes |= {
        "strides": strides.tolist(),
        "dilations": np.where(strides == 1, random.integers(1, 4), 1).tolist(),
        "output_padding": random.integers(0, strides).tolist(),
    }
    weights, bias = reals(random, groups * inputs, outputs, *taps), reals(random, groups * outputs)
    operands = reals(random, 2, groups * inputs, *size), Const(weights), Const(bias)
    check(*single_node("ConvTranspose", *operands, group=groups, **attributes), tmp_path)


@pytest.mark.parametrize("seed", SEEDS)
def test_pool(seed, tmp_path):
    random = np.random.default_rng(seed)
    size, taps, attributes = window(random)
    attributes |= {"kernel_shape": taps, "ceil_mode": int(random.integers(2))}
    op_type, attributes = [
        ("MaxPool", attributes),
        ("AveragePool", attributes),
        ("AveragePool", attributes | {"count_include_pad": 1}),
    ][seed % 3]
    image = reals(random, 2, random.choice(CHANNELS), *size)
    check(*single_node(op_type, image, **attributes), tmp_path)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    "op_type", ["ConvInteger", "QLinearConv", "MatMulInteger", "QLinearMatMul"]
)
def test_integer_layer(op_type, seed, tmp_path):
    random = np.random.default_rng(seed)
    input_type, weight_type = random.choice([np.uint8, np.int8], 2)
    (size, taps, attributes), (groups, inputs, outputs) = window(random), grouping(random)
    if "Conv" in op_type:
        attributes["group"], outputs = groups, groups * outputs
        shapes = (2, groups * inputs, *size), (outputs, inputs, *taps)
    else:
        attributes, shapes = {}, ((*size, inputs), (inputs, outputs))
    x, w = (
        integers(random, input_type, *shapes[0]),
        Const(integers(random, weight_type, *shapes[1])),
    )
    x_zero = integers(random, input_type)
    middle = np.full(outputs, 128 if weight_type == np.uint8 else 0, weight_type)
    w_zero = Const(middle if seed % 2 else integers(random, weight_type, outputs))
    operands = [x, w, x_zero, w_zero]
    if op_type.startswith("QLinear"):
        w_scale = Const(random.uniform(0.5, 1, outputs), np.float32)
        y = Const(200 * np.sqrt(w.array.size / outputs), np.float32), Const(x_zero)
        operands = [x, Const(1, np.float32), Const(x_zero), w, w_scale, w_zero, *y]
    check(*single_node(op_type, *operands, **attributes), tmp_path)
