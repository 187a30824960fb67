"""Every query of the dashboard and the alerts, in a real Prometheus that scrapes a real server."""

import contextlib
import json
import os
import re
import signal
import subprocess
from urllib.parse import urlencode

import grpc
import numpy as np
import yaml

from tests.deploy.chart import CHART
from tests.e2e import serving
from tests.support.assay_cli import ROOT
from tests.support.needs import require_opencl, tool
from tests.support.onnx_builder import single_node
from tests.support.processes import fetch, free_ports, running
from tests.support.server import Server, chunks, wait_until

RULES = yaml.safe_load((CHART / "files/alerts.yaml").read_text())["groups"][0]["rules"]
PANELS = json.loads((CHART / "files/dashboard.json").read_text())["panels"]


def make_every_series(server):
    server.upload("affine", serving.affine())
    server.upload("countdown", serving.countdown())
    # No device has a kernel for it, so it falls back.
    server.upload("rare", single_node("Det", np.eye(2, dtype=np.float32))[0].SerializeToString())
    on_opencl = {"backend": {"string_param": "opencl"}}
    server.inference.ModelInfer(
        serving.affine_request(
            "rare", np.eye(2, dtype=np.float32), {"name": ""}, parameters=on_opencl
        )
    )
    server.models.Validate(iter([{"options": {"trial": {}}}, *chunks(serving.custom())]))
    call = server.inference.ModelInfer.future(serving.countdown_request(0))
    for number in 1, 2:
        os.kill(
            wait_until(lambda n=number: server.events("worker_started")[n:])[0]["pid"],
            signal.SIGKILL,
        )
    with contextlib.suppress(grpc.RpcError):
        call.result()


def test_queries(tmp_path):
    require_opencl()
    [port] = free_ports(1)

    def query(expression):
        serving.assert_affine_answers(server)
        expression = expression.replace("$__rate_interval", "1m").replace("$instance", ".*")
        return json.loads(
            fetch(f"http://127.0.0.1:{port}/api/v1/query?{urlencode({'query': expression})}")
        )["data"]["result"]

    with Server(tmp_path / "store", "--max-worker-deaths=2", opencl=True) as server:
        make_every_series(server)
        settings = yaml.safe_load((ROOT / "deploy/compose/prometheus.yaml").read_text())
        settings["global"] = {"scrape_interval": "1s", "evaluation_interval": "1s"}
        settings["rule_files"] = [str(CHART / "files/alerts.yaml")]
        settings["scrape_configs"][0]["static_configs"] = [{"targets": [server.metrics]}]
        (tmp_path / "settings").write_text(yaml.dump(settings))
        command = [
            tool("prometheus"),
            f"--config.file={tmp_path}/settings",
            f"--storage.tsdb.path={tmp_path}/data",
        ]
        with running(
            [*command, f"--web.listen-address=127.0.0.1:{port}"],
            tmp_path / "log",
            lambda: query("rate(nv_inference_count[1m]) > 0"),
        ):
            for expression in (target["expr"] for panel in PANELS for target in panel["targets"]):
                assert query(expression), expression
            for rule in RULES:
                query(rule["expr"])
                assert all(map(query, re.findall(r"assay_\w+|\bup\b", rule["expr"]))), rule["alert"]
            firing = wait_until(lambda: query('ALERTS{alertstate="firing"}'))
            assert [alert["metric"]["alertname"] for alert in firing] == ["AssayModelInQuarantine"]
        exposed = server.get("/metrics", server.metrics)[1]

    names = set(re.findall(r"^# TYPE (\w+)", exposed, re.M))
    assert names == set(
        re.findall(r"^\| `((?:assay|nv)_\w+)`", (ROOT / "docs/metrics.md").read_text(), re.M)
    )
    own = "".join(line for line in exposed.splitlines(keepends=True) if "nv_inference" not in line)
    lint = subprocess.run(
        [tool("promtool"), "check", "metrics"], input=own, capture_output=True, text=True
    )
    assert lint.returncode == 0, lint.stderr
