import numpy as np
import pytest

from tests.support import assay_cli
from tests.support.rule_cases import expect_finding, triggers
from tests.support.tflite_builder import Model, options
from tests.targets import models
from tests.targets.models import BOOL, INT8, INT16, INT32, INT64, UINT8, single, unary

NNAPI = ("--target", "nnapi")
PER_CHANNEL = ("int8", ([0.25, 0.125], 0, 0))


def misses(rule, says, level=None, **location):
    flags = NNAPI if level is None else ("--target", f"nnapi:{level}")
    return triggers(rule, "TARGET", says, flags, **location)


def softmax(shape):
    return unary("SOFTMAX", shape=shape, table=options("Softmax", beta=1.0))


def resize(**modes):
    table = options("ResizeBilinear", **modes)
    return single("RESIZE_BILINEAR", [(1, 2, 2, 1)], table, constants=[[4, 4]])


def concat(second_scale):
    model = single("CONCATENATION", [(2,), (2,)], options("Concatenation"), UINT8)
    model.main.tensors[1].quantization.scale = [second_scale]
    return model


def matmul(left, right, **rest):
    return single("BATCH_MATMUL", [left, right], options("BatchMatMul"), **rest)


LEVELS = [
    (models.conv(), 1, "nothing needs more"),
    (models.conv(UINT8), 1, "nothing needs more"),
    (softmax((1, 4)), 1, "nothing needs more"),
    (concat(0.5), 1, "nothing needs more"),
    (resize(), 1, "nothing needs more"),
    (unary("TRANSPOSE", constants=[[1, 0]]), 2, "TRANSPOSE"),
    (single("SUB", [(2,), (2,)], options("Sub")), 2, "SUB"),
    (single("SUB", [(2,), (2,)], options("Sub"), UINT8), 3, "SUB with uint8 data"),
    (models.conv(dilation=2), 3, "dilation"),
    (models.conv(groups=2), 3, "groups"),
    (models.conv(UINT8, output_scale=0.25), 3, "output scale"),
    (models.conv(UINT8, weights=("uint8", (0.25, 0))), 1, "nothing needs more"),
    (models.dense(weights=("int8", (0.25, 0))), 3, "integer weights"),
    (softmax((4,)), 3, "1 or 3 axes"),
    (concat(0.25), 3, "rescaling"),
    (unary("DEQUANTIZE", ("int8", (0.5, 0)), gives=models.FLOAT), 3, "a tensor of int8"),
    (unary("LOGICAL_NOT", BOOL), 3, "LOGICAL_NOT"),
    (unary("RSQRT"), 3, "RSQRT"),
    (models.conv(INT8, weights=PER_CHANNEL), 4, "asymmetric int8"),
    (unary("RELU", ("int8", (0.5, 0))), 4, "RELU with int8 data"),
    (models.add(INT32), 4, "ADD with int32 data"),
    (resize(halfPixelCenters=True), 4, "half-pixel"),
    (models.branch(), 4, "IF"),
    (models.loop(), 4, "WHILE"),
    (unary("RESHAPE", INT32, constants=[[4]]), 6, "RESHAPE with int32 data"),
    (matmul((3, 2, 2), (3, 2, 2)), 6, "BATCH_MATMUL"),
    (unary("RSQRT", INT8), 7, "RSQRT with int8 data"),
    (unary("REVERSE_V2", constants=[[0]]), 7, "REVERSE_V2"),
]


@pytest.mark.parametrize(("model", "level", "reason"), LEVELS)
def test_least_level_is_met_and_the_one_before_is_not(model, level, reason):
    levels = range(max(level - 1, 1), level + 1)
    report = assay_cli.validate(model, *(f"--target=nnapi:{each}" for each in levels))
    least = models.requirement(report, "nnapi")
    assert least["version"] == str(level) and reason in least["reason"]
    assert [target["met"] for target in report["targets"]] == [each == level for each in levels]


def test_requirement_comes_without_a_target_and_names_what_set_it():
    report = assay_cli.validate(models.chain("RELU", "ELU", "ABS"))
    assert models.requirement(report, "nnapi")["location"]["operator"] == 1
    assert report["findings"] == report["targets"] == []


