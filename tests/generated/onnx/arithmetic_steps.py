"""Steps that work on each element, or reduce axes."""

from dataclasses import replace

import numpy as np

from tests.generated.onnx.graph import is_open, rounded, step

FIRST_OPSET = {"HardSwish": 14, "Mish": 18, "Gelu": 20}


@step("Relu", "Abs", "Neg", "Identity", copies=True)
def keep_magnitude(g, name, x):
    g.add(name, [x], x)


@step("Sigmoid", "Tanh", "Erf", "Softplus", "LeakyRelu", "Elu", "HardSigmoid", *FIRST_OPSET)
def curve(g, name, x):
    if g.opset >= FIRST_OPSET.get(name, 0):
        g.add(name, [x], rounded(x))


@step("Clip", copies=True)
def clip(g, name, x):
    g.add(name, [x], x, since=11, moved={"min": np.float32(-0.5), "max": np.float32(0.75)})


def broadcasting(g, x):
    """A constant whose shape broadcasts to that of `x`."""
    tail = x.shape[g.between(1, x.rank) :]
    return g.floats(*(1 if is_open(n) or g.chance(0.2) else n for n in tail))


@step("Add", "Sub", "Mul", weight=2)
@step("Max", "Min")
def combine(g, name, x):
    g.add(name, [x, g.partner(x) if g.chance() else broadcasting(g, x)], rounded(x))


@step("Div", "PRelu")
def scale(g, name, x):
    g.add(name, [x, np.asarray(np.abs(broadcasting(g, x)) + np.float32(0.5))], rounded(x))


@step("Where", sharp=True, weight=3)
def choose(g, name, x):
    g.add(name, [g.node("Less", x, broadcasting(g, x)), x, g.partner(x)], x)


@step("ReduceSum", "ReduceMean", "ReduceMax", "ReduceL2", ranks=(3, 4))
def reduce(g, name, x):
    axis, keep = g.between(1, x.rank - 1), g.between(0, 1)
    y = replace(rounded(x), shape=(*x.shape[:axis], *[1] * keep, *x.shape[axis + 1 :]))
    since = 13 if name == "ReduceSum" else 18
    g.add(name, [x], y, since=since, moved={"axes": [g.axis(x, axis)]}, keepdims=keep)


@step("Softmax", "LogSoftmax")
def softmax(g, name, x):
    g.add(name, [x], rounded(x), axis=g.axis(x, g.between(1, x.rank - 1)))
