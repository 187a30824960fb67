"""Each limit, just under it and far over it, with the server under a memory cap."""

import contextlib
import gzip
import json
import os
import re
import socket
import threading
from multiprocessing import shared_memory

import grpc
import numpy as np
import onnx
import pytest

from tests.e2e import serving
from tests.e2e.serving import refused
from tests.support.assay_cli import ROOT, assay
from tests.support.onnx_builder import Graph
from tests.support.server import PATIENCE, Server, chunks, status_bytes, wait_until
from tests.validator import models

MIB = 1 << 20
CASES = {}


def limit(flag, value, *more_flags):
    def register(case):
        CASES[flag] = (case, [f"{flag}={value}", *more_flags])
        return case

    return register


@pytest.mark.parametrize(
    "flag", re.findall(r"^  (--max-[a-z-]+)", assay("serve", "--help").stdout, re.M)
)
def test_limit(tmp_path, flag):
    assert f"| `{flag}` |" in (ROOT / "docs/limits.md").read_text()
    case, flags = CASES[flag]
    # Threads' stacks count against the cap, though they are hardly touched.
    cap = ["prlimit", f"--data={1024 * MIB}", f"--stack={MIB}"]
    with Server(tmp_path, *flags, prefix=cap) as server:
        case(server, flag)
        assert status_bytes(server.process.pid, "VmHWM") < 400 * MIB
        assert wait_until(lambda: server.inference.ServerReady({}).ready)


def validate(server, model):
    model = model if isinstance(model, bytes) else model.SerializeToString()
    return server.models.Validate(iter(chunks(model))).report


def assert_only_larger_is_invalid(server, flag, build, under, over):
    assert validate(server, build(under)).valid
    report = validate(server, build(over))
    assert not report.valid and flag in report.findings[0].message


def chain(length):
    graph = Graph()
    x = graph.input("float32", [1])
    for _ in range(length):
        x = graph.node("Relu", x)
    graph.output(x)
    return graph.model()


@limit("--max-operators", 100)
def operators(server, flag):
    assert_only_larger_is_invalid(server, flag, chain, 100, 10_000)


@limit("--max-tensors", 100)
def tensors(server, flag):
    assert_only_larger_is_invalid(server, flag, chain, 99, 10_000)


@limit("--max-rank", 6)
def rank(server, flag):
    def build(axes):
        graph = Graph()
        graph.output(graph.node("Relu", graph.input("float32", [1] * axes)))
        return graph.model()

    assert_only_larger_is_invalid(server, flag, build, 6, 100_000)


@limit("--max-nesting", 3)
def nesting(server, flag):
    def nest(depth, graph):
        if depth == 0:
            graph.output(graph.node("Identity", "c"))
            return graph
        then, other = nest(depth - 1, Graph(f"a{depth}_")), nest(0, Graph(f"b{depth}_"))
        graph.output(graph.node("If", "c", then_branch=then, else_branch=other))
        return graph

    def build(depth):
        graph = Graph()
        graph.input("bool", [], name="c")
        return nest(depth, graph).model()

    assert_only_larger_is_invalid(server, flag, build, 2, 25)


@limit("--max-findings", 5)
def findings(server, _):
    for faults in 5, 2000:
        report = validate(server, serving.mismatched(faults).build())
        assert (len(report.findings), report.omitted_findings) == (5, faults - 5)


@limit("--max-model-bytes", MIB)
def model_bytes(server, flag):
    assert validate(server, bytes(MIB)).size_bytes == MIB
    with refused("RESOURCE_EXHAUSTED", flag):
        server.models.Validate({"chunk": {"data": bytes(MIB)}} for _ in range(100_000))
    status, answer = server.post("/v1/validate", Content_Length=1 << 40)
    assert status == 413 and flag in answer["error"]
    assert server.stored_files() == ["FORMAT"]


@limit("--max-model-files", 4)
def model_files(server, flag):
    def send(count):
        server.models.Validate({"chunk": {"name": str(i)}} for i in range(count))

    send(4)
    with refused("RESOURCE_EXHAUSTED", flag):
        send(1_000_000)


def assert_fills_only(server, flag, under, over):
    server.upload("filling", serving.filling())
    for _ in range(2):
        answer = server.inference.ModelInfer(serving.filling_request(under))
        assert len(answer.raw_output_contents[0]) == under
        with refused("RESOURCE_EXHAUSTED", flag):
            server.inference.ModelInfer(serving.filling_request(over))


@limit("--max-memory-bytes", MIB)
def memory(server, flag):
    assert_fills_only(server, flag, MIB - 4096, 2000 * MIB)
    graph = Graph()
    graph.output(graph.node("ConstantOfShape", graph.constant([1 << 15, 1 << 15])))
    assert flag in validate(server, graph.model()).backends[0].reasons[0]


