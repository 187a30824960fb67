"""Builds one convolution or matrix product, in each form that its numbers can take."""

from dataclasses import dataclass

import numpy as np
from ai_edge_litert.interpreter import OpResolverType

from tests.support.oracle import random_array
from tests.support.tflite_builder import Model, schema

OPTIMIZED = OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
SAME, VALID = 0, 1
RELU, RELU_N1_TO_1, RELU6, TANH, SIGN_BIT = range(1, 6)
ZERO_POINTS = {"int8": -7, "uint8": 131, "int16": 0}
INPUT_SCALE = 0.02


@dataclass(frozen=True)
class Form:
    input: str
    weights: str
    bias: str | None
    per_channel: bool = False
    weight_zero_point: int = 0
    output: str | None = None


FORMS = {
    "float32": Form("float32", "float32", "float32"),
    "uint8": Form("uint8", "uint8", "int32", weight_zero_point=120),
    "int8": Form("int8", "int8", "int32"),
    "int8-per-channel": Form("int8", "int8", "int32", True),
    "int8-int4": Form("int8", "int4", "int32", True),
    "int8-int2": Form("int8", "int2", "int32", True),
    "16x8": Form("int16", "int8", "int64", True),
    "16x8-per-tensor": Form("int16", "int8", "int64"),
    "16x8-int32-bias": Form("int16", "int8", "int32", True),
    "16x4": Form("int16", "int4", "int64", True),
    "16x16": Form("int16", "int16", "int64"),
    "hybrid": Form("float32", "int8", "float32"),
    "hybrid-per-channel": Form("float32", "int8", "float32", True),
    "hybrid-uint8": Form("float32", "uint8", "float32"),
    "hybrid-int4": Form("float32", "int4", "float32", True),
    "hybrid-int2": Form("float32", "int2", "float32", True),
}


def magnitude(dtype):
    return 2 ** (int(dtype.lstrip("uint")) - 1)


class Layer:
    """`x`, `w`, `b` and `y` are tensor indices, and `inputs` the arrays of a request.

    Each output sums `depth` products, and its scale is picked so that few saturate.
    """

    def __init__(self, form, input_shape, weight_shape, channel_axis, depth, constant=True):
        self.form = form = FORMS[form] if isinstance(form, str) else form
        self.rng = np.random.default_rng([*map(abs, input_shape), *weight_shape])
        self.model = Model()
        self.graph = self.model.main
        self.tensors = self.graph.tensors
        self.constant = constant
        quantized = form.input != "float32"
        channels = weight_shape[channel_axis]
        scales = self.rng.uniform(0.005, 0.01, channels if form.per_channel else 1)

        quant = (INPUT_SCALE, ZERO_POINTS[form.input]) if quantized else None
        self.x = self.graph.input(form.input, input_shape, quant, "x")
        shape = [5 if extent == -1 else extent for extent in input_shape]
        self.inputs = [random_array(self.rng, form.input, shape)]

        quant = (
            None if form.weights == "float32" else (scales, form.weight_zero_point, channel_axis)
        )
        self.weights = self._random_weights(weight_shape)
        self.w = self._operand(self.weights, form.weights, quant, "w")

        self.b = None
        if form.bias:
            quant = (INPUT_SCALE * scales, 0) if quantized else None
            self.bias = random_array(self.rng, form.bias, [channels])
            self.b = self._operand(self.bias, form.bias, quant, "b")

        output, quant = form.output or form.input, None
        if quantized and output != "int32":
            largest_sum = magnitude(form.input) * magnitude(form.weights) * depth**0.5
            quant = (largest_sum * INPUT_SCALE * 0.01 / magnitude(output), ZERO_POINTS[output])
        self.y = self.graph.output(output, (), quant, "y")

    def _random_weights(self, shape):
        if self.form.input == "float32" and self.form.weights in ("int8", "uint8"):
            # On x86, LiteRT's hybrid kernels get the sign of a weight of -128 wrong.
            return self.rng.integers(-127, 128, shape).astype(self.form.weights)
        if self.form.weights not in ("int2", "int4"):
            return random_array(self.rng, self.form.weights, shape)
        half = magnitude(self.form.weights)
        return self.rng.integers(-half, half, shape)

    def _operand(self, values, dtype, quant, name):
        if self.constant:
            return self.graph.constant(values, dtype, quant, name)
        self.inputs.append(values)
        return self.graph.input(dtype, values.shape, quant, name)

    def apply(self, name, table, operands=None):
        """Adds the operator, by default on input, weights and any bias."""
        if self.form.input == "int16" and hasattr(table, "quantizedBiasType"):
            table.quantizedBiasType = getattr(
                schema.TensorType, (self.form.bias or "int64").upper()
            )
        operands = [*(operands or [self.x, self.w]), *([] if self.b is None else [self.b])]
        self.operator = self.graph.op(name, operands, [self.y], table)
        return self

    def quantization(self, tensor):
        return self.tensors[tensor].quantization

    def build(self):
        return self.model.build()


def single_operator(name, table, dtype, shape, quant=None, output=None, extra=(), custom=None):
    """`output` is (type, quantization), by default the input's. `extra` are constants."""
    model = Model()
    graph = model.main
    if quant is None and dtype in ZERO_POINTS:
        quant = (0.05, ZERO_POINTS[dtype])
    operands = [graph.input(dtype, shape, quant, "x"), *map(graph.constant, extra)]
    output_type, output_quant = output or (dtype, quant)
    graph.op(
        name, operands, [graph.output(output_type, (), output_quant, "y")], table, custom=custom
    )
    return model


def random_input(dtype, shape):
    return [random_array(np.random.default_rng(shape), dtype, shape)]
