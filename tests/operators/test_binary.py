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
from tests.support.oracle import assert_matches_litert
from tests.support.rule_cases import triggers
from tests.support.tflite_builder import Model, options

COMPARISONS = ["EQUAL", "NOT_EQUAL", "LESS", "LESS_EQUAL", "GREATER", "GREATER_EQUAL"]
LARGE = ((50, 1, 9), (40, 9))
BROADCASTING = {
    "ADD": "float32 float16 int16 int32 int64",
    "SUB": "float32 int32 int64",
    "MUL": "float32 float16 int16 int32 uint32 int64 complex64",
    "DIV": "float32 int32",
    "MAXIMUM": "float32 float16 int8 int64",
    "MINIMUM": "float32 uint8 int16 int32",
    "SQUARED_DIFFERENCE": "float32 int32",
    "FLOOR_DIV": "float32 int8 int32",
    "FLOOR_MOD": "float32 int16 int64",
    "BITWISE_XOR": "int8 uint16 uint32",
    "RIGHT_SHIFT": "int8 uint8 int32",
    "LOGICAL_AND": "bool",
    "LOGICAL_OR": "bool",
}
SAME_SHAPE = {
    "ATAN2": "float32 float64",
    "STABLEHLO_ADD": "bool int8 float64",
    "STABLEHLO_MULTIPLY": "uint8 float16",
    "STABLEHLO_MAXIMUM": "float32 uint64",
    "STABLEHLO_MINIMUM": "int32",
    "STABLEHLO_AND": "bool int16",
    "ADD_N": "float32 int32",
}


def cases(table):
    return [(name, dtype) for name, types in table.items() for dtype in types.split()]


def pair(dtype, shapes=((6, 1, 9), (8, 9)), quants=(None, None)):
    """The second operand holds nothing that stands for 0."""
    a = random_input(dtype, shapes[0], quants[0], seed=1, open_batch=shapes[0] != shapes[1])
    b = random_input(dtype, shapes[1], quants[1], seed=2)
    if dtype != "bool":
        b.array[b.array == (quants[1] or (1, 0))[1]] += 1
    return [a, b]


def quantized_pair(dtype, shapes=LARGE):
    return pair(dtype, shapes, (quantization(dtype, 0.031, 11), quantization(dtype, 0.017, -30)))


@pytest.mark.parametrize(("name", "dtype"), cases(BROADCASTING))
def test_broadcasting(name, dtype):
    check(name, pair(dtype))


@pytest.mark.parametrize(("name", "dtype"), cases(SAME_SHAPE))
def test_same_shape(name, dtype):
    check(name, pair(dtype, [(5, 7)] * 2))


@pytest.mark.parametrize(
    "shapes", [((3,), ()), ((2, 1, 3, 1, 2, 1), (4, 1, 5, 1, 3)), ((2, 0), (1,))]
)
def test_ranks(shapes):
    check("SUB", pair("float32", shapes))


@pytest.mark.parametrize(("dtype", "bases"), [("float32", [0.5, 2, 7]), ("int32", [-3, 0, 7])])
def test_power(dtype, bases):
    check("POW", [Input(np.array(bases, dtype)), np.array([[0], [1], [5]], dtype)])


def test_left_shift():
    check("STABLEHLO_SHIFT_LEFT", [random_input("int16", (16,)), np.arange(16, dtype="int16")])


@pytest.mark.parametrize(
    ("name", "dtype", "activation"),
    [("Add", "float32", 1), ("Sub", "int32", 3), ("Mul", "int64", 2), ("Div", "float32", 3)],
)
def test_fused_activation(name, dtype, activation):
    check(name.upper(), pair(dtype), table=options(name, fusedActivationFunction=activation))


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int16"])
@pytest.mark.parametrize(("name", "activation"), [("Add", 0), ("Sub", 1)])
def test_quantized_sum(name, activation, dtype):
    table = options(name, fusedActivationFunction=activation)
    check(name.upper(), quantized_pair(dtype), None, quantization(dtype, 0.045, -7), table)


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int16"])
@pytest.mark.parametrize(("name", "activation"), [("Mul", 3), ("Div", 0)])
def test_quantized_product(name, activation, dtype):
    """LiteRT divides scales in double where TFLite did in float, so these divide exactly."""
    quants = [quantization(dtype, 0.031, 11), quantization(dtype, 2**-6, -30)]
    table = options(name, fusedActivationFunction=activation)
    check(name.upper(), pair(dtype, LARGE, quants), None, quantization(dtype, 2**-6, -7), table)


def test_quantized_squared_difference():
    check("SQUARED_DIFFERENCE", quantized_pair("int8"), quant=(0.11, -128))


