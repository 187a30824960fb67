import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema

from tests.operators.arithmetic import (
    Input,
    check,
    every_value,
    one_operator,
    quantization,
    random_input,
)
from tests.support import assay_cli
from tests.support.oracle import assert_matches_litert
from tests.support.rule_cases import triggers
from tests.support.tflite_builder import Model, options

INTEGERS = ["int8", "uint8", "int16", "uint16", "int32", "uint32", "int64"]
TYPES = ["bool", *INTEGERS, "float16", "float32", "float64", "complex64"]
CHANNELS = ([0.01, 0.02, 0.05], [3, 0, 9], 1)


@pytest.mark.parametrize("source", TYPES)
def test_cast_to_every_type(source):
    model = Model()
    graph = model.main
    array = random_input(source, (4, 9)).array
    if array.dtype.kind in "fc":
        array *= 200
    tensor = graph.input(source, (-1, 9))
    for target in TYPES:
        graph.op("CAST", [tensor], [graph.output(target)])
    assert_matches_litert(model, [array], tolerance=0)


@pytest.mark.parametrize("middle", ["bfloat16", "int4", "uint4", "int2"])
def test_cast_through_a_type_that_numpy_lacks(middle):
    model = Model()
    graph = model.main
    between = graph.tensor(middle)
    graph.op("CAST", [graph.input("float32", (31,))], [between])
    graph.op("CAST", [between], [graph.output("float32")])
    assert_matches_litert(model, [np.linspace(-20, 20, 31, dtype="float32")], tolerance=0)


@pytest.mark.parametrize(
    ("source", "target"), [("int32", "uint8"), ("int16", "int64"), ("float32", "uint32")]
)
def test_bitcast(source, target):
    check("BITCAST", [random_input(source, (3, 4))], target)


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int16"])
@pytest.mark.parametrize("per_channel", [False, True])
@pytest.mark.parametrize("source", ["float32", "float16"])
def test_quantize(dtype, per_channel, source):
    quant = CHANNELS if per_channel else quantization(dtype, 0.015, 5)
    check("QUANTIZE", [random_input(source, (9, 3, 7), open_batch=True)], dtype, quant)


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("int8", "uint8"),
        ("uint8", "int8"),
        ("int8", "int8"),
        ("uint8", "int16"),
        ("int16", "int8"),
        ("int16", "int16"),
        ("int16", "int32"),
        ("int32", "int8"),
    ],
)
def test_requantize(source, target):
    values = every_value("int16" if source == "int32" else source).astype(source)
    check(
        "QUANTIZE",
        [Input(values, quantization(source, 0.03, 5))],
        target,
        quantization(target, 0.021, -4),
    )


@pytest.mark.parametrize("middle", ["int4", "uint4"])
def test_quantize_to_four_bits_and_back(middle):
    model = Model()
    graph = model.main
    between = graph.tensor(middle, quant=(0.2, 3))
    graph.op("QUANTIZE", [graph.input("float32", (31,))], [between])
    graph.op("DEQUANTIZE", [between], [graph.output("float32")])
    assert_matches_litert(model, [np.linspace(-3, 3, 31, dtype="float32")], tolerance=0)


@pytest.mark.parametrize(
    ("dtype", "quant"),
    [
        ("int8", (0.1, -5)),
        ("uint8", (0.1, 99)),
        ("int16", (0.01, 0)),
        ("float16", None),
        ("int8", CHANNELS),
        ("uint8", CHANNELS),
    ],
)
def test_dequantize(dtype, quant):
    check("DEQUANTIZE", [random_input(dtype, (4, 3, 5), quant)], "float32", tolerance=0)


def dequantized_constant(values, dtype, quant=None):
    model = Model()
    model.main.op(
        "DEQUANTIZE", [model.main.constant(values, dtype, quant)], [model.main.output("float32")]
    )
    return model


@pytest.mark.parametrize("dtype", ["int2", "int4"])
def test_dequantize_packed_channels(dtype):
    values = np.arange(15).reshape(5, 3) % 4 - 2
    assert_matches_litert(dequantized_constant(values, dtype, (CHANNELS[0], 0, 1)), [], tolerance=0)


def test_dequantize_blocks():
    """LiteRT's DEQUANTIZE does not read blocks, so NumPy is the oracle."""
    values = np.arange(-8, 8).reshape(2, 8)
    scales = np.array([[0.5, 2], [0.25, 3]], "float16")
    model = dequantized_constant(values, "int4")
    blocks = schema.BlockwiseQuantizationT()
    blocks.scales, blocks.zeroPoints, blocks.blockSize = model.main.constant(scales), -1, 4
    quant = model.main.tensors[0].quantization = schema.QuantizationParametersT()
    quant.detailsType, quant.details = schema.QuantizationDetails.BlockwiseQuantization, blocks
    np.testing.assert_array_equal(assay_cli.run(model, [])[0], values * scales.repeat(4, axis=1))


@pytest.mark.parametrize(("low", "high", "bits"), [(-0.9, 1.7, 8), (0.3, 2.0, 3), (-2.0, -0.5, 16)])
def test_fake_quant(low, high, bits):
    table = options("FakeQuant", min=low, max=high, numBits=bits)
    check("FAKE_QUANT", [random_input("float32", (200,))], table=table)


@pytest.mark.parametrize(
    ("name", "source", "target"),
    [("CAST", "float32", "string"), ("CAST", "int8", "int4"), ("BITCAST", "uint8", "float32")],
)
@triggers("op/cast", operator=0)
def test_faulty_cast(name, source, target):
    return one_operator(name, [random_input(source)], target)


@triggers("op/quantize", says="turns int16 only into", tensor=1)
def test_quantize_between_types_without_a_kernel():
    return one_operator("QUANTIZE", [random_input("int16", quant=(0.1, 0))], "uint8", (0.1, 0))


@triggers("tensor/per-channel", says="but its shape is [2,4]", tensor=1)
def test_quantize_with_too_few_channels():
    return one_operator("QUANTIZE", [random_input("float32", (2, 4))], "int8", CHANNELS)


@pytest.mark.parametrize(("source", "target"), [("int32", "float32"), ("int8", "int32")])
@triggers("op/dequantize", operator=0)
def test_faulty_dequantize(source, target):
    return one_operator("DEQUANTIZE", [random_input(source, quant=(0.1, 0))], target)


@triggers("tensor/scale", says="no scale", tensor=0)
def test_dequantize_without_a_scale():
    return one_operator("DEQUANTIZE", [random_input("uint8")], "float32")


@pytest.mark.parametrize(
    "fault", [{"min": 2.0}, {"max": np.inf}, {"numBits": 0}, {"narrowRange": True}]
)
@triggers("op/fake-quant", operator=0)
def test_faulty_fake_quant(fault):
    table = options("FakeQuant", **{"min": -1.0, "max": 1.0, "numBits": 8, **fault})
    return one_operator("FAKE_QUANT", [random_input("float32")], table=table)
