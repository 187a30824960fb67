"""The two losses, beyond ONNX's node tests."""

import numpy as np
import pytest

from tests.support import assay_cli
from tests.support.onnx_builder import Const, Open, single_node
from tests.support.onnx_oracle import assert_matches_ort
from tests.support.rule_cases import triggers

SCORES = np.random.default_rng(0).standard_normal((2, 4, 3)).astype(np.float32)
LABELS = np.array([[0, 3, 1], [2, 1, 3]])
WEIGHTS = np.array([0.5, 1, 2, 3], np.float32)


def loss(*operands, **attributes):
    return single_node("NegativeLogLikelihoodLoss", *operands, **attributes)


@pytest.mark.parametrize("reduction", ["mean", "sum", "none"])
def test_ignored_label_that_is_no_class(reduction):
    labels = Const(np.where(LABELS == 1, -100, LABELS))
    attributes = {"reduction": reduction, "ignore_index": -100, "outputs": 2}
    model = single_node("SoftmaxCrossEntropyLoss", Open(SCORES), labels, WEIGHTS, **attributes)
    assert_matches_ort(*model)


def test_int32_labels():
    assert_matches_ort(*loss(SCORES, LABELS.astype(np.int32), opset=13))


def test_label_past_the_classes_in_a_request():
    with pytest.raises(assay_cli.RunError, match="holds 4 at element 1"):
        assay_cli.run(*loss(SCORES, LABELS + 1))


@triggers("op/loss", says="from 0 to 3")
def test_constant_label_past_the_classes():
    return loss(SCORES, Const(LABELS + 1))[0]


@triggers("op/loss", says="[3,2] but must have shape [2,3]")
def test_transposed_labels():
    return loss(SCORES, LABELS.T)[0]


@triggers("op/loss", says="[3] but must have shape [4]")
def test_too_few_weights():
    return loss(SCORES, LABELS, WEIGHTS[:3])[0]


@triggers("op/loss", says="rank at least 2")
def test_input_without_classes():
    return loss(WEIGHTS, LABELS[0])[0]
