"""Operators whose scales and zero points are operands."""

import numpy as np
import pytest
from onnx import TensorProto, helper

from tests.support import assay_cli
from tests.support.onnx_builder import Const, Graph, Open, single_node
from tests.support.onnx_oracle import assert_matches_ort
from tests.support.oracle import random_array
from tests.support.rule_cases import triggers

INT4 = helper.tensor_dtype_to_np_dtype(TensorProto.INT4)
FLOAT8 = helper.tensor_dtype_to_np_dtype(TensorProto.FLOAT8E4M3FN)


def values(dtype, *shape, seed=0):
    return random_array(np.random.default_rng([seed, *shape]), dtype, shape)


def scales(*shape):
    return np.asarray(np.abs(values("float32", *shape)) / 50 + 0.01, np.float32)


def round_trip(x, scale, zero_point, opset=25, **attributes):
    graph = Graph()
    parameters = graph.constant(scale), graph.constant(zero_point)
    stored = graph.node("QuantizeLinear", graph.input(x.dtype), *parameters, **attributes)
    graph.output(graph.node("DequantizeLinear", stored, *parameters, **attributes))
    return graph.model(opset), [x]


def dequantize(scale, dtype="int8", **attributes):
    graph = Graph()
    operands = graph.constant([[1, -8], [0, 0]], dtype), graph.constant(scale, "float32")
    graph.output(graph.node("DequantizeLinear", *operands, **attributes), "float32", [2, 2])
    return graph.model()


@pytest.mark.parametrize(
    ("name", "shape", "attributes"),
    [
        ("UINT8", (), {"opset": 10}),
        ("INT8", (1,), {"axis": 9}),
        ("INT8", (5,), {"opset": 13}),
        ("UINT16", (3,), {"axis": -1}),
        ("INT16", (2,), {"axis": 0}),
        ("INT4", (2, 3, 3), {"block_size": 2}),
        ("UINT4", (2, 5, 1), {"block_size": 8, "axis": 2}),
        ("INT2", (5,), {}),
        ("FLOAT8E4M3FN", (5,), {}),
        ("FLOAT8E5M2", (), {}),
    ],
)
def test_round_trip(name, shape, attributes):
    zero_point = values("int8", *shape) % 2 * ("INT" in name)
    zero_point = np.asarray(zero_point, helper.tensor_dtype_to_np_dtype(getattr(TensorProto, name)))
    model = round_trip(values("float32", 2, 5, 3) / 4, scales(*shape), zero_point, **attributes)
    assert_matches_ort(*model, tolerance=0)


def test_ties_round_to_even_before_the_zero_point_is_added():
    x = np.float32([-1e30, -2.5, -0.5, 0.5, 1.5, 2.5, np.inf])
    assert_matches_ort(*single_node("QuantizeLinear", x, Const(1, "float32"), Const(3, "int8")))


@pytest.mark.parametrize(("precision", "wanted"), [(0, 2049), (TensorProto.FLOAT16, 2048)])
def test_precision(precision, wanted):
    attributes = {"precision": precision, "output_dtype": TensorProto.INT16}
    model = single_node("QuantizeLinear", np.float32([2049]), Const(1, "float32"), **attributes)
    np.testing.assert_array_equal(assay_cli.run(*model)[0], np.int16([wanted]), strict=True)


def test_dequantize_to_another_type_than_the_scales():
    operands = np.int32([3, -100]), Const(0.5, "float32")
    model = single_node("DequantizeLinear", *operands, output_dtype=TensorProto.FLOAT16)
    np.testing.assert_array_equal(assay_cli.run(*model)[0], np.float16([1.5, -50]), strict=True)


def test_blocks_may_have_negative_and_zero_scales():
    model = dequantize([[-0.25], [0]], INT4, block_size=2)
    assert not assay_cli.validate(model).get("findings")
    assert_matches_ort(model, [])


def test_scale_in_a_request():
    model, _ = single_node("QuantizeLinear", np.float32([1]), np.float32(1))
    assert_matches_ort(model, [np.float32([0]), np.zeros((), "float32")])
    with pytest.raises(assay_cli.RunError, match="holds -1"):
        assay_cli.run(model, [np.float32([1]), np.float32(-1)])


@pytest.mark.parametrize(
    "x",
    [values("float32", 7, 300), scales(99), -scales(99), np.float32([0, 0]), np.float32([])],
)
def test_dynamic_quantization(x):
    assert_matches_ort(*single_node("DynamicQuantizeLinear", x, outputs=3), tolerance=0)


def scaled(op_type, x, w, per_channel=(), bias=(), **attributes):
    """A QLinearConv or QLinearMatMul."""
    x_parameters = Const(scales()), Const(3, x.dtype)
    w_parameters = Const(scales(*per_channel)), Const(np.zeros(per_channel), w.dtype)
    y_parameters = Const(0.2, "float32"), Const(100, x.dtype)
    operands = x, *x_parameters, Const(w), *w_parameters, *y_parameters, *map(Const, bias)
    return single_node(op_type, *operands, **attributes)


