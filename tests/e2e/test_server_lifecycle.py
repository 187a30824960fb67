"""Starting, health, reflection, logs and stopping."""

import json
import signal
import threading

import pytest

from tests.e2e import serving
from tests.e2e.serving import countdown_request, refused
from tests.support.assay_cli import assay
from tests.support.server import Server, chunks, wait_until

SERVICES = ["assay.v1.ModelService", "inference.GRPCInferenceService"]
# HealthCheckResponse, encoded.
SERVING, NOT_SERVING = b"\x08\x01", b"\x08\x02"


@pytest.fixture
def server(tmp_path):
    with Server(tmp_path / "store") as server:
        yield server


def string_field(number, text):
    """An encoded message with this one short field."""
    return bytes([number << 3 | 2, len(text)]) + text.encode()


def health(server, service=""):
    return server.channel.unary_unary("/grpc.health.v1.Health/Check")(string_field(1, service))


def serve(store, **addresses):
    addresses = dict.fromkeys(("grpc", "http", "metrics"), "127.0.0.1:0") | addresses
    flags = [f"--{name}={address}" for name, address in addresses.items()]
    return assay("serve", "--store", store, *flags, timeout=60)


def test_health(server):
    assert [health(server, service) for service in ["", *SERVICES]] == [SERVING] * 3
    with refused("NOT_FOUND"):
        health(server, "absent")


def test_reflection(server):
    list_services, file_containing_symbol = 7, 4
    requests = [string_field(list_services, "*")]
    requests += [string_field(file_containing_symbol, service) for service in SERVICES]
    call = server.channel.stream_stream(
        "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo"
    )
    services, ours, inference = call(iter(requests))
    assert all(service.encode() in services for service in SERVICES)
    assert b"UploadRequest" in ours
    assert b"ModelInferRequest" in inference


@pytest.mark.parametrize("flag", ["grpc", "http", "metrics"])
def test_a_busy_port_is_an_error(server, tmp_path, flag):
    address = getattr(server, flag)
    result = serve(tmp_path / "other", **{flag: address})
    assert result.returncode == 2
    assert f"cannot listen on {address} (--{flag})" in result.stderr


def test_other_reasons_not_to_start(server, tmp_path):
    for store, addresses, cause in [
        (server.store, {}, "another server"),
        (server.store / "FORMAT", {}, "FORMAT"),
        (tmp_path / "other", {"http": "8000"}, "--http takes HOST:PORT"),
    ]:
        result = serve(store, **addresses)
        assert result.returncode == 2
        assert cause in result.stderr


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_stops_cleanly_and_logs_only_json(server, stop):
    server.upload("affine", serving.affine())
    serving.assert_affine_answers(server)
    with refused("INVALID_ARGUMENT"):
        server.upload('"\n\x1b[2J', b"")
    server.process.send_signal(stop)
    assert server.wait() == 0
    assert [json.loads(line)["event"] for line in server.lines] == [
        "serving",
        "model_stored",
        "worker_started",
        "call_failed",
        "stopping",
        "worker_released",
        "stopped",
    ]


def test_readiness_drops_first_and_accepted_work_finishes(server):
    resume = threading.Event()

    def stream():
        yield from [{"name": "affine"}, *chunks(serving.affine())]
        resume.wait()

    upload = server.models.Upload.future(stream())
    try:
        wait_until(lambda: server.stored_files() != ["FORMAT"])
        server.process.terminate()
        wait_until(lambda: server.events("stopping"))
        assert health(server) == NOT_SERVING
        assert not server.inference.ServerReady({}).ready
        assert server.get("/v2/health/ready")[0] == 400
        assert server.get("/v2/health/live")[0] == 200
        with refused("UNAVAILABLE", "stopping"):
            server.models.ListModels({})
    finally:
        resume.set()
    assert upload.result().model.version == 1
    assert server.wait() == 0


def test_an_endless_run_does_not_prevent_a_stop(tmp_path):
    server = Server(tmp_path, "--drain-seconds=1")
    server.upload("countdown", serving.countdown())
    call = server.inference.ModelInfer.future(countdown_request(0))
    wait_until(lambda: server.events("worker_started"))
    server.process.terminate()
    assert server.wait() == 0
    assert call.code().name in ("CANCELLED", "UNAVAILABLE")
