import numpy as np
import pytest

from tests.operators.arithmetic import (
    Input,
    arrays,
    check,
    one_operator,
    quantization,
    random_input,
)
from tests.support import assay_cli
from tests.support.rule_cases import triggers
from tests.support.tflite_builder import Model, options, type_code

NUMERIC = ["MEAN", "SUM", "REDUCE_PROD", "REDUCE_MAX", "REDUCE_MIN"]
FLOATS = random_input("float32", (4, 3))


def integers(values):
    return np.array(values, "int32")


@pytest.mark.parametrize("dtype", ["float32", "int32", "int64"])
@pytest.mark.parametrize("name", NUMERIC)
def test_reduce(name, dtype):
    check(name, [random_input(dtype, (2, 5, 2), open_batch=True), [0, -1]])


@pytest.mark.parametrize("name", ["REDUCE_ANY", "REDUCE_ALL"])
def test_reduce_bool(name):
    check(name, [random_input("bool", (20, 2)), [1]])


@pytest.mark.parametrize(
    ("shape", "axes", "keep_dims"),
    [
        ((2, 3, 4), integers(1), True),
        ((2, 3, 4), integers([]), False),
        ((2, 3, 4), integers([1, -2, 1]), False),
        ((2, 3, 4), Input(integers([2, 0])), True),
        ((), integers([3]), False),
    ],
)
def test_axes(shape, axes, keep_dims):
    check(
        "SUM", [random_input("float32", shape), axes], table=options("Reducer", keepDims=keep_dims)
    )


@pytest.mark.parametrize("name", NUMERIC)
def test_reduce_nothing(name):
    check(name, [random_input("float32", (2, 0)), [1]])


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int16"])
@pytest.mark.parametrize(("name", "scale"), [("MEAN", 0.011), ("MEAN", 0.05), ("SUM", 0.3)])
def test_quantized_sum(name, scale, dtype):
    operand = random_input(dtype, (3, 5, 7, 40), quantization(dtype, 0.05, 6))
    table = options("Reducer", keepDims=True)
    check(name, [operand, [1, 2]], None, quantization(dtype, scale, -9), table)


@pytest.mark.parametrize("dtype", ["int8", "int16"])
def test_quantized_product(dtype):
    operand = random_input(dtype, (60, 3), quantization(dtype, 0.01, 6))
    check("REDUCE_PROD", [operand, [1]], quant=quantization(dtype, 0.008, -9))


def test_quantized_maximum():
    check("REDUCE_MAX", [random_input("uint8", (5, 4), (0.1, 7)), [0]], quant=(0.1, 7))


def test_product_of_a_shape_resolves_at_upload():
    model = Model()
    graph = model.main
    data, shape, count = (
        graph.input("float32", (4, 7)),
        graph.tensor("int32"),
        graph.tensor("int32"),
    )
    graph.op("SHAPE", [data], [shape], options("Shape", outType=type_code("int32")))
    graph.op(
        "REDUCE_PROD", [shape, graph.constant([0])], [count], options("Reducer", keepDims=True)
    )
    graph.op("RESHAPE", [data, count], [graph.output("float32")])
    assert assay_cli.validate(model)["outputs"][0]["shape"] == ["28"]


@pytest.mark.parametrize(
    ("name", "dtype", "axis", "result"),
    [
        ("Max", "float32", integers(-1), "int64"),
        ("Min", "int8", np.array([1], "int64"), "int32"),
        ("Max", "bool", Input(integers([0])), "int32"),
        ("Min", "uint8", integers(2), "int64"),
    ],
)
def test_arg_min_max(name, dtype, axis, result):
    table = options(f"Arg{name}", outputType=type_code(result))
    check(f"ARG_{name.upper()}", [random_input(dtype, (4, 5, 30)), axis], result, table=table)


@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize(("dtype", "exclusive"), [("float32", False), ("int64", True)])
def test_cumsum(dtype, exclusive, reverse):
    table = options("Cumsum", exclusive=exclusive, reverse=reverse)
    check("CUMSUM", [random_input(dtype, (2, 5, 3)), -2], table=table)


@pytest.mark.parametrize("ids", [integers([0, 0, 1, 2]), Input(integers([0, 1, 1, 1]))])
def test_segment_sum(ids):
    check("SEGMENT_SUM", [FLOATS, ids])


@pytest.mark.parametrize("dtype", ["float32", "int32"])
@pytest.mark.parametrize("name", ["SUM", "PROD", "MAX", "MIN"])
def test_unsorted_segments(name, dtype):
    operands = [random_input(dtype, (2, 2, 3)), Input(integers([[2, -1], [0, 2]])), 4]
    check(f"UNSORTED_SEGMENT_{name}", operands, tolerance=0)


def test_segment_id_out_of_range_in_a_request():
    operands = [FLOATS, Input(integers([0, 1, 2, 0])), 2]
    with pytest.raises(assay_cli.RunError, match="only 2 segments"):
        assay_cli.run(one_operator("UNSORTED_SEGMENT_SUM", operands), arrays(operands))


@pytest.mark.parametrize("name", ["MEAN", "CUMSUM"])
@triggers("op/axis", says="axis 2 is outside", operator=0)
def test_axis_out_of_range(name):
    return one_operator(name, [FLOATS, [2]])


@pytest.mark.parametrize(("name", "axes"), [("SUM", np.array([0], "int64")), ("REDUCE_ANY", [0])])
@triggers("op/reduce", says="but must be")
def test_faulty_reduction(name, axes):
    return one_operator(name, [FLOATS, axes])


@triggers("op/same-quant", says="does not rescale")
def test_minimum_across_scales():
    return one_operator("REDUCE_MIN", [random_input("int8", quant=(0.1, 0)), [0]], quant=(0.2, 0))


@pytest.mark.parametrize(
    ("shape", "axis", "option"),
    [
        ((2, 0), [1], "int32"),
        ((2, 3), [0, 1], "int32"),
        ((2, 3), [0], "int64"),
        ((2, 3), [0], "float32"),
    ],
)
@triggers("op/arg-min-max", operator=0)
def test_faulty_arg_max(shape, axis, option):
    table = options("ArgMax", outputType=type_code(option))
    return one_operator("ARG_MAX", [random_input("float32", shape), axis], "int32", table=table)


@triggers("op/cumsum", says="at least 1", tensor=0)
def test_cumsum_of_a_scalar():
    return one_operator("CUMSUM", [random_input("float32", ()), 0])


@pytest.mark.parametrize(
    ("name", "operands"),
    [
        ("SEGMENT_SUM", [[0, 1, 0, 1]]),
        ("SEGMENT_SUM", [[0, 0, 2, 2]]),
        ("SEGMENT_SUM", [[0, 0, 1]]),
        ("UNSORTED_SEGMENT_MAX", [[0, 1, 2, 3], 3]),
        ("UNSORTED_SEGMENT_MAX", [[-1] * 4, -1]),
    ],
)
@triggers("op/segment", operator=0)
def test_faulty_segments(name, operands):
    return one_operator(name, [FLOATS, *operands])
