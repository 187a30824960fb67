"""Convolutions, and the rules that all layers with weights share."""

from dataclasses import replace

import numpy as np
import pytest

from tests.operators.layers import FORMS, RELU, RELU6, RELU_N1_TO_1, SAME, TANH, VALID, Form, Layer
from tests.support import assay_cli
from tests.support.oracle import assert_matches_litert
from tests.support.rule_cases import refuses_request, triggers
from tests.support.tflite_builder import options, schema

COMMON_FORMS = ["float32", "uint8", "int8", "int8-per-channel", "16x8", "hybrid-per-channel"]


def window(kind, padding=SAME, stride=(1, 1), dilation=None, activation=0):
    """Strides and dilations end with height and width."""
    table = options(kind, padding=padding, fusedActivationFunction=activation)
    for axis, value in zip("WHD", reversed(stride), strict=False):
        setattr(table, f"stride{axis}", value)
    for axis, value in zip("WHD", reversed(dilation or ()), strict=False):
        setattr(table, f"dilation{axis}Factor", value)
    return table


def conv(form="float32", image=(2, 7, 6, 4), weights=(6, 3, 2, 4), constant=True, **fields):
    layer = Layer(form, image, weights, 0, np.prod(weights[1:]), constant)
    return layer.apply("CONV_2D", window("Conv2D", **fields))


def depthwise(form="float32", image=(2, 7, 6, 4), weights=(1, 3, 2, 8), **fields):
    layer = Layer(form, image, weights, 3, weights[1] * weights[2])
    table = window("DepthwiseConv2D", **fields)
    table.depthMultiplier = weights[3] // image[3]
    return layer.apply("DEPTHWISE_CONV_2D", table)


def conv3d(form="float32", image=(2, 5, 6, 4, 3), weights=(2, 3, 2, 3, 4), **fields):
    table = window("Conv3D", **{"stride": (1, 1, 1), **fields})
    return Layer(form, image, weights, 4, 36).apply("CONV_3D", table)


def transposed(form="float32", output=(2, 8, 9, 5), weights=(5, 3, 4, 3), given=False, **fields):
    """With `given`, the output shape is an input of the model."""
    layer = Layer(form, (2, 4, 3, 3), weights, 0, 12)
    if given:
        shape = layer.graph.input("int32", [len(output)])
        layer.inputs.append(np.array(output, np.int32))
    else:
        shape = layer.graph.constant(output)
    table = window("TransposeConv", **{"stride": (2, 3), **fields})
    return layer.apply("TRANSPOSE_CONV", table, [shape, layer.w, layer.x])


def without_bias(form):
    return replace(FORMS[form], bias=None)


def check(layer):
    assert_matches_litert(layer.model, layer.inputs)


@pytest.mark.parametrize(
    "form",
    [
        *COMMON_FORMS,
        "int8-int4",
        "16x8-int32-bias",
        "16x4",
        "hybrid",
        "hybrid-uint8",
        "hybrid-int4",
    ],
)
def test_conv_forms(form):
    check(conv(form, stride=(2, 1)))


@pytest.mark.parametrize("form", ["int8-int4", "16x8-int32-bias", "16x4", "hybrid-int4"])
def test_rare_conv_forms_on_the_cpu(form):
    layer = conv(form, image=(2, 7, 6, 5), weights=(19, 3, 2, 5))
    assert_matches_litert(layer.model, layer.inputs, backend="cpu")
    verdicts = assay_cli.validate(layer.model)["backends"]
    assert [verdict["fallbacks"] for verdict in verdicts if verdict["name"] == "cpu"] == [[]]


@pytest.mark.parametrize("form", ["float32", "int8-per-channel"])
@pytest.mark.parametrize(
    "fields",
    [
        {"padding": VALID, "stride": (2, 3), "activation": RELU},
        {"dilation": (2, 3), "activation": RELU6},
        {"padding": VALID, "dilation": (3, 2), "activation": RELU_N1_TO_1},
        {"stride": (9, 9), "dilation": (40, 40)},
        {"weights": (3, 9, 1, 4)},
        {"image": (-1, -1, -1, 4), "stride": (2, 2)},
        {"constant": False},
    ],
    ids=str,
)
def test_conv_geometry(form, fields):
    check(conv(form, **fields))


@pytest.mark.parametrize("form", COMMON_FORMS)
def test_grouped_conv(form):
    check(conv(form, weights=(6, 3, 2, 2)))


@triggers("op/conv2d", says="a scale for each output channel")
def test_hybrid_groups_with_one_scale():
    return conv("hybrid", weights=(6, 3, 2, 2)).model