@pytest.mark.parametrize("name", ["Add", "Sub"])
def test_int16_with_scales_that_are_powers_of_two(name):
    operands = pair("int16", [(30, 9)] * 2, [(2**-11, 0), (2**-14, 0)])
    check(name.upper(), operands, quant=(2**-11, 0), table=options(name))


def test_product_of_int16_fractions_in_eight_bits():
    check("MUL", pair("int16", [(900, 9)] * 2, [(2**-15, 0)] * 2), "uint8", (2**-7, 128))


@pytest.mark.parametrize("dtype", ["int8", "uint8"])
def test_quantized_prelu(dtype):
    check("PRELU", quantized_pair(dtype, [(90, 9), (9,)]), quant=quantization(dtype, 2**-5, 3))


def test_prelu_of_int16():
    """LiteRT reads int16 slopes as int8, so NumPy is the oracle."""
    operands = pair("int16", [(90, 9), (9,)], [(0.5, 0), (2**-15, 0)])
    data, slopes = arrays(operands)
    (result,) = assay_cli.run(one_operator("PRELU", operands, quant=(1.0, 0)), [data, slopes])
    np.testing.assert_allclose(result, data / 2 * np.where(data < 0, slopes / 2**15, 1), atol=1)


def test_prelu():
    check("PRELU", pair("float32", [(2, 3, 4, 5), (1, 1, 5)]))


def test_prelu_of_int16_with_int8_slopes():
    operands = [random_input("int16", (90, 9), (0.001, 0)), random_input("int8", (9,), (0.01, 0))]
    check("PRELU", operands, quant=(0.0013, 0))


@pytest.mark.parametrize("name", COMPARISONS)
def test_comparison(name):
    values = np.array([-1, 0, 2, np.nan], "float32")
    check(name, [Input(values[:, None]), Input(values)], "bool")


@pytest.mark.parametrize(
    ("name", "dtype"),
    [*zip(COMPARISONS, ["int8", "uint8"] * 3, strict=True), *[(n, "int16") for n in COMPARISONS]],
)
def test_quantized_comparison(name, dtype):
    check(name, quantized_pair(dtype), "bool")


@pytest.mark.parametrize(
    ("name", "dtype"), [("EQUAL", "bool"), ("LESS", "int64"), ("EQUAL", "int16")]
)
def test_comparison_of_integers(name, dtype):
    check(name, pair(dtype), "bool")


@pytest.mark.parametrize("name", ["EQUAL", "NOT_EQUAL"])
def test_comparison_of_strings(name):
    check(name, [Input(np.array([[b"a"], [b"ab"]])), np.array(["ab", "", "a"])], "bool")


@pytest.mark.parametrize(
    ("name", "dtype", "shapes"),
    [
        ("SELECT", "float32", [(3, 3)] * 3),
        ("SELECT", "int8", [(3,), (3, 3), (3, 3)]),
        ("SELECT", "int64", [(), (2, 3), (2, 3)]),
        ("SELECT_V2", "int16", [(3,), (4, 1), (2, 1, 3)]),
        ("SELECT_V2", "bool", [(5, 1), (), (4,)]),
    ],
)
def test_select(name, dtype, shapes):
    types = ["bool", dtype, dtype]
    check(name, [random_input(types[i], shapes[i], seed=i) for i in range(3)], dtype)


def test_select_rows_of_an_open_batch():
    column = random_input("float32", (5, 1), open_batch=True)
    operands = [
        random_input("bool", (5,), open_batch=True),
        column,
        Input(-column.array, None, True),
    ]
    model = one_operator("SELECT", operands, "float32")
    assert assay_cli.validate(model)["outputs"][0]["shape"] == ["-1", "1"]
    assert_matches_litert(model, arrays(operands))


@pytest.mark.parametrize("dtype", ["float32", "float64", "int32", "int64"])
def test_bucketize(dtype):
    table = options("Bucketize", boundaries=[-2.0, 0.5, 3.0, 3.0])
    check("BUCKETIZE", [Input(np.arange(-4, 5).astype(dtype))], "int32", table=table)


def shape_arithmetic(name, operand):
    """Fills a tensor whose shape is `name` of an input's shape and `operand`."""
    model = Model()
    graph = model.main
    shape, narrow, extents = (graph.tensor(dtype) for dtype in ("int64", "int32", "int32"))
    graph.op("SHAPE", [graph.input("float32", (-1, 7))], [shape], options("Shape", outType=4))
    graph.op("CAST", [shape], [narrow])
    graph.op(name, [narrow, graph.constant(operand)], [extents])
    graph.op("FILL", [extents, graph.constant(1.0)], [graph.output("float32")])
    return model


