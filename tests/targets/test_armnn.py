import numpy as np
import pytest

from tests.support import assay_cli
from tests.support.rule_cases import expect_finding, triggers
from tests.support.tflite_builder import options
from tests.targets import models
from tests.targets.models import BOOL, FLOAT, INT8, INT16, INT32, INT64, UINT8, single, unary

ARMNN = ("--target", "armnn")
FIVE_AXES = (1, 1, 1, 2, 2)
PER_CHANNEL = ("int8", ([0.25, 0.125], 0, 0))


def misses(rule, says, **location):
    return triggers(rule, "TARGET", says, ARMNN, **location)


def mean(axes, data=FLOAT):
    return unary("MEAN", data, table=options("Reducer"), constants=[axes])


def strided_slice(shape, entries):
    vectors = [[0] * entries, [1] * entries, [1] * entries]
    return unary("STRIDED_SLICE", shape=shape, table=options("StridedSlice"), constants=vectors)


def computed_permutation():
    model = unary("TRANSPOSE")
    model.main.operators[0].inputs.append(model.main.input("int32", [2]))
    return model


def softmax_to_int16():
    table = options("Softmax", beta=1.0)
    return unary("SOFTMAX", INT8, table=table, gives=("int16", (2**-16, -32768)))


def per_channel_conv_with_one_bias_scale():
    return models.conv(INT8, weights=("int8", ([0.25, 0.25], 0, 0)), bias_scale=0.125)


@pytest.mark.parametrize(
    "model",
    [
        models.conv(),
        models.conv(UINT8),
        models.conv(INT8, weights=PER_CHANNEL),
        models.dense(shape=(1, 1, 1, 4)),
        models.dense(weights=("int8", (0.25, 0))),
        models.add(INT32),
        models.gather([0]),
        mean([0, 1]),
        strided_slice((2, 2), 2),
        unary("TRANSPOSE", INT64, constants=[[1, 0]]),
        unary("RELU", shape=(-1, 4)),
    ],
)
def test_met(model):
    report = assay_cli.validate(model, *ARMNN)
    assert report["targets"] == [{"name": "armnn", "met": True}], report["findings"]


MISSES = [
    (unary("COS"), "unary", "lacks COS"),
    (unary("LOG_SOFTMAX", INT8, gives=("int8", (1 / 16, 127))), "log-softmax", "int8 data"),
    (softmax_to_int16(), "softmax", "another type"),
    (models.add(INT64), "binary", "int64 data"),
    (unary("CAST", gives=("uint32", None)), "cast", "output"),
    (unary("FAKE_QUANT", shape=(4,), table=options("FakeQuant", max=1.0, numBits=8)),
     "fake-quant", "2 axes"),
    (models.conv(INT8, weights=("int4", (0.25, 0))), "conv2d", "int4"),
    (models.dense(shape=(1, 1, 4)), "fully-connected", "2 or 4 axes"),
    (models.dense(shape=(1, 1, 1, 4), keep_rank=True), "fully-connected", "an output"),
    (mean([1, -1]), "reduce", "repeated axis"),
    (mean([1], INT32), "reduce", "int32 data"),
    (unary("ARG_MAX", BOOL, table=options("ArgMax", outputType=2), gives=INT32, constants=[1]),
     "arg-min-max", "bool data"),
    (single("CONCATENATION", [(2,), (2,)], options("Concatenation"), INT64), "concat", "int64"),
    (unary("PACK", shape=FIVE_AXES, table=options("Pack", valuesCount=1)), "stack", "4 axes"),
    (unary("RESHAPE", INT64, constants=[[4]]), "reshape", "int64 data"),
    (computed_permutation(), "transpose", "known only at run time"),
    (unary("SLICE", shape=FIVE_AXES, constants=[[0] * 5, [1] * 5]), "slice", "[1,1,1,2,2]"),
    (strided_slice((2, 2), 1), "strided-slice", "one entry for each axis"),
    (models.gather(np.int64([0])), "gather", "not int32"),
    (models.gather([[0], [1]], batch_dims=1), "gather", "batch dimensions"),
    (unary("GATHER_ND", constants=[np.int64([[0]])]), "gather-nd", "not int32"),
    (unary("REVERSE_V2", shape=FIVE_AXES, constants=[[0]]), "reverse", "4 axes"),
    (unary("TILE", BOOL, constants=[[1, 2]]), "tile", "bool data"),
    (unary("BROADCAST_TO", BOOL, constants=[[2, 4]], version=2), "broadcast-to", "bool data"),
    (unary("SHAPE", table=options("Shape", outType=4), gives=INT64), "shape", "not int32"),
    (unary("LOGICAL_OR", BOOL, constants=[np.bool_([1])]), "logical", "a constant of bool"),
]  # fmt: skip


@pytest.mark.parametrize(("model", "family", "says"), MISSES)
def test_finding_names_the_family(model, family, says):
    report = assay_cli.validate(model, *ARMNN)
    expect_finding(report, f"target/armnn-{family}", "TARGET", says, operator=0)
    assert not report["targets"][0]["met"]
    assert not assay_cli.findings(assay_cli.validate(model), "TARGET")


@misses("target/armnn", 'custom operator "Mystery"', operator=0)
def test_operator_of_no_family():
    return models.custom("Mystery")


@pytest.mark.parametrize(
    "model",
    [
        models.conv(weights=("int8", (0.25, 0))),
        models.conv(INT16),
        models.dense(weights=PER_CHANNEL),
        per_channel_conv_with_one_bias_scale(),
    ],
)
@misses("op/weights", "weights", operator=0)
def test_weights(model):
    return model


@misses("op/bias", "int64 bias", operator=0)
def test_int64_bias():
    return models.dense(INT16)


@misses("op/declared-shape", "[1,5]")
def test_stale_declared_shape():
    model = unary("RELU")
    model.main.tensors[1].shape = [1, 5]
    return model


@misses("tensor/per-channel", "other zero points", tensor=0)
def test_per_channel_zero_points():
    return unary("DEQUANTIZE", ("int8", ([0.5, 0.25], 1, 0)), (2, 2), gives=FLOAT)
