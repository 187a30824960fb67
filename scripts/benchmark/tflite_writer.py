"""Writes a network as TensorFlow's converter does, in float or fully in int8."""

from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from ai_edge_litert.schema_py_generated import ActivationFunctionType, Padding

from scripts.benchmark.networks import (
    IMAGE_SIZE,
    Activation,
    Array,
    Convolution,
    Layers,
    Network,
    sample_image,
)
from tests.support.tflite_builder import Model, options

# A scale and a zero point.
Encoding = tuple[float, int]


def _code(activation: Activation) -> int:
    return int(getattr(ActivationFunctionType, activation.upper()))


class _Writer:
    """Writes int8 if it has an encoding for each computed tensor, in their order."""

    def __init__(self, encodings: list[Encoding] | None = None) -> None:
        self.model = Model()
        self.computed: list[int] = []
        self._graph = self.model.main
        self._encodings = encodings
        self._shapes: dict[int, tuple[int, ...]] = {}
        self._encoding_of: dict[int, Encoding | None] = {}

    def image(self) -> int:
        self._graph.inputs.append(self._tensor((IMAGE_SIZE, IMAGE_SIZE, 3)))
        return self.computed[-1]

    def convolve(self, source: int, layer: Convolution) -> int:
        size = self._shapes[source][0] // layer.stride
        # Keras pads the wide first layer itself.
        is_wide = layer.weights.shape[-1] > 3
        if is_wide:
            source = self._pad(source, layer.weights.shape[-1] // 2)
        fields = {
            "padding": Padding.VALID if is_wide else Padding.SAME,
            "strideH": layer.stride,
            "strideW": layer.stride,
            "fusedActivationFunction": _code(layer.activation),
        }
        if layer.depthwise:
            name, table = (
                "DEPTHWISE_CONV_2D",
                options("DepthwiseConv2D", depthMultiplier=1, **fields),
            )
            constants = self._constants(source, layer.weights.transpose(1, 2, 3, 0), layer.bias, 3)
        else:
            name, table = "CONV_2D", options("Conv2D", **fields)
            constants = self._constants(source, layer.weights.transpose(0, 2, 3, 1), layer.bias, 0)
        return self._op(name, [source, *constants], (size, size, len(layer.bias)), table)

    def add(self, first: int, second: int, activation: Activation) -> int:
        table = options("Add", fusedActivationFunction=_code(activation))
        return self._op("ADD", [first, second], self._shapes[first], table)

    def max_pool(self, source: int) -> int:
        size, _, channels = self._shapes[source]
        window = {"filterHeight": 3, "filterWidth": 3, "strideH": 2, "strideW": 2}
        table = options("Pool2D", padding=Padding.VALID, **window)
        shape = (size // 2, size // 2, channels)
        return self._op("MAX_POOL_2D", [self._pad(source, 1)], shape, table, same_encoding=True)

    def classify(self, source: int, weights: Array, bias: Array) -> None:
        axes = self._graph.constant([1, 2])
        mean = self._op("MEAN", [source, axes], self._shapes[source][-1:], options("Reducer"))
        inputs = [mean, *self._constants(mean, weights, bias, 0)]
        logits = self._op("FULLY_CONNECTED", inputs, bias.shape, options("FullyConnected"))
        self._graph.outputs.append(logits)

    def _pad(self, source: int, border: int) -> int:
        size, _, channels = self._shapes[source]
        pads = self._graph.constant([[0, 0], [border, border], [border, border], [0, 0]])
        shape = (size + 2 * border, size + 2 * border, channels)
        return self._op("PAD", [source, pads], shape, options("Pad"), same_encoding=True)

    def _op(
        self,
        name: str,
        inputs: list[int],
        shape: tuple[int, ...],
        table: Any,
        same_encoding: bool = False,
    ) -> int:
        output = self._tensor(shape, self._encoding_of[inputs[0]] if same_encoding else None)
        self._graph.op(name, inputs, [output], table)
        return output

    def _tensor(self, shape: tuple[int, ...], encoding: Encoding | None = None) -> int:
        if self._encodings and not encoding:
            encoding = self._encodings[len(self.computed)]
        tensor: int = self._graph.tensor("int8" if encoding else "float32", (-1, *shape), encoding)
        self.computed.append(tensor)
        self._shapes[tensor], self._encoding_of[tensor] = shape, encoding
        return tensor

    def _constants(self, source: int, weights: Array, bias: Array, axis: int) -> list[int]:
        """`axis` is that of the weights' output channels."""
        encoding = self._encoding_of[source]
        if not encoding:
            return [self._graph.constant(weights), self._graph.constant(bias)]
        others = tuple(other for other in range(weights.ndim) if other != axis)
        scales = np.abs(weights).max(axis=others, keepdims=True) / 127
        bias_scales = scales.ravel() * np.float32(encoding[0])
        return [
            self._graph.constant(np.rint(weights / scales), "int8", (scales.ravel(), 0, axis)),
            self._graph.constant(np.rint(bias / bias_scales), "int32", (bias_scales, 0)),
        ]


def _calibrate(writer: _Writer) -> list[Encoding]:
    interpreter = Interpreter(
        model_content=writer.model.build(),
        experimental_op_resolver_type=OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES,
        experimental_preserve_all_tensors=True,
    )
    interpreter.allocate_tensors()
    interpreter.set_tensor(writer.computed[0], sample_image())
    interpreter.invoke()
    encodings = []
    for values in map(interpreter.get_tensor, writer.computed):
        low, high = float(values.min(initial=0)), float(values.max(initial=0))
        scale = (high - low) / 255
        encodings.append((scale, round(-128 - low / scale)))
    return encodings


def write(network: Network, quantized: bool, folder: Path) -> None:
    writer, image = _Writer(), sample_image()
    network(Layers(writer))
    if quantized:
        encodings = _calibrate(writer)
        writer = _Writer(encodings)
        network(Layers(writer))
        scale, zero_point = encodings[0]
        image = np.clip(np.rint(image / scale) + zero_point, -128, 127).astype(np.int8)
    np.save(folder / "input_0.npy", image)
    (folder / "model.tflite").write_bytes(writer.model.build())
