"""The gate, between a real MLflow server and a real Assay server."""

import base64
import contextlib
import hmac
import json
import os
import subprocess
import time
import urllib.error
from urllib.parse import urlencode

import onnx
import pytest

from tests.e2e import serving
from tests.support.assay_cli import ASSAY, ROOT, assay
from tests.support.needs import require
from tests.support.processes import fetch, free_ports, running
from tests.support.server import Server, wait_until

MLFLOW = ROOT / "build/mlflow/bin"
SECRET = "s3cret"
LOG_MODEL = """
import sys, mlflow, onnx
model = onnx.load(sys.argv[1])
mlflow.onnx.log_model(model, name="m", registered_model_name="logged", pip_requirements=[])
"""


class Registry:
    def __init__(self, url, folder):
        self.url, self.folder = url, folder

    def call(self, endpoint, **fields):
        url, body = f"{self.url}/api/2.0/mlflow/{endpoint}", json.dumps(fields).encode()
        return json.loads(fetch(url, body, {"Content-Type": "application/json"}))

    def get(self, endpoint, **query):
        return json.loads(fetch(f"{self.url}/api/2.0/mlflow/{endpoint}?{urlencode(query)}"))

    def register(self, name, files, **fields):
        """The new version's number."""
        with contextlib.suppress(urllib.error.HTTPError):
            self.call("registered-models/create", name=name)
        run = self.call("runs/create", experiment_id="0")["run"]["info"]
        folder = run["artifact_uri"].removeprefix("mlflow-artifacts:/")
        for path, data in files.items():
            fetch(
                f"{self.url}/api/2.0/mlflow-artifacts/artifacts/{folder}/m/{path}",
                data,
                {"Content-Type": "application/octet-stream"},
                "PUT",
            )
        source = {"source": f"runs:/{run['run_id']}/m", "run_id": run["run_id"]}
        return self.call("model-versions/create", name=name, **source, **fields)["model_version"][
            "version"
        ]

    def tags(self, name, version):
        found = self.get("model-versions/get", name=name, version=version)["model_version"]
        return {tag["key"]: tag["value"] for tag in found.get("tags", [])}

    def verdict(self, name, version):
        return wait_until(lambda: "assay.seal" in (tags := self.tags(name, version)) and tags)

    def aliases(self, name):
        found = self.get("registered-models/get", name=name)["registered_model"]
        return {alias["alias"]: alias["version"] for alias in found.get("aliases", [])}


def offline():
    """So that MLflow talks to nothing but loopback."""
    return os.environ | {
        "MLFLOW_DISABLE_TELEMETRY": "true",
        "DO_NOT_TRACK": "true",
        "NO_PROXY": "*",
        "no_proxy": "*",
    }


@pytest.fixture(scope="module")
def registry(tmp_path_factory):
    require((MLFLOW / "mlflow").exists(), "MLflow; scripts/install test installs it")
    folder, [port] = tmp_path_factory.mktemp("mlflow"), free_ports(1)
    url = f"http://127.0.0.1:{port}"
    env = offline() | {
        "MLFLOW_WEBHOOK_ALLOW_PRIVATE_IPS": "true",
        "MLFLOW_WEBHOOK_ALLOWED_SCHEMES": "http",
        "MLFLOW_WEBHOOK_CACHE_TTL": "0",
        "MLFLOW_WEBHOOK_SECRET_ENCRYPTION_KEY": base64.urlsafe_b64encode(os.urandom(32)).decode(),
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
        "PATH": f"{MLFLOW}:{os.environ['PATH']}",
    }
    command = [MLFLOW / "mlflow", "server", "--host=127.0.0.1", f"--port={port}", "--workers=1"]
    command += [
        f"--backend-store-uri=sqlite:///{folder}/db",
        f"--artifacts-destination={folder}/files",
    ]
    with running(command, folder / "log", lambda: fetch(f"{url}/health"), env=env, cwd=folder):
        yield Registry(url, folder)


@pytest.fixture
def gate_words(registry, tmp_path):
    (tmp_path / "secret").write_text(SECRET + "\n")
    with Server(tmp_path / "store") as server:
        yield [
            "mlflow-gate",
            "--mlflow",
            registry.url,
            "--secret-file",
            tmp_path / "secret",
            "--server",
            server.grpc,
        ]


