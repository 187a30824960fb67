"""`--opencl-float16`, which is off unless it is asked for."""

import numpy as np
import pytest

from tests.support.assay_cli import run
from tests.support.needs import require_opencl
from tests.support.onnx_builder import Const, single_node

SIZE = 256


@pytest.mark.parametrize(("flags", "weight"), [([], 2049), (["--opencl-float16"], 2048)])
def test_weights_are_rounded_only_on_request(flags, weight):
    require_opencl()
    weights = Const(np.eye(SIZE) * 2049, np.float32)
    model, inputs = single_node("MatMul", np.ones((SIZE, SIZE), np.float32), weights)
    assert (run(model, inputs, *flags, backend="opencl")[0] == weight).all()
