import numpy as np
import pytest

from tests.operators.copying import (
    BASIC,
    WORDS,
    Builder,
    Fed,
    Id,
    X,
    assert_op_matches_litert,
    assert_run_refused,
    one_op,
)
from tests.support.oracle import litert_run
from tests.support.rule_cases import triggers
from tests.support.tflite_builder import options

NO_EXTENTS = np.zeros(0, np.int32)
INT32_SHAPE = options("Shape", outType=2)


def reshape(*extents):
    return options("Reshape", newShape=list(extents))


@pytest.mark.parametrize(
    ("operands", "table"),
    [
        pytest.param([X(2, 6), [3, 4]], None, id="no options"),
        pytest.param([X(2, 6)], reshape(4, -1), id="one input"),
        pytest.param([X(2, 6), [3, 4]], reshape(12), id="operand over options"),
        pytest.param([X(2, 6), [[3, 4]]], reshape(6, 2), id="matrix operand"),
        pytest.param([X(2, 6), np.array([3, 4], np.int64)], reshape(6, 2), id="int64 operand"),
        pytest.param([X(2, 6), Fed(5)], reshape(6, 2), id="scalar operand"),
        pytest.param([X(1, 1)], reshape(0), id="scalar as [0]"),
        pytest.param([X(1, 1)], None, id="scalar by default"),
        pytest.param([X(1, 1), NO_EXTENTS], None, id="scalar as an empty vector"),
        pytest.param([X(-5, 6), [-1, 2, 3]], None, id="open batch"),
        pytest.param([X(2, 6), Fed([-1, 4])], None, id="shape in the request"),
        pytest.param([X(0, 6), [-1, 3]], None, id="empty"),
        pytest.param([X(0, 6), [0, -1, 3]], None, id="empty beside -1"),
    ],
)
def test_reshape(operands, table):
    assert_op_matches_litert("RESHAPE", operands, table, ["float32", "int8"])


@pytest.mark.parametrize("shape", [(), (1, 2)])
def test_reshape_ignores_an_operand_that_nothing_writes(shape):
    builder = Builder()
    unwritten = Id(builder.graph.tensor("int32", shape))
    builder.emit("RESHAPE", [X(2, 6), unwritten], reshape(3, 4)).assert_matches_litert()


@pytest.mark.parametrize(
    ("name", "operands", "table", "types"),
    [
        ("RESHAPE", [X(2, 3), [6]], None, [*WORDS, "string", "int4"]),
        ("SQUEEZE", [X(1, 2, 1, 3)], None, BASIC),
        ("SQUEEZE", [X(-1, 2, 1)], options("Squeeze"), BASIC),
        (
            "SQUEEZE",
            [X(1, -2, 1, 1)],
            options("Squeeze", squeezeDims=[0, -1, 3]),
            ["string", "bool"],
        ),
        ("EXPAND_DIMS", [X(2, -3), -1], None, BASIC),
        ("EXPAND_DIMS", [X(2, 3), Fed([1], "int64")], None, ["string", "float16"]),
        ("FILL", [[2, 3], X()], None, [*WORDS, "string"]),
        ("FILL", [Fed([2, 0, 3], "int64"), X()], None, ["float32"]),
        ("FILL", [NO_EXTENTS, X()], None, ["int32"]),
        ("ZEROS_LIKE", [X(-2, 3)], None, ["float32", "int32", "int64"]),
        ("RANGE", [3, 20, 4], None, ["int32"]),
        ("RANGE", [Fed(5), Fed(-300), Fed(-3)], None, ["int32"]),
        ("RANGE", [Fed(4), 4, 1], None, ["int32"]),
        ("RANGE", [Fed(2**40, "int64"), np.int64(2**40 + 9), np.int64(2)], None, ["int64"]),
        ("RANGE", [0.0, 0.3, 0.1], None, ["float32"]),
        ("RANGE", [Fed(7, "float32"), -2.5, -0.1], None, ["float32"]),
        (
            "ONE_HOT",
            [Fed([[0, 3], [-1, 4]]), 4, X(), X()],
            options("OneHot", axis=-1),
            [*BASIC, "bool"],
        ),
        (
            "ONE_HOT",
            [Fed([[0, 2, 1]] * 2, "int64"), Fed(3), X(), X()],
            options("OneHot", axis=1),
            BASIC,
        ),
        ("ONE_HOT", [1, 3, X(), X()], None, ["float32"]),
        ("BROADCAST_ARGS", [Fed([2, 1, 3]), Fed([5, 1])], None, ["int32"]),
        ("BROADCAST_ARGS", [np.array([0]), np.array([4, 1])], None, ["int64"]),
    ],
)
def test_matches_litert(name, operands, table, types):
    assert_op_matches_litert(name, operands, table, types)


