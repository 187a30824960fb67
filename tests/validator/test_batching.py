"""The proof that rows are independent, held against what joining requests really does."""

import numpy as np
import pytest

from tests.generated.checks import SEEDS
from tests.generated.onnx.generator import generate
from tests.support import assay_cli
from tests.support.onnx_builder import Graph
from tests.support.onnx_oracle import ort_run
from tests.support.oracle import assert_close, random_array
from tests.support.tflite_builder import Model, options
from tests.validator import models

END = np.iinfo(np.int64).max
WEIGHTS = np.arange(16, dtype=np.float32).reshape(4, 4) / 8 - 1


class Case(Graph):
    """Its input `x` is [batch, 4, 4], so that a wrong axis fits too. Lists are constants."""

    def __init__(self, build):
        super().__init__()
        self.x = self.input("float32", ["batch", 4, 4], name="x")
        self.output(build(self, self.x))

    def __getattr__(self, op_type):
        def add(*operands, **attributes):
            names = [o if isinstance(o, str | None) else self.constant(o) for o in operands]
            return self.node(op_type, *names, **attributes)

        return add

    def extents(self, *rest):
        """The number of rows, then `rest`."""
        return self.Concat(self.Shape(self.x, end=1), list(rest), axis=0)

    def swapped(self, x):
        return self.Transpose(x, perm=[1, 0, 2])

    def recurrent(self, x):
        gates = np.stack([WEIGHTS])
        return self.RNN(x, gates, gates, hidden_size=4, outputs=2)


def dynamic_quantization(g, x):
    return g.DequantizeLinear(*g.DynamicQuantizeLinear(x, outputs=3))


def rows_between_others(g, x):
    """As PyTorch exports multi-head attention."""
    flat = g.Reshape(g.swapped(x), [-1, 4])
    return g.swapped(g.Reshape(g.MatMul(flat, WEIGHTS), [4, -1, 4]))


def by_position(g, x):
    rows = g.Squeeze(g.Shape(x, end=1))
    positions = g.Cast(g.Range(np.int64(0), rows, np.int64(1)), to=1)
    return g.Add(x, g.Reshape(positions, [-1, 1, 1]))


APART = {
    "softmax": lambda g, x: g.Softmax(x, axis=1),
    "broadcast": lambda g, x: g.Mul(x, WEIGHTS[None]),
    "product": lambda g, x: g.MatMul(x, g.Transpose(x, perm=[0, 2, 1])),
    "columns": lambda g, x: g.Transpose(g.Gemm(WEIGHTS, g.ReduceMax(x, [1], keepdims=0), transB=1)),
    "einsum": lambda g, x: g.Einsum(x, x, equation="bij,bkj->bik"),
    "convolution": lambda g, x: g.Conv(x, WEIGHTS[..., None]),
    "flattened": lambda g, x: g.Reshape(g.MatMul(g.Reshape(x, [-1, 4]), WEIGHTS), g.extents(16)),
    "between": rows_between_others,
    "recurrent": lambda g, x: g.swapped(g.recurrent(g.swapped(x))[1]),
    "token": lambda g, x: g.Concat(g.Expand(WEIGHTS[None], g.extents(1, 1)), x, axis=1),
    "zeros": lambda g, x: g.Concat(g.ConstantOfShape(g.extents(1, 4)), x, axis=1),
    "lookup": lambda g, x: g.Gather(WEIGHTS, g.ArgMax(x, axis=2)),
    "slice": lambda g, x: g.Slice(x, [0, 1], [END, 3]),
    "pad": lambda g, x: g.Pad(x, [0, 1, 0, 0, 0, 2]),
    "resize": lambda g, x: g.Resize(x, None, np.float32([1, 1, 2]), mode="linear"),
    "stacked": lambda g, x: g.ReduceSum(g.Unsqueeze(x, [0]), [0, 2], keepdims=0),
    "unused": lambda g, x: [g.Softmax(x, axis=0), g.Relu(x)][1],
}

