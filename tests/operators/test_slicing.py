import numpy as np
import pytest

from tests.operators.copying import (
    BASIC,
    COMMON,
    WORDS,
    Builder,
    Fed,
    Id,
    X,
    assert_op_matches_litert,
    assert_run_refused,
    one_op,
)
from tests.support.rule_cases import triggers
from tests.support.tflite_builder import options

SPLIT_TYPES = [*BASIC, "int16"]


def concat(axis, **fields):
    return options("Concatenation", axis=axis, **fields)


def pack(count, axis=0):
    return options("Pack", valuesCount=count, axis=axis)


def masks(**fields):
    return options("StridedSlice", **fields)


@pytest.mark.parametrize(
    ("name", "operands", "table", "types"),
    [
        (
            "CONCATENATION",
            [X(2, 1, 3), X(2, 4, 3), X(2, 2, 3)],
            concat(1),
            [*COMMON, "uint32", "int4"],
        ),
        ("CONCATENATION", [X(-2, 3), X(-2, 0), X(2, -1)], concat(-1), BASIC),
        ("CONCATENATION", [X(3)], None, ["float32"]),
        (
            "CONCATENATION",
            [X(9, 40, quant=(0.3, 128)), X(9, 2), X(9, 40, quant=(0.125, 0))],
            concat(1),
            ["uint8"],
        ),
        ("PACK", [X(2, 3)] * 3, pack(3, 1), [*SPLIT_TYPES, "uint32"]),
        ("PACK", [X(-2, 3), X(2, -3)], pack(2, -1), BASIC),
        ("PACK", [X(), X()], pack(2), ["float32"]),
        ("SLICE", [X(3, 4, 5), [1, 0, 1], [2, -1, 3]], None, [*WORDS, "string", "int4"]),
        ("SLICE", [X(-3, 4), Fed([1, 2], "int64"), np.array([2, 2])], None, ["float32"]),
        ("SLICE", [X(3, 4), [3, 0], Fed([-1, 2])], None, ["float32"]),
        ("SLICE", [X(*[2] * 7), [0, 1] * 3 + [1], [2, 1] * 3 + [1]], None, ["int8"]),
        ("STRIDED_SLICE", [X(4, 5), [3, 1], [0, 9], [-1, 2]], None, [*WORDS, "string"]),
        (
            "STRIDED_SLICE",
            [X(-4, -5, 2), [0, 0], [0, 0], [1, -2]],
            masks(beginMask=3, endMask=3),
            BASIC,
        ),
        (
            "STRIDED_SLICE",
            [X(4, 5), Fed([-1, 1]), Fed([0, 4]), Fed([1, 2])],
            masks(shrinkAxisMask=1),
            BASIC,
        ),
        (
            "STRIDED_SLICE",
            [X(4, 5), [-(2**31), 4], [2**31 - 1, -(2**31)], [1, -1]],
            None,
            ["float32"],
        ),
        ("STRIDED_SLICE", [X(4, 9), Fed([1, -7]), [2, 5], [1, 2]], masks(offset=True), BASIC),
        ("STRIDED_SLICE", [X(9), [7], [-5], [-2]], masks(offset=True), ["float32"]),
        ("DYNAMIC_UPDATE_SLICE", [X(4, 5), X(2, 3), Fed([1, 1])], None, [*WORDS, "int4"]),
        ("DYNAMIC_UPDATE_SLICE", [X(-4, 5, 2), X(2, 3, 2), Fed([9, -9, 1], "int64")], None, BASIC),
    ],
)
def test_matches_litert(name, operands, table, types):
    assert_op_matches_litert(name, operands, table, types)


@pytest.mark.parametrize(
    ("name", "operands", "table", "types"),
    [
        ("SPLIT", [1, X(2, 6, 2)], options("Split", numSplits=3), SPLIT_TYPES),
        ("SPLIT", [Fed(-1), X(-2, -9)], options("Split", numSplits=3), ["float32"]),
        ("SPLIT_V", [X(2, 6, 2), [1, -1, 2], -2], options("SplitV", numSplits=3), SPLIT_TYPES),
        ("SPLIT_V", [X(-5, 2), Fed([2, 0, 3], "int64"), 0], options("SplitV", numSplits=3), BASIC),
        (
            "UNPACK",
            [X(2, 3, -2)],
            options("Unpack", num=3, axis=-2),
            [t for t in COMMON if t != "int64"],
        ),
        ("UNPACK", [X(-3)], options("Unpack", num=3), ["float32"]),
    ],
)
def test_three_parts_match_litert(name, operands, table, types):
    assert_op_matches_litert(name, operands, table, types, results=[None] * 3)


