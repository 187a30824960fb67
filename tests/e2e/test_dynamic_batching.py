"""Requests that wait are joined only where no caller's data can reach another's."""

import os
import signal
from pathlib import Path

import numpy as np
import pytest

from tests.e2e import serving
from tests.support.onnx_builder import Graph
from tests.support.server import Server, wait_until

CALLERS = 4 * os.cpu_count() + 8


def at_once(server, requests):
    """The calls, which all queued up while the model's worker was stopped."""
    server.inference.ModelInfer(requests[0])
    [worker] = server.workers()
    os.kill(worker, signal.SIGSTOP)
    threads = Path(f"/proc/{worker}/task")
    wait_until(lambda: all("T (stopped)" in p.read_text() for p in threads.glob("*/status")))
    calls, gauges = [], ("assay_running_requests", "assay_queued_requests")
    for request in requests:
        calls.append(server.inference.ModelInfer.future(request))
        wait_until(lambda: sum(map(server.metric, gauges)) == len(calls))
    os.kill(worker, signal.SIGCONT)
    return calls


def floats(call):
    return np.frombuffer(call.result().raw_output_contents[0], np.float32)


@pytest.mark.parametrize("axis", [0, 1])
def test_a_softmax_is_joined_only_along_its_rows(tmp_path, axis):
    random = np.random.default_rng(0)
    arrays = [random.random((1 + i % 3, 4), np.float32) for i in range(CALLERS)]
    with Server(tmp_path) as server:
        server.upload("m", serving.rows("Softmax", axis=axis))
        calls = at_once(server, [serving.affine_request("m", x) for x in arrays])
        for x, call in zip(arrays, calls, strict=True):
            alone = np.exp(x) / np.exp(x).sum(axis, keepdims=True)
            np.testing.assert_allclose(floats(call), alone.ravel(), rtol=1e-5)
        runs = server.metric("nv_inference_exec_count")
        assert (runs == CALLERS + 1) if axis == 0 else (runs < CALLERS)
        assert server.metric("assay_batch_rows_count") == runs


def test_one_bad_request_fails_alone(tmp_path):
    graph = Graph()
    indices = graph.node("Cast", graph.input("float32", ["batch"], name="x"), to=7)
    graph.output(graph.node("Gather", graph.constant([10, 11, 12], "float32"), indices))
    values = [i % 3 for i in range(CALLERS)] + [99, 1, 2]
    with Server(tmp_path) as server:
        assert server.upload("m", graph.model().SerializeToString()).report.batching.batchable
        calls = at_once(server, [serving.affine_request("m", np.float32([v])) for v in values])
        for value, call in zip(values, calls, strict=True):
            if value == 99:
                assert call.code().name == "INVALID_ARGUMENT" and "99" in call.details()
            else:
                assert floats(call).tolist() == [10 + value]
