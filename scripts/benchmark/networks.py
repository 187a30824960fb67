"""ResNet-50 and MobileNetV2 with seeded weights, described once for both formats."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, Protocol

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Activation = Literal["none", "relu", "relu6"]

IMAGE_SIZE = 224
CLASSES = 1000


@dataclass(frozen=True)
class Convolution:
    # [outputs, channels of a group, height, width], with batch normalization folded in.
    weights: Array
    bias: Array
    stride: int
    depthwise: bool
    activation: Activation


class Writer(Protocol):
    """Adds layers to a model of one format. Tensors are whatever that format calls them."""

    def image(self) -> Any: ...
    def convolve(self, source: Any, layer: Convolution) -> Any: ...
    def add(self, first: Any, second: Any, activation: Activation) -> Any: ...
    def max_pool(self, source: Any) -> Any: ...
    def classify(self, source: Any, weights: Array, bias: Array) -> None: ...


@dataclass(frozen=True)
class Features:
    tensor: Any
    channels: int


def normal(random: np.random.Generator, shape: tuple[int, ...], period: int | None) -> Array:
    """With a `period`, the numbers repeat, so that a file of them compresses well."""
    return np.resize(random.standard_normal(period or shape, np.float32), shape)


class Layers:
    """Draws weights whose scale keeps activations from fading or growing with depth."""

    def __init__(self, writer: Writer, period: int | None = None) -> None:
        self._writer, self._period = writer, period
        self._random = np.random.default_rng(0)

    def image(self) -> Features:
        return Features(self._writer.image(), 3)

    def convolve(
        self,
        source: Features,
        outputs: int,
        size: int = 1,
        stride: int = 1,
        activation: Activation = "none",
        depthwise: bool = False,
    ) -> Features:
        shape = (outputs, 1 if depthwise else source.channels, size, size)
        # A ReLU drops half of the energy. Linear layers feed sums, which add theirs up.
        weights, bias = self._draw(shape, 0.5 if activation == "none" else 2)
        layer = Convolution(weights, bias, stride, depthwise, activation)
        return Features(self._writer.convolve(source.tensor, layer), outputs)

    def add(self, first: Features, second: Features, activation: Activation = "none") -> Features:
        return Features(self._writer.add(first.tensor, second.tensor, activation), first.channels)

    def max_pool(self, source: Features) -> Features:
        return Features(self._writer.max_pool(source.tensor), source.channels)

    def classify(self, source: Features) -> None:
        self._writer.classify(source.tensor, *self._draw((CLASSES, source.channels), 1))

    def _draw(self, shape: tuple[int, ...], gain: float) -> tuple[Array, Array]:
        deviation = np.float32(np.sqrt(gain / np.prod(shape[1:])))
        weights = normal(self._random, shape, self._period) * deviation
        return weights, self._random.standard_normal(shape[0], np.float32) / 10


def resnet50(layers: Layers) -> None:
    """Version 1.5, which strides in its 3x3 layers."""
    x = layers.max_pool(layers.convolve(layers.image(), 64, 7, 2, "relu"))
    for width, blocks, first_stride in (64, 3, 1), (128, 4, 2), (256, 6, 2), (512, 3, 2):
        for block in range(blocks):
            stride = first_stride if block == 0 else 1
            y = layers.convolve(x, width, activation="relu")
            y = layers.convolve(y, width, 3, stride, "relu")
            y = layers.convolve(y, 4 * width)
            shortcut = layers.convolve(x, 4 * width, stride=stride) if block == 0 else x
            x = layers.add(y, shortcut, "relu")
    layers.classify(x)


def mobilenet_v2(layers: Layers) -> None:
    x = layers.convolve(layers.image(), 32, 3, 2, "relu6")
    stages = (16, 1, 1), (24, 2, 2), (32, 3, 2), (64, 4, 2), (96, 3, 1), (160, 3, 2), (320, 1, 1)
    for stage, (outputs, blocks, stride) in enumerate(stages):
        for block in range(blocks):
            y = x if stage == 0 else layers.convolve(x, 6 * x.channels, activation="relu6")
            y = layers.convolve(y, y.channels, 3, 1 if block else stride, "relu6", depthwise=True)
            y = layers.convolve(y, outputs)
            x = layers.add(x, y) if block else y
    layers.classify(layers.convolve(x, 1280, activation="relu6"))


Network = Callable[[Layers], None]
NETWORKS: dict[str, Network] = {"resnet50": resnet50, "mobilenet_v2": mobilenet_v2}


def sample_image() -> Array:
    """With the channels last."""
    return np.random.default_rng(1).standard_normal((1, IMAGE_SIZE, IMAGE_SIZE, 3), np.float32)