def random_index(rng, shape):
    """A NumPy index of slices, integers, new axes and at most one ellipsis."""

    def entry(extent):
        if rng.random() < 0.25:
            return int(rng.integers(-extent, extent))
        ends = [None if rng.random() < 0.4 else int(rng.integers(-7, 8)) for _ in range(2)]
        return slice(*ends, int(rng.choice([1, 1, 2, 3, -1, -2])))

    index = [entry(extent) for extent in shape]
    first, last = sorted(rng.integers(0, len(shape) + 1, 2))
    if rng.random() < 0.5:
        index[first:last] = [...]
    else:
        del index[max(last, 1) :]
    for _ in range(rng.integers(3)):
        index.insert(rng.integers(len(index) + 1), None)
    return tuple(index)


def encode_index(index):
    """The begins, ends, strides and options that stand for a NumPy index."""
    ranges = [
        e if isinstance(e, slice) else slice(e if isinstance(e, int) else 0, 0, 1) for e in index
    ]

    def mask(entries, test):
        return sum(1 << i for i, entry in enumerate(entries) if test(entry))

    table = masks(
        beginMask=mask(ranges, lambda e: e.start is None),
        endMask=mask(ranges, lambda e: e.stop is None),
        ellipsisMask=mask(index, lambda e: e is ...),
        newAxisMask=mask(index, lambda e: e is None),
        shrinkAxisMask=mask(index, lambda e: isinstance(e, int)),
    )
    return (
        [e.start or 0 for e in ranges],
        [e.stop or 0 for e in ranges],
        [e.step for e in ranges],
        table,
    )


@pytest.mark.parametrize("shape", [(5,), (4, 1, 5), (-4, 3, -5, 2)])
def test_strided_slice_indexes_as_numpy_does(shape):
    """NumPy is the oracle: LiteRT mistakes an ellipsis that stands for no axis."""
    builder = Builder()
    data = Id(builder.operand(X(*shape), "float32"))
    indices = [random_index(builder.rng, np.abs(shape)) for _ in range(150)]
    for index in indices:
        *vectors, table = encode_index(index)
        builder.emit("STRIDED_SLICE", [data, *vectors], table)
    for index, inferred, got in zip(indices, builder.inferred_shapes(), builder.run(), strict=True):
        want = builder.inputs[0][index]
        np.testing.assert_array_equal(got, want, str(index), strict=True)
        assert all(a in (-1, b) for a, b in zip(inferred, want.shape, strict=True)), index


@triggers("op/concat", operator=0)
@pytest.mark.parametrize(
    ("operands", "table"),
    [
        ([X(2, 3), X(2, 4)], concat(0)),
        ([X(-2, 3), X(4, 1), X(5, 1)], concat(1)),
        ([X(2, 3), X(2, 3, 1)], concat(0)),
        ([X(2), X(2, dtype="int32")], concat(0)),
        ([X(), X()], concat(0)),
        ([X(2), X(2)], concat(0, fusedActivationFunction=1)),
    ],
)
def test_concat_faults(operands, table):
    return one_op("CONCATENATION", operands, table)


@triggers("op/same-quant", operator=0, says="identical")
@pytest.mark.parametrize(("name", "table"), [("CONCATENATION", None), ("PACK", pack(2))])
def test_int8_parts_are_not_rescaled(name, table):
    return one_op(name, [X(2), X(2, quant=(0.5000001, -3))], table, "int8")


@triggers("tensor/scale", operator=0)
def test_uint8_part_cannot_be_rescaled_to_no_scale():
    return one_op("CONCATENATION", [X(2), X(2)], dtype="uint8", results=["uint8"])


