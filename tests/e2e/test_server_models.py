"""assay.v1.ModelService, and what it leaves in the store."""

import hashlib
import json
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from tests.e2e import serving
from tests.e2e.serving import X, affine_request, assert_affine_answers, refused
from tests.support.server import Server, chunks, message_type, wait_until

AFFINE = serving.affine().build()


@pytest.fixture
def server(tmp_path):
    with Server(tmp_path) as server:
        yield server


def report_in(error):
    metadata = dict(error.trailing_metadata())
    status = message_type("assay.internal.RpcStatus").FromString(
        metadata["grpc-status-details-bin"]
    )
    assert (status.code, status.message) == (error.code().value[0], error.details())
    [detail] = status.details
    assert detail.type_url == "type.googleapis.com/assay.v1.Report"
    return message_type("assay.v1.Report").FromString(detail.value)


def run(server, *messages, x=X, size_bytes=None, **options):
    """The summary and the outputs' data. `messages` go between the options and the input."""
    size_bytes = x.nbytes if size_bytes is None else size_bytes
    header = {"dtype": "float32", "shape": x.shape, "size_bytes": size_bytes}
    data = x.tobytes()
    pieces = [{"input_data": data[:5]}, {"input_data": data[5:]}]
    stream = [{"options": {"inputs": [header], **options}}, *messages, *pieces]
    responses = list(server.models.Run(iter(stream)))
    return responses[0].summary, b"".join(response.output_data for response in responses)


def listed(server, **request):
    page = server.models.ListModels(request)
    return [(model.name, model.version) for model in page.models], page.next_page_token


def test_upload_get_and_delete(server):
    uploaded = server.models.Upload(iter([{"name": "affine"}, *chunks(AFFINE, size=7)]))
    digest = hashlib.sha256(AFFINE).hexdigest()
    assert (uploaded.model.version, uploaded.model.digest) == (1, f"sha256:{digest}")
    assert (server.store / "blobs/sha256" / digest).read_bytes() == AFFINE
    got = server.models.GetModel({"model": {"name": "affine"}})
    assert (got.model, got.report) == (uploaded.model, uploaded.report)

    assert server.models.DeleteModel({"name": "affine"}).versions == [1]
    assert server.stored_files() == ["FORMAT", "models/affine/last-version"]
    with refused("NOT_FOUND", '"affine"'):
        server.models.GetModel({"model": {"name": "affine"}})
    with refused("NOT_FOUND", '"affine"'):
        server.models.DeleteModel({"name": "affine"})
    assert server.upload("affine", AFFINE).model.version == 2


