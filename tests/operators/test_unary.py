import numpy as np
import pytest

from tests.operators.arithmetic import (
    Input,
    check,
    every_value,
    one_operator,
    quantization,
    random_input,
)
from tests.support import assay_cli
from tests.support.rule_cases import triggers
from tests.support.tflite_builder import options

POSITIVE = ("LOG", "SQRT", "RSQRT")
TABLES = {"LEAKY_RELU": options("LeakyRelu", alpha=0.3)}
QUANTIZED = {
    "RELU": "int8 uint8 int16",
    "RELU6": "int8 uint8 int16",
    "RELU_N1_TO_1": "int8 uint8",
    "RELU_0_TO_1": "int8 uint8",
    "LEAKY_RELU": "int8 uint8 int16",
    "ELU": "int8",
    "GELU": "int8 uint8 int16",
    "HARD_SWISH": "int8 uint8",
    "ABS": "int8 int16",
    "EXP": "int8 int16",
    **dict.fromkeys(POSITIVE, "int8 int16"),
}
OTHERS = ["LOGISTIC", "TANH", "NEG", "SQUARE", "SIN", "COS", "CEIL", "FLOOR", "ROUND", "SIGN"]


@pytest.mark.parametrize("name", [*QUANTIZED, *OTHERS])
def test_float(name):
    values = np.arange(1 if name in POSITIVE else -63, 65, dtype="float32").reshape(4, -1) / 8
    check(name, [Input(values, open_batch=True)], table=TABLES.get(name))


@pytest.mark.parametrize(
    ("name", "dtype"), [(name, dtype) for name in QUANTIZED for dtype in QUANTIZED[name].split()]
)
def test_every_quantized_value(name, dtype):
    quant = quantization(dtype, 0.057, -9)
    values = every_value(dtype, least=quant[1] if name.endswith("SQRT") else None)
    check(name, [Input(values, quant)], None, quantization(dtype, 0.043, -20), TABLES.get(name))


@pytest.mark.parametrize("scale", [0.004, 0.9])
def test_hard_swish_far_from_its_bend(scale):
    check("HARD_SWISH", [Input(every_value("int8"), (scale, 5))], quant=(scale / 2, -100))


@pytest.mark.parametrize(
    ("name", "dtype", "scale", "result"),
    [
        ("LOGISTIC", "int8", 0.06, (1 / 256, -128)),
        ("LOGISTIC", "uint8", 0.06, (1 / 256, 0)),
        ("TANH", "int8", 0.03, (1 / 128, 0)),
        ("TANH", "uint8", 0.03, (1 / 128, 128)),
        *[
            (name, "int16", scale, (2**-15, 0))
            for name in ("LOGISTIC", "TANH")
            for scale in (0.1, 2**-4 * 1.0005, 2**-3)
        ],
    ],
)
def test_quantized_sigmoids(name, dtype, scale, result):
    check(name, [Input(every_value(dtype), quantization(dtype, scale, 7))], quant=result)


@pytest.mark.parametrize(
    ("name", "dtype"),
    [
        ("ABS", "int16"),
        ("ABS", "int32"),
        ("NEG", "int8"),
        ("NEG", "int64"),
        ("SIGN", "int32"),
        ("SIGN", "float64"),
        ("LOGICAL_NOT", "bool"),
        ("FLOOR", "float16"),
        ("SIN", "float16"),
    ],
)
def test_other_types(name, dtype):
    check(name, [random_input(dtype, (40,))])


def test_gelu_through_tanh():
    check("GELU", [random_input("float32", (99,))], table=options("Gelu", approximate=True))


def test_leaky_relu_with_a_negative_slope():
    operand = Input(every_value("int8"), (0.1, 4))
    check("LEAKY_RELU", [operand], quant=(0.07, -3), table=options("LeakyRelu", alpha=-0.5))


def test_quantized_root_of_a_negative_number():
    operand = Input(np.array([4, 2], "int8"), (0.5, 3))
    with pytest.raises(assay_cli.RunError, match=r"element 1 .* stands for -0\.5"):
        assay_cli.run(one_operator("RSQRT", [operand], quant=(0.5, 0)), [operand.array])


@pytest.mark.parametrize(
    ("name", "operand", "fields"),
    [
        ("RELU", random_input("int32"), {}),
        ("RELU", random_input("float32"), {"dtype": "int32"}),
        ("LEAKY_RELU", random_input("float32"), {"table": options("LeakyRelu", alpha=np.nan)}),
        ("LOGISTIC", random_input("int8", quant=(0.1, 0)), {"quant": (1 / 255, -128)}),
        ("TANH", random_input("int16", quant=(0.1, 0)), {"quant": (2**-14, 0)}),
        ("HARD_SWISH", random_input("int8", quant=(1.0, 0)), {"quant": (0.001, 0)}),
    ],
)
@triggers("op/activation", operator=0)
def test_faulty_activation(name, operand, fields):
    return one_operator(name, [operand], **fields)


@triggers("op/activation", "WARNING", says="scale 1/128 and zero point 0", tensor=1)
def test_tanh_with_a_scale_of_its_own():
    return one_operator("TANH", [random_input("int8", quant=(0.1, 0))], quant=(0.01, 0))


@triggers("op/same-quant", "WARNING", says="negates stored values")
def test_negation_that_would_have_to_rescale():
    return one_operator("NEG", [random_input("int8", quant=(0.1, 3))], quant=(0.1, 3))


@triggers("op/unary", says="is int32 but must be float32", tensor=0)
def test_square_of_integers():
    return one_operator("SQUARE", [random_input("int32")])


@triggers("op/floor", says="is int8")
def test_floor_of_integers():
    return one_operator("FLOOR", [random_input("int8")])


@triggers("tensor/scale", says="no scale", tensor=1)
def test_quantized_result_without_a_scale():
    return one_operator("RELU", [random_input("int8", quant=(0.1, 0))])


@triggers("tensor/zero-point", says="zero point 5", tensor=0)
def test_int16_off_centre():
    return one_operator("RELU", [random_input("int16", quant=(0.1, 5))], quant=(0.1, 0))