@limit("--max-worker-bytes", 64 * MIB)
def worker_memory(server, flag):
    assert_fills_only(server, flag, 3 * MIB, 900 * MIB)


@limit("--max-pending-bytes", 2 * MIB)
def pending(server, flag):
    assert_fills_only(server, flag, 2 * MIB - 4096, 500 * MIB)
    with refused("RESOURCE_EXHAUSTED", flag):
        server.inference.ModelInfer({"raw_input_contents": [bytes(100 * MIB)]})
    status, answer = server.post("/v2/models/filling/infer", Content_Length=1 << 30)
    assert status == 429 and flag in answer["error"]


@limit("--max-run-seconds", 1)
def run_time(server, flag):
    server.upload("countdown", serving.countdown())
    server.inference.ModelInfer(serving.countdown_request(1))
    with refused("DEADLINE_EXCEEDED", flag):
        server.inference.ModelInfer(serving.countdown_request(0))


@limit("--max-request-bytes", 24)
def request_bytes(server, flag):
    server.upload("affine", serving.affine())
    serving.assert_affine_answers(server)
    with refused("RESOURCE_EXHAUSTED", flag):
        server.inference.ModelInfer(serving.affine_request(x=np.zeros((MIB, 3), np.float32)))
    status, answer = server.post("/v2/models/affine/infer", Content_Length=1 << 40)
    assert status == 413 and flag in answer["error"]


@contextlib.contextmanager
def endless_runs(server, count):
    server.upload("countdown", serving.countdown())
    calls = [server.inference.ModelInfer.future(serving.countdown_request(0)) for _ in range(count)]
    try:
        yield calls
    finally:
        for call in calls:
            call.cancel()


@limit("--max-queued-requests", 3)
def queue(server, flag):
    with endless_runs(server, 200 + os.cpu_count()) as calls:
        wait_until(
            lambda: sum(not c.done() for c in calls) == server.metric("assay_running_requests") + 3
        )
        assert all(flag in call.details() for call in calls if call.done())


@limit("--max-workers", 1)
def workers(server, flag):
    server.upload("affine", serving.affine())
    serving.assert_affine_answers(server)
    with endless_runs(server, 1):
        wait_until(lambda: len(server.events("worker_started")) == 2)
        with refused("RESOURCE_EXHAUSTED", flag):
            serving.assert_affine_answers(server)


@contextlib.contextmanager
def stalled_uploads(server, count):
    resume = threading.Event()

    def stream():
        yield from chunks(serving.affine())
        resume.wait()

    try:
        yield [server.models.Validate.future(stream()) for _ in range(count)]
    finally:
        resume.set()


def connect(address):
    return socket.create_connection(tuple(address.split(":")), timeout=PATIENCE)


@limit("--max-upload-seconds", 1)
def upload_time(server, flag):
    assert validate(server, serving.rows()).valid
    with stalled_uploads(server, 1) as [call], connect(server.http) as slow:
        slow.sendall(b"POST /v1/validate HTTP/1.1\r\nContent-Length: 9\r\n\r\n")
        assert flag.encode() in slow.recv(4096)
        # gRPC can end a call that waits to read only by cancelling it.
        assert call.code().name == "CANCELLED"
    wait_until(
        lambda: [flag in line["error"] for line in server.events("call_failed")] == [True] * 2
    )


@limit("--max-concurrent-uploads", 3)
def uploads(server, flag):
    with stalled_uploads(server, 30) as calls:
        wait_until(lambda: sum(call.done() for call in calls) == 27)
    assert sum(call.code().name == "OK" for call in calls) == 3
    assert sum(flag in call.details() for call in calls) == 27


@limit("--max-store-bytes", 100_000)
def store(server, flag):
    model = serving.weighted(24_900).SerializeToString()
    # The same bytes take no more room.
    for name in "ab":
        server.upload(name, model)
    for other in serving.weighted(100), serving.weighted(MIB):
        with refused("RESOURCE_EXHAUSTED", flag):
            server.upload("c", other.SerializeToString())
    for name in "ab":
        server.models.DeleteModel({"name": name})
    server.upload("c", serving.weighted(24_900, seed=1).SerializeToString())


@limit("--max-connections", 8)
def connections(server, flag):
    for address in server.http, server.grpc:
        with contextlib.ExitStack() as stack:
            held = [stack.enter_context(connect(address)) for _ in range(200)]
            assert all(flag.encode() in extra.recv(4096) for extra in held[8:])
            if address == server.http:
                held[7].sendall(b"GET /v2 HTTP/1.1\r\n\r\n")
                assert held[7].recv(4096).startswith(b"HTTP/1.1 200")
    wait_until(lambda: server.get("/v2")[0] == 200)
    wait_until(lambda: server.connect() or server.models.ListModels.future({}).code().name == "OK")