def test_no_level_will_do():
    least = models.requirement(assay_cli.validate(models.chain("RELU", "COS")), "nnapi")
    assert (least["version"], least["reason"]) == ("", "NNAPI lacks COS")


def test_only_reachable_subgraphs_count():
    model = models.branch(inner_operator="COS")
    assert models.requirement(assay_cli.validate(model), "nnapi")["location"]["subgraph"] == 1
    model.main.operators.clear()
    model.main.op("RELU", [1], [2])
    model.main.inputs.remove(0)
    assert models.requirement(assay_cli.validate(model), "nnapi")["version"] == "1"


@misses("version/feature-level", "level 3, but the target is 2 (and 299 more", 2, operator=1)
def test_repeats_make_one_finding():
    return models.chain("RELU", *["ABS"] * 300)


@misses("version/operand", "asymmetric int8 tensor needs NNAPI feature level 4", 3, tensor=0)
def test_operand_past_the_level():
    return models.add(INT8)


@misses("version/operand", "lacks int64", tensor=1)
def test_operand_of_no_level():
    return models.gather(np.int64([0]))


@misses("version/op-supported", 'custom operator "ADD"', operator=0)
def test_custom_operator_is_not_the_builtin_of_its_name():
    return models.custom("ADD")


@pytest.mark.parametrize(
    ("model", "family", "says"),
    [
        (unary("ABS", INT8), "unary", "ABS with int8 data: it takes float16 or float32"),
        (unary("RELU", INT16), "activation", "int16 data"),
        (models.add(shape=(1, 1, 1, 1, 2)), "binary", "more than 4 axes"),
        (models.conv(dilation=2, groups=2), "conv2d", "both groups and dilation"),
        (models.gather([[0], [1]], batch_dims=1), "gather", "batch dimensions"),
        (matmul((3, 2, 2), (1, 2, 2)), "batch-matmul", "broadcast"),
        (unary("CAST", gives=BOOL), "cast", "output"),
    ],
)
def test_form_that_no_level_has(model, family, says):
    report = assay_cli.validate(model, *NNAPI)
    expect_finding(report, f"target/nnapi-{family}", "TARGET", says, operator=0)


@pytest.mark.parametrize("extra_output", ["input", "constant", "repeat"])
@misses("target/nnapi", "output")
def test_outputs_are_distinct_results(extra_output):
    model = models.conv()
    model.main.outputs.append({"input": 0, "constant": 1, "repeat": 3}[extra_output])
    return model


@misses("graph/empty", "needs an operation", subgraph=0)
def test_no_operations():
    model = Model()
    model.main.outputs.append(model.main.input("float32", [2]))
    return model


@misses("tensor/size-overflow", "4.0 GiB", tensor=0)
def test_tensor_of_4_gib():
    return unary("RELU", shape=(2**15, 2**15))


@misses("tensor/per-channel", "this is uint8", tensor=0)
def test_per_channel_uint8():
    return unary("DEQUANTIZE", ("uint8", ([0.5, 0.25], 0, 0)), (2, 2), gives=models.FLOAT)


@misses("op/bias-scale", "one millionth", operator=0)
def test_bias_scale_that_only_tflite_tolerates():
    return models.conv(UINT8, bias_scale=0.2501)


@pytest.mark.parametrize("model", [models.branch(()), models.loop(counter_shape=())])
@misses("flow/condition", "shape [1]", operator=0)
def test_scalar_condition(model):
    return model


@misses("flow/operand-match", "[3]", operator=0)
def test_callee_declares_other_extents():
    return models.branch(inner_shape=(3,))


@misses("flow/unknown-size", "unknown size", operator=0)
def test_loop_over_open_extents():
    return models.loop(shape=(-1,))


def test_int64_operation_misses_on_both_counts():
    found = assay_cli.findings(assay_cli.validate(models.add(INT64), *NNAPI), "TARGET")
    assert {finding["rule"] for finding in found} == {"target/nnapi-binary", "version/operand"}