@pytest.mark.parametrize("shape", [(), (2, -3, 0)])
def test_shape_and_rank(shape):
    builder = Builder()
    builder.emit("SHAPE", [X(*shape)], INT32_SHAPE, results=["int32"])
    builder.emit("SHAPE", [X(*shape)], options("Shape", outType=4), results=["int64"])
    builder.emit("RANK", [X(*shape)], results=["int32"])
    builder.assert_matches_litert()


def split_heads():
    """Reshapes [batch, time, 12] to [batch, time, 3, -1] as converters do, from its shape."""
    builder = Builder()
    data = Id(builder.operand(X(-2, -5, 12), "float32"))
    [shape] = builder.op("SHAPE", [data], INT32_SHAPE, "int32")
    take_one = options("StridedSlice", shrinkAxisMask=1)
    [batch] = builder.op("STRIDED_SLICE", [shape, [0], [1], [1]], take_one, "int32")
    [time] = builder.op("GATHER", [shape, 1], dtype="int32")
    [front] = builder.op("PACK", [batch, time], options("Pack", valuesCount=2), "int32")
    [extents] = builder.op("CONCATENATION", [front, [3, -1]], dtype="int32")
    return builder.emit("RESHAPE", [data, extents])


def test_a_shape_computed_from_a_shape_is_known_at_upload():
    builder = split_heads()
    assert builder.inferred_shapes() == [[-1, -1, 3, 4]]
    builder.assert_matches_litert()


@pytest.mark.parametrize(
    ("name", "operands", "table"),
    [
        ("TRANSPOSE", [[[1, 2, 3], [4, 5, 2]], [1, 0]], None),
        ("SLICE", [[[1, 2, 3], [4, 5, 6]], [0, 1], [2, -1]], None),
        ("STRIDED_SLICE", [[1, 2, 3, 4, 5], [-1], [0], [-2]], None),
        ("CONCATENATION", [[[1], [2]], [[3, 4], [5, 2]]], options("Concatenation", axis=1)),
        ("CONCATENATION", [2, 3], None),
        ("PACK", [[1, 2], [3, 4]], options("Pack", valuesCount=2, axis=-1)),
        ("UNPACK", [[[2], [3]]], options("Unpack", num=1, axis=1)),
        ("GATHER", [[2, 3, 4], [2, 0, 0]], None),
        ("RANGE", [5, 0, -2], None),
        ("FILL", [[3], 2], None),
        ("BROADCAST_ARGS", [[2, 1], [4, 1, 3]], None),
    ],
)
def test_tracked_elements_are_those_that_litert_computes(name, operands, table):
    builder = Builder()
    [values] = builder.op(name, operands, table, "int32")
    [extents] = builder.op("RESHAPE", [values, [-1]], dtype="int32")
    builder.emit("FILL", [extents, 1.0])
    assert builder.inferred_shapes() == [list(litert_run(builder.model, [])[0].shape)]


@triggers("op/reshape", operator=0)
@pytest.mark.parametrize(
    "arguments",
    [
        ("RESHAPE", [X(2, 6), [5, 2]]),
        ("RESHAPE", [X(2, 6), [5, -1]]),
        ("RESHAPE", [X(-2, 6), [4, 4]]),
        ("RESHAPE", [X(2, 6), [-1, -1]]),
        ("RESHAPE", [X(2, 6), [-2, -6]]),
        ("RESHAPE", [X(2, 6), [0, -1]]),
        ("RESHAPE", [X(2, 6)]),
        ("RESHAPE", [X(1)], reshape(*[1] * 9)),
        ("RESHAPE", [X(2, dtype="int32"), [2]]),
        ("SQUEEZE", [X(1, 2)], options("Squeeze", squeezeDims=[1])),
        ("EXPAND_DIMS", [X(2), [0, 1]]),
    ],
)
def test_reshape_faults(arguments):
    return one_op(*arguments)


