"""StableHLO's gather, scatter, pad and window reduction."""

import numpy as np
import pytest

from tests.support import assay_cli
from tests.support.oracle import assert_close, assert_matches_litert, random_array
from tests.support.rule_cases import triggers
from tests.support.tflite_builder import Model, options

# Two-element vectors on the last axis; some reach past the operand.
INDICES = np.array([[[0, 0], [1, 0], [2, 1]], [[0, 1], [1, 1], [0, 9]]])


def data(dtype, *shape):
    return random_array(np.random.default_rng(len(shape)), dtype, shape)


def add_body(model, name, dtype):
    """A subgraph that combines two scalars with `name`, or gives the second."""
    body = model.subgraph()
    inputs = [body.input(dtype, []), body.input(dtype, [])]
    if name:
        body.op(name, inputs, [body.output(dtype)])
    else:
        body.outputs.append(inputs[1])
    return body.index


def gather(dtype="float32", indices=INDICES, index_type="int32", shape=(3, 4, 2), **changes):
    fields = {
        "offsetDims": [2, 3],
        "collapsedSliceDims": [0],
        "startIndexMap": [1, 0],
        "indexVectorDim": 2,
        "sliceSizes": [1, 2, 2],
        **changes,
    }
    model = Model()
    graph = model.main
    inputs = [graph.input(dtype, shape), graph.constant(indices, index_type)]
    # LiteRT takes the result's rank from the file.
    rank = indices.ndim - (fields["indexVectorDim"] < indices.ndim) + len(fields["offsetDims"])
    output = graph.output(dtype, [-1] * rank)
    graph.op("STABLEHLO_GATHER", inputs, [output], options("StablehloGather", **fields))
    return model


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"dtype": "int8", "index_type": "int64", "indices": INDICES - 1},
        {"dtype": "int64", "offsetDims": [0, 2], "indexVectorDim": 0},
        {"shape": (-1, 4, 2)},
    ],
)
def test_gather(changes):
    assert_matches_litert(gather(**changes), [data(changes.get("dtype", "float32"), 3, 4, 2)])


def test_gather_by_scalar_indices():
    """LiteRT crashes when the indices have no axis for their vectors."""
    operand, rows = data("float32", 3, 4, 2), INDICES[0]
    model = gather(indices=rows, startIndexMap=[0], sliceSizes=[1, 4, 2])
    assert_close(assay_cli.run(model, [operand])[0], operand[rows])


@triggers("op/gather", operator=0)
@pytest.mark.parametrize(
    "changes",
    [
        {"sliceSizes": [1, 5, 2]},
        {"sliceSizes": [2, 2, 2]},
        {"sliceSizes": [1, 2]},
        {"startIndexMap": [1, 1]},
        {"startIndexMap": [1]},
        {"offsetDims": [2, 4]},
        {"offsetDims": [2]},
        {"indexVectorDim": -1},
    ],
)
def test_gather_faults(changes):
    return gather(**changes)


def scatter(body, dtype="float32", updates=(2, 3, 2, 2)):
    model = Model()
    graph = model.main
    inputs = [graph.input(dtype, [3, 4, 2]), graph.constant(INDICES, "int64")]
    table = options(
        "StablehloScatter",
        updateWindowDims=[2, 3],
        insertedWindowDims=[0],
        scatterDimsToOperandDims=[1, 0],
        indexVectorDim=2,
        updateComputationSubgraphIndex=add_body(model, body, dtype),
    )
    inputs.append(graph.input(dtype, updates))
    graph.op("STABLEHLO_SCATTER", inputs, [graph.output(dtype)], table)
    return model


@pytest.mark.parametrize(
    ("body", "dtype"),
    [
        (None, "float32"),
        (None, "bool"),
        (None, "uint64"),
        ("STABLEHLO_ADD", "float32"),
        ("STABLEHLO_ADD", "int8"),
        ("STABLEHLO_MULTIPLY", "int32"),
        ("STABLEHLO_MAXIMUM", "float16"),
        ("STABLEHLO_MINIMUM", "int64"),
    ],
)
def test_scatter(body, dtype):
    assert_matches_litert(scatter(body, dtype), [data(dtype, 3, 4, 2), data(dtype, 2, 3, 2, 2)])


