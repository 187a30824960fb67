"""A graph under construction, which knows each tensor's shape without asking Assay."""

import math
from dataclasses import dataclass, replace

import numpy as np

from tests.support.oracle import random_array
from tests.support.tflite_builder import Model


@dataclass(frozen=True)
class Value:
    """A computed tensor. Axis 0 is the batch. An open extent is -1 in TFLite, and ONNX's `Open`."""

    dtype: str
    shape: tuple
    quant: tuple | None = None
    # Every sound implementation gives the same bits, so a step function cannot magnify an error.
    exact: bool = True
    # In ONNX, its name.
    index: int | str = -1

    @property
    def rank(self):
        return len(self.shape)

    @property
    def row_size(self):
        return math.prod(map(int, self.shape[1:]))

    def resized(self, axis, extent):
        return replace(self, shape=(*self.shape[:axis], extent, *self.shape[axis + 1 :]))

    def reshaped(self, *row):
        return replace(self, shape=(self.shape[0], *row))


class SeededGraph:
    """What the formats have in common."""

    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)
        # The inputs, then the results, in the order of their making.
        self.values = []
        # One for each input.
        self.arrays = []
        # One for each operator.
        self.names = []

    def between(self, least, most):
        return int(self.rng.integers(least, most, endpoint=True))

    def chance(self, probability=0.5):
        return bool(self.rng.random() < probability)

    def pick(self, choices):
        return choices[self.between(0, len(choices) - 1)]


class Graph(SeededGraph):
    def __init__(self, seed):
        super().__init__(seed)
        self.model = Model()
        self.main = self.model.main
        self.batch = self.between(1, 3)
        self.open_batch = self.chance(0.4)

    def quant(self, dtype, scale=2**-5):
        """A scale near `scale` and a zero point near the middle, or None for a float."""
        if dtype == "float32":
            return None
        middle = 128 if dtype == "uint8" else 0
        return scale * self.between(48, 90) / 64, middle + self.between(-20, 20)

    def computed(self, x):
        """What arithmetic on `x` gives: a quantization of its own, or a rounded float."""
        return replace(x, quant=self.quant(x.dtype), exact=x.exact and x.quant is not None)

    def rescaled(self, x):
        """The same where TFLite divides scales in float and LiteRT in double.

        Scales have few digits and this one is a power of two, so that the two agree.
        """
        y = self.computed(x)
        return replace(y, quant=y.quant and (2**-5, y.quant[1]))

    def input(self, dtype, row, quant):
        shape = (-1 if self.open_batch else self.batch, *row)
        self.arrays.append(random_array(self.rng, dtype, (self.batch, *row)))
        self.values.append(Value(dtype, shape, quant, index=self.main.input(dtype, shape, quant)))
        return self.values[-1]

    def constant(self, dtype, shape, quant=None):
        return self.main.constant(random_array(self.rng, dtype, shape), quant=quant)

    def partner(self, x, same_quant=False):
        """A value to combine with `x`: an earlier one if any fits, which joins two branches."""
        fitting = [
            y
            for y in self.values
            if y != x
            and (y.dtype, y.shape) == (x.dtype, x.shape)
            and y.exact >= x.exact
            and (y.quant == x.quant or not same_quant)
        ]
        if fitting:
            return self.pick(fitting)
        return self.input(x.dtype, x.shape[1:], x.quant if same_quant else self.quant(x.dtype))

    def add(self, name, operands, *results, table=None):
        """An operand is a Value, a tensor's index, or a list or an array for a new constant."""
        made = [replace(y, index=self.main.tensor(y.dtype, y.shape, y.quant)) for y in results]
        self.main.op(name, map(self._index, operands), [y.index for y in made], table)
        self.names.append(name)
        self.values += made
        return made[0]

    def _index(self, operand):
        if isinstance(operand, Value):
            return operand.index
        return operand if isinstance(operand, int) else self.main.constant(operand)

    def unread(self):
        read = {index for operator in self.main.operators for index in operator.inputs}
        return [value for value in self.values if value.index not in read]
