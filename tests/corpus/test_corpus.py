"""Real models with reference outputs, which are kept beside the project and not in it."""

import json
import subprocess
import sys

import pytest

from tests.support.assay_cli import ASSAY, ROOT, assay
from tests.support.needs import require, require_opencl
from tests.support.server import Server

SHARED = ROOT.parent / "shared"
CORPUS = SHARED / "corpus/tflite"
ONNX_CORPUS = SHARED / "corpus/onnx"
# Convolutional networks, all of whose operators every backend has.
NETWORKS = [*CORPUS.glob("mlperf_*"), *CORPUS.glob("mobilenet_*"), CORPUS / "mnist_toco_uint8"]
OPENCL_SHARE = ["--min-share", "0.85"]
WEIGHTED_LAYERS = {"CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED"}


@pytest.fixture(autouse=True)
def corpus():
    require(CORPUS.is_dir(), "corpus in ../shared")


@pytest.fixture(params=["in process", "through a server"])
def where(request, tmp_path):
    if request.param == "in process":
        yield []
        return
    with Server(tmp_path / "store", opencl=True) as server:
        yield ["--server", server.grpc]


def check_corpus(*words):
    command = [sys.executable, SHARED / "tools/check-corpus", ASSAY, *words]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def test_reference_is_exact(where):
    check_corpus(CORPUS, "--backend", "reference", "--exact", *where)


def test_cpu(where):
    check_corpus(CORPUS, "--backend", "cpu", *where)


def test_opencl_is_exact(where):
    require_opencl()
    check_corpus(*NETWORKS, "--backend", "opencl", "--exact", "--min-share", "0.95", *where)
    check_corpus(CORPUS, "--backend", "opencl", "--exact", *OPENCL_SHARE, *where)


@pytest.mark.parametrize("backend", ["reference", "cpu", "opencl"])
def test_onnx(where, backend):
    if backend == "opencl":
        require_opencl()
    share = OPENCL_SHARE if backend == "opencl" else []
    check_corpus(ONNX_CORPUS, "--backend", backend, *share, *where)


def test_cpu_has_tuned_kernels_for_the_weighted_layers():
    assert len(NETWORKS) == 10
    for case in NETWORKS:
        report = json.loads(assay("validate", case / "model.tflite", "--format", "json").stdout)
        (cpu,) = (backend for backend in report["backends"] if backend["name"] == "cpu")
        declined = {fallback["operatorType"] for fallback in cpu.get("fallbacks", [])}
        assert not declined & WEIGHTED_LAYERS, case.name
