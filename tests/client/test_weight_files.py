"""ONNX models whose weights are in other files, in process and on a server."""

import json
import os

import numpy as np
import pytest

from tests.client.models import with_weight_files
from tests.support.assay_cli import assay
from tests.support.rule_cases import expect_finding
from tests.support.server import Server

WEIGHTS = np.array([1, 2, 4], np.float32)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("store")) as running:
        yield running


@pytest.fixture(params=["in process", "on a server"])
def where(request):
    if request.param == "in process":
        return []
    return ["--server", request.getfixturevalue("server").grpc]


def write(path, content=WEIGHTS):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(bytes(content))
    return path


def write_model(path, *locations):
    return write(path, with_weight_files(*locations).SerializeToString())


def link(path, target):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(os.path.relpath(target, path.parent))
    return path


def assert_runs(model, folder, *flags, files=1):
    np.save(folder / "x.npy", np.ones(3, np.float32))
    result = assay("run", model, "--input", folder / "x.npy", "--output-dir", folder, *flags)
    assert (result.returncode, result.stderr) == (0, "")
    np.testing.assert_array_equal(np.load(folder / "output_0.npy"), 1 + files * WEIGHTS)


def refusal(model, *flags, says):
    """What `validate` writes to standard error."""
    result = assay("validate", model, "--format", "json", *flags)
    assert result.returncode == 1, result.stderr
    report = json.loads(result.stdout)
    expect_finding(report, "onnx/external-data", says=says)
    assert int(report["sizeBytes"]) == model.stat().st_size
    return result.stderr


def test_each_named_file_goes_with_the_model_once(tmp_path, where):
    model = write_model(tmp_path / "m.onnx", "a.bin", "./a.bin", "deep/er/b ü.bin")
    for name in ("a.bin", "deep/er/b ü.bin", "unrelated.bin"):
        write(tmp_path / name)
    assert_runs(model, tmp_path, *where, files=3)
    report = json.loads(assay("validate", model, "--format", "json", *where).stdout)
    assert int(report["sizeBytes"]) == model.stat().st_size + 2 * WEIGHTS.nbytes


def test_a_file_may_have_the_name_that_the_model_is_given_by(tmp_path, where, monkeypatch):
    write_model(tmp_path / "a/m", "a/m")
    write(tmp_path / "a/a/m")
    monkeypatch.chdir(tmp_path)
    assert_runs("a/m", tmp_path, *where)


def test_bench_from_the_models_own_folder(tmp_path, monkeypatch):
    write_model(tmp_path / "m.onnx", "w.bin")
    write(tmp_path / "w.bin")
    monkeypatch.chdir(tmp_path)
    assert "over 2 runs" in assay("bench", "m.onnx", "--runs", 2).stdout


def test_a_missing_file_is_named(tmp_path, where):
    assert refusal(write_model(tmp_path / "m.onnx", "w.bin"), *where, says="w.bin") == ""


@pytest.mark.parametrize("absolute", [False, True])
def test_a_location_outside_the_folder_is_not_read(tmp_path, where, absolute):
    private = write(tmp_path / "private.bin")
    model = write_model(tmp_path / "model/m.onnx", str(private) if absolute else "../private.bin")
    refusal(model, *where, says="")


@pytest.mark.parametrize("folder", ["model", "cache/models--a--b/snapshots/1"])
@pytest.mark.parametrize("through", ["file", "folder", "chain"])
def test_a_link_out_of_the_folder_is_not_followed(tmp_path, where, folder, through):
    folder = tmp_path / folder
    private = write(tmp_path / "model-private/w.bin")
    if through == "file":
        link(folder / "sub/w.bin", private)
    elif through == "folder":
        link(folder / "sub", private.parent)
    else:
        link(folder / "sub/w.bin", link(folder / "hop", private))
    why = refusal(write_model(folder / "m.onnx", "sub/w.bin"), *where, says="sub/w.bin")
    assert "outside the model's folder" in why and str(private) in why


def test_a_cache_whose_blobs_folder_is_a_link_is_not_trusted(tmp_path):
    repository = tmp_path / "cache/models--a--b"
    link(repository / "blobs", write(tmp_path / "private/w.bin").parent)
    link(repository / "snapshots/1/w.bin", repository / "blobs/w.bin")
    model = write_model(repository / "snapshots/1/m.onnx", "w.bin")
    assert "outside the model's folder" in refusal(model, says="w.bin")


@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir])
def test_only_regular_files_are_read(tmp_path, make):
    make(tmp_path / "w.bin")
    assert "not a regular file" in refusal(write_model(tmp_path / "m.onnx", "w.bin"), says="w.bin")


def test_links_within_the_folder_and_hard_links_are_files(tmp_path):
    link(tmp_path / "model/a.bin", write(tmp_path / "model/sub/real.bin"))
    os.link(write(tmp_path / "elsewhere.bin"), tmp_path / "model/b.bin")
    assert_runs(write_model(tmp_path / "model/m.onnx", "a.bin", "b.bin"), tmp_path, files=2)


def test_files_that_are_linked_from_where_the_model_is(tmp_path):
    model = link(tmp_path / "view/m.onnx", write_model(tmp_path / "real/1", "a.bin", "sub/b.bin"))
    link(tmp_path / "view/a.bin", write(tmp_path / "real/2"))
    link(tmp_path / "view/sub", write(tmp_path / "real/sub/b.bin").parent)
    assert_runs(model, tmp_path, files=2)


def test_hugging_faces_cache(tmp_path, where):
    blobs, snapshot = tmp_path / "models--a--b/blobs", tmp_path / "models--a--b/snapshots/1/onnx"
    model = link(snapshot / "m.onnx", write_model(blobs / "11", "own.bin", "shared.bin"))
    link(snapshot / "own.bin", write(blobs / "22"))
    link(snapshot / "shared.bin", link(blobs / "33", write(tmp_path / "blobs/44/4444")))
    assert_runs(model, tmp_path, *where, files=2)


def test_a_pushed_model_keeps_its_files_across_a_restart(tmp_path):
    model = write_model(tmp_path / "m.onnx", "deep/er/w.bin")
    weights = write(tmp_path / "deep/er/w.bin")
    with Server(tmp_path / "store") as server:
        assert assay("push", model, "--name", "m", "--server", server.grpc).returncode == 0
    weights.unlink()
    with Server(tmp_path / "store") as server:
        assert_runs("m", tmp_path, "--server", server.grpc)


def test_weights_past_4_gib(tmp_path):
    """The file is sparse, and only its end is read."""
    offset, model = 5 << 30, with_weight_files("w.bin")
    model.graph.initializer[0].external_data.add(key="offset", value=str(offset))
    with (tmp_path / "w.bin").open("wb") as file:
        file.seek(offset)
        file.write(bytes(WEIGHTS))
    assert_runs(write(tmp_path / "m.onnx", model.SerializeToString()), tmp_path)
