"""Softmax and the normalizations, beyond ONNX's node tests."""

import numpy as np
import pytest

from tests.support import assay_cli
from tests.support.onnx_builder import Const, Open, single_node, value_info
from tests.support.onnx_oracle import assert_matches_ort
from tests.support.oracle import assert_close
from tests.support.rule_cases import triggers


def normal(*shape, dtype=np.float32):
    return np.random.default_rng(shape).standard_normal(shape).astype(dtype)


def positive(*shape, dtype=np.float32):
    return np.abs(normal(*shape, dtype=dtype)) + dtype(0.5)


def statistics(*shape):
    return [Const(positive(*shape) * i) for i in range(1, 5)]


X = normal(2, 4, 3, 5)
C = positive(4)

VALID = {
    "softmax flattens before 13": ("Softmax", [X], {"opset": 11}),
    "softmax of an open shape": ("Softmax", [Open(X, ["n", 4, "h", 5])], {"axis": -3}),
    "softmax of an unknown rank": ("Softmax", [Open(X)], {"axis": 3}),
    "softmax of nothing": ("Softmax", [normal(2, 0)], {}),
    "log-softmax in float64": ("LogSoftmax", [X.astype(np.float64)], {"axis": 2, "opset": 7}),
    "hardmax flattens before 13": ("Hardmax", [X], {"axis": -2, "opset": 12}),
    "1-norm with zeros": ("LpNormalization", [X * (X > 0)], {"axis": 0, "p": 1, "opset": 21}),
    "lrn wider than the channels": ("LRN", [X], {"size": 11, "alpha": 2.0}),
    "batch norm of a vector": ("BatchNormalization", [normal(5), *statistics(1)], {}),
    "batch norm of an unknown rank": ("BatchNormalization", [Open(X), *statistics(4)], {}),
    "batch norm of each element": (
        "BatchNormalization",
        [X, *statistics(4, 3, 5)],
        {"spatial": 0, "opset": 7},
    ),
    "batch norm in training before 14": (
        "BatchNormalization",
        [X, *statistics(4)],
        {"outputs": 5, "momentum": 0.7, "opset": 9},
    ),
    "instance norm of rank 3": ("InstanceNormalization", [X[..., 0], C, Const(-C)], {"opset": 7}),
    "group norm of rank 2": ("GroupNormalization", [normal(3, 4), C, -C], {"num_groups": 1}),
    "group norm with one scale": ("GroupNormalization", [X, C[:1], C], {"num_groups": 2}),
    "layer norm that broadcasts": (
        "LayerNormalization",
        [X, positive(2, 1, 1, 5), normal(3, 1)],
        {"axis": 2, "outputs": 3},
    ),
    "layer norm before 17": ("LayerNormalization", [Open(X), Const(positive(5))], {"opset": 12}),
    "layer norm without its mean": (
        "LayerNormalization",
        [X, positive(5)],
        {"outputs": ["y", "", "gain"]},
    ),
    "mean-variance norm of chosen axes": ("MeanVarianceNormalization", [X], {"axes": [-1, 1]}),
}


@pytest.mark.parametrize("name", VALID)
def test_matches_onnx_runtime(name):
    op_type, operands, attributes = VALID[name]
    assert_matches_ort(*single_node(op_type, *operands, **attributes))


@pytest.mark.parametrize(("axis", "opset"), [(3, 13), (1, 13), (2, 11)])
def test_softmax_on_the_tuned_backend(axis, opset):
    assert_matches_ort(*single_node("Softmax", X, axis=axis, opset=opset), backend="cpu")


@pytest.mark.parametrize(("op_type", "parameters"), [("LogSoftmax", 0), ("LayerNormalization", 2)])
def test_float16(op_type, parameters):
    operands = [X.astype(np.float16)] + [positive(5, dtype=np.float16)] * parameters
    assert_matches_ort(*single_node(op_type, *operands), tolerance=2e-3)


def test_lrn_of_even_size_reaches_further_up():
    x = np.array([[1, 2, 3]], np.float32)
    (y,) = assay_cli.run(*single_node("LRN", x, size=2, alpha=2.0, beta=1.0, bias=0.0))
    assert_close(y, x / np.array([5, 13, 9], np.float32))


@triggers("op/instance-norm", "WARNING", says="[1,4] but must have shape [4]")
def test_group_scale_that_only_flattens_to_the_channels():
    model, _ = single_node("GroupNormalization", X, C[None], C, num_groups=2, outputs=["y"])
    model.graph.output[0].CopyFrom(value_info("y", X.dtype, X.shape))
    return model


@triggers("op/axis", says="axis 1 is outside")
def test_old_default_axis_of_a_vector():
    return single_node("Softmax", normal(3), opset=11)[0]


@triggers("op/softmax", says="rank at least 1")
def test_hardmax_of_a_scalar():
    return single_node("Hardmax", normal())[0]


@triggers("op/l2-norm", says="p is 3")
def test_unknown_norm():
    return single_node("LpNormalization", X, p=3)[0]


@triggers("op/lrn", says="size is 0")
def test_lrn_of_no_channels():
    return single_node("LRN", X, size=0)[0]


@triggers("op/batch-norm", says="[3] but must have shape [4]")
def test_statistics_of_other_channels():
    return single_node("BatchNormalization", X, C, C, C[:3], C)[0]


@triggers("op/batch-norm", says="[3] but must have shape [4]")
def test_statistics_that_differ_from_each_other():
    return single_node("BatchNormalization", Open(X), C, C[:3], C, C)[0]


@triggers("op/batch-norm", says="holds -2 at element 1")
def test_negative_variance():
    return single_node("BatchNormalization", X, C, C, C, Const([1, -2, 1, 1], np.float32))[0]


@triggers("op/batch-norm", says="unless training_mode")
def test_running_statistics_without_training():
    return single_node("BatchNormalization", X, C, C, C, C, outputs=3)[0]


@triggers("op/batch-norm", says="1 of those 3")
def test_training_without_running_statistics():
    return single_node("BatchNormalization", X, C, C, C, C, training_mode=1)[0]


@triggers("op/instance-norm", says="rank at least 3")
def test_instance_without_a_spatial_axis():
    return single_node("InstanceNormalization", normal(2, 4), C, C)[0]


@triggers("op/instance-norm", says="[1] but must have shape [4]")
def test_instance_bias_does_not_broadcast():
    return single_node("InstanceNormalization", X, C, C[:1])[0]


@triggers("op/instance-norm", says="do not divide into 3 groups")
def test_groups_that_do_not_divide():
    return single_node("GroupNormalization", X, C, C, num_groups=3)[0]


@triggers("op/layer-norm", says="[4] but must broadcast to shape [2,4,3,5]")
def test_layer_scale_of_another_axis():
    return single_node("RMSNormalization", X, C)[0]


@triggers("op/layer-norm", says="epsilon is -1")
def test_negative_epsilon():
    return single_node("LayerNormalization", X, positive(5), epsilon=-1.0)[0]


@triggers("op/axis", says="axis 4 is outside")
def test_mean_over_a_missing_axis():
    return single_node("MeanVarianceNormalization", X, axes=[0, 4])[0]