@limit("--max-json-depth", 8)
def json_depth(server, flag):
    def send(depth, member):
        nested = "[" * (depth - 1) + "]" * (depth - 1)
        return server.post("/v2/models/absent/infer", f'{{"{member}": {nested}}}')

    for member in "data", "other":
        assert send(8, member)[0] == 404
        assert flag in send(9, member)[1]["error"] and flag in send(MIB, member)[1]["error"]
    assert "values" in server.post("/v2/models/absent/infer", {"x": [0] * (4 * MIB)})[1]["error"]


@limit("--max-decompressed-bytes", MIB)
def decompressed(server, flag):
    def send(body):
        return server.post("/v1/validate", body, Content_Encoding="gzip")[1]

    assert int(send(gzip.compress(bytes(MIB)))["sizeBytes"]) == MIB
    assert flag in send(gzip.compress(bytes(10 * MIB)) * 1000)["error"]
    server.connect(compression=grpc.Compression.Gzip)
    with refused("RESOURCE_EXHAUSTED", flag):
        server.inference.ModelInfer({"raw_input_contents": [bytes(200 * MIB)]})


@limit("--max-loaded-bytes", 12 * MIB)
def loaded(server, flag):
    def largest(count):
        model = serving.weighted(count)
        model.graph.node.append(onnx.helper.make_node("ReduceMax", ["y"], ["z"]))
        model.graph.output[0].name = "z"
        return model.SerializeToString()

    for name in "ab":
        server.upload(name, largest(2 * MIB))
        server.inference.ModelInfer(serving.weighted_request(name))
    assert server.metric("assay_model_cache_evictions_total") == 1 == len(server.workers())
    server.upload("c", largest(10 * MIB))
    with refused("RESOURCE_EXHAUSTED", flag):
        server.inference.ModelInfer(serving.weighted_request("c"))


@limit("--max-worker-deaths", 2)
def deaths(server, flag):
    def kill_worker(number):
        started = wait_until(lambda: server.events("worker_started")[number:])
        os.kill(started[0]["pid"], 9)

    with endless_runs(server, 1) as [call]:
        kill_worker(0)
        wait_until(lambda: server.events("worker_started")[1:])
        assert server.inference.ModelReady({"name": "countdown"}).ready
        kill_worker(1)
        assert call.code().name == "INTERNAL"
    with refused("FAILED_PRECONDITION", flag, "signal 9"):
        server.inference.ModelInfer(serving.countdown_request(1))
    assert "quarantine" in json.loads(server.get("/v2/models/countdown/ready")[1])["error"]
    server.inference.RepositoryModelLoad({"model_name": "countdown"})
    server.inference.ModelInfer(serving.countdown_request(1))


@limit("--max-batch-rows", 4)
def batch_rows(server, _):
    server.upload("affine", serving.affine())
    calls = [server.inference.ModelInfer.future(serving.affine_request()) for _ in range(200)]
    assert {call.result().raw_output_contents[1] for call in calls} == {(2 * serving.X).tobytes()}
    assert server.metric("assay_batch_rows_bucket", le=4) == server.metric("assay_batch_rows_count")


def step(server, identifier, **place):
    tensor = {"name": ""}
    parameters = serving.sequence(identifier, **place)
    server.inference.ModelInfer(
        serving.affine_request("total", np.float32([1, 1]), tensor, parameters=parameters)
    )


@limit("--max-sequences", 3)
def sequences(server, flag):
    server.upload("total", models.accumulating())
    for identifier in range(1, 100):
        with refused("RESOURCE_EXHAUSTED", flag) if identifier > 3 else contextlib.nullcontext():
            step(server, identifier, start=True)
    step(server, 1, end=True)
    step(server, 4, start=True)


@limit("--max-sequence-idle-seconds", 2)
def idle_sequence(server, flag):
    server.upload("total", models.accumulating())
    step(server, 1, start=True)
    step(server, 1)
    wait_until(lambda: server.metric("assay_open_sequences") == 0)
    with refused("INVALID_ARGUMENT", flag):
        step(server, 1)


@limit("--max-shared-regions", 3, "--allow-shared-memory")
def regions(server, flag):
    with contextlib.closing(shared_memory.SharedMemory(create=True, size=8)) as memory:
        for i in range(100):
            with refused("RESOURCE_EXHAUSTED", flag) if i >= 3 else contextlib.nullcontext():
                server.inference.SystemSharedMemoryRegister(
                    {"name": str(i), "key": memory.name, "byte_size": 8}
                )
        memory.unlink()
