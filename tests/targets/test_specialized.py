"""Recurrent layers and detection, against each target."""

import pytest

from tests.operators.test_detection import CLASSES, detector
from tests.operators.test_lstm import Layer, basic
from tests.support import assay_cli
from tests.support.rule_cases import expect_finding
from tests.targets.models import requirement


def at_version_1(model):
    model.table.operatorCodes[0].version = 1
    return model


def sequence(form="float", parts=(), **fields):
    layer = Layer(form, parts)
    layer.sequence(**fields)
    return layer.model


def step(form="float", parts=(), hidden=None):
    layer = Layer(form, parts)
    intermediates = layer.wide_intermediates()
    if hidden:
        layer.graph.tensors[intermediates[-1]].quantization.scale = [hidden]
    layer.steps(layer.slots(), intermediates, count=1)
    return layer.model


def diagonal():
    return sequence(parts=["diagonal"], diagonalRecurrentTensors=True)


@pytest.mark.parametrize(
    ("model", "level", "release", "armnn"),
    [
        (step(), "1", "1.7.0", True),
        (step(parts=["cifg", "norm"]), "3", "1.7.0", True),
        (step("hybrid_int8", ["cifg"]), "3", "1.14.0", True),
        (step("int8"), "4", "1.7.0", True),
        (basic("uint8"), "3", "1.10.0", True),
        (sequence(), "3", "1.13.1", True),
        (sequence("hybrid_int8", asymmetricQuantizeInputs=True), "3", "2.3.0", True),
        (sequence("int8"), "", "1.13.1", True),
        (diagonal(), "", "2.12.0", False),
        (detector()[0], "", "1.5.0", True),
    ],
)
def test_verdicts(model, level, release, armnn):
    report = assay_cli.validate(at_version_1(model), "--target=armnn", "--target=tflite")
    assert requirement(report, "nnapi")["version"] == level
    assert requirement(report, "tflite")["version"] == release
    assert [target["met"] for target in report["targets"]] == [armnn, True]


@pytest.mark.parametrize(
    ("model", "family", "says"),
    [
        (diagonal(), "sequence-lstm", "diagonal"),
        (step("int8", hidden=1 / 64), "qlstm", "hidden state"),
        (detector(scores=CLASSES)[0], "detection", "background"),
    ],
)
def test_form_that_armnn_lacks(model, family, says):
    report = assay_cli.validate(model, "--target=armnn")
    expect_finding(report, f"target/armnn-{family}", "TARGET", says, operator=0)
