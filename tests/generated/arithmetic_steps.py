"""Steps that compute element by element, convert or reduce."""

from dataclasses import replace

import numpy as np

from tests.generated.graph import Value
from tests.generated.steps import FLOAT, QUANTIZED, step
from tests.support.tflite_builder import options, type_code


@step("RELU", "RELU6", "RELU_N1_TO_1", "HARD_SWISH", "GELU")
@step("ABS", "ELU", dtypes=("float32", "int8"))
@step("NEG", dtypes=FLOAT)
@step("EXP", "SIN", "SQUARE", "FLOOR", "ROUND", dtypes=FLOAT, sharp=True, weight=3)
def unary(g, name, x):
    g.add(name, [x], g.rescaled(x))


@step("LEAKY_RELU")
def leaky_relu(g, name, x):
    g.add(name, [x], g.rescaled(x), table=options("LeakyRelu", alpha=g.between(1, 30) / 64))


@step("LOGISTIC", "TANH")
def sigmoid(g, name, x):
    lowest = -128 if x.dtype == "int8" else 0
    quant = (1 / 256, lowest) if name == "LOGISTIC" else (1 / 128, lowest + 128)
    g.add(name, [x], replace(g.computed(x), quant=x.quant and quant))


def second_operand(g, x, same_quant=False):
    if g.chance(0.6):
        return g.partner(x, same_quant)
    shape = [extent if g.chance(0.7) else 1 for extent in x.shape[g.between(1, x.rank) :]]
    return g.constant(x.dtype, shape, x.quant if same_quant else g.quant(x.dtype, 2**-7))


@step("ADD", "SUB", "MUL", weight=2)
def arithmetic(g, name, x):
    operands = [x, second_operand(g, x)][:: g.pick([1, -1])]
    table = options(name.title(), fusedActivationFunction=g.between(0, 3))
    g.add(name, operands, g.rescaled(x) if name == "MUL" else g.computed(x), table=table)


@step("DIV", dtypes=FLOAT)
def divide(g, name, x):
    g.add(name, [x, g.rng.uniform(0.5, 2, x.shape[-1:]).astype("float32")], g.computed(x))


@step("SQUARED_DIFFERENCE", dtypes=FLOAT)
def squared_difference(g, name, x):
    g.add(name, [x, second_operand(g, x)], g.computed(x))


@step("MAXIMUM", "MINIMUM")
def extreme(g, name, x):
    g.add(name, [x, second_operand(g, x, same_quant=True)], x)


@step("PRELU")
def prelu(g, name, x):
    g.add(name, [x, g.constant(x.dtype, x.shape[-1:], g.quant(x.dtype, 2**-8))], g.rescaled(x))


@step("LESS", "GREATER_EQUAL", sharp=True)
def compare_and_select(g, name, x):
    condition = g.add(name, [x, second_operand(g, x)], Value("bool", x.shape))
    g.add("SELECT_V2", [condition, x, second_operand(g, x, same_quant=True)], x)


@step("CAST", dtypes=("bool", "int32"))
def cast(g, name, x):
    g.add(name, [x], replace(x, dtype="float32"))


@step("QUANTIZE", sharp=True)
def quantize(g, name, x):
    dtype = g.pick(QUANTIZED)
    g.add(name, [x], replace(x, dtype=dtype, quant=g.quant(dtype)))


@step("DEQUANTIZE", dtypes=QUANTIZED)
def dequantize(g, name, x):
    g.add(name, [x], replace(x, dtype="float32", quant=None))


@step("MEAN", "SUM", "REDUCE_MAX", "REDUCE_MIN")
def reduce(g, name, x):
    axes = sorted({g.between(1, x.rank - 1) for _ in range(2)})
    keep_dims = len(axes) == x.rank - 1 or g.chance()
    row = [1 if i in axes else x.shape[i] for i in range(1, x.rank) if keep_dims or i not in axes]
    y = x if name.startswith("REDUCE") else g.computed(x)
    listed = [axis - g.pick([0, x.rank]) for axis in axes]
    g.add(name, [x, listed], y.reshaped(*row), table=options("Reducer", keepDims=keep_dims))


@step("ARG_MAX", ranks=(3, 4), sharp=True)
def arg_max(g, name, x):
    axis = g.between(1, x.rank - 1)
    y = Value("int32", x.shape[:axis] + x.shape[axis + 1 :])
    g.add(name, [x, [axis]], y, table=options("ArgMax", outputType=type_code("int32")))


@step("CUMSUM", dtypes=FLOAT)
def cumulate(g, name, x):
    table = options("Cumsum", exclusive=g.chance(), reverse=g.chance())
    g.add(name, [x, np.int32(g.between(1, x.rank - 1))], g.computed(x), table=table)
