"""`assay diff`, and the push that depends on it."""

import json

import pytest

from tests.e2e import serving
from tests.support.assay_cli import assay
from tests.support.onnx_builder import Graph
from tests.support.server import Server
from tests.support.tflite_builder import Model


def copier(inputs=None, outputs=("a",), dtype="float32"):
    """Each output, "NAME" or "NAME2", copies the input "in_NAME"."""
    graph = Graph()
    for name, shape in (inputs or {"a": [1, 4]}).items():
        graph.input(dtype, shape, f"in_{name}")
    for name in outputs:
        graph.output(graph.node("Identity", f"in_{name[0]}", outputs=[name]))
    return graph.model().SerializeToString()


def quantized(scale):
    model = Model()
    graph = model.main
    graph.op("DEQUANTIZE", [graph.input("int8", [4], (scale, 0))], [graph.output("float32", [4])])
    return model.build()


def without_signature():
    model = serving.affine()
    model.table.signatureDefs = []
    return model.build()


PAIR = {"a": ["n"], "b": ["m"]}
# The old model, the new one, and each change as its kind, with "!" if it breaks.
CASES = {
    "weights": (serving.affine(1.0).build(), serving.affine(2.0).build(), ""),
    "type": (copier(), copier(dtype="float16"), "TYPE! TYPE!"),
    "other extent": (copier(), copier({"a": [1, 5]}), "SHAPE! SHAPE!"),
    "opened": (copier(), copier({"a": ["n", "m"]}), "SHAPE SHAPE"),
    "closed": (copier({"a": ["n", 4]}), copier(), "SHAPE! SHAPE"),
    "tied": (copier(PAIR), copier({"a": ["n"], "b": ["n"]}), "SHAPE!"),
    "new input": (copier(), copier({"a": [1, 4], "b": [1]}), "ADDED!"),
    "new output": (copier(), copier(outputs=["a", "a2"]), "ADDED"),
    "new first output": (copier(), copier(outputs=["a2", "a"]), "MOVED! ADDED"),
    "renamed": (copier(), copier(outputs=["a2"]), "REMOVED! ADDED"),
    "scale": (quantized(0.5), quantized(0.25), "QUANTIZATION!"),
    "signature": (serving.affine().build(), without_signature(), "REMOVED!"),
}


def write(folder, old, new):
    (folder / "old").write_bytes(old)
    (folder / "new").write_bytes(new)
    return folder / "old", folder / "new"


@pytest.mark.parametrize("name", CASES)
def test_changes(tmp_path, name):
    *models, expected = CASES[name]
    result = assay("diff", *write(tmp_path, *models), "--format", "json")
    diff = json.loads(result.stdout)
    assert " ".join(c["kind"] + "!" * c["breaking"] for c in diff["changes"]) == expected
    assert (diff["compatible"], result.returncode) == ((False, 1) if "!" in expected else (True, 0))


def test_text(tmp_path):
    text = assay("diff", *write(tmp_path, copier(), copier({"a": [1, 6]}))).stdout
    assert 'breaks: input "in_a" was [1,4] and is [1,6]' in text
    assert "+50.0%" in text and text.endswith("incompatible\n")


def test_an_invalid_model_is_not_compared(tmp_path):
    result = assay("diff", *write(tmp_path, copier(), b"junk"))
    assert result.returncode == 1 and 'new" cannot be compared' in result.stderr


def test_a_conditional_push(tmp_path):
    old, new = write(tmp_path, copier(), copier(dtype="int32"))
    with Server(tmp_path / "store") as server:
        push = "push", "--name", "m", "--server", server.grpc
        assert [assay(*push, old, "--if-compatible").returncode for _ in range(2)] == [0, 0]
        refusal = assay(*push, new, "--if-compatible")
        assert refusal.returncode == 1 and "client of version 2 would break" in refusal.stderr
        assert assay("diff", "m", new, "--server", server.grpc).returncode == 1
        assert "m:3" in assay(*push, new).stdout