@pytest.mark.parametrize(
    ("name", "operand", "shape"),
    [
        ("ADD", 2, [-1, 9]),
        ("SUB", [0, 3], [-1, 4]),
        ("MUL", [3, 2], [-1, 14]),
        ("DIV", 2, [-1, 3]),
        ("FLOOR_DIV", 2, [-1, 3]),
        ("FLOOR_MOD", 4, [-1, 3]),
        ("MAXIMUM", 9, [-1, 9]),
        ("MINIMUM", 9, [-1, 7]),
    ],
)
def test_shape_arithmetic_resolves_at_upload(name, operand, shape):
    model = shape_arithmetic(name, operand)
    assert list(map(int, assay_cli.validate(model)["outputs"][0]["shape"])) == shape
    assert_matches_litert(model, [np.zeros((5, 7), "float32")])


@pytest.mark.parametrize("name", ["DIV", "FLOOR_DIV", "FLOOR_MOD"])
def test_the_one_quotient_that_overflows(name):
    """LiteRT's division traps here, so NumPy's wrapping is the oracle."""
    operands = [Input(np.array([-(2**31)], "int32")), [-1]]
    (result,) = assay_cli.run(one_operator(name, operands), arrays(operands))
    assert result.tolist() == [0 if name == "FLOOR_MOD" else -(2**31)]


BAD_OPERANDS = [("DIV", 0), ("FLOOR_DIV", 0), ("FLOOR_MOD", 0), ("POW", -1)]


@pytest.mark.parametrize(("name", "value"), BAD_OPERANDS)
def test_bad_operand_in_a_request(name, value):
    operands = [random_input("int32"), Input(np.array([1, value, 1], "int32"))]
    with pytest.raises(assay_cli.RunError, match=f"element 1 of .* is {value}"):
        assay_cli.run(one_operator(name, operands), arrays(operands))


@pytest.mark.parametrize(("name", "value"), BAD_OPERANDS)
@triggers("op/binary", says="element 1 of", operator=0, tensor=1)
def test_bad_constant_operand(name, value):
    return one_operator(name, [random_input("int32"), [1, value, 1]])


@pytest.mark.parametrize(
    ("name", "operands", "fields"),
    [
        ("ADD", [random_input("float32"), random_input("int32")], {}),
        ("ADD", pair("float32"), {"dtype": "int32"}),
        ("POW", pair("int64"), {}),
        ("ADD_N", pair("float32"), {}),
        ("STABLEHLO_ADD", pair("float32"), {}),
        ("ADD", quantized_pair("int8"), {"quant": (1e-9, 0)}),
        ("MUL", quantized_pair("int16"), {"dtype": "int8", "quant": (0.1, 0)}),
        (
            "SUB",
            pair("int16", quants=[(0.5, 0)] * 2),
            {"quant": (0.25, 0), "table": options("Sub")},
        ),
    ],
)
@triggers("op/binary", operator=0)
def test_faulty_arithmetic(name, operands, fields):
    return one_operator(name, operands, **fields)


@triggers("op/broadcast", says="[4], which does not broadcast", tensor=1)
def test_shapes_that_do_not_broadcast():
    return one_operator("MUL", pair("float32", [(2, 3), (4,)]))


@triggers("op/same-quant", says="does not rescale")
def test_maximum_across_scales():
    operands = quantized_pair("int8")
    return one_operator("MAXIMUM", operands, quant=operands[0].quant)


@triggers("op/prelu", says="slopes must broadcast", tensor=1)
def test_slopes_that_widen_the_data():
    return one_operator("PRELU", [random_input("float32", (3,)), random_input("float32")])


@pytest.mark.parametrize(
    ("operands", "dtype"),
    [(pair("float32"), "float32"), (pair("int8", quants=[(2.0, 0)] * 2), "bool")],
)
@triggers("op/compare", operator=0)
def test_faulty_comparison(operands, dtype):
    return one_operator("LESS", operands, dtype)


@triggers("op/logical", says="is int32 but must be bool")
def test_logic_on_integers():
    return one_operator("LOGICAL_AND", pair("int32"))


@pytest.mark.parametrize(
    "condition", [random_input("int32"), random_input("bool", (3,)), random_input("bool", (1, 3))]
)
@triggers("op/select", tensor=0)
def test_faulty_condition(condition):
    return one_operator("SELECT", [condition, *[random_input("float32")] * 2], "float32")


@triggers("op/bucketize", says="must ascend")
def test_boundaries_out_of_order():
    table = options("Bucketize", boundaries=[2.0, 1.0])
    return one_operator("BUCKETIZE", [random_input("float32")], "int32", table=table)
