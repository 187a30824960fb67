"""The pool on two OpenCL devices, which fail, fill up and return."""

import contextlib
import json

import numpy as np
import pytest

from tests.e2e.serving import refused
from tests.support.faulty_devices import FaultyDevices
from tests.support.rule_cases import covers
from tests.support.server import Server, chunks, wait_until
from tests.support.tflite_builder import Model, options

DEPTH = 256
X = np.ones((1, DEPTH), np.float32)


def layer(units=64):
    """Sums each row of its input, `units` times. Its weights take `units` KiB."""
    model = Model()
    graph = model.main
    x = graph.input("float32", [1, DEPTH], name="x")
    weights = graph.constant(np.ones((units, DEPTH), np.float32))
    y = graph.output("float32", [1, units], name="y")
    graph.op("FULLY_CONNECTED", [x, weights, -1], [y], options("FullyConnected"))
    return model


def request(name="layer"):
    return {
        "model_name": name,
        "parameters": {"backend": {"string_param": "opencl"}},
        "inputs": [{"name": "x", "datatype": "FP32", "shape": X.shape}],
        "raw_input_contents": [X.tobytes()],
    }


def backend_of(response):
    assert set(np.frombuffer(response.raw_output_contents[0], np.float32)) == {DEPTH}
    return response.parameters["backend"].string_param


def infer(server, name="layer"):
    return backend_of(server.inference.ModelInfer(request(name)))


def loads(server):
    return [event["device"] for event in server.events("worker_started")]


def in_service(server):
    return [server.metric("assay_device_in_service", device=f"opencl:{i}") for i in range(2)]


def running(server):
    return [server.metric("assay_running_requests", queue=f"opencl:{i}") for i in range(2)]


@pytest.fixture
def devices(tmp_path):
    return FaultyDevices(tmp_path)


@contextlib.contextmanager
def serving(devices):
    store, flag = devices.folder.parent / "store", f"--sandbox-allow={devices.folder}"
    with Server(store, flag, opencl=True, env=devices.env) as server:
        server.upload("layer", layer())
        yield server


@pytest.fixture
def server(devices):
    with serving(devices) as server:
        yield server


def test_devices_give_their_capabilities_in_process_and_on_a_server(devices, server):
    local, remote = devices.listed(), devices.listed("--server", server.grpc)
    assert list(local) == list(remote) == ["cpu", "opencl:0", "opencl:1"]
    can = local["opencl:1"]["capabilities"]
    assert can["version"].startswith("OpenCL ") and "cl_khr_fp64" in can["extensions"]
    assert 0 < int(can["maxAllocationBytes"]) <= int(local["opencl:1"]["memoryBytes"])
    for key in ("version", "extensions", "maxGroupSize", "localMemoryBytes"):
        assert remote["opencl:1"]["capabilities"][key] == can[key]
    assert not any(device["problem"] for device in local.values())
    assert "cl_khr_fp64" in devices.assay("devices").stdout


@covers("device/performance", "device/extension")
@pytest.mark.parametrize(
    ("fault", "says"),
    [("idle", "device/performance: it states 0 compute"), ("garbled", "device/extension: ")],
)
def test_a_device_whose_answers_fail_the_checks_is_listed_and_not_used(devices, fault, says):
    devices.set(0, fault)
    assert says in devices.listed()["opencl:0"]["problem"]
    assert says in devices.assay("devices").stdout
    with serving(devices) as server:
        assert infer(server) == "opencl"
        assert wait_until(lambda: loads(server)) == ["opencl:1"]
        assert in_service(server) == [0, 1]
        assert says in server.events("device_rejected")[0]["error"]
    devices.set(1, fault)
    with serving(devices) as server, refused("FAILED_PRECONDITION", says):
        infer(server)


