"""Operators between DequantizeLinear and QuantizeLinear run on bytes, and round as before."""

import numpy as np
import pytest

from tests.transforms.transforming import INSERTED, Net, steps

INPUT_SCALE = np.float32(0.0213)


def bytes_of(net, dtype, *shape):
    return net.random.integers(0, 256, shape).astype(dtype)


def real_input(net, dtype, *shape, scale=INPUT_SCALE):
    return net.DequantizeLinear(net.feed(bytes_of(net, dtype, *shape)), scale, dtype(100))


def weights_and_bias(net, shape, axis=0, bias_scale=INPUT_SCALE):
    scales = net.random.uniform(1e-3, 2e-3, shape[axis]).astype(np.float32)
    bias = net.random.integers(-9999, 9999, shape[axis]).astype(np.int32)
    return (
        net.DequantizeLinear(bytes_of(net, np.int8, *shape), scales, axis=axis),
        net.DequantizeLinear(bias, scales * bias_scale, axis=0),
    )


def work(net, y):
    return [step for step in steps(net, y) if step != INSERTED]


@pytest.mark.parametrize("dtype", [np.int8, np.uint8])
@pytest.mark.parametrize("zero_point", [0, 20])
def test_convolution_and_pooling(dtype, zero_point):
    net = Net()
    output = 0.0171, dtype(zero_point)
    y = net.Conv(real_input(net, dtype, 1, 4, 6, 6), *weights_and_bias(net, (5, 4, 3, 3)))
    y = net.DequantizeLinear(net.QuantizeLinear(net.Relu(y), *output), *output)
    y = net.QuantizeLinear(net.MaxPool(y, kernel_shape=[2, 2]), *output)
    assert work(net, y) == ["Conv", "MaxPool"]


@pytest.mark.parametrize("transposed", [0, 1])
def test_gemm(transposed):
    net = Net()
    x = net.Flatten(real_input(net, np.uint8, 3, 2, 4))
    layer = weights_and_bias(net, (5, 8)) if transposed else weights_and_bias(net, (8, 5), 1)
    y = net.Gemm(x, *layer, transB=transposed)
    assert work(net, net.QuantizeLinear(y, 0.0171, np.uint8(99))) == ["Gemm"]


@pytest.mark.parametrize(
    "layer",
    [{"axis": 1}, {"bias_scale": np.float32(0.0077)}],
    ids=["scales along the depth", "a bias between the sums"],
)
def test_a_layer_without_an_integer_form_stays_float(layer):
    net = Net()
    y = net.Gemm(real_input(net, np.int8, 3, 5), *weights_and_bias(net, (5, 5), **layer), transB=1)
    assert "QuantizeLinear" in work(net, net.QuantizeLinear(y, 0.0171, np.int8(9)))


@pytest.mark.parametrize("transposed", [0, 1])
@pytest.mark.parametrize(("weight", "is_integer"), [(1, True), (127, False)])
def test_a_dead_channels_bias_may_nearly_fill_the_sums(weight, is_integer, transposed):
    net = Net()
    weights = bytes_of(net, np.int8, 2, 16)
    weights[1] = weight
    scales = np.float32([1e-3, 1e-8])
    y = net.Gemm(
        real_input(net, np.uint8, 9, 16),
        net.DequantizeLinear(weights if transposed else weights.T, scales, axis=1 - transposed),
        net.DequantizeLinear(np.int32([5, 2**31 / 1.0001]), scales * INPUT_SCALE, axis=0),
        transB=transposed,
    )
    assert (work(net, net.QuantizeLinear(y, 0.0171, np.uint8(99))) == ["Gemm"]) == is_integer


@pytest.mark.parametrize(("scale", "kernels"), [(np.float32(0.0371), 1), (2 * INPUT_SCALE, 4)])
def test_a_sum_runs_on_bytes_unless_it_has_halves_to_round(scale, kernels):
    net = Net()
    y = net.Add(real_input(net, np.int8, 9, 30), real_input(net, np.int8, 9, 30))
    assert len(work(net, net.QuantizeLinear(y, scale, np.int8(120)))) == kernels


@pytest.mark.parametrize(("scale", "tables"), [(INPUT_SCALE, 0), (np.float32(0.03), 1)])
def test_parts_are_joined_as_bytes(scale, tables):
    net = Net()
    parts = real_input(net, np.int8, 2, 3), real_input(net, np.int8, 2, 300, scale=scale)
    y = net.QuantizeLinear(net.Concat(*parts, net.input(2, 5), axis=1), INPUT_SCALE, np.int8(100))
    assert len(steps(net, y)) == tables + 2


@pytest.mark.parametrize("mode", ["nearest", "linear"])
def test_only_the_nearest_element_is_picked_as_a_byte(mode):
    net = Net()
    y = net.Resize(real_input(net, np.int8, 1, 2, 3, 4), None, [1.0, 1, 2, 2], mode=mode)
    y = net.QuantizeLinear(y, INPUT_SCALE, np.int8(100))
    assert (work(net, y) == ["Resize"]) == (mode == "nearest")


@pytest.mark.parametrize("dtype", [np.int8, np.uint8])
def test_functions_of_one_byte_become_a_table(dtype):
    net = Net()
    x = net.DequantizeLinear(net.feed(np.arange(256).astype(dtype)), INPUT_SCALE, dtype(100))
    middle = np.float32(1 / 256), dtype(0)
    gate = net.DequantizeLinear(net.QuantizeLinear(net.Sigmoid(x), *middle), *middle)
    y = net.QuantizeLinear(net.Mul(x, gate), np.float32(0.0171), dtype(30))
    assert len(work(net, y)) == 1


@pytest.mark.parametrize("other", ["another input", "a constant for each element"])
def test_a_function_of_more_than_one_byte_has_no_table(other):
    net = Net()
    x = net.Tanh(real_input(net, np.uint8, 256))
    factor = real_input(net, np.uint8, 256) if other == "another input" else net.values(256)
    assert len(work(net, net.QuantizeLinear(net.Mul(x, factor), 0.0171, np.uint8(99)))) > 1
