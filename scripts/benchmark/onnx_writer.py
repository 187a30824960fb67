"""Writes a network as PyTorch's exporter does, and in int8 as ONNX Runtime's quantizer does."""

from pathlib import Path

import numpy as np
import onnx
from onnxruntime import quantization

from scripts.benchmark.networks import (
    IMAGE_SIZE,
    Activation,
    Array,
    Convolution,
    Layers,
    Network,
    sample_image,
)
from tests.support.onnx_builder import Graph

OPSET = 17


class _Writer:
    def __init__(self) -> None:
        self.graph = Graph()

    def image(self) -> str:
        return str(self.graph.input(np.float32, ["batch", 3, IMAGE_SIZE, IMAGE_SIZE], "image"))

    def convolve(self, source: str, layer: Convolution) -> str:
        size = layer.weights.shape[-1]
        result = self.graph.node(
            "Conv",
            source,
            self.graph.constant(layer.weights),
            self.graph.constant(layer.bias),
            group=len(layer.bias) if layer.depthwise else 1,
            kernel_shape=[size] * 2,
            pads=[size // 2] * 4,
            strides=[layer.stride] * 2,
        )
        return self._activate(result, layer.activation)

    def add(self, first: str, second: str, activation: Activation) -> str:
        return self._activate(self.graph.node("Add", first, second), activation)

    def max_pool(self, source: str) -> str:
        window = {"kernel_shape": [3, 3], "pads": [1] * 4, "strides": [2, 2]}
        return str(self.graph.node("MaxPool", source, **window))

    def classify(self, source: str, weights: Array, bias: Array) -> None:
        mean = self.graph.node("Flatten", self.graph.node("GlobalAveragePool", source))
        constants = self.graph.constant(weights), self.graph.constant(bias)
        logits = self.graph.node("Gemm", mean, *constants, transB=1)
        self.graph.output(logits, np.float32, ["batch", len(bias)])

    def _activate(self, source: str, activation: Activation) -> str:
        if activation == "relu6":
            bounds = (self.graph.constant(bound, np.float32) for bound in (0, 6))
            return str(self.graph.node("Clip", source, *bounds))
        return str(self.graph.node("Relu", source)) if activation == "relu" else source


class _Calibration:
    def __init__(self, image: Array) -> None:
        self._feeds = iter([{"image": image}])

    def get_next(self) -> dict[str, Array] | None:
        return next(self._feeds, None)


def float_model(network: Network, period: int | None = None) -> onnx.ModelProto:
    writer = _Writer()
    network(Layers(writer, period))
    model: onnx.ModelProto = writer.graph.model(OPSET)
    return model


def write(network: Network, quantized: bool, folder: Path) -> None:
    image = np.ascontiguousarray(sample_image().transpose(0, 3, 1, 2))
    np.save(folder / "input_0.npy", image)
    path = folder / "model.onnx"
    onnx.save(float_model(network), path)
    if quantized:
        # Unsigned activations by signed weights is the form that ONNX Runtime is fastest on.
        quantization.quantize_static(
            path,
            path,
            _Calibration(image),
            per_channel=True,
            activation_type=quantization.QuantType.QUInt8,
        )
