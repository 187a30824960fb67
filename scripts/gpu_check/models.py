"""Writes the bundle's models and inputs. Their numbers repeat, so gzip makes them on the host."""

import gzip
import sys
from pathlib import Path

import numpy as np
import onnx

from scripts.benchmark.networks import NETWORKS, normal
from scripts.benchmark.onnx_writer import OPSET, float_model
from scripts.gpu_check.sizes import HEADS, HIDDEN, LAYERS, TOKENS, WIDTH, input_shape
from tests.support.onnx_builder import Graph

BATCHES = 1, 64
# A prime number of floats that fits gzip's window.
PERIOD = 4099


class Encoder:
    """BERT without its embeddings, in the operators that PyTorch's exporter writes."""

    def __init__(self) -> None:
        self._graph, self._random = Graph(), np.random.default_rng(0)

    def model(self) -> onnx.ModelProto:
        shape = ["batch", TOKENS, WIDTH]
        x = self._graph.input(np.float32, shape, "tokens")
        for _ in range(LAYERS):
            x = self._add_and_normalize(x, self._attend(x))
            hidden = self._gelu(self._linear(x, WIDTH, HIDDEN))
            x = self._add_and_normalize(x, self._linear(hidden, HIDDEN, WIDTH))
        self._graph.output(x, np.float32, shape)
        model: onnx.ModelProto = self._graph.model(OPSET)
        return model

    def _node(self, kind: str, *inputs: str, **attributes: object) -> str:
        return str(self._graph.node(kind, *inputs, **attributes))

    def _floats(self, value: object) -> str:
        return str(self._graph.constant(value, np.float32))

    def _reshape(self, x: str, *extents: int) -> str:
        return self._node("Reshape", x, self._graph.constant([-1, TOKENS, *extents], np.int64))

    def _linear(self, x: str, inputs: int, outputs: int) -> str:
        weights = normal(self._random, (inputs, outputs), PERIOD) / np.float32(np.sqrt(inputs))
        bias = normal(self._random, (outputs,), None) / 10
        return self._node("Add", self._floats(bias), self._node("MatMul", x, self._floats(weights)))

    def _heads(self, x: str, order: list[int]) -> str:
        heads = self._reshape(self._linear(x, WIDTH, WIDTH), HEADS, WIDTH // HEADS)
        return self._node("Transpose", heads, perm=order)

    def _attend(self, x: str) -> str:
        scores = self._node("MatMul", self._heads(x, [0, 2, 1, 3]), self._heads(x, [0, 2, 3, 1]))
        scores = self._node("Div", scores, self._floats(np.sqrt(WIDTH // HEADS)))
        weights = self._node("Softmax", scores, axis=-1)
        mixed = self._node("MatMul", weights, self._heads(x, [0, 2, 1, 3]))
        joined = self._reshape(self._node("Transpose", mixed, perm=[0, 2, 1, 3]), WIDTH)
        return self._linear(joined, WIDTH, WIDTH)

    def _gelu(self, x: str) -> str:
        erf = self._node("Erf", self._node("Div", x, self._floats(np.sqrt(2))))
        product = self._node("Mul", x, self._node("Add", erf, self._floats(1)))
        return self._node("Mul", product, self._floats(0.5))

    def _add_and_normalize(self, x: str, y: str) -> str:
        gain, bias = self._floats(np.ones(WIDTH)), self._floats(np.zeros(WIDTH))
        return self._node("LayerNormalization", self._node("Add", y, x), gain, bias)


def write(name: str, model: onnx.ModelProto, folder: Path) -> None:
    (folder / f"{name}.onnx.gz").write_bytes(gzip.compress(model.SerializeToString(), 6))
    for batch in BATCHES:
        with gzip.open(folder / f"{name}-{batch}.npy.gz", "wb") as file:
            np.save(file, normal(np.random.default_rng(1), input_shape(name, batch), PERIOD))


def main(folder: Path) -> None:
    for name, network in NETWORKS.items():
        write(name, float_model(network, PERIOD), folder)
    write("encoder", Encoder().model(), folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
