"""Layers take in what lies beside them, and functions that are spelled out become one kernel."""

import math

import numpy as np
import pytest

from tests.support import assay_cli
from tests.transforms.transforming import INSERTED, Net, steps


def work(net, *outputs):
    """Without the transpositions at the ends."""
    return [step for step in steps(net, *outputs) if step != INSERTED]


def batch_norm(net, x):
    return net.BatchNormalization(x, *net.values(3, 4), np.abs(net.values(4)))


AFTER_A_CONVOLUTION = {
    "batch norm": lambda n, y, x: n.Relu(batch_norm(n, y)),
    "constants": lambda n, y, x: n.Sub(n.Div(n.Mul(n.values(4, 1, 1), y), 3.0), n.values(4, 1, 1)),
    "clip": lambda n, y, x: n.Clip(y, -0.25, 0.5),
    "relu6": lambda n, y, x: n.Clip(n.Mul(y, 9.0), 0.0, 6.0),
    "residual": lambda n, y, x: n.Relu(n.Add(x, y)),
    "sum": lambda n, y, x: n.Sum(y, x),
    "function": lambda n, y, x: n.Sigmoid(n.Relu(y)),
}


@pytest.mark.parametrize("name", AFTER_A_CONVOLUTION)
def test_a_convolution_takes_in(name):
    net = Net()
    x = net.input(2, 4, 5, 6)
    found = steps(net, AFTER_A_CONVOLUTION[name](net, net.conv(x), x))
    assert found == [INSERTED, "Conv", INSERTED]


NOT_AFTER_A_CONVOLUTION = {
    "a factor after a clamp": lambda n, y, x: n.Mul(n.Relu(y), -2.0),
    "a factor after a residual": lambda n, y, x: n.Mul(n.Add(y, x), 2.0),
    "a residual after a clamp": lambda n, y, x: n.Add(n.Relu(y), x),
    "a residual that broadcasts": lambda n, y, x: n.Add(y, n.input(1, 4, 5, 6)),
    "a factor for each column": lambda n, y, x: n.Mul(y, n.values(6)),
    "a difference from a constant": lambda n, y, x: n.Sub(1.0, y),
    "a result that is read twice": lambda n, y, x: n.Add(y, y),
}


@pytest.mark.parametrize("name", NOT_AFTER_A_CONVOLUTION)
def test_a_convolution_leaves(name):
    net = Net()
    x = net.input(2, 4, 5, 6)
    assert len(work(net, NOT_AFTER_A_CONVOLUTION[name](net, net.conv(x), x))) == 2


