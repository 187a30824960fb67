"""FULLY_CONNECTED and BATCH_MATMUL."""

from dataclasses import replace

import numpy as np
import pytest

from tests.operators.layers import FORMS, OPTIMIZED, RELU, RELU6, SIGN_BIT, TANH, Form, Layer
from tests.support import assay_cli
from tests.support.oracle import assert_close, assert_matches_litert, litert_run
from tests.support.rule_cases import refuses_request, triggers
from tests.support.tflite_builder import options, schema

HYBRID_FORMS = ["hybrid", "hybrid-per-channel", "hybrid-uint8", "hybrid-int4", "hybrid-int2"]


def dense(form="float32", shape=(3, 32), weights=(8, 32), constant=True, **fields):
    layer = Layer(form, shape, weights, 0, weights[-1], constant)
    return layer.apply("FULLY_CONNECTED", options("FullyConnected", **fields))


def shuffled(weights=(8, 32), rows=4):
    form = Form("uint8", "uint8", "int32", weight_zero_point=128, output="int16")
    layer = dense(form, (rows, weights[1]), weights, weightsFormat=1)
    layer.quantization(layer.x).zeroPoint = [128]
    layer.operator.outputs.append(layer.graph.tensor("uint8", (rows, weights[1])))
    return layer


def in_blocks(layer, size):
    count = layer.weights.size // size
    blocks = schema.BlockwiseQuantizationT()
    blocks.scales = layer.graph.constant(layer.rng.uniform(0.01, 0.1, count), "float16")
    blocks.zeroPoints, blocks.blockSize = -1, size
    quantization = layer.tensors[layer.w].quantization = schema.QuantizationParametersT()
    quantization.detailsType = schema.QuantizationDetails.BlockwiseQuantization
    quantization.details = blocks
    return layer


def matmul(form="float32", a=(2, 3, 16), b=(2, 16, 5), constant=False, **fields):
    form = replace(FORMS[form] if isinstance(form, str) else form, bias=None)
    axis = len(b) - (2 if fields.get("adjY") else 1)
    layer = Layer(form, a, b, axis, 16, constant)
    return layer.apply("BATCH_MATMUL", options("BatchMatMul", **fields))


def check(layer, **limits):
    assert_matches_litert(layer.model, layer.inputs, **limits)


@pytest.mark.parametrize(
    "fields",
    [
        {"fusedActivationFunction": RELU6},
        {"shape": (2, 3, 32), "keepNumDims": True},
        {"shape": (2, 4, 4, 4)},
        {"shape": (-1, -1, 32)},
        {"shape": (32,), "keepNumDims": True},
        {"form": Form("float32", "float32", None)},
        {"constant": False},
    ],
    ids=str,
)
def test_float_dense(fields):
    check(dense(**fields))


def test_bias_left_out_as_minus_one():
    layer = dense(Form("float32", "float32", None))
    layer.operator.inputs.append(-1)
    check(layer)


@pytest.mark.parametrize(
    "form",
    [
        *(name for name, form in FORMS.items() if form.input != "float32"),
        Form("int8", "int8", None, weight_zero_point=5),
        Form("uint8", "uint8", "int32", weight_zero_point=120, output="int16"),
    ],
    ids=str,
)
def test_quantized_dense(form):
    """This LiteRT rounds once, in floating point, where TFLite 2.19 and Assay round twice."""
    check(dense(form, fusedActivationFunction=RELU), steps=1)


@pytest.mark.parametrize("form", ["int8-per-channel", "int8-int4", "16x8", "16x8-int32-bias"])
def test_quantized_dense_rounds_as_a_convolution(form):
    layer, twin = (Layer(form, (40, 32), (8, 32), 0, 32) for _ in range(2))
    layer.apply("FULLY_CONNECTED", options("FullyConnected"))
    twin.tensors[twin.x].shape, twin.tensors[twin.w].shape = [40, 1, 1, 32], [8, 1, 1, 32]
    twin.apply("CONV_2D", options("Conv2D", strideW=1, strideH=1))
    [want] = litert_run(twin.model, [twin.inputs[0].reshape(40, 1, 1, 32)])
    assert_close(assay_cli.run(layer.model, layer.inputs)[0], want.reshape(40, 8))