@triggers("op/scatter-nd", operator=0)
@pytest.mark.parametrize(
    ("body", "updates"), [(None, (2, 4, 2, 2)), (None, (2, 3, 2, 3)), ("SUB", (2, 3, 2, 2))]
)
def test_scatter_faults(body, updates):
    return scatter(body, updates=updates)


def pad(low, high, interior, dtype="float32"):
    model = Model()
    graph = model.main
    inputs = [graph.input(dtype, [-1, 4]), graph.constant(7, dtype)]
    table = options(
        "StablehloPad", edgePaddingLow=low, edgePaddingHigh=high, interiorPadding=interior
    )
    graph.op("STABLEHLO_PAD", inputs, [graph.output(dtype)], table)
    return model


@pytest.mark.parametrize(
    "amounts", [([1, 0], [2, 3], [0, 0]), ([0, 2], [1, 0], [2, 1]), ([-1, -2], [0, -3], [1, 2])]
)
@pytest.mark.parametrize("dtype", ["float32", "int8"])
def test_pad(dtype, amounts):
    assert_matches_litert(pad(*amounts, dtype), [data(dtype, 3, 4)])


@triggers("op/pad", operator=0)
@pytest.mark.parametrize(
    "amounts",
    [([0], [0], [0]), ([0, 0], [0, 0], [0, -1]), ([0, -5], [0, 0], [0, 0]), ([0, 2**62],) * 3],
)
def test_pad_faults(amounts):
    return pad(*amounts)


def reduce_window(function=1, dtype="float32", window=(2, 3), strides=(2, 1), dilations=(1, 2)):
    model = Model()
    graph = model.main
    inputs = [graph.input(dtype, [-1, 7]), graph.constant(function != 6, dtype)]
    inputs += [graph.constant(values, "int64") for values in (window, strides, dilations)]
    table = options("ReduceWindow", reduceFunction=function)
    graph.op("REDUCE_WINDOW", inputs, [graph.output(dtype)], table)
    return model


@pytest.mark.parametrize(
    ("function", "dtype"),
    [
        (1, "float32"),
        (1, "int8"),
        (2, "float64"),
        (3, "int16"),
        (4, "uint8"),
        (5, "bool"),
        (6, "bool"),
    ],
)
def test_reduce_window(function, dtype):
    assert_matches_litert(reduce_window(function, dtype), [data(dtype, 5, 7)])


def general_reduce_window(body="STABLEHLO_ADD", dtype="float32", **changes):
    model = Model()
    graph = model.main
    inputs = [graph.input(dtype, [5, 7]), graph.constant(1, dtype)]
    fields = {"windowDimensions": [2, 3], "bodySubgraphIndex": add_body(model, body, dtype)}
    table = options("StablehloReduceWindow", **{**fields, **changes})
    graph.op("STABLEHLO_REDUCE_WINDOW", inputs, [graph.output(dtype)], table)
    return model


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"padding": [1, 2, -1, 3], "windowStrides": [2, 3]},
        {"baseDilations": [2, 3], "windowDilations": [3, 2], "padding": [2, -1, 0, 1]},
    ],
)
@pytest.mark.parametrize(("body", "dtype"), [("STABLEHLO_ADD", "float32"), ("MAXIMUM", "int32")])
def test_general_reduce_window(body, dtype, changes):
    assert_matches_litert(general_reduce_window(body, dtype, **changes), [data(dtype, 5, 7)])


@triggers("op/reduce-window", operator=0)
@pytest.mark.parametrize("changes", [{"function": 0}, {"strides": (0, 1)}, {"window": (2,)}])
def test_reduce_window_faults(changes):
    return reduce_window(**changes)


@triggers("op/reduce-window", operator=0)
@pytest.mark.parametrize("changes", [{"body": None}, {"padding": [-9, 0, 0, 0]}, {"padding": [1]}])
def test_general_reduce_window_faults(changes):
    return general_reduce_window(**changes)