def test_bad_models_are_explained_and_not_stored(server):
    for model in (b"", AFFINE[: len(AFFINE) // 2], b"\x89PNG\r\n" * 20, serving.mismatched()):
        report = server.models.Validate(iter(chunks(model))).report
        assert not report.valid
        with refused("INVALID_ARGUMENT", report.findings[0].rule) as caught:
            server.upload("bad", model)
        assert report_in(caught.value) == report
    assert server.stored_files() == ["FORMAT"]
    assert server.metric("assay_validations_total", verdict="invalid") == 8


def test_a_long_report_is_cut_to_what_a_default_client_accepts(server):
    with refused("INVALID_ARGUMENT") as caught:
        server.upload("bad", serving.mismatched(faults=150))
    report = report_in(caught.value)
    assert 5 < len(report.findings) < 150
    assert len(report.findings) + report.omitted_findings == 150


def test_bad_uploads(server):
    for name in ("", "../up", "a/b", "a\nb"):
        with refused("INVALID_ARGUMENT", "cannot name a model"):
            server.upload(name, AFFINE)
    with refused("INVALID_ARGUMENT", '"w"'):
        server.models.Upload(iter([{"name": "m"}, *[{"chunk": {"name": "w"}}] * 2]))
    with refused("INVALID_ARGUMENT", "abacus"):
        server.models.Validate(iter([{"options": {"targets": ["abacus"]}}, *chunks(AFFINE)]))
    assert server.stored_files() == ["FORMAT"]


def test_an_interrupted_upload_leaves_nothing(server):
    over = threading.Event()

    def stream():
        yield from [{"name": "affine"}, *chunks(AFFINE)]
        over.wait()

    call = server.models.Upload.future(stream())
    wait_until(lambda: server.stored_files() != ["FORMAT"])
    call.cancel()
    over.set()
    wait_until(lambda: server.metric("assay_requests_total", method="Upload"))
    assert server.stored_files() == ["FORMAT"]


def test_concurrent_pushes_of_one_name(server):
    def push(offset):
        return server.upload("affine", serving.affine(offset)).model.version

    offsets = [1.0, 2.0, 3.0, 4.0]
    with ThreadPoolExecutor(len(offsets)) as threads:
        versions = list(threads.map(push, offsets))
    assert sorted(versions) == [1, 2, 3, 4]
    for offset, version in zip(offsets, versions, strict=True):
        assert_affine_answers(server, offset=offset, model_version=str(version))


def test_paging(server):
    for name in ("b", "a", "b", "c", "b"):
        server.upload(name, AFFINE)
    first, token = listed(server, page_size=2)
    assert first == [("a", 1), ("b", 1)]
    server.models.DeleteModel({"name": "b", "version": 1})
    second, token = listed(server, page_size=2, page_token=token)
    assert second == [("b", 2), ("b", 3)]
    assert listed(server, page_size=2, page_token=token) == ([("c", 1)], "")
    assert listed(server, name="b", page_size=2) == (second, "")
    with refused("INVALID_ARGUMENT", "page token"):
        listed(server, page_token="?")
    with refused("INVALID_ARGUMENT", "negative"):
        listed(server, page_size=-1)


def test_run_streams_a_stored_model(server):
    server.upload("affine", AFFINE)
    x = np.arange(1_500_000, dtype=np.float32).reshape(-1, 3)
    summary, data = run(server, x=x, model={"name": "affine"}, backend="reference")
    assert [(output.name, output.size_bytes) for output in summary.outputs] == [
        ("sum", x.nbytes),
        ("product", x.nbytes),
    ]
    assert data == (x + 1).tobytes() + (x * 2).tobytes()
    assert [(work.backend, work.operations) for work in summary.placement] == [("reference", 2)]


def test_validate_and_run_keep_nothing_of_a_model_sent_along(server):
    assert server.models.Validate(iter(chunks(AFFINE))).report.valid
    assert run(server, *chunks(AFFINE), outputs=["product"])[1] == (X * 2).tobytes()
    with refused("INVALID_ARGUMENT") as caught:
        run(server, *chunks(serving.mismatched()))
    assert report_in(caught.value).findings
    assert server.stored_files() == ["FORMAT"]
    assert server.metric("assay_loaded_workers") == 0


def test_bad_runs(server):
    server.upload("affine", AFFINE)
    stored = {"name": "affine"}
    with refused("INVALID_ARGUMENT", "neither"):
        run(server)
    with refused("INVALID_ARGUMENT", "also sends"):
        run(server, *chunks(AFFINE), model=stored)
    with refused("NOT_FOUND", "version 2"):
        run(server, model={**stored, "version": 2})
    for size_bytes in (-1, 23, 25):
        with refused("INVALID_ARGUMENT", f"{size_bytes} bytes"):
            run(server, model=stored, size_bytes=size_bytes)


def test_size_limits_name_their_flags(tmp_path):
    limits = [f"--max-model-bytes={len(AFFINE)}", "--max-model-files=2", "--max-request-bytes=24"]
    with Server(tmp_path, *limits) as server:
        with refused("RESOURCE_EXHAUSTED", "--max-model-bytes"):
            server.upload("affine", AFFINE + b"\0")
        with refused("RESOURCE_EXHAUSTED", "--max-model-files"):
            server.models.Validate({"chunk": {"name": name}} for name in "abc")
        assert server.stored_files() == ["FORMAT"]

        server.upload("affine", AFFINE)
        assert_affine_answers(server)
        larger = np.zeros((3, 3), np.float32)
        with refused("RESOURCE_EXHAUSTED", "--max-request-bytes"):
            server.inference.ModelInfer(affine_request(x=larger))
        with refused("RESOURCE_EXHAUSTED", "--max-request-bytes"):
            run(server, x=larger, model={"name": "affine"})


def test_a_report_made_elsewhere_is_not_believed(tmp_path):
    with Server(tmp_path) as server:
        uploaded = server.upload("affine", AFFINE)
    path = tmp_path / "models/affine/1.json"
    manifest = json.loads(path.read_text())
    manifest["reportContext"] = "another machine"
    for verdict in manifest["report"]["backends"]:
        verdict["runnable"] = not verdict["runnable"]
    path.write_text(json.dumps(manifest))

    with Server(tmp_path) as server:
        assert server.models.GetModel({"model": {"name": "affine"}}).report == uploaded.report
        assert server.inference.ModelReady({"name": "affine"}).ready


def test_a_store_of_format_1_still_opens(tmp_path):
    """Release 0.1.0 wrote it: affine(1), affine(2) and affine(3), of which the last was deleted."""
    shutil.copytree(Path(__file__).with_name("store_format_1"), tmp_path / "store")
    with Server(tmp_path / "store") as server:
        assert listed(server) == ([("affine", 1), ("affine", 2)], "")
        assert_affine_answers(server, offset=1, model_version="1")
        assert_affine_answers(server, offset=2)
        assert server.inference.ModelMetadata({"name": "affine"}).inputs[0].shape == [-1, 3]
        assert server.upload("affine", AFFINE).model.version == 4
