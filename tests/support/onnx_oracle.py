"""Holds Assay against ONNX Runtime."""

import onnxruntime

from tests.support import assay_cli
from tests.support.oracle import assert_close

onnxruntime.set_default_logger_severity(4)


def ort_run(model, inputs):
    """Runs the graph as it is written."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    names = [port.name for port in session.get_inputs()]
    return session.run(None, dict(zip(names, inputs, strict=True)))


def assert_matches_ort(model, inputs, steps=0, tolerance=1e-5, backend="reference"):
    """Assay accepts the model, runs it, and gives each output that ONNX Runtime does."""
    wanted = ort_run(model, inputs)
    for got, want in zip(assay_cli.run(model, inputs, backend=backend), wanted, strict=True):
        assert_close(got, want, steps, tolerance)
