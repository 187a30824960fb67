"""The Open Inference Protocol, over gRPC and HTTP."""

import json

import numpy as np
import pytest
import tritonclient.grpc as triton

from tests.e2e import serving
from tests.e2e.serving import X, affine_request, assert_affine_answers, refused
from tests.support.rule_cases import covers
from tests.support.server import Server


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("store")) as server:
        server.upload("affine", serving.affine())
        server.upload("custom", serving.custom())
        yield server


def triton_input(name, array, datatype):
    return triton.InferInput(name, array.shape, datatype).set_data_from_numpy(array)


def test_tritonclient_gets_the_right_answer_after_a_restart(tmp_path):
    with Server(tmp_path) as server:
        server.upload("affine", serving.affine())

    with Server(tmp_path) as server, triton.InferenceServerClient(server.grpc) as client:
        assert client.is_server_live() and client.is_server_ready()
        assert client.is_model_ready("affine")
        result = client.infer("affine", [triton_input("x", X, "FP32")], request_id="first")

        np.testing.assert_array_equal(result.as_numpy("sum"), X + 1)
        np.testing.assert_array_equal(result.as_numpy("product"), X * 2)
        assert (result.get_response().id, result.get_response().model_version) == ("first", "1")
        assert server.metric("assay_inferences_total", model="affine", code="OK") == 1
        assert server.metric("assay_inference_duration_seconds_count", model="affine") == 1
        assert server.metric("assay_requests_total", method="ModelInfer", code="OK") == 1


def test_metadata(server):
    with triton.InferenceServerClient(server.grpc) as client:
        assert client.get_server_metadata().name == "assay"
        model = client.get_model_metadata("affine")
        assert (model.name, model.versions, model.platform) == ("affine", ["1"], "tflite")
        assert [(t.name, t.datatype, t.shape) for t in [*model.inputs, *model.outputs]] == [
            (name, "FP32", [-1, 3]) for name in ("x", "sum", "product")
        ]
        assert not client.is_model_ready("absent")
        assert not client.is_model_ready("custom")


def test_requested_outputs_come_in_the_order_asked(server):
    response = server.inference.ModelInfer(
        affine_request(outputs=[{"name": "product"}, {"name": "sum"}])
    )
    assert [output.name for output in response.outputs] == ["product", "sum"]
    assert response.raw_output_contents == [(X * 2).tobytes(), (X + 1).tobytes()]


def test_versions(server):
    for offset in (10.0, 20.0):
        server.upload("versioned", serving.affine(offset))
    assert assert_affine_answers(server, "versioned", 20).model_version == "2"
    assert_affine_answers(server, "versioned", 10, model_version="1")
    assert server.inference.ModelMetadata({"name": "versioned"}).versions == ["1", "2"]


@pytest.mark.parametrize("backend", ["reference", "cpu"])
def test_backend_parameter(server, backend):
    response = assert_affine_answers(server, parameters={"backend": {"string_param": backend}})
    assert response.parameters["backend"].string_param == backend


def test_signature_parameter(server):
    parameters = {"signature": {"string_param": "double"}, "priority": {"int64_param": 1}}
    response = server.inference.ModelInfer(
        affine_request(tensor={"name": "value"}, parameters=parameters)
    )
    assert [output.name for output in response.outputs] == ["twice"]
    assert response.raw_output_contents == [(X * 2).tobytes()]


@pytest.mark.parametrize("rows", [0, 500_000])
def test_empty_tensors_and_those_past_the_default_message_size(server, rows):
    x = np.arange(rows * 3, dtype=np.float32).reshape(rows, 3)
    with triton.InferenceServerClient(server.grpc) as client:
        result = client.infer("affine", [triton_input("x", x, "FP32")])
    np.testing.assert_array_equal(result.as_numpy("sum"), x + 1)


@pytest.mark.parametrize(
    ("dtype", "datatype", "field", "values"),
    [
        ("bool", "BOOL", "bool_contents", [True, False]),
        ("int8", "INT8", "int_contents", [-128, 127]),
        ("int16", "INT16", "int_contents", [-32768, 5]),
        ("int32", "INT32", "int_contents", [-(2**31), 5]),
        ("int64", "INT64", "int64_contents", [-(2**63), 5]),
        ("uint8", "UINT8", "uint_contents", [0, 255]),
        ("uint16", "UINT16", "uint_contents", [0, 65535]),
        ("uint32", "UINT32", "uint_contents", [0, 2**32 - 1]),
        ("uint64", "UINT64", "uint64_contents", [0, 2**64 - 1]),
        ("float32", "FP32", "fp32_contents", [0.5, -3]),
        ("float64", "FP64", "fp64_contents", [0.1, -3]),
        ("string", "BYTES", "bytes_contents", [b"", b"\xffab"]),
    ],
)
def test_typed_and_raw_contents_agree(server, dtype, datatype, field, values):
    server.upload(dtype, serving.identity(dtype))
    array = np.array(values, object if dtype == "string" else dtype)
    with triton.InferenceServerClient(server.grpc) as client:
        raw = client.infer(dtype, [triton_input("x", array, datatype)])
    tensor = {"name": "x", "datatype": datatype, "shape": [2], "contents": {field: values}}
    typed = server.inference.ModelInfer({"model_name": dtype, "inputs": [tensor]})

    np.testing.assert_array_equal(raw.as_numpy("y"), array)
    assert typed.outputs[0].datatype == datatype
    assert list(typed.raw_output_contents) == list(raw.get_response().raw_output_contents)


