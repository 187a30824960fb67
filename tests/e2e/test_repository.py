"""`assay serve --model-repository`, on folders as Triton and KServe lay them out."""

import numpy as np
import onnx
import pytest

from tests.e2e import serving
from tests.e2e.serving import assert_affine_answers, refused
from tests.support.assay_cli import assay
from tests.support.server import Server


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.build())
    return root


def serve(path, *flags):
    return Server(None, "--model-repository", path, *flags)


def reasons(server):
    return {f"{m.name}/{m.version}": m.reason for m in server.inference.RepositoryIndex({}).models}


def test_tritons_layout(tmp_path):
    write(
        tmp_path,
        {
            "affine/1/model.tflite": serving.affine(1),
            "affine/10/model.tflite": serving.affine(10),
            "affine/011/model.tflite": serving.affine(11),
            "affine/latest/model.tflite": serving.affine(12),
            "renamed/config.pbtxt": b'# default_model_filename: "a"\r\n'
            b'default_model_filename : "b.bin"\r\n',
            "renamed/1/b.bin": serving.affine(3),
            "broken/1/model.onnx": serving.mismatched(),
            "custom/1/model.tflite": serving.custom(),
            "plan/1/model.plan": b"",
            "bad name/1/model.tflite": serving.affine(),
        },
    )
    split = tmp_path / "split/1/model.onnx"
    split.mkdir(parents=True)
    onnx.save(
        serving.weighted(1000), split / "model.onnx", save_as_external_data=True, location="w"
    )
    before = sorted(tmp_path.rglob("*"))
    with serve(tmp_path) as server:
        found = reasons(server)
        assert [name for name in found if not found[name]] == [
            "affine/1",
            "affine/10",
            "renamed/1",
            "split/1",
        ]
        assert "the model is invalid: op/" in found["broken/1"]
        assert "Mystery" in found["custom/1"] and "no .onnx or .tflite" in found["plan/1"]
        assert "bad name" in server.events("store_trouble")[0]["error"]

        assert_affine_answers(server, offset=10)
        assert_affine_answers(server, offset=1, model_version="1")
        assert_affine_answers(server, "renamed", offset=3)
        [y] = server.inference.ModelInfer(serving.weighted_request("split")).raw_output_contents
        assert y == np.random.default_rng(0).random(1000, np.float32).tobytes()
        status, answer = server.get("/v2/models/broken/ready")
        assert status == 400 and "op/" in answer
        with refused("FAILED_PRECONDITION", "not ready", "op/"):
            assert_affine_answers(server, "broken")
        with refused("FAILED_PRECONDITION", "--model-repository"):
            server.upload("new", serving.affine())
        with refused("FAILED_PRECONDITION", "--model-repository"):
            server.models.DeleteModel({"name": "affine"})
    assert sorted(tmp_path.rglob("*")) == before


@pytest.mark.parametrize(
    ("file", "given", "name"),
    [
        ("net.tflite", "net.tflite", "net"),
        ("net.tflite", "", "net"),
        ("own/2/model.tflite", "own", "own"),
    ],
)
def test_one_model(tmp_path, file, given, name):
    write(tmp_path, {file: serving.affine()})
    for flags, served in [([], name), (["--model-name", "given"], "given")]:
        with serve(tmp_path / given, *flags) as server:
            assert_affine_answers(server, served)


def test_a_load_takes_in_what_has_changed_and_nothing_else_does(tmp_path):
    write(tmp_path, {"affine/1/model.tflite": serving.affine(1)})
    with serve(tmp_path) as server:
        write(
            tmp_path,
            {"affine/1/model.tflite": serving.affine(2), "new/1/m.tflite": serving.affine(3)},
        )
        with refused("DATA_LOSS", "was changed"):
            assert_affine_answers(server)
        server.inference.RepositoryModelLoad({"model_name": "affine"})
        assert_affine_answers(server, offset=2)
        # As KServe's clients name it.
        assert server.inference.RepositoryModelLoad({"repository_name": "new"}).is_loaded
        assert_affine_answers(server, "new", offset=3)


def test_a_weight_file_cannot_lead_out_of_its_folder(tmp_path):
    folder = tmp_path / "models/m/1"
    folder.mkdir(parents=True)
    onnx.save(
        serving.weighted(1000), folder / "model.onnx", save_as_external_data=True, location="w"
    )
    (folder / "w").symlink_to((folder / "w").rename(tmp_path / "secret"))
    with serve(tmp_path / "models") as server:
        assert "symbolic link" in reasons(server)["m/1"]


def test_a_missing_repository_is_an_error(tmp_path):
    result = assay("serve", "--model-repository", tmp_path / "absent", timeout=60)
    assert result.returncode == 2 and "absent" in result.stderr
