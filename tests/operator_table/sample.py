"""A model of one operator, with the tensors that a recipe asks for in one element type."""

import math
import re

import numpy as np

from tests.support.tflite_builder import Model

QUANT = {"int8": (2**-7, 0), "uint8": (2**-7, 128), "int16": (2**-15, 0)}
QUANT |= {"int4": (2**-3, 0), "uint4": (2**-3, 0), "int2": (2**-1, 0)}


class Sample:
    """`dtype` is the type of the data that the operator works on."""

    def __init__(self, name, recipe, dtype, weight_type=None):
        self.name, self.dtype = name, dtype
        self.weight_type = weight_type or dtype
        self.model = Model()
        self.graph = self.model.main
        self.intermediates = None
        call = recipe(self)
        self.graph.op(name, *call, intermediates=self.intermediates)

    def x(self, *shape, dtype=None):
        dtype = dtype or self.dtype
        return self.graph.input(dtype, shape, QUANT.get(dtype))

    def y(self, dtype=None, quant=None, shape=()):
        dtype = dtype or self.dtype
        return self.graph.output(dtype, shape, quant or QUANT.get(dtype))

    def c(self, values, dtype=None):
        return self.graph.constant(values, dtype)

    def stored(self, dtype, shape, quant):
        """A constant of any type, with no element 0."""
        if dtype == "string":
            return self.c(np.full(shape, "a"))
        bits = 8 if dtype == "bool" else int(re.search(r"\d+", dtype)[0])
        tensor = self.graph.tensor(dtype, shape, quant)
        size = math.ceil(math.prod(shape) * bits / 8)
        self.graph.tensors[tensor].buffer = self.model.buffer(b"\x01" * size)
        return tensor

    def weights(self, *shape):
        """Those of a float operator are symmetric, even if they are stored as uint8."""
        quant = QUANT.get(self.weight_type)
        symmetric = quant and self.dtype not in QUANT
        return self.stored(self.weight_type, shape, (quant[0], 0) if symmetric else quant)

    def bias(self, count):
        if self.dtype not in QUANT or self.weight_type not in QUANT:
            return self.stored(self.dtype, [count], None)
        scale = QUANT[self.dtype][0] * QUANT[self.weight_type][0]
        return self.stored("int64" if self.dtype == "int16" else "int32", [count], (scale, 0))

    def state(self, *shape, dtype=None):
        dtype = dtype or self.dtype
        return self.graph.tensor(dtype, shape, QUANT.get(dtype), variable=True)

    def callee(self, name=None, arity=1, shape=(2,)):
        """A new subgraph that applies one operator, or returns its argument."""
        graph = self.model.subgraph()
        inputs = [graph.input(self.dtype, shape, QUANT.get(self.dtype)) for _ in range(arity)]
        if name:
            graph.op(name, inputs, [graph.output(self.dtype, shape, QUANT.get(self.dtype))])
        else:
            graph.outputs.extend(inputs)
        return graph.index
