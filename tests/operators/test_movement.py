import numpy as np
import pytest

from tests.operators.copying import (
    BASIC,
    COMMON,
    WORDS,
    Fed,
    X,
    assert_op_matches_litert,
    assert_run_refused,
    one_op,
)
from tests.support.rule_cases import triggers
from tests.support.tflite_builder import options

REFLECT = options("MirrorPad", mode=0)
SYMMETRIC = options("MirrorPad", mode=1)
NO_MARGINS = [[0, 0], [0, 0]]


def sequences(sequence_axis, batch_axis):
    return options("ReverseSequence", seqDim=sequence_axis, batchDim=batch_axis)


def to_depth(block):
    return options("SpaceToDepth", blockSize=block)


def to_space(block):
    return options("DepthToSpace", blockSize=block)


@pytest.mark.parametrize(
    ("name", "operands", "table", "types"),
    [
        ("TRANSPOSE", [X(2, 3, 5), [2, 0, 1]], None, [*WORDS, "int4"]),
        ("TRANSPOSE", [X(-2, 1, 3, 4), Fed([0, -2, 1, 3])], None, BASIC),
        ("TRANSPOSE", [X(2, 3, 1, 2, 2, 3), [4, 5, 2, 0, 1, 3]], None, ["float32"]),
        ("REVERSE_V2", [X(2, 3, 4), [1]], None, COMMON),
        ("REVERSE_V2", [X(2, -3, 4), Fed([-1, 1])], None, BASIC),
        (
            "REVERSE_SEQUENCE",
            [X(3, 5, 2), Fed([0, 5, 2])],
            sequences(1, 0),
            ["float32", "uint8", "int16", "int32", "int64"],
        ),
        ("REVERSE_SEQUENCE", [X(-4, 2, 3), np.array([4, 1, 3])], sequences(0, 2), ["float32"]),
        ("TILE", [X(2, 1, 3), [2, 3, 1]], None, [*WORDS, "string"]),
        ("TILE", [X(-2, 3), Fed([1, 4], "int64")], None, BASIC),
        ("TILE", [X(2, 3), [0, 2]], None, ["float32"]),
        ("BROADCAST_TO", [X(3, 1), [2, 3, 4]], None, [*WORDS, "complex128"]),
        ("BROADCAST_TO", [X(-1, 2), Fed([3, 2], "int64")], None, BASIC),
        ("BROADCAST_TO", [X(), [2, 2]], None, ["float32"]),
        ("PAD", [X(1, 3, 4, 2), [[0, 0], [1, 2], [0, 3], [1, 0]]], None, COMMON),
        ("PAD", [X(-3, 2), Fed([[1, 0], [2, 2]], "int64")], None, BASIC),
        ("PAD", [X(3), np.array([[2, 1]], np.int8)], None, ["float32"]),
        ("PAD", [X(0, 2), [[1, 1], [0, 1]]], None, ["float32"]),
        ("PADV2", [X(2, 1, 2, 1, 3), [[1, 0], [0, 1], [1, 1], [0, 0], [2, 1]], X()], None, COMMON),
        ("MIRROR_PAD", [X(3, 4, 2), [[2, 1], [0, 3], [1, 1]]], REFLECT, WORDS),
        ("MIRROR_PAD", [X(-3, 4), Fed([[3, 1], [2, 4]], "int64")], SYMMETRIC, BASIC),
        ("DILATE", [X(2, 3, 2), [2, 3, 1], X()], None, WORDS),
        ("DILATE", [X(-3, 1), Fed([4, 2**31 - 1]), X()], None, ["int8"]),
        ("SPACE_TO_BATCH_ND", [X(2, 5, 4, 3), [2, 3], [[1, 0], [4, 1]]], None, WORDS),
        ("SPACE_TO_BATCH_ND", [X(-2, -2, 3), Fed([5]), Fed([[1, 2]])], None, BASIC),
        ("BATCH_TO_SPACE_ND", [X(12, 3, 3, 2), [2, 3], [[1, 0], [4, 1]]], None, WORDS),
        ("BATCH_TO_SPACE_ND", [X(-10, -1, 3), Fed([5]), Fed([[1, 2]])], None, BASIC),
        ("SPACE_TO_DEPTH", [X(2, 4, -6, 3)], to_depth(2), BASIC),
        ("DEPTH_TO_SPACE", [X(2, -2, 3, 18)], to_space(3), BASIC),
        ("MATRIX_DIAG", [X(2, -3)], None, [*BASIC, "int16"]),
        ("MATRIX_SET_DIAG", [X(2, 3, 4), X(2, 3)], None, [*BASIC, "int16"]),
        ("MATRIX_SET_DIAG", [X(-4, 2), X(2)], None, ["float32"]),
    ],
)
def test_matches_litert(name, operands, table, types):
    assert_op_matches_litert(name, operands, table, types)


@triggers("op/transpose", operator=0)
@pytest.mark.parametrize("permutation", [[0, 0], [0, -2], [0, 2], [0], [[0, 1]], [0.0, 1.0]])
def test_transpose_faults(permutation):
    return one_op("TRANSPOSE", [X(2, 3), permutation])


