"""What is particular to serving ONNX models."""

import numpy as np
import pytest
import tritonclient.grpc as triton

from tests.client.models import with_weight_files
from tests.e2e.serving import refused
from tests.support.onnx_builder import Graph
from tests.support.server import Server, chunks


@pytest.fixture
def server(tmp_path):
    with Server(tmp_path / "store") as server:
        yield server


def upload(server, model, *names):
    files = [{"chunk": {"name": name, "data": bytes(12)}} for name in names]
    return server.models.Upload(iter([{"name": "m"}, *chunks(model.SerializeToString()), *files]))


def test_tritonclient_runs_an_onnx_model(server):
    graph = Graph()
    ids = graph.input("int64", ["batch", 2], name="ids")
    rows = graph.node("Gather", graph.constant([0.5, 1.5, 2.5], "float16"), ids, outputs=["rows"])
    graph.output(rows, "float16", ["batch", 2])
    upload(server, graph.model())

    with triton.InferenceServerClient(server.grpc) as client:
        model = client.get_model_metadata("m")
        assert model.platform == "onnx_onnxv1"
        ports = [(port.name, port.datatype, port.shape) for port in [*model.inputs, *model.outputs]]
        assert ports == [("ids", "INT64", [-1, 2]), ("rows", "FP16", [-1, 2])]
        tensor = triton.InferInput("ids", [1, 2], "INT64").set_data_from_numpy(np.array([[2, 0]]))
        assert client.infer("m", [tensor]).as_numpy("rows").tolist() == [[2.5, 0.5]]


def test_a_files_name_is_never_a_path_on_the_server(server, tmp_path):
    upload(server, with_weight_files("a/w"), "a/w", "../../stray", str(tmp_path / "stray"))
    assert [path.name for path in tmp_path.iterdir()] == ["store"]
    assert not [name for name in server.stored_files() if name.endswith(("stray", "/w"))]


def test_weights_come_only_from_the_upload(server, tmp_path):
    (tmp_path / "w").write_bytes(bytes(12))
    with refused("INVALID_ARGUMENT", "onnx/external-data"):
        upload(server, with_weight_files(str(tmp_path / "w")))
