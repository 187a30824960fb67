"""Small models for the tests of the command line."""

from onnx import TensorProto

from tests.support.assay_cli import ROOT
from tests.support.onnx_builder import Graph
from tests.support.tflite_builder import Model, options

STRIPES = ROOT / "examples/stripes.tflite"
VERTICAL = ROOT / "examples/vertical.npy"
FAULTY = ROOT / "examples/faulty.tflite"


def passthrough(dtype, shape, name="x"):
    model = Model()
    model.main.outputs.append(model.main.input(dtype, shape, name=name))
    return model


def difference(first="a", second="b"):
    """Its signature "swapped" has the inputs in the other order."""
    model = Model()
    graph = model.main
    a, b = graph.input("float32", [2], name=first), graph.input("float32", [2], name=second)
    result = graph.output("float32", [2], name="difference")
    graph.op("SUB", [a, b], [result], options("Sub"))
    model.signature("swapped", graph, {"right": b, "left": a}, {"result": result})
    return model


def with_custom_operator(code="Mystery"):
    model = Model()
    graph = model.main
    graph.op(code, [graph.input("float32", [2])], [graph.output("float32", [2])], custom=b"")
    return model


def with_weights(weights):
    model = Model()
    graph = model.main
    inputs = [graph.input("float32", [1]), graph.constant(weights, "float32")]
    graph.op("ADD", inputs, [graph.output("float32", [len(weights)])], options("Add"))
    return model


def with_weight_files(*locations):
    """An ONNX model that adds to its input the three floats in each file."""
    graph = Graph()
    total = graph.input("float32", [3])
    for i, location in enumerate(locations):
        weights = TensorProto(name=f"w{i}", data_type=TensorProto.FLOAT, dims=[3])
        weights.data_location = TensorProto.EXTERNAL
        weights.external_data.add(key="location", value=location)
        graph.initializers.append(weights)
        total = graph.node("Add", total, weights.name)
    graph.output(total, "float32", [3])
    return graph.model()
