"""Triton's own Python clients, unmodified, over gRPC and HTTP."""

import os
import queue
import types

import numpy as np
import pytest
import tritonclient.grpc
import tritonclient.http
from tritonclient.utils import InferenceServerException, np_to_triton_dtype, shared_memory

from tests.e2e import serving
from tests.e2e.serving import X
from tests.support.onnx_builder import single_node
from tests.support.rule_cases import covers
from tests.support.server import PATIENCE, Server
from tests.validator import models


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("store"), "--allow-shared-memory") as server:
        server.upload("affine", serving.affine())
        server.upload("total", models.accumulating())
        yield server


@pytest.fixture(params=["grpc", "http"])
def triton(request, server):
    """`client`, its `module`, and `json`: the keywords that make it answer with dicts."""
    module = getattr(tritonclient, request.param)
    with module.InferenceServerClient(getattr(server, request.param)) as client:
        json = {"as_json": True} if request.param == "grpc" else {}
        yield types.SimpleNamespace(module=module, client=client, json=json)


def tensor(module, array=X, name="x", **how):
    described = module.InferInput(name, array.shape, np_to_triton_dtype(array.dtype))
    return described.set_data_from_numpy(array, **how)


def test_health_and_metadata(triton):
    client = triton.client
    assert client.is_server_live() and client.is_server_ready()
    assert client.is_model_ready("affine", "1") and not client.is_model_ready("absent")
    assert "statistics" in client.get_server_metadata(**triton.json)["extensions"]
    [x] = client.get_model_metadata("affine", **triton.json)["inputs"]
    assert (x["name"], x["datatype"], list(map(int, x["shape"]))) == ("x", "FP32", [-1, 3])
    with pytest.raises(InferenceServerException, match="absent"):
        client.get_model_metadata("absent")


def test_the_configuration_comes_from_the_model(triton):
    def config(name):
        answer = triton.client.get_model_config(name, **triton.json)
        return answer.get("config", answer)

    affine, total = config("affine"), config("total")
    assert affine["max_batch_size"] == 64 and "dynamic_batching" in affine
    assert affine["input"][0]["data_type"] == "TYPE_FP32"
    assert list(map(int, affine["output"][1]["dims"])) == [3]
    assert not total.get("max_batch_size") and "sequence_batching" in total


def test_inference_and_its_statistics(triton, server):
    name = f"counted-{triton.module.__name__}"
    server.upload(name, serving.affine(5))
    wanted = [triton.module.InferRequestedOutput("sum")]
    result = triton.client.infer(name, [tensor(triton.module)], outputs=wanted, request_id="r")
    np.testing.assert_array_equal(result.as_numpy("sum"), X + 5)
    assert result.as_numpy("product") is None
    with pytest.raises(InferenceServerException, match="request/dimensions"):
        triton.client.infer(name, [tensor(triton.module, X.T.copy())])

    [counts] = triton.client.get_inference_statistics(name, **triton.json)["model_stats"]
    assert (int(counts["inference_count"]), int(counts["execution_count"])) == (2, 1)
    stages = counts["inference_stats"]
    assert [int(stages[key]["count"]) for key in ("success", "fail", "queue")] == [1, 1, 1]
    assert server.metric("nv_inference_count", model=name, version=1) == 2
    assert server.metric("nv_inference_request_failure", model=name, reason="OTHER") == 1
    assert server.metric("assay_inference_stage_duration_seconds_count", model=name) == 5


@pytest.mark.parametrize("algorithm", ["gzip", "deflate"])
def test_compression(triton, algorithm):
    x = np.arange(300_000, dtype=np.float32).reshape(-1, 3)
    names = ["request_compression_algorithm", "response_compression_algorithm"]
    how = dict.fromkeys(["compression_algorithm"] if triton.json else names, algorithm)
    result = triton.client.infer("affine", [tensor(triton.module, x)], **how)
    np.testing.assert_array_equal(result.as_numpy("product"), 2 * x)


@pytest.mark.parametrize("binary", [True, False])
@pytest.mark.parametrize(
    "values",
    [
        np.array([True, False]),
        np.int8([-128, 127]),
        np.uint64([0, 2**64 - 1]),
        np.int64([-(2**63), 2**53 + 1]),
        np.float32([np.nan, -np.inf, 1e-45, 0.1, -0.0]),
        np.float64([1e308, 0.1]),
        np.array(['a"\\\n', "é", ""], object),
    ],
    ids=lambda values: values.dtype.name,
)
def test_values_cross_http_exactly(server, values, binary):
    model, _ = single_node("Identity", values)
    name, module = f"same-{values.dtype.name}-{binary}", tritonclient.http
    server.upload(name, model.SerializeToString())
    x, y = model.graph.input[0].name, model.graph.output[0].name
    with module.InferenceServerClient(server.http) as client:
        inputs = [tensor(module, values, x, binary_data=binary)]
        outputs = [module.InferRequestedOutput(y, binary_data=binary)]
        got = client.infer(name, inputs, outputs=outputs).as_numpy(y)
    if values.dtype == object:
        assert [text.decode() if binary else text for text in got] == list(values)
    else:
        assert got.tobytes() == values.tobytes()


def test_index_load_and_unload(triton):
    client, name = triton.client, f"sent-{triton.module.__name__}"

    def state():
        index = client.get_model_repository_index(**triton.json)
        [entry] = [e for e in (index["models"] if triton.json else index) if e["name"] == name]
        return entry["state"], entry.get("reason", "")

    client.load_model(name, config="{}", files={"file:1/model.onnx": serving.rows(width=3)})
    assert state() == ("READY", "")
    client.unload_model(name)
    assert state()[0] == "UNAVAILABLE" and "unloaded" in state()[1]
    with pytest.raises(InferenceServerException, match="unloaded"):
        client.infer(name, [tensor(triton.module)])
    client.load_model(name)
    np.testing.assert_array_equal(client.infer(name, [tensor(triton.module)]).as_numpy("y"), X)
    with pytest.raises(InferenceServerException, match="invalid"):
        client.load_model(name, config="{}", files={"file:1/model.onnx": b"junk"})