@pytest.mark.parametrize("groups", [1, 2])
def test_a_transposed_convolution_takes_in_a_batch_norm(groups):
    net = Net()
    y = net.ConvTranspose(net.input(1, 6, 5, 6), net.values(6, 4 // groups, 3, 2), group=groups)
    assert work(net, net.Relu(batch_norm(net, y))) == ["ConvTranspose"]


def test_a_result_that_is_an_output_stays():
    net = Net()
    y = net.conv(net.input(1, 4, 5, 6))
    assert work(net, y, net.Relu(y)) == ["Conv", "Relu"]


def test_shared_weights_are_scaled_apart():
    net = Net()
    x, weights = net.input(1, 4, 5, 6), net.graph.constant(net.values(4, 4, 1, 1))
    y = batch_norm(net, net.Conv(x, weights))
    assert work(net, net.Conv(y, weights)) == ["Conv", "Conv"]


@pytest.mark.parametrize(
    ("pads", "fill", "kernels"),
    [
        ([0, 0, 1, 0, 0, 0, 2, 1], 0.0, 1),
        ([0, 0, 1, 0, 0, 0, 2, 1], 1.0, 2),
        ([1] + [0] * 7, 0.0, 2),
    ],
)
def test_only_zeros_around_an_image_are_a_convolutions_padding(pads, fill, kernels):
    net = Net()
    x = net.conv(net.input(1, 4, 5, 6))
    assert len(work(net, net.conv(net.Pad(x, pads, fill), strides=[2, 2]))) == 1 + kernels


def test_padding_before_a_first_convolution():
    net = Net()
    x = net.Pad(net.input(1, 4, 5, 6), [0, 0, 1, 0, 0, 0, 2, 1])
    assert steps(net, net.conv(x)) == [INSERTED, "Conv", INSERTED]


@pytest.mark.parametrize("transposed", [0, 1])
@pytest.mark.parametrize("addend", [(3,), (1, 3), ()])
def test_gemm_is_a_layer(transposed, addend):
    net = Net()
    weights = net.values(3, 5) if transposed else net.values(5, 3)
    y = net.Gemm(
        net.input(2, 5), weights, net.values(*addend), transB=transposed, alpha=2.0, beta=0.5
    )
    assert steps(net, net.Relu(y)) == ["Gemm"]


def test_gemm_with_an_addend_for_each_row_stays():
    net = Net()
    y = net.Gemm(net.input(3, 5), net.values(5, 3), net.values(3, 1))
    assert steps(net, net.Relu(y)) == ["Gemm", "Relu"]


def backends(net, *outputs):
    steps(net, *outputs)
    return {step["backend"] for step in assay_cli.profile(net.model(), net.arrays)}


@pytest.mark.parametrize("addend", [None, (3,), (2, 1), (2, 3)])
@pytest.mark.parametrize(("trans_a", "trans_b", "alpha"), [(0, 0, 1.0), (0, 1, 2.0), (1, 1, 0.5)])
def test_gemm_of_computed_matrices_is_tuned(trans_a, trans_b, alpha, addend):
    net = Net()
    a = net.input(5, 2) if trans_a else net.input(2, 5)
    b = net.input(3, 5) if trans_b else net.input(5, 3)
    c = net.input(*addend) if addend else None
    y = net.Gemm(a, b, c, transA=trans_a, transB=trans_b, alpha=alpha, beta=alpha)
    assert backends(net, y) == {"cpu"}


def test_gemm_still_refuses_an_addend_that_is_larger_than_its_product():
    net = Net()
    y = net.Gemm(net.input(1, 5), net.input(5, 3), net.input(4, 3, declared=["rows", 3]))
    with pytest.raises(assay_cli.RunError, match="Gemm"):
        assay_cli.run(net.model(y), net.arrays, backend="cpu")


@pytest.mark.parametrize(("batch", "backend"), [(1, "cpu"), (2, "reference")])
def test_training_batch_norm_of_one_image_is_an_instance_norm(batch, backend):
    net = Net()
    given = [np.abs(net.values(4)) for _ in range(4)]
    y, _, _ = net.BatchNormalization(net.input(batch, 4, 5, 6), *given, training_mode=1, outputs=3)
    assert backends(net, y) == {backend}


def test_a_product_between_reshapes_takes_in_its_bias_and_residual():
    net = Net()
    x = net.input(2, 3, 4)
    y = net.Reshape(net.MatMul(net.Reshape(x, [-1, 4]), net.values(4, 4)), [2, 3, 4])
    assert steps(net, net.Add(net.Add(net.values(4), y), x)) == ["MatMul"]


def erf_gate(net, x, root=2**0.5):
    return net.Add(net.Erf(net.Div(x, root)), 1.0)


def tanh_gelu(net, x, cube):
    inner = net.Mul(net.Add(x, net.Mul(cube, 0.044715)), math.sqrt(2 / math.pi))
    return net.Mul(net.Mul(x, 0.5), net.Add(net.Tanh(inner), 1.0))


ACTIVATIONS = {
    "gelu": lambda n, x: n.Mul(n.Mul(x, erf_gate(n, x)), 0.5),
    "gelu, halved first": lambda n, x: n.Mul(x, n.Mul(0.5, erf_gate(n, x))),
    "tanh gelu": lambda n, x: tanh_gelu(n, x, n.Pow(x, 3.0)),
    "tanh gelu by products": lambda n, x: tanh_gelu(n, x, n.Mul(x, n.Mul(x, x))),
    "silu": lambda n, x: n.Mul(n.Sigmoid(x), x),
    "quick gelu": lambda n, x: n.Mul(x, n.Sigmoid(n.Mul(x, 1.702))),
    "hard swish": lambda n, x: n.Mul(x, n.HardSigmoid(x, alpha=1 / 6)),
    "hard swish by a clip": lambda n, x: n.Div(n.Mul(x, n.Clip(n.Add(x, 3.0), 0.0, 6.0)), 6.0),
}
NO_ACTIVATIONS = {
    "another root": lambda n, x: n.Mul(n.Mul(x, erf_gate(n, x, 1.5)), 0.5),
    "a square for the cube": lambda n, x: tanh_gelu(n, x, n.Pow(x, 2.0)),
    "another gate": lambda n, x: n.Mul(n.Sigmoid(n.input(3, 50)), x),
    "another slope": lambda n, x: n.Mul(x, n.HardSigmoid(x, alpha=0.2)),
    "a constant of higher rank": lambda n, x: n.Mul(x, n.Sigmoid(n.Mul(x, [[[2.0]]]))),
}


@pytest.mark.parametrize("name", ACTIVATIONS | NO_ACTIVATIONS)
def test_activations(name):
    net = Net()
    y = (ACTIVATIONS | NO_ACTIVATIONS)[name](net, net.feed(net.values(3, 50) * 5))
    assert (len(steps(net, y)) == 1) == (name in ACTIVATIONS)


def layer_norm(net, x, axes=(-1,), variance_axes=None):
    deviation = net.Sub(x, net.ReduceMean(x, list(axes)))
    variance = net.ReduceMean(net.Pow(deviation, 2.0), list(variance_axes or axes))
    return net.Div(deviation, net.Sqrt(net.Add(variance, 1e-3)))


def inverse_root(net, x):
    mean = net.ReduceMean(net.Mul(x, x), [2])
    return net.Reciprocal(net.Sqrt(net.Add(mean, 1e-3)))


def keras_norm(net, x):
    mean = net.ReduceMean(x, [2])
    factor = net.Mul(inverse_root(net, net.Sub(x, mean)), net.values(8))
    return net.Add(net.Mul(x, factor), net.Sub(net.values(8), net.Mul(mean, factor)))


NORMS = {
    "layer": lambda n, x: n.Add(n.Mul(layer_norm(n, x), n.values(8)), n.values(8)),
    "two axes": lambda n, x: n.Mul(n.values(3, 8), layer_norm(n, x, [1, 2])),
    "rms": lambda n, x: n.Mul(n.values(8), n.Mul(x, inverse_root(n, x))),
    "keras": keras_norm,
}
NO_NORMS = {
    "an inner axis": lambda n, x: layer_norm(n, x, [1]),
    "two means apart": lambda n, x: layer_norm(n, x, [2], [1, 2]),
    "a scale after the bias": lambda n, x: n.Mul(n.Add(layer_norm(n, x), n.values(8)), n.values(8)),
    "another tensor": lambda n, x: n.Mul(n.input(2, 3, 8), inverse_root(n, x)),
}


@pytest.mark.parametrize("name", NORMS | NO_NORMS)
def test_norms(name):
    net = Net()
    y = (NORMS | NO_NORMS)[name](net, net.input(2, 3, 8, declared=["batch", 3, 8]))
    assert (len(steps(net, y)) == 1) == (name in NORMS)


def heads(net, x, order=(0, 2, 1, 3)):
    projected = net.MatMul(x, net.values(8, 8))
    return net.Transpose(net.Reshape(projected, [0, 0, 2, 4]), perm=order)


@pytest.mark.parametrize("guards_nan", [False, True])
def test_attention_reads_and_writes_heads_in_place(guards_nan):
    net = Net()
    x = net.input(2, 5, 8, declared=["batch", "length", 8])
    mask = net.values(2, 1, 5, 5)
    mask[0, 0, 1, : 5 if guards_nan else 2] = -np.inf
    scores = net.MatMul(net.Mul(heads(net, x), 0.5), heads(net, x, (0, 2, 3, 1)))
    scores = net.Add(net.feed(mask, ["batch", 1, "length", "length"]), net.Div(scores, 3.0))
    weights = net.Softmax(scores)
    if guards_nan:
        weights = net.Where(net.IsNaN(weights), 0.0, weights)
    y = net.Transpose(net.MatMul(weights, heads(net, x)), perm=[0, 2, 1, 3])
    assert len(steps(net, net.Reshape(y, [0, 0, 8]))) == 4


@pytest.mark.parametrize(
    ("key_batch", "axis", "is_fused"), [(3, -1, True), (1, -1, False), (3, 1, False)]
)
def test_attention_of_matrices(key_batch, axis, is_fused):
    net = Net()
    key = net.Transpose(net.input(key_batch, 6, 4), perm=[0, 2, 1])
    scores = net.Add(net.MatMul(net.input(3, 5, 4), key), net.input(3, 5, 6))
    y = net.MatMul(net.Softmax(scores, axis=axis), net.input(3, 6, 2))
    assert ("Softmax" not in steps(net, y)) == is_fused
