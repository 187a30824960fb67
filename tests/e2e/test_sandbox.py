"""What code inside a real worker can and cannot do."""

import ctypes
import hashlib
import os
import signal
from pathlib import Path

import pytest

from tests.e2e import serving
from tests.support.assay_cli import ASSAY
from tests.support.needs import require_opencl
from tests.support.server import Server, wait_until

ATTEMPTS = {"socket", "unix_socket", "read", "write", "signal", "environment"}


def has_landlock():
    create_ruleset, ask_version = 444, 1
    return ctypes.CDLL(None).syscall(create_ruleset, None, 0, ask_version) > 0


def escapes(tmp_path, backend, *flags):
    """What a worker that holds a model succeeds in, and its /proc status."""
    model = serving.affine().build()
    env = {
        "LD_PRELOAD": str(ASSAY.parent / "libescape_attempts.so"),
        "ESCAPE_FILE": str(tmp_path / "store/blobs/sha256" / hashlib.sha256(model).hexdigest()),
        "AWS_SECRET_ACCESS_KEY": "made-up",
    }
    with Server(tmp_path / "store", *flags, opencl=backend == "opencl", env=env) as server:
        server.upload("affine", model)
        parameters = {"backend": {"string_param": backend}}
        answer = serving.assert_affine_answers(server, parameters=parameters)
        assert answer.parameters["backend"].string_param == backend
        [worker] = server.workers()
        os.kill(worker, signal.SIGURG)
        [outcome] = wait_until(lambda: server.events("escape"))
        serving.assert_affine_answers(server, parameters=parameters)
        status = Path(f"/proc/{worker}/status").read_text()
    return {name for name, worked in outcome.items() if worked is True}, status


@pytest.mark.parametrize("backend", ["reference", "cpu", "opencl"])
def test_a_worker_reaches_neither_the_network_nor_the_store(tmp_path, backend):
    if backend == "opencl":
        require_opencl()
        if not has_landlock():
            pytest.skip("this kernel has no Landlock")
    # The store stays hidden even inside a folder that drivers may read.
    worked, status = escapes(tmp_path, backend, f"--sandbox-allow={tmp_path}")
    assert worked == set()
    assert "NoNewPrivs:\t1" in status


def test_without_the_sandbox_the_same_attempts_succeed(tmp_path):
    assert escapes(tmp_path, "cpu", "--no-sandbox")[0] == ATTEMPTS