def total_ports(server):
    metadata = server.inference.ModelMetadata({"name": "total"})
    return metadata.inputs[0].name, metadata.outputs[0].name


def test_a_sequence_carries_state_and_nothing_else_does(triton, server):
    x, y = total_ports(server)

    def add(value, **place):
        inputs = [tensor(triton.module, np.float32([value, value]), x)]
        return triton.client.infer("total", inputs, **place).as_numpy(y).tolist()

    assert add(10, sequence_id=7, sequence_start=True) == [11, 12]
    assert add(5, sequence_id="other", sequence_start=True) == [6, 7]
    assert add(1) == add(1) == [2, 3]
    assert add(10, sequence_id=7, sequence_end=True) == [21, 22]
    assert add(5, sequence_id="other", sequence_end=True) == [11, 12]
    with pytest.raises(InferenceServerException, match="not open"):
        add(1, sequence_id=7)


def test_a_stream_answers_in_order_and_outlives_a_bad_request(server):
    module, answers = tritonclient.grpc, queue.Queue()
    x, y = total_ports(server)
    with module.InferenceServerClient(server.grpc) as client:
        client.start_stream(lambda result, error: answers.put(error or result))
        for step in range(40):
            place = {"sequence_id": 9, "sequence_start": step == 0, "sequence_end": step == 39}
            client.async_stream_infer("total", [tensor(module, np.float32([1, 1]), x)], **place)
            client.async_stream_infer("absent", [tensor(module)])
            client.async_stream_infer("affine", [tensor(module, X + step)], request_id=str(step))
        for step in range(40):
            total, error, affine = (answers.get(timeout=PATIENCE) for _ in range(3))
            assert total.as_numpy(y).tolist() == [step + 2, step + 3]
            assert "absent" in error.message()
            assert affine.get_response().id == str(step)
            np.testing.assert_array_equal(affine.as_numpy("sum"), X + step + 1)


def test_a_stream_can_end_with_a_status(server):
    requests = iter([serving.affine_request(), serving.affine_request("absent")] * 2)
    answers = server.inference.ModelStreamInfer(requests, metadata=[("triton_grpc_error", "true")])
    assert next(answers).infer_response.model_name == "affine"
    with serving.refused("NOT_FOUND", "absent"):
        next(answers)


@pytest.fixture
def region(triton):
    """96 bytes that start with X, registered as "all", and from byte 24 on as "rest"."""
    key = f"/assay-test-{os.getpid()}"
    handle = shared_memory.create_shared_memory_region("all", key, 96)
    shared_memory.set_shared_memory_region(handle, [X])
    triton.client.register_system_shared_memory("all", key, 96)
    triton.client.register_system_shared_memory("rest", key, 72, offset=24)
    yield types.SimpleNamespace(handle=handle, key=key)
    triton.client.unregister_system_shared_memory()
    shared_memory.destroy_shared_memory_region(handle)


def infer_shared(triton, source=("all", 24), target=("rest", 24)):
    x = triton.module.InferInput("x", X.shape, "FP32")
    x.set_shared_memory(*source)
    total, product = (triton.module.InferRequestedOutput(name) for name in ("sum", "product"))
    total.set_shared_memory(*target)
    return triton.client.infer("affine", [x], outputs=[total, product])


def test_shared_memory(triton, region):
    result = infer_shared(triton, target=("rest", 48, 24))
    np.testing.assert_array_equal(result.as_numpy("product"), 2 * X)
    written = shared_memory.get_contents_as_numpy(region.handle, np.float32, X.shape, 48).copy()
    np.testing.assert_array_equal(written, X + 1)
    status = triton.client.get_system_shared_memory_status("rest", **triton.json)
    assert int((status["regions"]["rest"] if triton.json else status[0])["offset"]) == 24


@covers("request/pool", "request/range", "request/overlap")
def test_shared_memory_is_checked(triton, region):
    for places, cause in [
        ({"source": ("absent", 24)}, "request/pool"),
        ({"source": ("all", 24, 80)}, "request/range"),
        ({"source": ("all", 24, 2**63 - 1)}, "request/range"),
        ({"source": ("all", 20)}, "request/length"),
        ({"target": ("rest", 23)}, "request/range"),
        ({"target": ("all", 24, 23)}, "request/overlap"),
        ({"source": ("all", 24, 30)}, "request/overlap"),
    ]:
        with pytest.raises(InferenceServerException, match=cause):
            infer_shared(triton, **places)
    register = triton.client.register_system_shared_memory
    for arguments, cause in [
        (("long", region.key, 97), "request/range"),
        (("gone", region.key + "-gone", 1), "request/pool"),
        (("path", f"/../shm{region.key}", 1), "request/pool"),
        (("all", region.key, 1), "already"),
    ]:
        with pytest.raises(InferenceServerException, match=cause):
            register(*arguments)
    os.truncate(f"/dev/shm{region.key}", 8)
    with pytest.raises(InferenceServerException, match="request/range"):
        infer_shared(triton)


def test_shared_memory_is_off_by_default(tmp_path):
    with (
        Server(tmp_path) as server,
        serving.refused("FAILED_PRECONDITION", "--allow-shared-memory"),
    ):
        server.inference.SystemSharedMemoryRegister({"name": "a", "key": "/a", "byte_size": 1})
