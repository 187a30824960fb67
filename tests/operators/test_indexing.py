import numpy as np
import pytest

from tests.operators.copying import (
    BASIC,
    COMMON,
    Builder,
    Fed,
    X,
    assert_op_matches_litert,
    assert_run_refused,
    one_op,
)
from tests.support.rule_cases import triggers
from tests.support.tflite_builder import options

INDEX_CODES = {"int32": 2, "int64": 4}


def gather(axis, batch_axes=0):
    return options("Gather", axis=axis, batchDims=batch_axes)


@pytest.mark.parametrize(
    ("name", "operands", "table", "types"),
    [
        ("GATHER", [X(5, 4), Fed([[4, 0], [1, 1]])], None, [*COMMON, "int4"]),
        ("GATHER", [X(5), Fed([4, 0, 0], "int64")], None, ["string"]),
        ("GATHER", [X(-2, 3, 4), Fed(2, "int16")], gather(-2), BASIC),
        ("GATHER", [X(2, 3, 4, 2), Fed([[3, 0, 1], [2, 2, 0]])], gather(2, 1), BASIC),
        ("GATHER", [X(2, 3), [[2], [0]]], gather(1, -1), ["float32"]),
        ("GATHER", [X(2, 3), [2, 1]], gather(1, 1), ["float32"]),
        ("GATHER", [X(2, 3), np.zeros(0, np.int32)], None, ["float32"]),
        ("GATHER_ND", [X(3, 4, 2), Fed([[[2, 3]], [[0, 1]]])], None, [*COMMON, "string"]),
        ("GATHER_ND", [X(-3, 4), Fed([2, 1], "int16")], None, ["float32"]),
        ("GATHER_ND", [X(3, 4), np.array([[1], [1], [0]])], None, ["float32"]),
        ("SCATTER_ND", [Fed([[2], [0], [2]]), X(3, 2), [4, 2]], None, [*BASIC, "bool"]),
        ("SCATTER_ND", [[[[1, 2], [0, 0]]], X(1, 2), Fed([2, 3])], None, ["float32"]),
        ("SPARSE_TO_DENSE", [Fed([[0, 1], [2, 0], [0, 1]]), [3, 2], X(3), X()], None, BASIC),
        ("SPARSE_TO_DENSE", [Fed([3, 1], "int64"), Fed([5], "int64"), X(), X()], None, ["float32"]),
        ("SPARSE_TO_DENSE", [2, [3], X(), X(1)], None, ["int32"]),
    ],
)
def test_matches_litert(name, operands, table, types):
    assert_op_matches_litert(name, operands, table, types)


@pytest.mark.parametrize(
    ("operands", "index_type"),
    [
        ([X(2, 3, 300), 40], "int32"),
        ([X(-2, -9), Fed(9)], "int32"),
        ([X(7), Fed([2], "int16")], "int16"),
        ([X(2, 3), 0], "int32"),
    ],
)
def test_top_k(operands, index_type):
    assert_op_matches_litert("TOPK_V2", operands, None, [*BASIC, "int16"], [None, index_type])


def test_top_k_orders_zeros_infinities_and_nan():
    """LiteRT's order of NaN depends on where they lie."""
    values = Fed([-0.0, -np.inf, 0.0, np.nan, np.inf, -1.0], "float32")
    _, indices = Builder().emit("TOPK_V2", [values, 6], results=[None, "int32"]).run()
    assert indices.tolist() == [3, 4, 0, 2, 5, 1]


@pytest.mark.parametrize("values", [[[[0, 3], [0, 0]], [[1, 0], [2, 2]]], [0, 0], [1]])
def test_where(values):
    builder = Builder()
    for dtype in [*BASIC, "bool", "uint32"]:
        builder.emit("WHERE", [Fed(values, dtype)], results=["int64"])
    builder.assert_matches_litert()


def test_shapes_follow_from_what_where_found():
    builder = Builder()
    [positions] = builder.op("WHERE", [X(4, 5)], dtype="bool", results=["int64"])
    builder.emit("GATHER_ND", [X(4, 5, 3), positions])
    assert builder.inferred_shapes() == [[-1, 3]]
    builder.assert_matches_litert()