@pytest.mark.parametrize(
    ("x", "w", "attributes"),
    [
        (
            values("uint8", 2, 4, 6, 5),
            values("int8", 6, 2, 3, 2),
            {"group": 2, "pads": [1, 0, 2, 1]},
        ),
        (values("int8", 1, 3, 9), values("int8", 6, 3, 2), {"dilations": [3]}),
        (values("uint8", 1, 6, 4, 4, 4), values("uint8", 6, 1, 2, 2, 2), {"group": 6}),
    ],
)
def test_convolutions(x, w, attributes):
    # Seven bits, because ONNX Runtime's sums of pairs saturate on some processors.
    w = w // 2
    zero_points = Const(7, x.dtype), Const(2, w.dtype)
    assert_matches_ort(*single_node("ConvInteger", Open(x), w, *zero_points, **attributes))
    assert_matches_ort(*scaled("QLinearConv", x, w, (6,), [values("int32", 6) * 50], **attributes))


def test_filter_with_a_zero_point_for_each_channel():
    operands = np.uint8([[[1, 2]]]), np.uint8([[[5]], [[5]]]), None, np.uint8([1, 7])
    (got,) = assay_cli.run(*single_node("ConvInteger", *operands))
    assert got.tolist() == [[[4, 8], [-2, -4]]]


@pytest.mark.parametrize(
    ("a", "b", "per_column"),
    [
        ((2, 3, 5), (5, 4), (4,)),
        ((3, 5), (2, 5, 4), (2, 1, 4)),
        ((5,), (5, 4), (1, 4)),
        ((2, 3, 5), (5,), ()),
    ],
)
def test_products(a, b, per_column):
    a, b = values("uint8", *a), values("int8", *b) // 2
    zero_points = np.array(9, "uint8"), values("int8", *per_column)
    assert_matches_ort(*single_node("MatMulInteger", Open(a), b, *zero_points))
    assert_matches_ort(*scaled("QLinearMatMul", a, b, per_column))


@pytest.mark.parametrize(("a", "per_row"), [((3, 3), (3,)), ((2, 4, 3), (2, 4, 1))])
def test_product_with_a_zero_point_for_each_row(a, per_row):
    a, b, zero_points = values("int8", *a), values("uint8", 3, 2), values("int8", *per_row)
    (got,) = assay_cli.run(*single_node("MatMulInteger", a, b, zero_points))
    centred = a.astype(np.int32) - zero_points.reshape(*a.shape[:-1], 1)
    np.testing.assert_array_equal(got, centred @ b, strict=True)


def test_product_of_float8():
    half, zero = Const(0.5, "float32"), Const(0, FLOAT8)
    a, b = Const([[1.5, 2]], FLOAT8), Const([[4], [-0.25]], FLOAT8)
    model = single_node("QLinearMatMul", a, half, zero, b, half, zero, half, zero)
    assert assay_cli.run(*model)[0].tolist() == [[2.75]]


def quantize(scale, zero_point=None, **attributes):
    operands = values("float32", 2, 4), Const(scale, "float32"), zero_point
    return single_node("QuantizeLinear", *operands, **attributes)[0]


@triggers("tensor/scale")
@pytest.mark.parametrize("scale", [0, -1, np.inf, [1, np.nan, 1, 1], [1, 0, 1, 1]])
def test_meaningless_divisor(scale):
    return quantize(scale)


@triggers("tensor/scale")
@pytest.mark.parametrize("scale", [0, [1, -1]])
def test_meaningless_factor(scale):
    return dequantize(scale)


@triggers("tensor/scale", "WARNING")
@pytest.mark.parametrize(("scale", "dtype"), [([1, 0], "int8"), (0, "int32")])
def test_zero_for_a_channel_or_a_bias(scale, dtype):
    return dequantize(scale, dtype)


@triggers("tensor/per-channel")
@pytest.mark.parametrize("shape", [(3,), (2, 4)])
def test_scales_do_not_fit_the_axis(shape):
    return quantize(scales(*shape))


@triggers("op/axis")
def test_axis_out_of_range():
    return quantize(scales(4), axis=2)


@triggers("tensor/block-quant")
@pytest.mark.parametrize(("shape", "size"), [((2, 2), 4), ((), 2), ((2, 2), -2)])
def test_scales_do_not_fit_the_blocks(shape, size):
    return quantize(scales(*shape), block_size=size)


@triggers("tensor/zero-point", says="its scales")
def test_one_zero_point_for_many_scales():
    return quantize(scales(4), Const(0, "int8"))


@triggers("op/quantize")
@pytest.mark.parametrize("attribute", ["output_dtype", "precision"])
def test_type_attribute_does_not_fit(attribute):
    return quantize(1, Const(0, "int8"), **{attribute: TensorProto.UINT8})


IMAGE, FILTER = values("uint8", 1, 3, 4, 4), values("int8", 2, 3, 1, 1)


@triggers("op/conv2d", says="3 channels")
def test_filter_takes_other_channels():
    return single_node("ConvInteger", IMAGE, FILTER[:, :2])[0]


@triggers("tensor/zero-point", says="must be a scalar")
def test_image_has_many_zero_points():
    return single_node("ConvInteger", IMAGE, FILTER, values("uint8", 3))[0]


@triggers("tensor/per-channel", says="each output channel")
def test_filter_has_too_many_scales():
    return scaled("QLinearConv", IMAGE, FILTER, (3,))[0]


@triggers("op/bias")
def test_bias_is_too_long():
    return scaled("QLinearConv", IMAGE, FILTER, bias=[values("int32", 3)])[0]


@triggers("op/batch-matmul")
def test_inner_extents_differ():
    return single_node("MatMulInteger", values("uint8", 2, 3), values("int8", 4, 5))[0]


@triggers("tensor/per-channel", says="each column")
def test_weights_have_a_scale_for_each_row():
    return scaled("QLinearMatMul", values("uint8", 2, 3), values("int8", 3, 5), (3,))[0]