def test_hybrid_conv_with_equal_channel_scales_has_symmetric_input():
    layer = conv("hybrid-per-channel")
    layer.quantization(layer.w).scale = [0.01] * 6
    check(layer)


@pytest.mark.parametrize("form", [*COMMON_FORMS, "int8-int4"])
@pytest.mark.parametrize("channels", [4, 12])
def test_depthwise_forms(form, channels):
    check(depthwise(form, weights=(1, 3, 2, channels), stride=(1, 2), dilation=(2, 1)))


def test_depthwise_without_bias():
    check(depthwise(without_bias("float32"), padding=VALID, activation=RELU))


@pytest.mark.parametrize(
    "fields",
    [
        {"stride": (2, 1, 3), "activation": RELU},
        {"padding": VALID, "dilation": (3, 2, 1)},
        {"form": without_bias("float32"), "image": (1, -1, -1, 4, 3)},
    ],
    ids=str,
)
def test_conv3d(fields):
    check(conv3d(**fields))


@pytest.mark.parametrize("form", [*COMMON_FORMS, "16x8-int32-bias", "hybrid"])
def test_transposed_forms(form):
    check(transposed(form))


@pytest.mark.parametrize("form", ["float32", "16x8"])
@pytest.mark.parametrize(
    "fields",
    [
        {"output": (2, 7, 7, 5), "activation": RELU},
        {"output": (2, 9, 10, 5), "padding": VALID},
        {"output": (2, 10, 12, 5), "padding": VALID},
        {"output": (2, 8, 9, 5), "weights": (5, 1, 2, 3)},
        {"given": True},
    ],
    ids=str,
)
def test_transposed_geometry(form, fields):
    check(transposed(form, **fields))


@pytest.mark.parametrize("form", ["float32", "int8", "16x8"])
def test_transposed_without_bias(form):
    check(transposed(without_bias(form)))


@pytest.mark.parametrize(
    ("output", "fields"),
    [
        ((1, 4, 9, 2, 4), {"stride": (2, 3, 1), "activation": RELU}),
        ((1, 5, 11, 3, 4), {"stride": (2, 2, 1), "dilation": (2, 3, 1), "padding": VALID}),
        ((1, 6, 18, 6, 4), {"stride": (3, 6, 3), "dilation": (2, 4, 3)}),
    ],
)
def test_transposed_3d(output, fields):
    layer = Layer("float32", (1, 2, 3, 2, 3), (2, 3, 2, 4, 3), 3, 12)
    operands = [layer.graph.constant(output), layer.w, layer.x]
    check(layer.apply("CONV_3D_TRANSPOSE", window("Conv3D", **fields), operands))


@triggers("op/window", operator=0, says="must be at least 1")
@pytest.mark.parametrize(
    "fields", [{"stride": (0, 1)}, {"stride": (1, -2)}, {"dilation": (1, 0)}], ids=str
)
@pytest.mark.parametrize("make", [conv, depthwise])
def test_window_numbers(make, fields):
    return make(**fields)


@triggers("op/window", says="stride along the width is 0")
def test_transposed_stride():
    return transposed(stride=(2, 0))


@triggers("op/window", says="height of 7, but the window spans 4294967295")
def test_window_far_too_large():
    return conv(padding=VALID, dilation=(2**31 - 1, 1))


@triggers("op/window", "WARNING", says="fits nowhere")
def test_window_a_little_too_large():
    return conv(padding=VALID, weights=(6, 8, 2, 4))


@refuses_request("op/window", says="height of 5")
def test_request_too_small_for_window():
    layer = conv(image=(1, -1, 6, 4), weights=(6, 8, 2, 4), padding=VALID)
    return layer.model, layer.inputs


@triggers("tflite/options")
@pytest.mark.parametrize("fields", [{"padding": 2}, {"activation": TANH}], ids=str)
def test_options(fields):
    return conv(**fields)


@triggers("op/weights", operator=0, says='"w"')
@pytest.mark.parametrize(
    ("make", "form"),
    [
        (conv, Form("int8", "uint8", "int32")),
        (conv, Form("uint8", "uint8", "int32", per_channel=True)),
        (depthwise, "hybrid-int4"),
        (depthwise, "16x4"),
        (transposed, "int8-int4"),
        (conv3d, "hybrid"),
    ],
)
def test_weights_do_not_go_with_input(make, form):
    return make(form)


@triggers("op/weights", says="each output channel on axis 0")
def test_scales_on_input_channels():
    layer = conv("int8-per-channel", weights=(4, 3, 2, 4))
    layer.quantization(layer.w).quantizedDimension = 3
    return layer


@triggers("tensor/scale")
@pytest.mark.parametrize("operand", ["x", "w", "y"])
def test_missing_scale(operand):
    layer = conv("int8")
    layer.tensors[getattr(layer, operand)].quantization = None
    return layer