@pytest.fixture
def hook(registry, gate_words, tmp_path):
    """The URL of a gate that has subscribed, and will not sweep again."""
    [port], log = free_ports(1), tmp_path / "gate.log"
    url = f"http://127.0.0.1:{port}/"
    command = [ASSAY, *gate_words, f"--listen=127.0.0.1:{port}", "--sweep-seconds=9999"]
    with running(command, log, lambda: '"swept"' in log.read_text(), env=offline()) as gate:
        events = [{"entity": "MODEL_VERSION", "action": "CREATED"}]
        made = registry.call("webhooks", name=f"gate{port}", url=url, secret=SECRET, events=events)
        yield url
        fetch(
            f"{registry.url}/api/2.0/mlflow/webhooks/{made['webhook']['webhook_id']}",
            b"{}",
            {"Content-Type": "application/json"},
            "DELETE",
        )
        gate.terminate()
        assert gate.wait() == 0
    assert SECRET not in log.read_text()


def test_webhooks_bring_tags_and_the_alias(registry, hook):
    name = "a model é&?"
    good = registry.register(name, {"nested/net.tflite": serving.affine().build()})
    assert registry.verdict(name, good)["assay.verdict"] == "passed"
    bad = registry.register(
        name, {"a.tflite": serving.affine().build(), "b.tflite": serving.mismatched().build()}
    )
    tags = registry.verdict(name, bad)
    assert tags["assay.verdict"] == "failed" and "error[op/" in tags["assay.report"]
    other = registry.register(name, {"model.pkl": b"?"})
    assert registry.verdict(name, other)["assay.verdict"] == "skipped"
    escaping = registry.register(name, {"MLmodel": b"flavors: {onnx: {data: ../../x.onnx}}"})
    assert "leaves the version's artifacts" in registry.verdict(name, escaping)["assay.report"]
    assert registry.aliases(name) == {"validated": good}


def test_a_model_that_mlflow_logged_with_external_data(registry, hook, tmp_path):
    onnx.save(serving.weighted(5000), tmp_path / "m.onnx")
    env = offline() | {"MLFLOW_TRACKING_URI": registry.url}
    subprocess.run(
        [MLFLOW / "python", "-c", LOG_MODEL, tmp_path / "m.onnx"], env=env, cwd=tmp_path, check=True
    )
    assert list(registry.folder.glob("files/**/*.data"))
    assert registry.verdict("logged", "1")["assay.verdict"] == "passed"


def test_a_delivery_must_be_signed_and_recent(hook):
    def deliver(secret, sent_at, body=b"{}"):
        code = hmac.digest(secret.encode(), f"id1.{sent_at}.{{}}".encode(), "sha256")
        headers = {"X-MLflow-Delivery-Id": "id1", "X-MLflow-Timestamp": str(sent_at)}
        fetch(hook, body, headers | {"X-MLflow-Signature": "v1," + base64.b64encode(code).decode()})

    now = int(time.time())
    deliver(SECRET, now)
    for forged in ("other", now), (SECRET, now - 3600), (SECRET, now, b"{ }"):
        with pytest.raises(urllib.error.HTTPError, match="401"):
            deliver(*forged)


def test_a_sweep_finds_missed_versions_and_trusts_no_copied_tag(registry, gate_words, tmp_path):
    def sweep(*flags):
        return assay(
            *gate_words[: -2 if "--server" in flags else None], "--once", *flags, env=offline()
        )

    versions = [registry.register("missed", {"m.onnx": serving.rows()})]
    assert sweep("--server", "unix:" + str(tmp_path / "absent")).returncode == 2
    assert registry.tags("missed", "1") == {}
    # More than a page.
    versions += [registry.register("missed", {"m.onnx": serving.rows()}) for _ in range(51)]
    assert sweep().returncode == 0 and registry.aliases("missed") == {"validated": versions[-1]}

    copied = [{"key": key, "value": value} for key, value in registry.tags("missed", "1").items()]
    forged = registry.register("missed", {"m.onnx": b"junk"}, tags=copied)
    assert sweep().stderr.count("version_judged") == 1
    assert registry.tags("missed", forged)["assay.verdict"] == "failed"

    (tmp_path / "policy").write_text("banned_operators: [Relu]")
    assert sweep("--policy", tmp_path / "policy").returncode == 0
    assert "policy/operator" in registry.tags("missed", "1")["assay.report"]
    assert registry.aliases("missed") == {}