@triggers("tensor/zero-point", operator=0)
def test_int16_parts_have_no_zero_point():
    return one_op("CONCATENATION", [X(2), X(2, quant=(0.125, 3))], dtype="int16")


@triggers("op/stack", operator=0)
@pytest.mark.parametrize(("operands", "count"), [([X(2), X(3)], 2), ([X(2), X(2)], 3)])
def test_stack_faults(operands, count):
    return one_op("PACK", operands, pack(count))


@triggers("op/axis", operator=0)
@pytest.mark.parametrize(
    "arguments",
    [
        ("CONCATENATION", [X(2), X(2)], concat(1)),
        ("PACK", [X(2)], pack(1, -3)),
        ("SPLIT", [2, X(2, 2)], options("Split", numSplits=1)),
        ("UNPACK", [X(1)], options("Unpack", num=1, axis=1)),
    ],
)
def test_axis_faults(arguments):
    return one_op(*arguments)


@triggers("op/split", operator=0)
@pytest.mark.parametrize(
    "arguments",
    [
        ("SPLIT", [0, X(5)], options("Split", numSplits=2)),
        ("SPLIT", [0, X(6)], options("Split", numSplits=3)),
        *[
            ("SPLIT_V", [X(5), sizes, 0], options("SplitV", numSplits=2))
            for sizes in ([2, 2], [-1, -1], [6, -1], [7, -2], [5])
        ],
        ("UNPACK", [X(3)], options("Unpack", num=2)),
    ],
)
def test_split_faults(arguments):
    return one_op(*arguments, results=[None] * 2)


@triggers("op/slice", operator=0)
@pytest.mark.parametrize(
    ("begins", "sizes"),
    [
        ([2], [3]),
        ([5], [-1]),
        ([-1], [1]),
        ([0], [-2]),
        ([0, 0], [1, 1]),
        (Fed([0]), [5]),
        (np.array([2**63 - 1]), np.array([2])),
    ],
)
def test_slice_faults(begins, sizes):
    return one_op("SLICE", [X(4), begins, sizes])


@triggers("op/strided-slice", operator=0)
@pytest.mark.parametrize(
    ("vectors", "table"),
    [
        ([[0], [4], [0]], None),
        ([[0], [4, 4], [1]], None),
        ([[0, 0], [4, 4], [1, 1]], None),
        ([np.array([0]), [4], [1]], None),
        ([[0, 0], [4, 4], [1, 1]], masks(ellipsisMask=3)),
        ([[4], [5], [1]], masks(shrinkAxisMask=1)),
        ([[1], [0], [-1]], masks(shrinkAxisMask=1)),
        ([[2], [3], [1]], masks(offset=True)),
    ],
)
def test_strided_slice_faults(vectors, table):
    return one_op("STRIDED_SLICE", [X(4), *vectors], table)


@triggers("op/update-slice", operator=0)
@pytest.mark.parametrize(
    ("update", "begins"), [(X(5), [0]), (X(1, 1), [0]), (X(2), [0, 0]), ([1], [0])]
)
def test_update_slice_faults(update, begins):
    return one_op("DYNAMIC_UPDATE_SLICE", [X(4), update, begins])


@pytest.mark.parametrize(
    ("says", "arguments"),
    [
        ("op/concat", ("CONCATENATION", [X(-2, 3), X(-4, 3)], concat(1))),
        ("op/slice", ("SLICE", [X(4), Fed([3]), [2]])),
        ("op/slice", ("SLICE", [X(-4), [3], [2]])),
        ("op/split", ("SPLIT_V", [X(4), Fed([5]), 0], options("SplitV", numSplits=1))),
        (
            "op/strided-slice",
            ("STRIDED_SLICE", [X(4), Fed([4]), [0], [1]], masks(shrinkAxisMask=1)),
        ),
        ("op/strided-slice", ("STRIDED_SLICE", [X(4), Fed([3]), [2], [1]], masks(offset=True))),
        ("op/update-slice", ("DYNAMIC_UPDATE_SLICE", [X(4), X(-5), [0]])),
    ],
)
def test_faults_in_a_request(says, arguments):
    assert_run_refused(says, *arguments)