# With the operator to blame.
MIXED = {
    "softmax": ("Softmax", lambda g, x: g.Softmax(x, axis=0)),
    "moved softmax": ("Softmax", lambda g, x: g.swapped(g.Softmax(g.swapped(x), axis=-2))),
    "quantization": ("DynamicQuantizeLinear", dynamic_quantization),
    "centered": ("ReduceMean", lambda g, x: g.Sub(x, g.ReduceMean(x, [0]))),
    "all axes": ("ReduceMax", lambda g, x: g.Div(x, g.ReduceMax(x))),
    "running sum": ("CumSum", lambda g, x: g.CumSum(x, np.int64(-3))),
    "reversed": ("Slice", lambda g, x: g.Slice(x, [-1], [-END], [0], [-1])),
    "shifted": ("Pad", lambda g, x: g.Pad(x, [1, 0, 0, -1, 0, 0])),
    "regrouped": ("Reshape", lambda g, x: g.Reshape(g.swapped(x), [-1, 4, 4])),
    "steps": ("RNN", lambda g, x: g.Squeeze(g.recurrent(x)[0], [1])),
    "einsum": ("Einsum", lambda g, x: g.Einsum(x, x, equation="bij,cij->bij")),
    "norm": ("LayerNormalization", lambda g, x: g.LayerNormalization(x, np.float32([1]), axis=0)),
    "count": ("Cast", lambda g, x: g.Div(x, g.Cast(g.Shape(x, end=1), to=1))),
    "position": ("Range", by_position),
    "first row": ("Gather", lambda g, x: g.Add(x, g.Gather(x, [0]))),
    "repeated": ("Tile", lambda g, x: g.Reshape(g.Tile(x, [2, 1, 1]), [-1, 8, 4])),
    "width": ("ConstantOfShape", lambda g, x: g.ConstantOfShape(g.Tile(g.Shape(x, end=1), [2]))),
}


def assert_joining_changes_nothing(run, requests, tolerance=1e-5):
    # ONNX Runtime may answer with a view of an input, which must then live on.
    together = [np.concatenate(parts) for parts in zip(*requests, strict=True)]
    joined = run(together)
    alone = zip(*map(run, requests), strict=True)
    for got, parts in zip(joined, alone, strict=True):
        assert_close(got, np.concatenate(parts), tolerance=tolerance)


def join_in_ort(model):
    rng = np.random.default_rng(0)
    requests = [[random_array(rng, "float32", [rows, 4, 4])] for rows in (1, 3)]
    assert_joining_changes_nothing(lambda arrays: ort_run(model, arrays), requests)


def batching(model):
    report = assay_cli.validate(model)
    assert report["valid"], report["findings"]
    return report["batching"]


@pytest.mark.parametrize("name", APART)
def test_independent_rows_are_proved_so(name):
    model = Case(APART[name]).model(opset=20)
    join_in_ort(model)
    assert batching(model) == {"batchable": True, "reason": ""}


@pytest.mark.parametrize("name", MIXED)
def test_the_operator_that_mixes_rows_is_named(name):
    blamed, build = MIXED[name]
    model = Case(build).model(opset=20)
    with pytest.raises((AssertionError, ValueError)):
        join_in_ort(model)
    verdict = batching(model)
    assert verdict["batchable"] is False
    assert blamed in verdict["reason"]
    assert verdict["location"]["operatorType"] == blamed


def test_random_numbers_prevent_it():
    model = Case(lambda g, x: g.Add(x, g.RandomNormal(shape=[4]))).model()
    assert "draws random numbers" in batching(model)["reason"]


def test_random_graphs_that_are_called_batchable_are():
    graphs = [generate(seed) for seed in SEEDS]
    reports = assay_cli.validate_all([graph.model for graph in graphs])
    proved = [g for g, r in zip(graphs, reports, strict=True) if r["batching"]["batchable"]]
    assert len(proved) >= len(graphs) // 20
    for graph in proved:
        other = [graph.floats(*array.shape) for array in graph.arrays]
        assert_joining_changes_nothing(
            lambda arrays, model=graph.model: ort_run(model, arrays), [graph.arrays, other], 1e-4
        )


def dense(input_shape, weights):
    model = Model()
    graph = model.main
    x = graph.input("float32", input_shape, name="x")
    quant = (0.1, 0) if weights.dtype == np.int8 else None
    operands = [x, graph.constant(weights, quant=quant), -1]
    output = graph.output("float32", [-1, len(weights)])
    graph.op("FULLY_CONNECTED", operands, [output], options("FullyConnected"))
    return model


@pytest.mark.parametrize("backend", ["reference", "cpu"])
def test_a_hybrid_layer_has_a_scale_for_each_row(backend):
    model = dense([-1, 2, 2], (WEIGHTS * 100).astype(np.int8))
    assert batching(model)["batchable"]
    rng = np.random.default_rng(0)
    requests = [[random_array(rng, "float32", [2, 2, 2]) * scale] for scale in (1, 1000)]
    alone = assay_cli.run(model, requests[0], backend=backend)[0]
    joined = assay_cli.run(model, [np.concatenate([r[0] for r in requests])], backend=backend)[0]
    assert_close(joined[:2], alone)


def test_a_layer_that_reads_across_rows_is_named():
    model = dense([-1, 2], WEIGHTS)
    model.main.tensors[0].shape = [2, 2]
    assert "FULLY_CONNECTED" in batching(model)["reason"]


def test_a_fixed_first_axis_is_named():
    assert batching(dense([1, 4], WEIGHTS))["reason"] == 'input "x" has no open first axis'


def test_only_a_model_that_keeps_something_is_stateful():
    assert assay_cli.validate(models.accumulating())["stateful"]
    assert not assay_cli.validate(models.looping()).get("stateful")
