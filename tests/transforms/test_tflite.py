"""TFLite's converter spells some patterns in its own way."""

import numpy as np

from tests.support.tflite_builder import Model, options
from tests.transforms.transforming import steps_of

RANDOM = np.random.default_rng(0)


def values(*shape):
    return RANDOM.uniform(-1, 1, shape).astype(np.float32)


class Net:
    def __init__(self, *shape):
        self.model, self.array = Model(), values(*shape)
        self.graph = self.model.main
        self.input = self.graph.input("float32", shape)

    def op(self, name, *operands, table=None, last=False):
        ids = [self.graph.constant(x) if isinstance(x, np.ndarray) else x for x in operands]
        result = (self.graph.output if last else self.graph.tensor)("float32")
        self.graph.op(name, ids, [result], table)
        return result

    def steps(self):
        return steps_of(self.model, [self.array])


def scalar(value):
    return np.array(value, np.float32)


def test_layer_norm():
    net = Net(2, 3, 8)
    axes, keep = np.array([2], np.int32), options("Reducer", keepDims=True)
    mean = net.op("MEAN", net.input, axes, table=keep)
    variance = net.op("MEAN", net.op("SQUARED_DIFFERENCE", net.input, mean), axes, table=keep)
    factor = net.op("MUL", net.op("RSQRT", net.op("ADD", variance, scalar(1e-3))), values(8))
    shift = net.op("SUB", values(8), net.op("MUL", mean, factor))
    net.op("ADD", net.op("MUL", net.input, factor), shift, last=True)
    assert len(net.steps()) == 1


def test_a_convolution_takes_in_padding_a_residual_and_a_hard_swish():
    net = Net(1, 5, 6, 4)
    padded = net.op("PAD", net.input, np.array([[0, 0], [1, 1], [0, 2], [0, 0]], np.int32))
    window = options("Conv2D", padding=1, strideW=1, strideH=1)
    x = net.op(
        "ADD", net.op("CONV_2D", padded, values(4, 3, 3, 4), values(4), table=window), net.input
    )
    step = net.op("ADD", x, scalar(3), table=options("Add", fusedActivationFunction=3))
    net.op("MUL", net.op("MUL", x, step), scalar(1 / 6), last=True)
    assert net.steps() == ["CONV_2D"]
