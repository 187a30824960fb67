"""Prints PyTorch's median milliseconds for a model in strict float32, and where it ran.

Usage: python -m scripts.gpu_check.torch_times MODEL BATCH RUNS
"""

import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch.nn import functional

from scripts.benchmark.networks import NETWORKS, Activation, Array, Convolution, Layers
from scripts.gpu_check.sizes import HEADS, HIDDEN, LAYERS, WIDTH, input_shape

WARM_UP_RUNS = 3
ACTIVATIONS: dict[Activation, Callable[[Any], Any]] = {
    "none": lambda x: x,
    "relu": partial(functional.relu, inplace=True),
    "relu6": partial(functional.relu6, inplace=True),
}


class EagerNetwork:
    """A `Writer` whose tensors are positions in a list of steps, which a call then runs."""

    def __init__(self, device: str) -> None:
        self._device = device
        self._steps: list[tuple[Callable[..., Any], tuple[int, ...]]] = []
        self._last_uses: dict[int, int] = {}

    def __call__(self, image: Any) -> Any:
        values = {0: image}
        for position, (function, sources) in enumerate(self._steps, 1):
            values[position] = function(*(values[source] for source in sources))
            for source in sources:
                if self._last_uses[source] == position:
                    del values[source]
        return values[len(self._steps)]

    def image(self) -> int:
        return 0

    def convolve(self, source: int, layer: Convolution) -> int:
        weights, bias = self._upload(layer.weights), self._upload(layer.bias)
        groups, padding = len(bias) if layer.depthwise else 1, weights.shape[-1] // 2
        activate = ACTIVATIONS[layer.activation]
        options = layer.stride, padding, 1, groups
        return self._add(lambda x: activate(functional.conv2d(x, weights, bias, *options)), source)

    def add(self, first: int, second: int, activation: Activation) -> int:
        return self._add(lambda x, y: ACTIVATIONS[activation](x + y), first, second)

    def max_pool(self, source: int) -> int:
        return self._add(lambda x: functional.max_pool2d(x, 3, 2, 1), source)

    def classify(self, source: int, weights: Array, bias: Array) -> None:
        constants = self._upload(weights), self._upload(bias)
        self._add(lambda x: functional.linear(x.mean((2, 3)), *constants), source)

    def _upload(self, array: Array) -> Any:
        return torch.from_numpy(array).to(self._device)

    def _add(self, function: Callable[..., Any], *sources: int) -> int:
        self._steps.append((function, sources))
        self._last_uses.update(dict.fromkeys(sources, len(self._steps)))
        return len(self._steps)


def build(model: str, device: str) -> Any:
    if model == "encoder":
        layer = torch.nn.TransformerEncoderLayer(WIDTH, HEADS, HIDDEN, 0, "gelu", batch_first=True)
        return torch.nn.TransformerEncoder(layer, LAYERS).to(device).eval()
    network = EagerNetwork(device)
    NETWORKS[model](Layers(network))
    return network


def main(model: str, batch: int, runs: int) -> None:
    device = "cuda" if torch.cuda.is_available() else "cpu"
    torch.backends.cuda.matmul.allow_tf32 = False
    torch.backends.cudnn.allow_tf32 = False
    torch.backends.cudnn.benchmark = True
    # The fused attention kernel does not go by the settings above.
    torch.backends.cuda.enable_mem_efficient_sdp(False)
    network, data = build(model, device), torch.randn(input_shape(model, batch))
    seconds = []
    with torch.inference_mode():
        for _ in range(WARM_UP_RUNS + runs):
            start = time.perf_counter()
            # As Assay's times do, these include both transfers.
            network(data.to(device)).cpu()
            seconds.append(time.perf_counter() - start)
    median = statistics.median(seconds[WARM_UP_RUNS:])
    print(f"{median * 1000:.2f} PyTorch {torch.__version__} on {device}")


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
