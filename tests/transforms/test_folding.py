"""What follows from constants is computed once, and a model's faults stay what they were."""

import numpy as np
import pytest
from onnx import TensorProto

from tests.support import assay_cli
from tests.support.onnx_builder import Graph
from tests.transforms.transforming import Net, steps


def refusal(model, inputs):
    """What both backends say."""
    messages = set()
    for backend in ("reference", "cpu"):
        with pytest.raises(assay_cli.RunError) as error:
            assay_cli.run(model, inputs, backend=backend)
        messages.add(str(error.value))
    (message,) = messages
    return message


@pytest.mark.parametrize("size", [4, 300])
def test_weights_are_computed_once(size):
    net = Net()
    halves = net.Cast(net.values(size, size).astype(np.float16), to=TensorProto.FLOAT)
    weights = net.Transpose(net.Mul(net.Concat(halves, halves, axis=0), 0.5))
    assert steps(net, net.MatMul(net.input(2, size), weights), weights) == ["MatMul"]


@pytest.mark.parametrize("outputs", [2, 200])
@pytest.mark.parametrize("by_batch_norm", [False, True])
def test_standardized_weights_are_computed_once(outputs, by_batch_norm):
    net = Net()
    weights = net.values(1, outputs, 144)
    if by_batch_norm:
        given = [np.abs(net.values(outputs)) for _ in range(4)]
        weights, _, _ = net.BatchNormalization(weights, *given, training_mode=1, outputs=3)
    else:
        centred = net.Sub(weights, net.ReduceMean(weights, [2]))
        weights = net.Div(centred, net.ReduceL2(centred, [2]))
    y = net.Conv(net.input(1, 16, 1, 1), net.Reshape(weights, [outputs, 16, 3, 3]), pads=[1] * 4)
    assert steps(net, y) == ["Conv"]


@pytest.mark.parametrize(("read", "backend"), [(1, "cpu"), (2, "reference")])
def test_statistics_are_computed_only_if_they_are_read(read, backend):
    net = Net()
    results = net.LayerNormalization(net.input(3, 8), net.values(8), outputs=2)
    assert steps(net, *results[:read]) == ["LayerNormalization"]
    (step,) = assay_cli.profile(net.model(*results[:read]), net.arrays)
    assert step["backend"] == backend


def test_arithmetic_on_known_extents_is_gone():
    net = Net()
    x = net.input(2, 5, 6, declared=["batch", "length", 6])
    shape = net.Shape(x)
    half = net.Div(net.Slice(shape, [2], [3]), [2])
    y = net.Reshape(x, net.Concat(net.Slice(shape, [0], [2]), [2], half, axis=0))
    assert steps(net, net.Abs(y)) == ["Abs"]


def test_noise_is_not_folded():
    net = Net()
    noise = net.RandomUniformLike(net.values(3), seed=1.0)
    assert steps(net, net.Add(net.input(3), noise)) == ["RandomUniformLike", "Add"]


def test_what_nothing_reads_is_dropped():
    net = Net()
    x = net.input(2, 3)
    net.Exp(net.Transpose(x))
    assert steps(net, net.Abs(x)) == ["Abs"]


def test_what_nothing_reads_still_refuses_a_request():
    net = Net()
    x = net.input(3)
    net.Gather(x, net.feed(np.array([5])))
    assert "(Gather)" in refusal(net.model(net.Abs(x)), net.arrays)


def hidden(net, values):
    """Integers that validation cannot work out."""
    return net.Cast(net.Floor(np.float32(values)), to=TensorProto.INT64)


def test_an_operator_that_fails_on_constants_fails_the_request():
    net = Net()
    picked = net.Gather(net.values(3), hidden(net, [7]))
    assert "(Gather)" in refusal(net.model(net.Add(net.input(1), picked)), net.arrays)


def test_a_folded_axis_is_checked():
    net = Net()
    mean = net.ReduceMean(net.input(2, 3), hidden(net, [9]))
    assert "(ReduceMean)" in refusal(net.model(mean), net.arrays)


def test_a_branch_that_would_fail_does_not_fail_the_load():
    net, bad, good = Net(), Net(), Net()
    bad.graph, good.graph = Graph("bad"), Graph("good")
    bad.graph.output(bad.Gather(bad.values(3), hidden(bad, [7])))
    good.graph.output(good.Neg(good.values(1)))
    y = net.If(net.feed(np.array(True)), then_branch=good.graph, else_branch=bad.graph)
    assert steps(net, y) == ["If"]


def test_a_constant_past_the_memory_limit_is_left_to_the_run():
    net = Net()
    ones = net.Expand(1.0, [300, 1000])
    model = net.model(net.ReduceSum(net.MatMul(net.input(1, 300), ones)))
    for limit, is_folded in ((1 << 24, True), (1 << 21, False)):
        found = assay_cli.profile(model, net.arrays, "--max-memory-bytes", limit)
        assert ("Expand" not in [step["type"] for step in found]) == is_folded


def test_packed_weights_stop_at_half_of_the_memory_limit():
    net = Net()
    x = net.input(1, 256)
    for _ in range(3):
        x = net.MatMul(x, net.values(256, 256))
    model, limit = net.model(x), ("--max-memory-bytes", 1200 << 10)
    found = assay_cli.profile(model, net.arrays, *limit)
    assert [step["backend"] for step in found] == ["cpu", "cpu", "reference"]
    (cpu,) = (b for b in assay_cli.validate(model, *limit)["backends"] if b["name"] == "cpu")
    assert [fallback["count"] for fallback in cpu["fallbacks"]] == ["1"]


def test_float16_runs_as_float32():
    net = Net(dtype=np.float16)
    x = net.Relu(net.conv(net.input(1, 4, 5, 6)))
    y = net.Softmax(net.MatMul(net.Flatten(net.GlobalAveragePool(x)), net.values(4, 3)))
    found = steps(net, y, tolerance=2e-3)
    assert len(found) == 7
    profile = assay_cli.profile(net.model(), net.arrays)
    assert {step["backend"] for step in profile if int(step.get("macs", 0))} == {"cpu"}


def test_a_cast_to_float16_keeps_its_rounding():
    net = Net()
    narrow = net.Cast(net.input(9), to=TensorProto.FLOAT16)
    assert "Neg" in steps(net, net.Cast(net.Neg(narrow), to=TensorProto.FLOAT), tolerance=0)
