"""One-operator models for the tests of operators that compute with their elements."""

from dataclasses import dataclass

import numpy as np

from tests.support.oracle import assert_matches_litert, random_array
from tests.support.tflite_builder import Model


@dataclass
class Input:
    """An operand that the request supplies. Plain arrays and lists become constants."""

    array: np.ndarray
    quant: tuple | None = None
    open_batch: bool = False


def random_input(dtype, shape=(2, 3), quant=None, seed=0, **fields):
    return Input(random_array(np.random.default_rng(seed), dtype, shape), quant, **fields)


def quantization(dtype, scale, offset=0):
    """`offset` steps from the middle of an 8-bit type. In int16, the same range around 0."""
    if dtype == "int16":
        return scale / 256, 0
    return scale, offset + (128 if dtype == "uint8" else 0)


def every_value(dtype, least=None):
    limits = np.iinfo(dtype)
    return np.arange(limits.min if least is None else least, limits.max + 1).astype(dtype)


def one_operator(name, operands, dtype=None, quant=None, table=None):
    """The result has the first operand's type unless `dtype` is given."""
    model = Model()
    graph = model.main

    def add(operand):
        if not isinstance(operand, Input):
            return graph.constant(operand)
        array = operand.array
        shape = (-1, *array.shape[1:]) if operand.open_batch else array.shape
        return graph.input(
            "string" if array.dtype.kind == "S" else array.dtype, shape, operand.quant
        )

    inputs = [add(operand) for operand in operands]
    graph.op(name, inputs, [graph.output(dtype or operands[0].array.dtype, quant=quant)], table)
    return model


def arrays(operands):
    return [operand.array for operand in operands if isinstance(operand, Input)]


def check(name, operands, dtype=None, quant=None, table=None, **limits):
    model = one_operator(name, operands, dtype, quant, table)
    assert_matches_litert(model, arrays(operands), **limits)
