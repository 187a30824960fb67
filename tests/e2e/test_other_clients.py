"""perf_analyzer and KServe's client, which `scripts/install peers` provides."""

import os
import subprocess

import pytest

from tests.e2e import serving
from tests.support.assay_cli import ROOT
from tests.support.server import PATIENCE, Server
from tests.validator import models

PEERS = ROOT / "build/peers"
KSERVE_CLIENT = """
import asyncio, sys, numpy as np
from kserve import InferenceGRPCClient, InferenceRESTClient, InferInput, InferRequest, RESTConfig

async def main(grpc_address, url):
    x = np.float32([[1, 2, 3]])
    def request(binary):
        tensor = InferInput("x", list(x.shape), "FP32")
        tensor.set_data_from_numpy(x, binary_data=binary)
        return InferRequest("affine", [tensor])
    rest = InferenceRESTClient(RESTConfig(protocol="v2"))
    assert await rest.is_server_live(url) and await rest.is_server_ready(url)
    assert await rest.is_model_ready(url, "affine")
    grpc = InferenceGRPCClient(grpc_address)
    assert await grpc.is_server_live() and await grpc.is_server_ready()
    assert await grpc.is_model_ready("affine")
    for binary in (True, False):
        print((await rest.infer(url, request(binary), "affine")).outputs[0].as_numpy().tolist())
        print((await grpc.infer(request(binary))).outputs[0].as_numpy().tolist())

asyncio.run(main(*sys.argv[1:]))
"""


def run_peer(program, *words):
    if not (PEERS / program).exists():
        pytest.skip(f"there is no {program}; scripts/install peers installs it")
    cuda = ":".join(map(str, PEERS.glob("tritonclient/lib/*/*/nvidia/cuda_runtime/lib")))
    env = os.environ | {"LD_LIBRARY_PATH": cuda}
    result = subprocess.run(
        [PEERS / program, *words], env=env, capture_output=True, text=True, timeout=PATIENCE
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("store"), "--allow-shared-memory") as server:
        server.upload("affine", serving.affine())
        server.upload("total", models.accumulating())
        yield server


@pytest.mark.parametrize(
    ("protocol", "words"),
    [
        ("http", "-m affine -b 4"),
        ("grpc", "-m affine"),
        ("grpc", "-m affine --streaming"),
        ("grpc", "-m total --streaming"),
        ("http", "-m total"),
        ("grpc", "-m affine --shared-memory system"),
        ("http", "-m affine --shared-memory system"),
    ],
)
def test_perf_analyzer(server, protocol, words):
    quick = "-p 100 -s 999 --concurrency-range 1".split()  # noqa: SIM905
    address = getattr(server, protocol)
    report = run_peer(
        "tritonclient/bin/perf_analyzer", "-i", protocol, "-u", address, *quick, *words.split()
    )
    assert "Successful request count" in report and "Throughput" in report
    assert server.metric("nv_inference_request_failure") == 0


def test_kserve(server):
    printed = run_peer(
        "kserve/bin/python", "-c", KSERVE_CLIENT, server.grpc, f"http://{server.http}"
    )
    assert printed.splitlines() == ["[[2.0, 3.0, 4.0]]"] * 4
