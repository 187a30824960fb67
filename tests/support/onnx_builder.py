"""Writes ONNX models through the `onnx` package, so tests share nothing with Assay's reader."""

import numpy as np
from onnx import TensorProto, helper, numpy_helper

# The newest that the pinned ONNX Runtime loads.
OPSET = 25


class Const:
    """An operand of `single_node` that is an initializer."""

    def __init__(self, value, dtype=None):
        self.array = np.asarray(value, dtype)


class Open:
    """An operand of `single_node` that is declared with `shape`, which may hold names, or none."""

    def __init__(self, array, shape=None):
        self.array, self.shape = np.asarray(array), shape


def value_info(name, dtype=None, shape=None):
    if dtype is None:
        return helper.make_empty_tensor_value_info(name)
    return helper.make_tensor_value_info(name, type_code(dtype), shape)


def type_code(dtype):
    dtype = np.dtype(dtype)
    return TensorProto.STRING if dtype.kind in "OSU" else helper.np_dtype_to_tensor_dtype(dtype)


class Graph:
    """Tensors are their names. Nested graphs need a `prefix` of their own."""

    def __init__(self, prefix="t"):
        self.prefix, self.count = prefix, 0
        self.nodes, self.inputs, self.outputs, self.initializers = [], [], [], []

    def _name(self, name=None):
        self.count += 1
        return name or f"{self.prefix}{self.count}"

    def input(self, dtype=None, shape=None, name=None):
        self.inputs.append(value_info(self._name(name), dtype, shape))
        return self.inputs[-1].name

    def constant(self, value, dtype=None, name=None):
        tensor = numpy_helper.from_array(np.asarray(value, dtype), self._name(name))
        self.initializers.append(tensor)
        return tensor.name

    def node(self, op_type, *inputs, outputs=1, **attributes):
        """An input may be None. `outputs` is a count or the names; one is returned bare."""
        names = [self._name() for _ in range(outputs)] if isinstance(outputs, int) else outputs
        attributes = {
            key: value.proto() if isinstance(value, Graph) else value
            for key, value in attributes.items()
        }
        inputs = [name or "" for name in inputs]
        self.nodes.append(helper.make_node(op_type, inputs, names, **attributes))
        return names[0] if len(names) == 1 else names

    def output(self, name, dtype=None, shape=None):
        self.outputs.append(value_info(name, dtype, shape))

    def proto(self):
        parts = self.inputs, self.outputs, self.initializers
        return helper.make_graph(self.nodes, self.prefix, *parts)

    def model(self, opset=OPSET, domains=(), functions=()):
        imports = [helper.make_opsetid("", opset)]
        imports += [helper.make_opsetid(domain, 1) for domain in domains]
        return helper.make_model(
            self.proto(), opset_imports=imports, ir_version=10, functions=functions
        )


def single_node(op_type, *operands, outputs=1, opset=OPSET, **attributes):
    """A model of one operator with undeclared output types, and the arrays to run it on.

    An operand is an array, a `Const`, an `Open` or None.
    """
    graph, names, arrays = Graph(), [], []
    for operand in operands:
        if operand is None:
            names.append(None)
        elif isinstance(operand, Const):
            names.append(graph.constant(operand.array))
        else:
            fed = operand if isinstance(operand, Open) else Open(operand, np.shape(operand))
            names.append(graph.input(fed.array.dtype, fed.shape))
            arrays.append(fed.array)
    graph.node(op_type, *names, outputs=outputs, **attributes)
    for name in filter(None, graph.nodes[0].output):
        graph.output(name)
    return graph.model(opset), arrays
