"""Workers, queues and deadlines, seen from outside."""

import os
import signal
from pathlib import Path

import pytest

from tests.e2e import serving
from tests.e2e.serving import assert_affine_answers, countdown_request, refused
from tests.support.needs import require_opencl
from tests.support.server import Server, wait_until


def start(store, *flags, **options):
    server = Server(store, *flags, **options)
    try:
        server.upload("affine", serving.affine())
        server.upload("countdown", serving.countdown())
    except BaseException:
        server.process.kill()
        raise
    return server


@pytest.fixture
def server(tmp_path):
    with start(tmp_path) as server:
        yield server


def first_worker(server):
    return wait_until(lambda: server.events("worker_started"))[0]["pid"]


def running(server):
    return server.metric("assay_running_requests", queue="cpu")


def queued(server):
    return server.metric("assay_queued_requests", queue="cpu")


def start_endless_run(server):
    """Returns once it runs or waits."""
    before = running(server) + queued(server)
    call = server.inference.ModelInfer.future(countdown_request(0))
    wait_until(lambda: running(server) + queued(server) > before)
    return call


def assert_countdown_ends(server):
    assert server.inference.ModelInfer(countdown_request(5)).raw_output_contents == [bytes(4)]


def test_a_killed_worker_is_replaced(server):
    assert_affine_answers(server)
    os.kill(first_worker(server), signal.SIGKILL)
    assert_affine_answers(server)
    [death] = wait_until(lambda: server.events("worker_died"))
    assert (death["model"], death["cause"]) == ("affine/1", "signal 9 (Killed)")
    assert server.metric("assay_worker_events_total", event="died") == 1


def test_a_deadline_stops_an_endless_loop_and_spares_the_worker(server):
    assert_countdown_ends(server)
    with refused("DEADLINE_EXCEEDED"):
        server.inference.ModelInfer(countdown_request(0), timeout=0.3)
    wait_until(lambda: running(server) == 0)
    assert_countdown_ends(server)
    assert len(server.events("worker_started")) == 1


def test_the_time_limit_stops_a_run_that_has_no_deadline(tmp_path):
    with start(tmp_path):
        pass
    with (
        Server(tmp_path, "--max-run-seconds=1") as server,
        refused("DEADLINE_EXCEEDED", "--max-run-seconds"),
    ):
        server.inference.ModelInfer(countdown_request(0))


def test_other_models_answer_beside_an_endless_loop(server):
    calls = []
    while not queued(server):
        calls.append(start_endless_run(server))
    assert_affine_answers(server)
    assert all(call.cancel() for call in calls)
    wait_until(lambda: running(server) == 0)


def test_a_frozen_worker_is_killed(server):
    assert_countdown_ends(server)
    os.kill(first_worker(server), signal.SIGSTOP)
    with refused("DEADLINE_EXCEEDED"):
        server.inference.ModelInfer(countdown_request(0), timeout=1)
    wait_until(lambda: server.events("worker_stuck"))
    assert_countdown_ends(server)


def test_a_full_queue_refuses_and_a_cancelled_request_leaves_it(tmp_path):
    with start(tmp_path, "--max-queued-requests=1") as server:
        calls = []
        while not queued(server):
            calls.append(start_endless_run(server))
        with refused("RESOURCE_EXHAUSTED", "--max-queued-requests"):
            assert_countdown_ends(server)

        calls.pop().cancel()
        wait_until(lambda: queued(server) == 0)
        assert running(server) == len(calls)
        for call in calls:
            call.cancel()
        assert_affine_answers(server)


def test_idle_workers_make_room(tmp_path):
    with start(tmp_path, "--max-workers=1") as server:
        assert_affine_answers(server)
        assert_countdown_ends(server)
        assert not Path(f"/proc/{first_worker(server)}").exists()
        assert server.metric("assay_loaded_workers") == 1


def test_deleting_a_model_ends_its_worker(server):
    assert_affine_answers(server)
    server.models.DeleteModel({"name": "affine"})
    assert not Path(f"/proc/{first_worker(server)}").exists()
    with refused("NOT_FOUND"):
        assert_affine_answers(server)


def test_a_busy_worker_dies_with_the_server(server):
    assert_countdown_ends(server)
    call = start_endless_run(server)
    server.process.kill()
    assert server.wait() == -signal.SIGKILL
    assert call.code().name == "UNAVAILABLE"


def test_without_an_opencl_platform_the_cpu_serves(server):
    assert [device.id for device in server.models.ListDevices({}).devices] == ["cpu"]
    assert assert_affine_answers(server).parameters["backend"].string_param == "cpu"


def test_only_workers_map_models_and_drivers(tmp_path):
    require_opencl()
    with start(tmp_path, opencl=True) as server:
        assert "opencl:0" in [device.id for device in server.models.ListDevices({}).devices]
        assert_affine_answers(server, parameters={"backend": {"string_param": "opencl"}})

        in_worker = Path(f"/proc/{first_worker(server)}/maps").read_text()
        in_server = Path(f"/proc/{server.process.pid}/maps").read_text()
        for mapped in ("blobs/sha256", "libpocl"):
            assert mapped in in_worker
            assert mapped not in in_server


def test_a_driver_that_crashes_as_it_loads_fails_no_validation(tmp_path):
    require_opencl()
    # PoCL aborts if it finds no memory under /sys.
    with Server(tmp_path / "store", opencl=True, env={"HWLOC_FSROOT": str(tmp_path)}) as server:
        if not server.events("device_discovery_failed"):
            pytest.skip("this driver does not crash")
        assert not server.upload("affine", serving.affine()).report.backends[2].runnable
        assert_affine_answers(server)
