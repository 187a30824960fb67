"""Renders the Helm chart."""

import subprocess

import yaml

from tests.support.assay_cli import ROOT
from tests.support.needs import tool

CHART = ROOT / "deploy/helm/assay"
SECURED = {
    "auth": {"tokensSecret": "tokens"},
    "tls": {"secret": "tls", "requireClientCertificates": True},
    "policy": {"max_macs": 2_000_000_000, "banned_operators": ["Loop"]},
    "limits": {"max-operators": 2_000_000},
    "drain": {"delaySeconds": 2},
}
EVERYTHING = SECURED | {
    "store": {
        "s3": {"url": "s3://models/assay", "endpoint": "http://s3:8333", "credentialsSecret": "s3"}
    },
    "gpu": {"count": 1},
    "extraEnv": [{"name": "A", "value": "b"}],
    **{
        part: {"enabled": True} for part in ("autoscaling", "serviceMonitor", "alerts", "dashboard")
    },
}


def helm(values, *words):
    command = [tool("helm"), *words, CHART, "--values=-"]
    return subprocess.run(command, input=yaml.dump(values), capture_output=True, text=True)


def render(values):
    result = helm(values, "template", "test")
    assert result.returncode == 0, result.stderr
    return list(filter(None, yaml.safe_load_all(result.stdout)))


def one(manifests, kind):
    [found] = [manifest for manifest in manifests if manifest["kind"] == kind]
    return found


def manifest(name):
    return yaml.safe_load((ROOT / "deploy/kubernetes" / name).read_text())