@pytest.mark.parametrize("index_type", INDEX_CODES)
def test_unique(index_type):
    table = options("Unique", idxOutType=INDEX_CODES[index_type])
    assert_op_matches_litert("UNIQUE", [X(-300)], table, [*BASIC, "int16"], [None, index_type])


@triggers("op/gather", operator=0)
@pytest.mark.parametrize(
    ("operands", "table"),
    [
        ([X(3, 2), [0, 3]], None),
        ([X(-3, 2), [-1]], None),
        ([X(3, 2), np.array([0] * 99 + [2], np.int16)], gather(1)),
        ([X(3, 2), [0.0]], None),
        ([X(), [0]], None),
        ([X(3, 2), [[0], [0], [0]]], gather(0, 1)),
        ([X(3, 2), [[0], [0]]], gather(1, 1)),
    ],
)
def test_gather_faults(operands, table):
    return one_op("GATHER", operands, table)


@triggers("op/axis", operator=0)
def test_gathered_axis_is_out_of_range():
    return one_op("GATHER", [X(3, 2), [0]], gather(2))


@triggers("op/gather-nd", operator=0)
@pytest.mark.parametrize("indices", [[[0, 2]], [[0, 0, 0]], 0])
def test_gather_nd_faults(indices):
    return one_op("GATHER_ND", [X(3, 2), indices])


@triggers("op/scatter-nd", operator=0)
@pytest.mark.parametrize(
    "operands",
    [
        [[[4]], X(1, 2), [4, 2]],
        [[[0]], X(1, 3), [4, 2]],
        [[[0]], X(2, 2), [4, 2]],
        [np.array([[0]]), X(1), [4]],
    ],
)
def test_scatter_nd_faults(operands):
    return one_op("SCATTER_ND", operands)


@triggers("op/sparse-to-dense", operator=0)
@pytest.mark.parametrize(
    "operands",
    [[[[0, 2]], [2, 2], X()], [[0], [2, 2], X()], [[0, 1], [2], X(3)], [[[0] * 5], [1] * 5, X()]],
)
def test_sparse_to_dense_faults(operands):
    return one_op("SPARSE_TO_DENSE", [*operands, X()])


@triggers("op/top-k", operator=0)
@pytest.mark.parametrize(
    ("operands", "index_type"),
    [
        ([X(3), 4], "int32"),
        ([X(3), -1], "int32"),
        ([X(), 1], "int32"),
        ([X(3), 1], "int64"),
        ([X(40000), 1], "int16"),
    ],
)
def test_top_k_faults(operands, index_type):
    return one_op("TOPK_V2", operands, results=[None, index_type])


@triggers("op/where", operator=0)
@pytest.mark.parametrize(("operand", "result"), [(X(), "int64"), (X(2), "int32")])
def test_where_faults(operand, result):
    return one_op("WHERE", [operand], results=[result])


@triggers("op/unique", operator=0)
@pytest.mark.parametrize(
    ("operand", "table"),
    [(X(2, 2), options("Unique")), (X(2), options("Unique", idxOutType=4)), (X(2), None)],
)
def test_unique_faults(operand, table):
    return one_op("UNIQUE", [operand], table, results=[None, "int32"])


@pytest.mark.parametrize(
    ("says", "arguments"),
    [
        (r"is 3 but must be in \[0, 3\)", ("GATHER", [X(3, 2), Fed([0, 3])])),
        ("is -1 but", ("GATHER", [X(3, 2), Fed([-1], "int64")])),
        ("op/gather", ("GATHER", [X(-3), [3]])),
        ("is 2 but", ("GATHER_ND", [X(3, 2), Fed([[0, 2]])])),
        ("is 4 but", ("SCATTER_ND", [Fed([[4]]), X(1), [4]])),
        ("is 4 but", ("SPARSE_TO_DENSE", [Fed([4]), [4], X(), X()])),
        ("op/top-k", ("TOPK_V2", [X(3), Fed(4)], None, "float32", [None, "int32"])),
    ],
)
def test_faults_in_a_request(says, arguments):
    assert_run_refused(says, *arguments)