@triggers("op/axis", operator=0)
@pytest.mark.parametrize(
    "arguments",
    [
        ("SQUEEZE", [X(1, 2)], options("Squeeze", squeezeDims=[2])),
        ("EXPAND_DIMS", [X(2), -3]),
        ("ONE_HOT", [[0], 2, X(), X()], options("OneHot", axis=2)),
        ("ONE_HOT", [[0], 2, X(), X()], options("OneHot", axis=-2)),
    ],
)
def test_axis_faults(arguments):
    return one_op(*arguments)


@triggers("op/same-quant", operator=0, says="does not rescale")
def test_reshape_does_not_rescale():
    return one_op("RESHAPE", [X(4, quant=(0.1, 0)), [2, 2]], dtype="int8")


@triggers("op/same-quant", "WARNING", operator=0, says="no scale")
def test_a_scale_that_is_absent_after_a_reshape():
    return one_op("RESHAPE", [X(4), [2, 2]], dtype="int8", results=["int8"])


@triggers("op/same-quant", operator=0, says="identical")
def test_a_scale_that_is_absent_where_litert_compares_them():
    return one_op("EXPAND_DIMS", [X(4), 0], dtype="int8", results=["int8"])


@triggers("op/shape", operator=0)
@pytest.mark.parametrize(
    "arguments",
    [
        ("SHAPE", [X(2)], None, "int32"),
        ("SHAPE", [X(2)], options("Shape", outType=0)),
        ("RANK", [X(2)], None, "int64"),
        ("BROADCAST_ARGS", [2, [3]], None, "int32"),
    ],
)
def test_shape_faults(arguments):
    return one_op(*arguments)


@triggers("op/broadcast", operator=0, says="[2,3]")
def test_constant_shapes_do_not_broadcast():
    return one_op("BROADCAST_ARGS", [[2, 3], [4]], dtype="int32")


@triggers("op/fill", operator=0)
@pytest.mark.parametrize("operands", [[[2, -1], X()], [[[2]], X()], [[2], X(1)], [[2.0], X()]])
def test_fill_faults(operands):
    return one_op("FILL", operands)


@triggers("tensor/size-overflow", operator=0)
@pytest.mark.parametrize(
    "arguments", [("FILL", [[2**20, 2**20], X()]), ("RANGE", [0.0, float("inf"), 1.0])]
)
def test_result_is_too_large(arguments):
    return one_op(*arguments)


@triggers("op/range", operator=0)
@pytest.mark.parametrize(
    ("operands", "dtype"),
    [
        ([Fed(0), 5, 0], "int32"),
        ([5, 0, 1], "int32"),
        ([0.0, float("nan"), 1.0], "float32"),
        ([0.0, 5, 1], "float32"),
        ([[0], 5, 1], "int32"),
    ],
)
def test_range_faults(operands, dtype):
    return one_op("RANGE", operands, dtype=dtype)


@triggers("op/one-hot", operator=0)
@pytest.mark.parametrize(
    "operands", [[[0], -1, X(), X()], [[0], 2, X(2), X()], [[0], 2, X(), 0], [[0.0], 2, X(), X()]]
)
def test_one_hot_faults(operands):
    return one_op("ONE_HOT", operands)


@pytest.mark.parametrize(
    ("says", "arguments"),
    [
        ("op/reshape", ("RESHAPE", [X(2, 6), Fed([5, 2])])),
        ("op/reshape", ("RESHAPE", [X(-3, 6), [-1, 4]])),
        ("op/fill", ("FILL", [Fed([-2]), X()])),
        ("op/range", ("RANGE", [0, 5, Fed(0)], None, "int32")),
        ("do not broadcast", ("BROADCAST_ARGS", [Fed([2]), Fed([3])], None, "int32")),
    ],
)
def test_faults_in_a_request(says, arguments):
    assert_run_refused(says, *arguments)
