"""The HTTP port, as curl and hand-written clients use it."""

import gzip
import json
import socket

import numpy as np
import pytest

from tests.e2e import serving
from tests.e2e.serving import X
from tests.support.server import PATIENCE, Server, wait_until

INFER = "/v2/models/affine/infer"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("store")) as server:
        server.upload("affine", serving.affine())
        yield server


def body(**changes):
    return {
        "inputs": [{"data": X.tolist(), "name": "x", "datatype": "FP32", "shape": [2, 3]} | changes]
    }


def exchange(server, sent):
    host, port = server.http.split(":")
    with socket.create_connection((host, port), timeout=PATIENCE) as connection:
        connection.sendall(sent)
        connection.shutdown(socket.SHUT_WR)
        return connection.makefile("rb").read()


@pytest.mark.parametrize("data", [X.tolist(), [1, 2, 3, 4, 5, 6e0]], ids=["nested", "flat"])
def test_json_in_and_out(server, data):
    status, answer = server.post(INFER, body(data=data) | {"id": "r"})
    assert (status, answer["id"], answer["model_version"]) == (200, "r", "1")
    expected = {"name": "sum", "datatype": "FP32", "shape": [2, 3], "data": [2, 3, 4, 5, 6, 7]}
    assert answer["outputs"][0] == expected


def test_a_body_that_is_only_the_inputs_bytes(server):
    header = "Inference-Header-Content-Length"
    response = server.request("POST", INFER, X.tobytes(), {header: 0})
    assert response.body[int(response.headers[header]) :] == np.stack([X + 1, 2 * X]).tobytes()


@pytest.mark.parametrize(
    ("sent", "headers", "status", "cause"),
    [
        (b'{"inputs": [', {}, 400, "not JSON at byte 12"),
        (b"[]", {}, 400, "must be a JSON object"),
        (body(data=[1, "2"]), {}, 400, 'input "x": element 1, the string "2", is no float32'),
        (body(data=[1, None]), {}, 400, "element 1"),
        (body(data=[300], datatype="INT8"), {}, 400, '"300", is no int8'),
        (body(data=[1]), {}, 400, "request/length"),
        (body(data=None), {}, 400, 'just one of "data"'),
        (body(shape=[2.5]), {}, 400, "integers"),
        (body(shape=[1 << 40, 3], data=[]), {}, 400, "request/"),
        (body(data=None, parameters={"binary_data_size": 24}), {}, 400, "0 bytes are left"),
        (b"{}", {"Inference_Header_Content_Length": 9}, 400, "the body has 2 bytes"),
        (b"{}", {"Content_Encoding": "gzip"}, 400, "Content-Encoding"),
        (gzip.compress(b"{}")[:-4], {"Content_Encoding": "gzip"}, 400, "cut short"),
        (b"{}", {"Content_Encoding": "br"}, 415, "br"),
        (body(), {"Origin": "https://example.com"}, 403, "web page"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_request_is_explained(server, sent, headers, status, cause):
    got, answer = server.post(INFER, sent, **headers)
    assert got == status and cause in answer["error"]


def test_validation(server):
    status, report = server.post("/v1/validate?target=nnapi:1", serving.affine().build())
    assert (status, report["valid"], report["targets"][0]["name"]) == (200, True, "nnapi:1")
    invalid = serving.mismatched().build()
    status, report = server.post("/v1/validate", gzip.compress(invalid), Content_Encoding="gzip")
    assert (status, report["valid"], int(report["sizeBytes"])) == (200, False, len(invalid))
    for name, start in [("text", b"error[op/"), ("html", b"<!doctype"), ("sarif", b'{"$schema"')]:
        assert server.request("POST", f"/v1/validate?format={name}", invalid).body.startswith(start)
    assert "targt" in server.post("/v1/validate?targt=nnapi", invalid)[1]["error"]
    form = server.post("/v1/validate", invalid, Content_Type="multipart/form-data; boundary=x")
    assert "--data-binary" in form[1]["error"]


def test_upload_list_and_delete(server):
    model = serving.affine().build()
    # An iterator is sent in chunks, with no length.
    for version, sent in enumerate([model, iter([model[:9], model[9:]])], 1):
        assert server.post("/v1/models/sent", sent)[1]["model"]["version"] == str(version)
    status, refusal = server.post("/v1/models/sent", serving.mismatched().build())
    assert status == 400 and not refusal["report"]["valid"]
    assert server.post("/v1/models/..%2Fescape", model)[0] == 400
    assert server.request("DELETE", "/v1/models/sent?version=1").status == 400
    assert server.request("DELETE", "/v1/models/sent/versions/1").status == 200
    assert [m["version"] for m in json.loads(server.get("/v1/models?name=sent")[1])["models"]] == [
        "2"
    ]
    assert json.loads(server.get("/v1/models/sent")[1])["report"]["valid"]


def test_an_upload_that_is_cut_short_stores_nothing(server):
    model = serving.affine().build()
    head = f"POST /v1/models/cut HTTP/1.1\r\nContent-Length: {len(model) + 1}\r\n\r\n"
    assert exchange(server, head.encode() + model).startswith(b"HTTP/1.1 400")
    assert server.get("/v1/models/cut")[0] == 404


def test_the_protocols_edges(server):
    assert exchange(server, b"GET /v2 HTTP/1.1\r\n\r\n" * 3).count(b"HTTP/1.1 200") == 3
    assert exchange(server, b"HEAD /v2 HTTP/1.1\r\n\r\n").endswith(b"\r\n\r\n")
    assert b"gRPC has a port of its own" in exchange(server, b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n")
    assert exchange(server, b"GET /" + b"a" * 100_000 + b" HTTP/1.1\r\n\r\n").startswith(
        b"HTTP/1.1 431"
    )
    assert server.request("GET", INFER).headers["Allow"] == "POST"


def test_a_request_id_runs_through_the_logs(server):
    response = server.request("POST", "/v2/models/absent/infer", "{}", {"X-Request-Id": "trace-7"})
    assert (response.status, response.headers["X-Request-Id"]) == (404, "trace-7")
    [line] = wait_until(
        lambda: [e for e in server.events("call_failed") if e["request_id"] == "trace-7"]
    )
    assert line["method"] == "ModelInfer"