@pytest.mark.parametrize("form", HYBRID_FORMS)
@pytest.mark.parametrize("asymmetric", [False, True])
def test_hybrid_dense(form, asymmetric):
    layer = dense(form, asymmetricQuantizeInputs=asymmetric)
    layer.inputs[0][1] = 0
    check(layer)


@pytest.mark.parametrize("activation", [RELU, TANH, SIGN_BIT])
def test_hybrid_dense_takes_any_activation(activation):
    check(dense("hybrid", fusedActivationFunction=activation))


@pytest.mark.parametrize("rows", [1, 4])
def test_shuffled_weights(rows):
    check(shuffled(rows=rows))


def test_blockwise_weights():
    """LiteRT's reference kernel ignores the blocks, so its optimized one is the oracle."""
    layer = in_blocks(dense("hybrid-int4", (3, 96), (8, 96)), 32)
    [want] = litert_run(layer.model, layer.inputs, OPTIMIZED)
    assert_close(assay_cli.run(layer.model, layer.inputs)[0], want)


@pytest.mark.parametrize(
    "form",
    [
        "float32",
        Form("int8", "int8", None, weight_zero_point=5),
        Form("int8", "int8", None, output="int32"),
        "16x8-per-tensor",
        "16x16",
        "hybrid",
        "hybrid-per-channel",
    ],
    ids=str,
)
@pytest.mark.parametrize(
    "fields", [{}, {"a": (2, 16, 3), "b": (2, 5, 16), "adjX": True, "adjY": True}], ids=str
)
def test_matmul_forms(form, fields):
    check(matmul(form, **fields))


@pytest.mark.parametrize(
    "fields",
    [
        {"a": (3, 16), "b": (16, 5), "constant": True},
        {"a": (2, 1, 4, 3, 16), "b": (3, 1, 16, 5)},
        {"a": (16, 3), "b": (2, 16, 5), "adjX": True},
        {"a": (-1, -1, 16), "b": (5, 16), "adjY": True},
        {"form": "hybrid", "a": (4, 3, 16), "b": (16, 5), "asymmetricQuantizeInputs": True},
    ],
    ids=str,
)
def test_matmul_shapes(fields):
    check(matmul(**fields))


def test_hybrid_matmul_with_two_batch_axes():
    """LiteRT takes the wrong rows' scales here, so the real product is the oracle."""
    layer = matmul("hybrid", a=(2, 4, 3, 16), b=(16, 5), asymmetricQuantizeInputs=True)
    want = layer.inputs[0] @ layer.weights * np.float32(layer.quantization(layer.w).scale[0])
    assert_close(assay_cli.run(layer.model, layer.inputs)[0], want, tolerance=0.01)


@pytest.mark.parametrize("form", ["float32", "hybrid"])
def test_product_over_no_elements_is_zero(form):
    layer = matmul(form, a=(3, 0), b=(0, 5))
    np.testing.assert_array_equal(assay_cli.run(layer.model, layer.inputs)[0], np.zeros((3, 5)))


@triggers("op/fully-connected", operator=0)
@pytest.mark.parametrize(
    "fields",
    [
        {"shape": (3, 30)},
        {"shape": (4, 16), "keepNumDims": True},
        {"shape": (), "weights": (8, 1), "keepNumDims": True},
        {"weights": (8, 1, 32)},
        {"form": Form("int8", "int8", "int32", output="int16")},
        {"weightsFormat": 1},
    ],
    ids=str,
)
def test_dense_faults(fields):
    return dense(**fields)


@triggers("op/fully-connected", says="tiles of [4,16]")
def test_shuffled_weights_are_no_whole_tiles():
    return shuffled((6, 32))


@refuses_request("op/fully-connected", says="15 elements")
def test_request_makes_no_whole_rows():
    layer = dense(shape=(3, -1))
    return layer.model, layer.inputs


@triggers("op/weights", says="a scale for each block")
def test_blocks_with_quantized_input():
    return in_blocks(dense("int8-int4"), 16)


@triggers("op/batch-matmul", operator=0)
@pytest.mark.parametrize(
    "fields",
    [
        {"a": (2, 3, 15)},
        {"adjY": True},
        {"a": (3, 3, 16)},
        {"a": (16,)},
        {"a": (1, 1, 1, 2, 3, 16)},
        {"form": "uint8"},
    ],
    ids=str,
)
def test_matmul_faults(fields):
    return matmul(**fields)


@triggers("tensor/per-channel")
def test_quantized_matmul_takes_one_scale():
    return matmul("int8-per-channel")
