"""Spells a layer's model as a case: `Layer("Conv", (1, 2, 5), (3, 2, 2), strides=[2])`."""

import numpy as np
import pytest

from tests.support import assay_cli
from tests.support.onnx_builder import Const, Open, single_node, value_info
from tests.support.onnx_oracle import assert_matches_ort
from tests.support.oracle import random_array
from tests.support.rule_cases import covers, expect_finding

# The last opset for which ONNX Runtime has a kernel of each layer.
OPSET = 21


class Layer:
    """An operand is the shape of a random input, or anything that `single_node` takes."""

    def __init__(self, op_type, *operands, dtype=np.float32, **options):
        rng = np.random.default_rng(0)
        self.op_type, self.options = op_type, {"opset": OPSET} | options
        self.operands = [
            random_array(rng, dtype, each) if isinstance(each, tuple) else each for each in operands
        ]

    def build(self, declare=lambda position, array: array):
        operands = [
            declare(position, each) if isinstance(each, np.ndarray) else each
            for position, each in enumerate(self.operands)
        ]
        return single_node(self.op_type, *operands, **self.options)

    def run(self):
        return assay_cli.run(*self.build(), backend="reference")


def with_constants(position, array):
    return Const(array) if position else array


def without_shapes(position, array):
    return Open(array)


def matches_ort(cases):
    """A test for each `name: Layer`.

    Constants let the tuned backend take a layer, and unknown ranks put off each check.
    """

    @pytest.mark.parametrize("name", cases)
    def test(name):
        layer = cases[name]
        tolerance = 2e-3 if layer.operands[0].dtype == np.float16 else 1e-5
        assert_matches_ort(*layer.build(without_shapes), tolerance=tolerance)
        assert_matches_ort(*layer.build(with_constants), tolerance=tolerance, backend="cpu")

    return test


def finds(cases, severity="ERROR"):
    """A test for each `name: (rule, part of the message, Layer)`."""

    @covers(*(rule for rule, _, _ in cases.values()))
    @pytest.mark.parametrize("name", cases)
    def test(name):
        rule, says, layer = cases[name]
        model, _ = layer.build(with_constants)
        if severity == "WARNING":  # An undeclared output would be a second one.
            output = model.graph.output[0]
            output.CopyFrom(value_info(output.name, np.float32, [None] * layer.operands[0].ndim))
        expect_finding(assay_cli.validate(model), rule, severity, says)

    return test