def test_work_goes_to_the_least_loaded_device(devices, server):
    assert [infer(server) for _ in range(3)] == ["opencl"] * 3
    assert server.metric("assay_loaded_workers") == 1
    devices.set(0, "hold")
    devices.set(1, "hold")
    calls = []
    for count in range(1, 7):
        calls.append(server.inference.ModelInfer.future(request()))
        wait_until(lambda count=count: sum(running(server)) == count)
        assert sorted(running(server)) == [count // 2, count - count // 2]
    devices.set(0, "")
    devices.set(1, "")
    assert [backend_of(call.result()) for call in calls] == ["opencl"] * 6


@pytest.mark.parametrize("fault", ["error", "crash", "full"])
def test_failing_devices_leave_service_and_return(devices, server, fault):
    devices.set(0, fault)
    devices.set(1, fault)
    assert infer(server) == "cpu"
    assert in_service(server) == [0, 0]
    assert "out of service" in devices.listed("--server", server.grpc)["opencl:0"]["problem"]
    assert infer(server) == "cpu"
    devices.set(1, "")
    assert wait_until(lambda: server.events("device_restored"))[0]["device"] == "opencl:1"
    assert in_service(server) == [0, 1]
    assert infer(server) == "opencl"
    assert len(server.events("device_failed")) == 2


def test_another_device_takes_over_a_loaded_model(devices, server):
    assert infer(server) == "opencl"
    [first] = wait_until(lambda: loads(server))
    devices.set(first[-1], "error")
    assert infer(server) == "opencl"
    [failure] = wait_until(lambda: server.events("device_failed"))
    assert failure["device"] == first and "CL_OUT_OF_RESOURCES" in failure["error"]
    assert server.metric("assay_device_memory_used_bytes", device=first) == 0


def test_one_error_costs_a_worker_and_not_the_device(devices, server):
    assert infer(server) == "opencl"
    [first] = wait_until(lambda: loads(server))
    devices.set(first[-1], "once")
    assert infer(server) == "opencl"
    assert wait_until(lambda: loads(server)[1:]) == [first]
    assert in_service(server) == [1, 1]


def test_a_device_that_hangs_is_probed_after_the_deadline(devices, server):
    assert infer(server) == "opencl"
    [first] = wait_until(lambda: loads(server))
    devices.set(first[-1], "hold")
    with refused("DEADLINE_EXCEEDED"):
        server.inference.ModelInfer(request(), timeout=1)
    wait_until(lambda: server.events("worker_stuck"))
    devices.set(first[-1], "error")
    assert wait_until(lambda: server.events("device_failed"))[0]["device"] == first


def test_models_spread_over_the_devices_and_the_longest_idle_makes_room(devices):
    devices.set(0, "small")
    devices.set(1, "small")
    with serving(devices) as server:
        for name in "abc":
            server.upload(name, layer(units=600))
            assert infer(server, name) == "opencl"
        assert [e["model"] for e in wait_until(lambda: server.events("worker_released"))] == ["a/1"]
        for device in server.models.ListDevices({}).devices[1:]:
            assert 600 << 10 <= device.used_memory_bytes <= device.memory_bytes == 1 << 20


@covers("trial/divergence")
def test_a_trial_names_the_device_and_the_operator_that_are_wrong(devices, tmp_path):
    path = tmp_path / "layer.tflite"
    path.write_bytes(layer().build())
    devices.set(1, "skip")
    result = devices.assay("validate", path, "--trial", "--format", "json")
    report = json.loads(result.stdout)
    assert result.returncode == 1 and report["valid"]
    assert [t["outcome"] for t in report["trials"]] == ["RAN", "AGREES", "AGREES", "DIVERGES"]
    [finding] = [f for f in report["findings"] if f["rule"] == "trial/divergence"]
    assert "on opencl:1" in finding["message"]
    assert finding["location"]["operatorType"] == "FULLY_CONNECTED"


def test_a_driver_that_crashes_in_a_trial_fails_only_its_own_part(devices, server):
    devices.set(0, "crash")
    report = server.models.Validate(iter([{"options": {"trial": {}}}, *chunks(layer())])).report
    outcomes = [trial.Outcome.Name(trial.outcome) for trial in report.trials]
    assert report.valid and outcomes == ["RAN", "AGREES", "FAILED", "AGREES"]
    assert "signal 9" in report.trials[2].message
    assert server.metric("assay_trials_total", backend="opencl", outcome="failed") == 1
    assert wait_until(lambda: server.events("device_failed"))[0]["device"] == "opencl:0"
