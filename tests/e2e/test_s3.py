"""Replicas and batches on a real S3 server."""

import collections
import io
import json
import re
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import grpc
import numpy as np
import pytest

from tests.e2e import serving
from tests.e2e.serving import X, assert_affine_answers, refused
from tests.support.assay_cli import ROOT, assay
from tests.support.load import Load
from tests.support.s3 import faulty_proxy, seaweedfs
from tests.support.server import Server, stub_for, wait_until


@pytest.fixture(scope="module")
def s3(tmp_path_factory):
    with seaweedfs(tmp_path_factory.mktemp("s3")) as s3:
        yield s3


def replica(s3, prefix, *flags, **env):
    return Server(f"s3://open/{prefix}", *flags, env=s3.env | env)


def versions(server, name=""):
    return [model.version for model in server.models.ListModels({"name": name}).models]


def test_replicas_share_models_and_never_reuse_a_number(s3):
    with replica(s3, "shared a+é") as one, replica(s3, "shared a+é") as other:
        one.upload("affine", serving.affine(1.0))
        assert_affine_answers(other)
        other.upload("affine", serving.affine(2.0))
        wait_until(lambda: one.inference.ModelInfer(serving.affine_request()).model_version == "2")
        one.models.DeleteModel({"name": "affine"})
        wait_until(lambda: not other.inference.ModelReady({"name": "affine"}).ready)
        assert s3.keys(quote("shared a+é/files/")) == []
        assert other.upload("affine", serving.affine()).model.version == 3


def test_concurrent_pushes_get_distinct_versions(s3):
    with replica(s3, "race") as one, replica(s3, "race") as other, ThreadPoolExecutor(8) as pool:
        pushes = pool.map(
            lambda i: (one, other)[i % 2].upload("affine", serving.affine(float(i))), range(24)
        )
        numbers = [push.model.version for push in pushes]
        assert sorted(numbers) == versions(one) == versions(other) == list(range(1, 25))
        for offset, number in enumerate(numbers):
            assert_affine_answers(one, offset=offset, model_version=str(number))


def test_listings_of_several_pages(s3):
    with replica(s3, "paged") as server:
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda n: s3.put(f"paged/models/m/{n}.json", b""), range(1, 1102)))
        assert server.upload("m", serving.affine()).model.version == 1102


def test_a_large_model_through_a_failing_network(s3):
    seen, count = collections.Counter(), 9_000_000

    def fault_for(verb, path):
        kind = verb, re.sub(r"\?(\w+).*", r"?\1", path)
        seen[kind] += 1
        if seen[kind] == 1 and "FORMAT" not in path:
            return (
                "cut"
                if verb == "GET" and "/files/" in path
                else "lost"
                if path.endswith(".json")
                else "busy"
            )

    with faulty_proxy(s3, fault_for) as url, replica(s3, "large", AWS_ENDPOINT_URL=url) as server:
        assert server.upload("m", serving.weighted(count).SerializeToString()).model.version == 1
        request = {
            "model": {"name": "m"},
            "inputs": [{"dtype": "float32", "shape": [1], "size_bytes": 4}],
        }
        answers = server.models.Run(iter([{"options": request, "input_data": bytes(4)}]))
        weights = np.random.default_rng(0).random(count, np.float32)
        assert b"".join(answer.output_data for answer in answers) == weights.tobytes()
        assert versions(server) == [1]
    assert any(path.endswith("?partNumber") and tries > 2 for (_, path), tries in seen.items())


def test_loaded_models_answer_while_s3_is_down(s3):
    faults = []
    with (
        faulty_proxy(s3, lambda *_: faults and faults[0]) as url,
        replica(s3, "down", AWS_ENDPOINT_URL=url, AWS_MAX_ATTEMPTS="1") as server,
    ):
        server.upload("affine", serving.affine())
        assert_affine_answers(server)
        faults.append("busy")
        wait_until(lambda: assert_affine_answers(server) and server.events("store_trouble"))
        with refused("UNAVAILABLE", "HTTP 503"):
            server.upload("affine", serving.affine())


