"""Small models, and requests for them, that the server's tests share."""

import contextlib

import grpc
import numpy as np
import pytest

from tests.support.onnx_builder import Graph
from tests.support.tflite_builder import Model, options

X = np.array([[1, 2, 3], [4, 5, 6]], np.float32)


def affine(offset=1.0):
    """For x of shape [n, 3]: sum = x + offset, and product = x * 2."""
    model = Model()
    graph = model.main
    x = graph.input("float32", [-1, 3], name="x")
    total = graph.output("float32", [-1, 3], name="sum")
    product = graph.output("float32", [-1, 3], name="product")
    graph.op("ADD", [x, graph.constant([float(offset)])], [total], options("Add"))
    graph.op("MUL", [x, graph.constant([2.0])], [product], options("Mul"))
    model.signature("double", graph, {"value": x}, {"twice": product})
    return model


def rows(operator="Relu", width=4, **attributes):
    """An ONNX model of one operator, from x of shape [batch, width] to y."""
    graph = Graph()
    x = graph.input("float32", ["batch", width], name="x")
    graph.output(graph.node(operator, x, outputs=["y"], **attributes), "float32", ["batch", width])
    return graph.model().SerializeToString()


def filling():
    """An ONNX model whose output y is as many bytes as its input n says."""
    graph = Graph()
    shape = graph.input("int64", [1], name="n")
    graph.output(graph.node("Expand", graph.constant([7], "uint8"), shape, outputs=["y"]))
    return graph.model().SerializeToString()


def filling_request(size):
    tensor = {"name": "n", "datatype": "INT64", "shape": [1]}
    return {"model_name": "filling", "inputs": [{**tensor, "contents": {"int64_contents": [size]}}]}


def weighted(count, seed=0):
    """y = x + weights, for x of shape [1], with `count` random weights."""
    graph = Graph()
    weights = graph.constant(np.random.default_rng(seed).random(count, np.float32), name="w")
    graph.output(graph.node("Add", graph.input("float32", [1], name="x"), weights, outputs=["y"]))
    return graph.model()


def weighted_request(name, **fields):
    return affine_request(name, np.float32([0]), **fields)


def sequence(identifier, start=False, end=False):
    """A request's parameters."""
    flags = {"sequence_start": {"bool_param": start}, "sequence_end": {"bool_param": end}}
    return {"sequence_id": {"int64_param": identifier}, **flags}


def identity(dtype):
    """y = x, for a vector of two."""
    model = Model()
    graph = model.main
    x = graph.input(dtype, [2], name="x")
    graph.op("RESHAPE", [x, graph.constant([2])], [graph.output(dtype, [2], name="y")])
    return model


def countdown():
    """Subtracts `step` from 10 until nothing is left, and so never ends for a step of 0."""
    model = Model()
    condition, body = model.subgraph(), model.subgraph()
    left = condition.input("int32", [1])
    condition.input("int32", [1])
    condition.op("GREATER", [left, condition.constant([0])], [condition.output("bool", [1])])
    left, step = body.input("int32", [1]), body.input("int32", [1])
    body.op("SUB", [left, step], [body.output("int32", [1])], options("Sub"))
    body.outputs.append(step)
    graph = model.main
    graph.op(
        "WHILE",
        [graph.constant([10]), graph.input("int32", [1], name="step")],
        [graph.output("int32", [1], name="left"), graph.tensor("int32", [1])],
        options("While", condSubgraphIndex=condition.index, bodySubgraphIndex=body.index),
    )
    return model


def mismatched(faults=1):
    """Invalid: each of its operators adds a vector of 3 to one of 4."""
    model = Model()
    graph = model.main
    a, b = graph.input("float32", [3]), graph.input("float32", [4])
    for _ in range(faults):
        graph.op("ADD", [a, b], [graph.output("float32", [4])], options("Add"))
    return model


def custom():
    """Valid, but no backend has its operator."""
    model = Model()
    graph = model.main
    x = graph.input("float32", [2, 3], name="x")
    graph.op("Mystery", [x], [graph.output("float32", [2, 3])], custom=b"")
    return model


def affine_request(name="affine", x=X, tensor=None, **fields):
    """A ModelInferRequest. `tensor` and `fields` replace parts of it."""
    return {
        "model_name": name,
        "inputs": [{"name": "x", "datatype": "FP32", "shape": x.shape, **(tensor or {})}],
        "raw_input_contents": [x.tobytes()],
        **fields,
    }


def countdown_request(step):
    tensor = {"name": "step", "datatype": "INT32", "shape": [1]}
    return {"model_name": "countdown", "inputs": [{**tensor, "contents": {"int_contents": [step]}}]}


def assert_affine_answers(server, name="affine", offset=1.0, **fields):
    response = server.inference.ModelInfer(affine_request(name, **fields))
    assert response.raw_output_contents == [(X + offset).tobytes(), (X * 2).tobytes()]
    return response


@contextlib.contextmanager
def refused(code, *causes):
    with pytest.raises(grpc.RpcError) as caught:
        yield caught
    assert caught.value.code().name == code, caught.value.details()
    for cause in causes:
        assert cause in caught.value.details()
