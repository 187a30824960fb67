"""The commands with `--server`, which also exercise the client library."""

import hashlib
import json
import socket

import numpy as np
import pytest

from tests.client import models
from tests.client.models import FAULTY, STRIPES, VERTICAL
from tests.client.terminal import assay_on_terminal
from tests.support import assay_cli
from tests.support.assay_cli import assay
from tests.support.server import Server
from tests.support.tflite_builder import Model

JSON = ("--format", "json")
# More than one gRPC message holds.
MANY_FLOATS = 3 << 19


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("store")) as running:
        yield running


@pytest.fixture
def remote(server):
    return lambda *words: assay(*words, "--server", server.grpc)


def outcome(result):
    return result.returncode, result.stdout, result.stderr


def objects(result):
    assert result.returncode == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.mark.parametrize("form", ["text", "json"])
def test_validate_gives_the_same_result(remote, save, tmp_path, form):
    (tmp_path / "empty").touch()
    files = [STRIPES, FAULTY, tmp_path / "empty", save(models.with_weights([np.inf]))]
    words = ["validate", *files, "--target", "nnapi:2", "--check-weights", "--format", form]
    assert outcome(remote(*words)) == outcome(assay(*words))


@pytest.mark.parametrize("model", [STRIPES, FAULTY, models.difference(), "./missing.tflite"])
def test_run_gives_the_same_result(remote, save, tmp_path, model):
    path = save(model) if isinstance(model, Model) else model
    words = ["run", path, "--input", VERTICAL, "--output-dir", tmp_path]
    assert outcome(remote(*words)) == outcome(assay(*words))


def test_devices_are_the_same(remote):
    assert objects(remote("devices", *JSON)) == objects(assay("devices", *JSON))


def test_large_model_and_output(server):
    weights = np.arange(MANY_FLOATS, dtype=np.float32)
    model = models.with_weights(weights)
    (output,) = assay_cli.run(model, [np.float32([1])], "--server", server.grpc)
    np.testing.assert_array_equal(output, weights + 1)


@pytest.mark.parametrize(
    "array", [np.arange(MANY_FLOATS, dtype=np.int32), np.int32([]), np.array([b"a", b"", b"bc"])]
)
def test_input_comes_back_whole(server, array):
    model = models.passthrough("string" if array.dtype.kind == "S" else "int32", array.shape)
    (output,) = assay_cli.run(model, [array], "--server", server.grpc)
    np.testing.assert_array_equal(output, array, strict=True)


def test_life_of_a_stored_model(remote, save, tmp_path):
    def run(model):
        return remote("run", model, "--input", VERTICAL, "--output-dir", tmp_path)

    def versions():
        return [entry["version"] for entry in objects(remote("models", "list", "life", *JSON))]

    digest = "sha256:" + hashlib.sha256(STRIPES.read_bytes()).hexdigest()
    assert (
        remote("push", STRIPES, "--name", "life").stdout == f"stored life:1 (1.0 KiB, {digest})\n"
    )
    echo = save(models.passthrough("float32", [1, 8, 8, 1], "echo"))
    assert objects(remote("push", echo, "--name", "life", *JSON))[0]["model"]["version"] == "2"
    assert versions() == ["1", "2"]
    assert digest[:19] in remote("models").stdout
    assert '"echo"' in run("life").stdout
    assert "0.982" in run("life:1").stdout
    assert remote("models", "show", "life:1").stdout.startswith("life:1: valid")
    assert objects(remote("models", "show", "life", *JSON))[0]["model"]["version"] == "2"

    assert remote("models", "delete", "life:2").stdout == "deleted life:2\n"
    assert versions() == ["1"]
    assert objects(remote("models", "delete", "life", *JSON)) == [{"versions": ["1"]}]
    for result in (run("life"), remote("models", "show", "life")):
        assert result.returncode == 1 and "life" in result.stderr


def test_listing_follows_every_page(server, remote):
    model = STRIPES.read_bytes()
    uploads = 0
    while not server.models.ListModels({"name": "many"}).next_page_token:
        server.upload("many", model)
        uploads += 1
    assert len(objects(remote("models", "list", "many", *JSON))) == uploads


def test_refused_push_shows_a_long_report_and_stores_nothing(remote, save):
    model = Model()
    for _ in range(100):
        model.main.outputs.append(model.main.constant([1.0], name="long name " * 8))
        model.main.tensors[-1].shape = [2]
    result = remote("push", save(model), "--name", "refused", *JSON)
    assert result.returncode == 1
    assert len(assay_cli.findings(json.loads(result.stdout))) == 100
    assert "error[tensor/buffer-size]" in result.stderr
    assert objects(remote("models", "list", "refused", *JSON)) == []


def test_refusal_in_the_middle_of_an_upload(remote, save):
    result = remote("push", save(models.with_weights(np.zeros(MANY_FLOATS))), "--name", "../up")
    assert result.returncode == 1 and "name" in result.stderr


def test_progress_shows_only_for_a_long_upload_on_a_terminal(server, remote, save):
    large = save(models.with_weights(np.zeros(MANY_FLOATS)))
    flags = ["--name", "progress", "--server", server.grpc]
    assert "] 100%" in assay_on_terminal("push", large, *flags)
    assert "uploading" not in assay_on_terminal("push", STRIPES, *flags)
    assert assay("push", large, *flags).stderr == ""


@pytest.mark.parametrize(
    "words", [["validate", STRIPES], ["push", STRIPES, "--name", "m"], ["models"], ["devices"]]
)
def test_no_server_is_a_failure(words):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        address = "{}:{}".format(*not_listening.getsockname())
        result = assay(*words, "--server", address)
    assert result.returncode == 2
    assert f'the server at "{address}" is unavailable' in result.stderr