def test_a_damaged_object_is_never_served(s3):
    with replica(s3, "damaged") as server:
        server.upload("affine", serving.affine(1.0))
        [key] = s3.keys("damaged/files/")
        s3.put(f"damaged/files/{key}", serving.affine(1.5).build())
        with refused("DATA_LOSS", "damaged"):
            assert_affine_answers(server)


def test_a_store_of_format_1_opens(s3):
    kept = ROOT / "tests/e2e/s3_store_format_1"
    for path in filter(lambda path: path.is_file(), kept.rglob("*")):
        s3.put(f"kept/{path.relative_to(kept)}", path.read_bytes())
    with replica(s3, "kept") as server:
        assert versions(server) == [1]
        assert_affine_answers(server)
        assert server.models.GetModel({"model": {"name": "affine"}}).report.valid
        assert server.upload("affine", serving.affine()).model.version == 3


def test_reasons_not_to_start(s3):
    s3.put("foreign/models/a", b"?")
    for store, env, cause in [
        ("s3://open/x", {"AWS_SECRET_ACCESS_KEY": "wrong-secret"}, "SignatureDoesNotMatch"),
        ("s3://open/foreign", {}, "no FORMAT"),
        ("s3://", {}, "names no bucket"),
    ]:
        result = assay("serve", "--store", store, env=s3.env | env, timeout=60)
        assert result.returncode == 2 and cause in result.stderr and "secret" not in result.stderr


def test_stopping_one_of_two_replicas_fails_no_request(s3):
    flag = "--drain-delay-seconds=1"
    with replica(s3, "drain", flag) as one, replica(s3, "drain", flag) as other:
        one.upload("affine", serving.affine())
        # As a headless Service is used, and with no retries of the test's own.
        options = [("grpc.lb_policy_name", "round_robin"), ("grpc.enable_http_proxy", 0)]
        with grpc.insecure_channel(f"ipv4:{one.grpc},{other.grpc}", options) as channel:
            inference = stub_for(channel, "inference.GRPCInferenceService")

            def call(_):
                assert (
                    inference.ModelInfer(serving.affine_request()).raw_output_contents[1]
                    == (2 * X).tobytes()
                )

            with Load(call, threads=8) as load:
                wait_until(lambda: min(s.metric("nv_inference_count") for s in (one, other)) > 200)
                one.process.terminate()
                assert one.wait() == 0
                before = load.outcomes["OK"]
                wait_until(lambda: load.outcomes["OK"] > before + 200)
    print(dict(load.outcomes))
    assert set(load.outcomes) == {"OK"}


@pytest.mark.parametrize("kind", ["folder", "array"])
def test_a_batch_reads_and_writes_s3(s3, tmp_path, kind):
    def put(key, array):
        np.save(buffer := io.BytesIO(), array)
        s3.put(quote(key), buffer.getvalue())

    (tmp_path / "m").write_bytes(serving.affine().build())
    rows = np.arange(60, dtype=np.float32).reshape(20, 3)
    names = [f"a b+%é{i}.npy" if kind == "folder" else f"{i:02}" for i in range(20)]
    put("rows.npy", rows)
    for name, row in zip(names, rows, strict=True) if kind == "folder" else ():
        put(f"in/{name}", row)
    inputs = "s3://open/in" if kind == "folder" else "s3://open/rows.npy"
    words = (
        "batch",
        tmp_path / "m",
        "--inputs",
        inputs,
        "--outputs",
        f"s3://open/{kind}",
        "--format=json",
    )
    counts = [
        json.loads(assay(*words, *flags, env=s3.env).stdout) for flags in (["--shard=1/2"], [])
    ]
    assert 0 < int(counts[0]["written"]) == int(counts[1]["skipped"]) < 20
    for name, row in zip(names, rows, strict=True):
        result = np.load(io.BytesIO(s3.get(quote(f"{kind}/{name}.out.npz"))))
        assert result["output_0"].tolist() == [(row + 1).tolist()]
