"""Where a fault goes in a generated ONNX graph."""

from dataclasses import dataclass

import numpy as np
from onnx import helper, numpy_helper

from tests.generated.onnx.generator import generate
from tests.generated.onnx.graph import Graph
from tests.generated.planting import Faults


@dataclass
class Site:
    """One operator of the main graph."""

    graph: Graph
    position: int

    def __post_init__(self):
        self.main = self.graph.main
        self.node = self.main.nodes[self.position]
        self.name = self.node.op_type

    def value(self, slot=0):
        """None unless the generator tracks that input's shape."""
        return next((x for x in self.graph.values if x.index == self.node.input[slot]), None)

    def initializer(self, slot):
        """None unless that input is a constant."""
        names = self.node.input[slot : slot + 1]
        return next((tensor for tensor in self.main.initializers if tensor.name in names), None)

    def array(self, slot):
        return numpy_helper.to_array(self.initializer(slot)).copy()

    def set_array(self, slot, array):
        replacement = numpy_helper.from_array(np.asarray(array), self.node.input[slot])
        self.initializer(slot).CopyFrom(replacement)

    def widen(self, slot, axis, by=1):
        array = self.array(slot)
        self.set_array(slot, np.take(array, range(array.shape[axis] + by), axis, mode="wrap"))

    def _attribute(self, name):
        return next((found for found in self.node.attribute if found.name == name), None)

    def attribute(self, name):
        found = self._attribute(name)
        return None if found is None else helper.get_attribute_value(found)

    def set_attribute(self, name, value):
        """None removes it."""
        if (old := self._attribute(name)) is not None:
            self.node.attribute.remove(old)
        if value is not None:
            self.node.attribute.append(helper.make_attribute(name, value))

    def change(self, name, slot, change):
        """Applies `change` to integers that are an attribute or an input, by the opset."""
        if self.attribute(name) is None:
            self.set_array(slot, np.int64(change(self.array(slot).tolist())))
        else:
            self.set_attribute(name, change(self.attribute(name)))


FAULTS = Faults(generate, Site)
fault = FAULTS.fault
