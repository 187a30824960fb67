"""Small sound models for tests to plant faults in."""

import numpy as np
from onnx import helper

from tests.support.onnx_builder import Graph


def chain(opset=17):
    """y = LeakyRelu(x + w), through "sum"."""
    graph = Graph()
    graph.input("float32", [2], "x")
    graph.constant([1, -2], "float32", "w")
    graph.node("Add", "x", "w", outputs=["sum"], name="add")
    graph.node("LeakyRelu", "sum", outputs=["y"], name="relu", alpha=0.5)
    graph.output("y", "float32", [2])
    return graph.model(opset)


CHAIN_INPUT = np.array([1, 1], np.float32)
CHAIN_OUTPUT = [2, -0.5]


def with_constant(tensor, opset=25):
    """Its one output is the initializer, or the sparse one."""
    graph = Graph()
    is_sparse = hasattr(tensor, "values")
    graph.output(graph.node("Identity", tensor.values.name if is_sparse else tensor.name))
    model = graph.model(opset)
    (model.graph.sparse_initializer if is_sparse else model.graph.initializer).append(tensor)
    return model


def function(name, graph, inputs, outputs, opset=17, **options):
    """In the domain "local", with the nodes of `graph`."""
    imports = [helper.make_opsetid("", opset), helper.make_opsetid("local", 1)]
    return helper.make_function("local", name, inputs, outputs, graph.nodes, imports, **options)


def sets(path, **fields):
    """A plant that sets fields of the message that `path` finds in a model."""

    def plant(model):
        message = path(model)
        for name, value in fields.items():
            message.ClearField(name)
            if isinstance(value, list):
                getattr(message, name).extend(value)
            elif value is not None:
                setattr(message, name, value)

    return plant
