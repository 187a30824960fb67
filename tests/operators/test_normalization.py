"""Softmax, its logarithm, and the two normalizations."""

import numpy as np
import pytest

from tests.operators.layers import OPTIMIZED, RELU, ZERO_POINTS, random_input, single_operator
from tests.support import assay_cli
from tests.support.oracle import assert_close, assert_matches_litert, litert_run
from tests.support.rule_cases import triggers
from tests.support.tflite_builder import options

ROWS = (3, 50, 11)
IMAGE = (2, 3, 2, 9)
OUTPUTS = {
    "SOFTMAX": {"int8": (2**-8, -128), "uint8": (2**-8, 0), "int16": (2**-15, 0)},
    "LOG_SOFTMAX": {"int8": (1 / 16, 127), "uint8": (1 / 16, 255)},
    "L2_NORMALIZATION": {"int8": (1 / 128, 0), "uint8": (1 / 128, 128)},
}


def over_rows(name, table, dtype="float32", shape=ROWS, scale=0.05, output=None):
    quant = (scale, ZERO_POINTS[dtype]) if dtype in ZERO_POINTS else None
    output = output or (dtype, OUTPUTS[name].get(dtype))
    return single_operator(name, table, dtype, shape, quant, output)


def softmax(beta=1.0, **fields):
    return over_rows("SOFTMAX", options("Softmax", beta=beta), **fields)


def log_softmax(**fields):
    return over_rows("LOG_SOFTMAX", None, **fields)


def l2_norm(activation=0, **fields):
    table = options("L2Norm", fusedActivationFunction=activation)
    return over_rows("L2_NORMALIZATION", table, **fields)


def lrn(dtype="float32", shape=IMAGE, **fields):
    fields = {"radius": 2, "bias": 1.5, "alpha": 0.3, "beta": 0.75, **fields}
    table = options("LocalResponseNormalization", **fields)
    return single_operator("LOCAL_RESPONSE_NORMALIZATION", table, dtype, shape)


@pytest.mark.parametrize("make", [softmax, log_softmax, l2_norm])
@pytest.mark.parametrize("shape", [ROWS, (-1, -1, -1)])
def test_float(make, shape):
    [rows] = random_input("float32", ROWS)
    rows[0, 0], rows[0, 1] = 0, rows[0, 1] * 100
    assert_matches_litert(make(shape=shape), [rows])


def test_float16_softmax():
    model = softmax(0.5, dtype="float16")
    assert_matches_litert(model, random_input("float16", ROWS), tolerance=2e-3)


@pytest.mark.parametrize("make", [softmax, log_softmax])
@pytest.mark.parametrize("dtype", ["int8", "uint8"])
@pytest.mark.parametrize("scale", [0.004, 0.05, 0.3, 20])
def test_eight_bit_softmax(make, dtype, scale):
    assert_matches_litert(make(dtype=dtype, scale=scale), random_input(dtype, ROWS))


@pytest.mark.parametrize("dtype", ["int8", "uint8"])
def test_softmax_from_eight_to_sixteen_bits(dtype):
    model = softmax(0.7, dtype=dtype, output=("int16", (2**-16, -32768)))
    assert_matches_litert(model, random_input(dtype, ROWS))


def test_softmax_honours_another_int16_scale():
    """LiteRT's reference kernel does not, so its optimized one is the oracle."""
    model = softmax(dtype="int8", output=("int16", (2**-15, 0)))
    inputs = random_input("int8", ROWS)
    [want] = litert_run(model, inputs, OPTIMIZED)
    assert_close(assay_cli.run(model, inputs)[0], want, steps=1)


@pytest.mark.parametrize("scale", [2e-5, 1e-4, 1e-3])
def test_int16_softmax(scale):
    shape = (400, 11)
    model = softmax(1.3, dtype="int16", shape=shape, scale=scale)
    assert_matches_litert(model, random_input("int16", shape))


@pytest.mark.parametrize(
    ("dtype", "output", "want"),
    [("int8", None, -128), ("int8", ("int16", (2**-16, -32768)), -32767), ("int16", None, 0)],
)
def test_long_row_of_equal_values(dtype, output, want):
    """LiteRT's sums overflow here. Each share is 1/100000."""
    model = softmax(dtype=dtype, shape=(100_000,), output=output)
    assert set(assay_cli.run(model, [np.zeros(100_000, dtype)])[0]) == {want}


@pytest.mark.parametrize("dtype", ["int8", "uint8"])
@pytest.mark.parametrize("shape", [(900, 2), (300, 11), (3, 2000)])
def test_eight_bit_l2_norm(dtype, shape):
    [rows] = random_input(dtype, shape)
    rows[:2] = ZERO_POINTS[dtype]
    rows[1, 0] += 1
    assert_matches_litert(l2_norm(dtype=dtype, shape=shape), [rows])


@pytest.mark.parametrize("fields", [{}, {"radius": 0}, {"radius": 20, "beta": 0.5}], ids=str)
def test_local_response_norm(fields):
    """LiteRT's reference kernel stops one channel short, so its optimized one is the oracle."""
    inputs = random_input("float32", IMAGE)
    [want] = litert_run(lrn(**fields), inputs, OPTIMIZED)
    assert_close(assay_cli.run(lrn(**fields), inputs)[0], want)


@triggers("op/softmax", operator=0)
@pytest.mark.parametrize(
    "fields",
    [
        {"shape": ()},
        {"dtype": "int32"},
        {"beta": float("nan")},
        {"dtype": "int8", "beta": 0.0},
        {"dtype": "int8", "output": ("int8", (2**-8, 0))},
        {"dtype": "uint8", "output": ("uint8", (2**-7, 0))},
        {"dtype": "int16", "output": ("int16", (2**-8, 0))},
        {"dtype": "int8", "output": ("float32", None)},
    ],
    ids=str,
)
def test_softmax_faults(fields):
    return softmax(**fields)


@triggers("op/softmax", "WARNING", says="beta is 0")
def test_float_softmax_with_beta_0():
    return softmax(0.0)


@triggers("op/log-softmax", operator=0)
@pytest.mark.parametrize(
    "fields", [{"dtype": "int16"}, {"dtype": "int8", "output": ("int8", (1 / 16, 0))}], ids=str
)
def test_log_softmax_faults(fields):
    return log_softmax(**fields)


@triggers("op/l2-norm", operator=0)
@pytest.mark.parametrize(
    "fields",
    [{"shape": ()}, {"activation": RELU}, {"dtype": "uint8", "output": ("uint8", (0.01, 128))}],
    ids=str,
)
def test_l2_norm_faults(fields):
    return l2_norm(**fields)


@triggers("op/lrn", operator=0)
@pytest.mark.parametrize(
    "fields", [{"shape": ROWS}, {"dtype": "int8"}, {"radius": -1}, {"alpha": np.inf}], ids=str
)
def test_local_response_norm_faults(fields):
    return lrn(**fields)
