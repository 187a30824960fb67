"""Builds small models, and holds `cpu`, which transforms them, against `reference`."""

import numpy as np

from tests.support import assay_cli
from tests.support.onnx_builder import Graph
from tests.support.oracle import assert_close

INSERTED = "(inserted)"


class Net:
    """An ONNX graph whose operators are its methods: `net.Relu(net.input(2, 3))`.

    An operand that is no tensor becomes a constant, of `dtype` if it holds floats.
    """

    def __init__(self, opset=18, dtype=np.float32):
        self.graph, self.opset, self.dtype = Graph(), opset, dtype
        self.random, self.arrays = np.random.default_rng(0), []

    def values(self, *shape):
        return self.random.uniform(-1, 1, shape).astype(self.dtype)

    def feed(self, array, declared=None):
        self.arrays.append(array)
        return self.graph.input(array.dtype, array.shape if declared is None else declared)

    def input(self, *shape, declared=None):
        return self.feed(self.values(*shape), declared)

    def _operand(self, value):
        if value is None or isinstance(value, str):
            return value
        is_typed = isinstance(value, np.ndarray | np.generic)
        array = np.asarray(value)
        narrow = not is_typed and array.dtype.kind == "f"
        return self.graph.constant(array.astype(self.dtype) if narrow else array)

    def __getattr__(self, op_type):
        return lambda *operands, **attributes: self.graph.node(
            op_type, *map(self._operand, operands), **attributes
        )

    def conv(self, x, channels=(4, 4), window=(3, 3), **attributes):
        """Keeps the image's extents, unless the attributes say otherwise."""
        inputs, outputs = channels
        filters = self.values(outputs, inputs // attributes.get("group", 1), *window)
        attributes.setdefault("pads", [extent // 2 for extent in window] * 2)
        return self.Conv(x, filters, self.values(outputs), **attributes)

    def model(self, *outputs):
        for name in outputs:
            self.graph.output(name)
        return self.graph.model(self.opset)


def steps_of(model, inputs, tolerance=2e-5):
    """The source type of each kernel that `cpu` runs, once its results have proved right."""
    wanted = assay_cli.run(model, inputs)
    for got, want in zip(assay_cli.run(model, inputs, backend="cpu"), wanted, strict=True):
        assert_close(got, want, tolerance=tolerance)
    return [step["type"] for step in assay_cli.profile(model, inputs)]


def steps(net, *outputs, tolerance=2e-5):
    return steps_of(net.model(*outputs), net.arrays, tolerance)