@triggers("tensor/zero-point", says="zero point 3")
@pytest.mark.parametrize(
    ("form", "operand"), [("int8", "w"), ("hybrid", "w"), ("16x8", "x"), ("16x8", "y")]
)
def test_zero_point_that_must_be_0(form, operand):
    layer = conv(form)
    layer.quantization(getattr(layer, operand)).zeroPoint = [3]
    return layer


@triggers("op/bias", operator=0, says='"b"')
@pytest.mark.parametrize(
    ("make", "form"),
    [
        (conv, Form("float32", "float32", "int32")),
        (conv, Form("int8", "int8", "int64")),
        (transposed, Form("uint8", "uint8", "int8")),
        (depthwise, "16x8-int32-bias"),
    ],
)
def test_bias_type(make, form):
    return make(form)


@triggers("op/bias", says="int32")
@pytest.mark.parametrize("stated", ["INT32", "INT8"])
def test_bias_type_option(stated):
    layer = conv("16x8")
    layer.operator.builtinOptions.quantizedBiasType = getattr(schema.TensorType, stated)
    return layer


@triggers("op/bias", says="each of the 6 output channels")
def test_bias_size():
    layer = conv()
    layer.operator.inputs[2] = layer.graph.constant([0.0] * 5)
    return layer


@triggers("op/bias", says="zero point 1")
def test_bias_zero_point():
    layer = conv("uint8")
    layer.quantization(layer.b).zeroPoint = [1]
    return layer


@triggers("op/bias-scale", says="scale 0.5")
def test_bias_scale():
    layer = conv("uint8")
    layer.quantization(layer.b).scale = [0.5]
    return layer


@triggers("op/bias-scale", says="scale 0,")
def test_bias_scale_left_out():
    layer = conv("uint8")
    layer.quantization(layer.y).scale = [1e-4]
    layer.tensors[layer.b].quantization = None
    return layer


@triggers("op/bias-scale", "WARNING", says="for channel 4")
def test_bias_scale_of_one_channel():
    layer = conv("int8-per-channel")
    layer.quantization(layer.b).scale[4] = 0.5
    return layer


@triggers("op/conv2d", operator=0)
@pytest.mark.parametrize(
    "fields",
    [
        {"image": (7, 6, 4)},
        {"image": (1, 7, 6, 0)},
        {"weights": (6, 3, 4)},
        {"weights": (6, 3, 2, 3)},
        {"weights": (5, 3, 2, 2)},
        {"form": Form("int8", "int8", "int32", output="uint8")},
        {"form": without_bias("float32")},
    ],
    ids=str,
)
def test_conv_faults(fields):
    return conv(**fields)


@triggers("op/depthwise", operator=0)
@pytest.mark.parametrize("weights", [(2, 3, 2, 8), (1, 3, 2, 6)])
def test_depthwise_faults(weights):
    return depthwise(weights=weights)


@triggers("op/conv3d", operator=0)
@pytest.mark.parametrize("fields", [{"form": "int8"}, {"image": (2, 5, 6, 4, 6)}], ids=str)
def test_conv3d_faults(fields):
    return conv3d(**fields)


@triggers("op/transpose-conv", operator=0)
@pytest.mark.parametrize(
    "fields",
    [
        {"output": (2, 8, 9)},
        {"output": (1, 8, 9, 5)},
        {"output": (2, 8, 9, 4)},
        {"output": (2, 9, 9, 5)},
        {"output": (2, -8, 9, 5)},
        {"weights": (5, 3, 4, 1)},
    ],
    ids=str,
)
def test_transposed_faults(fields):
    return transposed(**fields)


@refuses_request("op/transpose-conv", says="[2,80,9,5]")
def test_requested_output_shape_does_not_fit():
    layer = transposed(output=(2, 80, 9, 5), given=True)
    return layer.model, layer.inputs


def test_window_in_vast_padding_reads_only_the_input():
    """LiteRT's padding overflows here. Of the taps, only the middle one meets the input."""
    layer = conv(weights=(6, 3, 3, 4), dilation=(2**31 - 1, 2**31 - 1))
    [got] = assay_cli.run(layer.model, layer.inputs)
    want = layer.inputs[0] @ layer.weights[:, 1, 1].T + layer.bias
    np.testing.assert_allclose(got, want, atol=1e-5)


def test_working_memory_counts_against_the_limit():
    layer = conv("int8-int4", image=(1, 1, 1, 1024), weights=(1024, 1, 1, 1024))
    with pytest.raises(assay_cli.RunError, match="max-memory"):
        assay_cli.run(layer.model, layer.inputs, "--max-memory-bytes", 2**20)
