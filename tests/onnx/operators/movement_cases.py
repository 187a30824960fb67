"""What the tests of operators that move elements share."""

import numpy as np
import pytest

from tests.onnx.operators.layer_cases import without_shapes
from tests.support import assay_cli
from tests.support.onnx_builder import Const

END = 2**63 - 1


def ints(*values):
    return np.array(values, np.int64)


def scalar(value, dtype=np.int64):
    return Const(value, dtype)


def words(*shape):
    return np.array([f"w{i % 5}" for i in range(np.prod(shape))]).reshape(shape)


def refuses_data(cases):
    """A test for each `name: (part of the message, Layer)` that only a request shows wrong."""

    @pytest.mark.parametrize("name", cases)
    def test(name):
        says, layer = cases[name]
        model, inputs = layer.build(without_shapes)
        assert assay_cli.validate(model)["valid"]
        with pytest.raises(assay_cli.RunError, match=says):
            assay_cli.run(model, inputs)

    return test
