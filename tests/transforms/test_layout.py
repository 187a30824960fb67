"""One layout holds through a convolutional network, with a transposition at each end."""

import numpy as np
import pytest

from tests.transforms.transforming import INSERTED, Net, steps


def shuffle(net, x):
    batch = net.Slice(net.Shape(x), [0], [1])
    groups = net.Reshape(x, net.Concat(batch, [2, 2, 6, 8], axis=0))
    swapped = net.Transpose(groups, perm=[0, 2, 1, 3, 4])
    return net.Reshape(swapped, net.Concat(batch, [-1, 6, 8], axis=0))


# Each keeps four channels, and takes that many kernels.
BETWEEN_CONVOLUTIONS = {
    "depthwise": (lambda n, x: n.conv(x, group=4), 1),
    "grouped": (lambda n, x: n.conv(x, group=2, strides=[2, 1], dilations=[1, 2]), 1),
    "transposed": (lambda n, x: n.ConvTranspose(x, n.values(4, 4, 3, 2), strides=[2, 2]), 1),
    "max pool": (lambda n, x: n.MaxPool(x, kernel_shape=[3, 2], strides=[2, 2], ceil_mode=1), 1),
    "average pool": (
        lambda n, x: n.AveragePool(x, kernel_shape=[3, 3], pads=[1] * 4, count_include_pad=1),
        1,
    ),
    "global pool": (lambda n, x: n.GlobalAveragePool(x), 1),
    "global maximum": (lambda n, x: n.GlobalMaxPool(x), 1),
    "slopes": (lambda n, x: n.PRelu(x, n.values(4, 1, 1)), 1),
    "constant row": (lambda n, x: n.Mul(n.values(8), x), 1),
    "gate": (lambda n, x: n.Mul(x, n.ReduceMean(x, [2, -1])), 2),
    "split and join": (
        lambda n, x: n.Concat(*n.Split(x, [1, 3], axis=1, outputs=2)[::-1], axis=-3),
        2,
    ),
    "slice": (lambda n, x: n.Slice(x, [0, 0, 1], [9, 9, 4]), 1),
    "mirror": (lambda n, x: n.Pad(x, [0, 0, 1, 2, 0, 0, 2, 0], mode="reflect"), 1),
    "resize": (lambda n, x: n.Resize(x, None, [1.0, 1.0, 2.0, 1.5], mode="linear"), 1),
    "softmax": (lambda n, x: n.Softmax(x, axis=1), 1),
    "local response": (lambda n, x: n.LRN(x, size=3), 1),
    "blocks": (
        lambda n, x: n.DepthToSpace(n.SpaceToDepth(x, blocksize=2), blocksize=2, mode="CRD"),
        2,
    ),
    "squeeze": (lambda n, x: n.Unsqueeze(n.Squeeze(n.ReduceMax(x, [2]), [2]), [3]), 1),
    "shuffle": (shuffle, 1),
}


@pytest.mark.parametrize("name", BETWEEN_CONVOLUTIONS)
def test_channels_stay_last(name):
    between, kernels = BETWEEN_CONVOLUTIONS[name]
    net = Net()
    x = net.conv(net.input(2, 4, 6, 8, declared=["batch", 4, 6, 8]))
    found = steps(net, net.conv(between(net, x)))
    assert len(found) <= kernels + 4, found


def test_one_spatial_axis():
    net = Net()
    x = net.conv(net.input(2, 4, 9), window=[3])
    y = net.conv(net.MaxPool(x, kernel_shape=[2]), window=[3])
    assert steps(net, y) == [INSERTED, "Conv", "MaxPool", "Conv", INSERTED]


def test_a_model_that_has_its_channels_last_needs_no_transposition():
    net = Net()
    x = net.Abs(net.Transpose(net.input(1, 5, 6, 4), perm=[0, 3, 1, 2]))
    assert steps(net, net.Transpose(net.conv(x), perm=[0, 2, 3, 1])) == ["Abs", "Conv"]


def test_moving_extents_of_one_is_a_view():
    net = Net()
    x = net.conv(net.input(2, 1, 5, 6, declared=["n", 1, "h", "w"]), (1, 4))
    assert steps(net, net.Flatten(net.GlobalMaxPool(x))) == ["Conv", "GlobalMaxPool"]


def test_an_inner_tensor_that_is_an_output_keeps_the_models_layout():
    net = Net()
    x = net.conv(net.input(1, 4, 5, 6))
    assert steps(net, x, net.conv(x), net.Shape(x)).count(INSERTED) == 3


def test_extents_are_read_without_transposing():
    net = Net()
    x = net.conv(net.input(1, 4, 5, 6, declared=["n", 4, "h", "w"]))
    found = steps(net, net.Shape(x, start=1), net.ReduceSum(x, [1, 2, 3], keepdims=0))
    assert found[:2] == [INSERTED, "Conv"]
    assert len(found) <= 5


def test_pooling_with_indices_keeps_its_layout():
    net = Net()
    x = net.conv(net.input(1, 4, 5, 6))
    found = steps(net, *net.MaxPool(x, kernel_shape=[2, 2], outputs=2))
    assert found == [INSERTED, "Conv", INSERTED, "MaxPool"]


def test_an_input_of_unknown_rank_and_computed_weights():
    net = Net()
    net.arrays.append(net.values(1, 4, 5, 6))
    x = net.conv(net.graph.input(np.float32))
    assert steps(net, net.Conv(x, net.input(2, 4, 1, 1))).count("Conv") == 2


def test_copies_of_everything_are_views():
    net = Net()
    x = net.Slice(net.input(2, 3), [0], [9])
    assert steps(net, net.Abs(net.Expand(net.Concat(x, axis=0), [1, 2, 3]))) == ["Abs"]


def test_a_reversal_is_no_view():
    net = Net()
    assert steps(net, net.Slice(net.input(2, 3), [-1], [-9], [1], [-1])) == ["Slice"]
