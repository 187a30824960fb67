"""RFFT2D and the parts of complex numbers."""

import numpy as np
import pytest

from tests.support import assay_cli
from tests.support.oracle import assert_close, assert_matches_litert, random_array
from tests.support.rule_cases import refuses_request, triggers
from tests.support.tflite_builder import Model


def fft(shape, lengths):
    model = Model()
    graph = model.main
    inputs = [graph.input("float32", shape)]
    inputs.append(graph.input("int32", [2]) if lengths is None else graph.constant(lengths))
    graph.op("RFFT2D", inputs, [graph.output("complex64")])
    return model


def samples(shape, dtype="float32"):
    return random_array(np.random.default_rng(0), dtype, shape)


@pytest.mark.parametrize(
    ("shape", "lengths"),
    [((4, 8), (4, 8)), ((3, 1, 400), (1, 512)), ((2, 2, 9, 5), (8, 16)), ((3, 9), (32, 2))],
)
@pytest.mark.parametrize("backend", ["reference", "cpu"])
def test_fft(shape, lengths, backend):
    assert_matches_litert(fft(shape, lengths), [samples(shape)], backend=backend)


def test_fft_with_lengths_and_extents_from_the_request():
    assert_matches_litert(fft((-1, 4, -1), None), [samples((3, 4, 6)), np.array([4, 8], "int32")])


def test_long_fft():
    """NumPy is the oracle, in double precision."""
    signal = samples((1, 2**18))
    want = np.fft.rfft2(signal.astype("float64")).astype("complex64")
    assert_close(assay_cli.run(fft(signal.shape, signal.shape), [signal])[0], want)


@triggers("op/fft", operator=0)
@pytest.mark.parametrize(
    ("shape", "lengths"), [((4, 8), (4, 6)), ((4, 8), (0, 8)), ((4, 8), (8,)), ((8,), (1, 8))]
)
def test_fft_faults(shape, lengths):
    return fft(shape, lengths)


@refuses_request("op/fft", says="power of two")
def test_request_with_a_negative_length():
    return fft((4, 8), None), [samples((4, 8)), np.array([4, -(2**31)], "int32")]


def part(name, dtype, result):
    model = Model()
    model.main.op(name, [model.main.input(dtype, [-1, 3])], [model.main.output(result)])
    return model


@pytest.mark.parametrize(("dtype", "result"), [("complex64", "float32"), ("complex128", "float64")])
@pytest.mark.parametrize("name", ["REAL", "IMAG", "COMPLEX_ABS"])
def test_part(name, dtype, result):
    assert_matches_litert(part(name, dtype, result), [samples((2, 3), dtype)])


@triggers("op/complex", operator=0)
@pytest.mark.parametrize("types", [("float32", "float32"), ("complex128", "float32")])
def test_part_of_another_type(types):
    return part("REAL", *types)
