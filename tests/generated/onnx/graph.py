"""An ONNX graph under construction, which knows each tensor's shape without asking Assay."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from tests.generated.graph import SeededGraph, Value
from tests.generated.steps import FLOAT, Steps
from tests.support import onnx_builder
from tests.support.oracle import random_array

OPSETS = (9, 10, 11, 12, 13, 17, 18, 20, 22, onnx_builder.OPSET)

STEPS = Steps()
step = partial(STEPS.step, dtypes=FLOAT)


@dataclass(frozen=True, eq=False)
class Open:
    """An extent that depends on the request. It equals only itself."""

    # In the generated request.
    value: int
    # None for one that an operator has derived.
    name: str | None = None

    def __int__(self):
        return self.value


def is_open(*extents):
    return any(isinstance(extent, Open) for extent in extents)


def derived(value, *sources):
    """The extent `value`, which was computed from `sources`."""
    return Open(value) if is_open(*sources) else value


def declared(shape):
    return [extent.name if is_open(extent) else extent for extent in shape]


def rounded(x):
    return replace(x, exact=False)


class Graph(SeededGraph):
    def __init__(self, seed):
        super().__init__(seed)
        self.main = onnx_builder.Graph()
        self.opset = self.pick(OPSETS)
        self.outputs = []
        self.declares_shapes = self.chance()

    @property
    def model(self):
        model = self.main.model(self.opset)
        if self.declares_shapes:
            ports = {port.name for port in [*self.main.inputs, *self.main.outputs]}
            model.graph.value_info.extend(
                onnx_builder.value_info(x.index, x.dtype, declared(x.shape))
                for x in self.values
                if x.index not in ports
            )
        return model

    def extent(self, least, most, name):
        value = self.between(least, most)
        return Open(value, name) if self.chance() else value

    def floats(self, *shape):
        return random_array(self.rng, "float32", shape)

    def axis(self, x, axis):
        """Counted from either end, where the opset allows."""
        return axis - x.rank if self.opset >= 11 and self.chance() else axis

    def feed(self, array, shape):
        self.arrays.append(array)
        return self.main.input(array.dtype, declared(shape))

    def input(self, shape):
        name = self.feed(self.floats(*map(int, shape)), shape)
        self.values.append(Value("float32", tuple(shape), index=name))
        return self.values[-1]

    def output(self, x):
        """Only its rank may be declared, which leaves the extents to inference."""
        self.outputs.append(x)
        self.main.output(
            x.index, x.dtype, declared(x.shape) if self.declares_shapes else [None] * x.rank
        )

    def partner(self, x):
        """An earlier value of the shape of `x`, which joins two branches, or else `x`."""
        fitting = [y for y in self.values if y.shape == x.shape and y.exact >= x.exact]
        return self.pick([y for y in fitting if y != x] or [x])

    def nested(self):
        return onnx_builder.Graph(f"g{self.main.count}_{self.between(0, 10**6)}_")

    def node(self, name, *operands, **attributes):
        """An operand is a Value, a name, None, or a list or an array for a new constant."""
        self.names.append(name)
        return self.main.node(name, *map(self._name, operands), **attributes)

    def add(self, name, operands, *results, since=0, moved=None, **attributes):
        """As `node`, for results that can be built on.

        The attributes in `moved` are the last operands from opset `since` on.
        """
        if self.opset >= since:
            operands = [*operands, *(np.asarray(value) for value in (moved or {}).values())]
        else:
            attributes |= moved
        self.node(name, *operands, outputs=len(results), **attributes)
        names = self.main.nodes[-1].output
        made = [replace(y, index=index) for y, index in zip(results, names, strict=True)]
        self.values += made
        return made[0]

    def _name(self, operand):
        if isinstance(operand, Value):
            return operand.index
        if operand is None or isinstance(operand, str):
            return operand
        return self.main.constant(operand)

    def unread(self):
        read = {name for node in self.main.nodes for name in node.input}
        return [value for value in self.values if value.index not in read]