@triggers("op/reverse", operator=0)
@pytest.mark.parametrize(
    "arguments",
    [
        ("REVERSE_V2", [X(2, 2, 2), [0, 2]]),
        ("REVERSE_V2", [X(2, 2), [1, -1]]),
        ("REVERSE_V2", [X(2), np.zeros(0, np.int32)]),
        ("REVERSE_SEQUENCE", [X(2, 3), [1, 4]], sequences(1, 0)),
        ("REVERSE_SEQUENCE", [X(2, 3), [1]], sequences(1, 0)),
        ("REVERSE_SEQUENCE", [X(2, 3), [1, 1]], sequences(0, 0)),
    ],
)
def test_reverse_faults(arguments):
    return one_op(*arguments)


@triggers("op/axis", operator=0)
def test_reversed_axis_is_out_of_range():
    return one_op("REVERSE_V2", [X(2, 2), [2]])


@triggers("op/tile", operator=0)
@pytest.mark.parametrize("multiples", [[2], [2, -1]])
def test_tile_faults(multiples):
    return one_op("TILE", [X(2, 3), multiples])


@triggers("op/broadcast-to", operator=0)
@pytest.mark.parametrize("extents", [[3], [2, 1], [4, 3], [-1, 2, 3]])
def test_broadcast_to_faults(extents):
    return one_op("BROADCAST_TO", [X(2, 3), extents])


@triggers("op/pad", operator=0)
@pytest.mark.parametrize(
    "arguments",
    [
        ("PAD", [X(3), [[-1, 1]]]),
        ("PAD", [X(3, 3), [[1, 1]]]),
        ("PAD", [X(*[1] * 6), [[0, 0]] * 6]),
        ("PADV2", [X(3), [[1, 1]], X(2)]),
        ("PADV2", [X(3), [[1, 1]], 0]),
        ("MIRROR_PAD", [X(3), [[3, 0]]], REFLECT),
        ("MIRROR_PAD", [X(3), [[0, 4]]], SYMMETRIC),
    ],
)
def test_pad_faults(arguments):
    return one_op(*arguments)


@triggers("tflite/options", operator=0, says="mode")
@pytest.mark.parametrize("table", [None, options("MirrorPad", mode=2)])
def test_mirror_pad_needs_a_mode(table):
    return one_op("MIRROR_PAD", [X(3), [[1, 1]]], table)


@triggers("tensor/size-overflow", operator=0)
def test_padding_overflows():
    return one_op("PAD", [X(3), np.array([[2**63 - 1, 2**63 - 1]])])


@triggers("op/same-quant", operator=0)
def test_fill_value_has_another_scale():
    return one_op("PADV2", [X(3), [[1, 1]], X(quant=(1.0, 0))], dtype="int8")


@triggers("op/dilate", operator=0)
@pytest.mark.parametrize("dilations", [[0], [1, 1]])
def test_dilate_faults(dilations):
    return one_op("DILATE", [X(3), dilations, X()])


@triggers("op/space-batch", operator=0)
@pytest.mark.parametrize(
    "arguments",
    [
        ("SPACE_TO_BATCH_ND", [X(1, 4, 5, 1), [2, 2], NO_MARGINS]),
        ("SPACE_TO_BATCH_ND", [X(1, 4, 4, 1), [2, 0], NO_MARGINS]),
        ("SPACE_TO_BATCH_ND", [X(1, 4, 4, 1), [2], NO_MARGINS]),
        ("SPACE_TO_BATCH_ND", [X(4, 4), [2], [[0, 0]]]),
        ("BATCH_TO_SPACE_ND", [X(6, 1, 1, 1), [2, 2], NO_MARGINS]),
        ("BATCH_TO_SPACE_ND", [X(4, 1, 1, 1), [2, 2], [[2, 1], [0, 0]]]),
        ("BATCH_TO_SPACE_ND", [X(4, 1, 1, 1), [2, 2], [[-1, 0], [0, 0]]]),
    ],
)
def test_space_batch_faults(arguments):
    return one_op(*arguments)


@triggers("op/space-depth", operator=0)
@pytest.mark.parametrize(
    "arguments",
    [
        ("SPACE_TO_DEPTH", [X(1, 4, 5, 1)], to_depth(2)),
        ("SPACE_TO_DEPTH", [X(1, 4, 4, 1)]),
        ("DEPTH_TO_SPACE", [X(1, 1, 1, 6)], to_space(2)),
        ("DEPTH_TO_SPACE", [X(1, 1, 4)], to_space(2)),
    ],
)
def test_space_depth_faults(arguments):
    return one_op(*arguments)


@triggers("op/matrix-diag", operator=0)
@pytest.mark.parametrize(
    "arguments", [("MATRIX_DIAG", [X()]), ("MATRIX_SET_DIAG", [X(2, 3, 4), X(2, 4)])]
)
def test_matrix_diag_faults(arguments):
    return one_op(*arguments)


@pytest.mark.parametrize(
    ("says", "arguments"),
    [
        ("op/transpose", ("TRANSPOSE", [X(2, 2), Fed([1, 1])])),
        ("op/axis", ("REVERSE_V2", [X(2), Fed([1])])),
        ("has length 4", ("REVERSE_SEQUENCE", [X(2, 3), Fed([1, 4])], sequences(1, 0))),
        ("op/pad", ("MIRROR_PAD", [X(-2), [[2, 0]]], REFLECT)),
        ("op/broadcast-to", ("BROADCAST_TO", [X(-2), [3]])),
        ("op/space-batch", ("SPACE_TO_BATCH_ND", [X(1, -3, 1), [2], [[0, 0]]])),
    ],
)
def test_faults_in_a_request(says, arguments):
    assert_run_refused(says, *arguments)
