"""Small valid models for the tests of the targets."""

import numpy as np

from tests.support.tflite_builder import Model, options

FLOAT = ("float32", None)
UINT8 = ("uint8", (0.5, 128))
INT8 = ("int8", (0.5, -3))
INT16 = ("int16", (0.5, 0))
INT32 = ("int32", None)
INT64 = ("int64", None)
BOOL = ("bool", None)


def single(name, shapes, table=None, data=FLOAT, gives=None, constants=(), version=1):
    """One operator on inputs of `shapes`, then on `constants`."""
    model = Model()
    graph = model.main
    inputs = [graph.input(data[0], shape, data[1]) for shape in shapes]
    inputs += [graph.constant(values) for values in constants]
    dtype, quant = gives or data
    graph.op(name, inputs, [graph.output(dtype, (), quant)], table, version)
    return model


def unary(name, data=FLOAT, shape=(1, 4), **rest):
    return single(name, [shape], data=data, **rest)


def add(data=FLOAT, shape=(2,), version=1):
    return single("ADD", [shape, shape], options("Add"), data, version=version)


def layer(name, table, shapes, data, weights=None, bias_scale=None, output_scale=0.5, version=1):
    """`shapes` are the input's and the weights'. `weights` is a type and its quantization."""
    dtype, quant = data
    weight_type, weight_quant = weights or (
        data if dtype in ("float32", "uint8") else ("int8", (0.25, 0))
    )
    channels = shapes[1][0]
    bias_type = {"float32": "float32", "int16": "int64"}.get(dtype, "int32")
    bias_quant = quant and (bias_scale or quant[0] * np.asarray(weight_quant[0]), 0)
    model = Model()
    graph = model.main
    inputs = [
        graph.input(dtype, shapes[0], quant),
        graph.constant(np.ones(shapes[1]), weight_type, weight_quant),
        graph.constant(np.zeros(channels), bias_type, bias_quant),
    ]
    output = graph.output(dtype, (), quant and (output_scale, quant[1]))
    graph.op(name, inputs, [output], table, version)
    return model


def conv(data=FLOAT, dilation=1, groups=1, **rest):
    table = options(
        "Conv2D", strideH=1, strideW=1, dilationHFactor=dilation, dilationWFactor=dilation
    )
    return layer("CONV_2D", table, [(1, 4, 4, 2 * groups), (2, 1, 1, 2)], data, **rest)


def dense(data=FLOAT, shape=(1, 4), keep_rank=False, **rest):
    table = options("FullyConnected", keepNumDims=keep_rank)
    return layer("FULLY_CONNECTED", table, [shape, (2, 4)], data, **rest)


def gather(indices, batch_dims=0):
    table = options("Gather", axis=1, batchDims=batch_dims)
    return single("GATHER", [(2, 3)], table, constants=[indices])


def chain(*names):
    model = Model()
    graph = model.main
    tensor = graph.input("float32", [2])
    for name in names:
        source, tensor = tensor, graph.tensor("float32", [2])
        graph.op(name, [source], [tensor], version=1)
    graph.outputs.append(tensor)
    return model


def custom(code):
    model = Model()
    graph = model.main
    graph.op(code, [graph.input("float32", [2])], [graph.output("float32", [2])], custom=b"")
    return model


def branch(condition_shape=(1,), inner_shape=(2,), inner_operator="NEG"):
    model = Model()
    callee = model.subgraph()
    callee.op(inner_operator, [callee.input("float32", inner_shape)], [callee.output("float32")])
    graph = model.main
    inputs = [graph.input("bool", condition_shape), graph.input("float32", [2])]
    table = options("If", thenSubgraphIndex=1, elseSubgraphIndex=1)
    graph.op("IF", inputs, [graph.output("float32", [2])], table)
    return model


def loop(shape=(2,), counter_shape=(1,)):
    """Negates a tensor while a counter is below 3."""
    model = Model()
    graph, condition, body = model.main, model.subgraph(), model.subgraph()
    for subgraph in model.subgraphs:
        subgraph.input("int32", counter_shape)
        subgraph.input("float32", shape)
    condition.op("LESS", [0, condition.constant(3)], [condition.output("bool", counter_shape)])
    body.op("ADD", [0, body.constant(1)], [body.output("int32", counter_shape)], options("Add"))
    body.op("NEG", [1], [body.output("float32", shape)])
    outputs = [graph.output("int32", counter_shape), graph.output("float32", shape)]
    graph.op("WHILE", [0, 1], outputs, options("While", condSubgraphIndex=1, bodySubgraphIndex=2))
    return model


def requirement(report, runtime):
    assert report["valid"], report["findings"]
    return next(entry for entry in report["requirements"] if entry["runtime"] == runtime)