def typed(datatype="FP32", **contents):
    return {"tensor": {"datatype": datatype, "contents": contents}, "raw_input_contents": []}


def parameter(name, **value):
    return {"parameters": {name: value}}


BAD_REQUESTS = {
    "unknown model": ({"name": "absent"}, "NOT_FOUND", '"absent"'),
    "path for a name": ({"name": "../affine"}, "NOT_FOUND", '"../affine"'),
    "no model": ({"name": ""}, "INVALID_ARGUMENT", "no model"),
    "unknown version": ({"model_version": "7"}, "NOT_FOUND", "version 7"),
    "malformed version": ({"model_version": "new"}, "INVALID_ARGUMENT", '"new"'),
    "wrong name": ({"tensor": {"name": "z"}}, "INVALID_ARGUMENT", '"z"'),
    "wrong type": ({"tensor": {"datatype": "INT32"}}, "INVALID_ARGUMENT", "int32"),
    "unknown type": ({"tensor": {"datatype": "FLOAT32"}}, "INVALID_ARGUMENT", '"FLOAT32"'),
    "wrong shape": ({"tensor": {"shape": [3, 2]}}, "INVALID_ARGUMENT", '"x"'),
    "negative shape": (
        {"tensor": {"shape": [-2, 3]}},
        "INVALID_ARGUMENT",
        'request/unspecified: input "x"',
    ),
    "huge shape": ({"tensor": {"shape": [2**62, 3]}}, "INVALID_ARGUMENT", '"x"'),
    "huge rank": ({"tensor": {"shape": [1] * 20_000}}, "INVALID_ARGUMENT", '"x"'),
    "wrong byte count": (
        {"raw_input_contents": [b"12345"]},
        "INVALID_ARGUMENT",
        'request/length: input "x" has 5 bytes',
    ),
    "no input": ({"inputs": [], "raw_input_contents": []}, "INVALID_ARGUMENT", "input"),
    "spare contents": ({"raw_input_contents": [b"", b""]}, "INVALID_ARGUMENT", "2 entries"),
    "raw and typed": ({"tensor": typed(fp32_contents=[1])["tensor"]}, "INVALID_ARGUMENT", "typed"),
    "too few elements": (typed(fp32_contents=[1]), "INVALID_ARGUMENT", '"x"'),
    "wrong field": (typed(fp64_contents=[1] * 6), "INVALID_ARGUMENT", "fp32_contents"),
    "typed half": (typed("FP16", fp32_contents=[1]), "INVALID_ARGUMENT", "raw_input_contents"),
    "out of range": (typed("INT8", int_contents=[128]), "INVALID_ARGUMENT", "128"),
    "unknown output": ({"outputs": [{"name": "z"}]}, "INVALID_ARGUMENT", '"z"'),
    "unknown backend": (parameter("backend", string_param="tpu"), "INVALID_ARGUMENT", "tpu"),
    "numeric backend": (parameter("backend", int64_param=1), "INVALID_ARGUMENT", "string"),
    "no platform": (parameter("backend", string_param="opencl"), "FAILED_PRECONDITION", "OpenCL"),
    "unknown signature": (parameter("signature", string_param="z"), "INVALID_ARGUMENT", '"z"'),
    "sequence": (parameter("sequence_end", bool_param=True), "INVALID_ARGUMENT", "sequence_id"),
    "not runnable": ({"name": "custom"}, "FAILED_PRECONDITION", "Mystery"),
}


@pytest.mark.parametrize(("change", "code", "cause"), BAD_REQUESTS.values(), ids=BAD_REQUESTS)
@covers("request/length", "request/unspecified")
def test_bad_request(server, change, code, cause):
    with refused(code, cause):
        server.inference.ModelInfer(affine_request(**change))
    assert_affine_answers(server)
    assert not server.events("worker_died")


def test_unknown_models_make_no_series(server):
    with refused("NOT_FOUND"):
        server.inference.ModelInfer(affine_request("never-stored"))
    assert "never-stored" not in server.get("/metrics", server.metrics)[1]


@pytest.mark.parametrize(
    ("path", "status", "field", "value"),
    [
        ("/v2/health/live", 200, "live", True),
        ("/v2/health/ready", 200, "ready", True),
        ("/v2", 200, "name", "assay"),
        ("/v2/models/affine/ready", 200, "ready", True),
        ("/v2/models/affine/versions/1/ready", 200, "ready", True),
        ("/v2/models/custom/ready", 400, "ready", False),
        ("/v2/models/affine/versions/2/ready", 404, "error", 'model "affine" has no version 2'),
        ("/v2/models/a%22%ff/ready", 404, "error", 'no model is named "a\\"?"'),
        ("/v3", 404, "error", "no such route"),
    ],
)
def test_http(server, path, status, field, value):
    answer = server.get(path)
    assert (answer[0], json.loads(answer[1])[field]) == (status, value)
