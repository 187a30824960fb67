"""Help, usage errors, and the commands that need no model."""

import json
import re

import pytest

from tests.client.models import STRIPES
from tests.support.assay_cli import assay

COMMANDS = ["serve", "mlflow-gate", "validate", "diff", "explain", "run", "batch", "bench", "tune"]
COMMANDS += ["devices", "push", "models"]


def test_version():
    assert re.fullmatch(r"assay \d+\.\d+\.\d+\n", assay("--version").stdout)


def test_help_lists_the_public_commands():
    assert re.findall(r"^  ([a-z][a-z-]+)  ", assay("--help").stdout, re.MULTILINE) == COMMANDS


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_examples(command):
    result = assay(command, "--help")
    assert result.returncode == 0
    assert f"Examples:\n  assay {command}" in result.stdout


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "Usage"),
        (["valdate"], "valdate"),
        (["validate"], "FILE"),
        (["validate", STRIPES, "--format", "xml"], "xml"),
        (["validate", STRIPES, "--target", "coreml"], "nnapi[:LEVEL]"),
        (["validate", STRIPES, "--max-rank", "0"], "--max-rank"),
        (["validate", STRIPES, "--max-memory-bytes", "-1"], "--max-memory-bytes"),
        (["validate", STRIPES, "--max-rank", "4", "--server", "127.0.0.1:0"], "--server"),
        (["validate", STRIPES.parent], "folder"),
        (["run", STRIPES], "--output-dir"),
        (["bench", STRIPES, "--backend", "tpu"], "tpu"),
        (["bench", STRIPES, "--runs", "0"], "--runs"),
        (["tune"], "no OpenCL device"),
        (["tune", "opencl:7"], "opencl:7"),
        (["run", STRIPES, "--opencl-float16", "--server", "127.0.0.1:0"], "--server"),
        (["push", STRIPES], "--name"),
        (["models", "delete", "name:0", "--server", "127.0.0.1:0"], "NAME:VERSION"),
    ],
)
def test_usage_error(words, cause):
    result = assay(*words)
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr


def test_devices_start_with_the_cpu():
    assert json.loads(assay("devices", "--format", "json").stdout.splitlines()[0])["id"] == "cpu"
    assert assay("devices").stdout.splitlines()[1].startswith("cpu ")


@pytest.mark.parametrize(
    ("asked", "rule"), [("op/conv2d", "op/conv2d"), ("target/armnn-conv2d", "target/armnn")]
)
def test_explain(asked, rule):
    entry = json.loads(assay("explain", asked, "--format", "json").stdout)
    text = " ".join(assay("explain", asked).stdout.split())
    assert entry["rule"] == rule
    assert all(entry[part] in text for part in ("rule", "checks", "why", "fix"))


@pytest.mark.parametrize(
    ("asked", "advice"),
    [
        ("op/conv2e", "mean op/conv2d"),
        ("FULLY_CONNECTED", "mean op/fully-connected"),
        ("feature", "version/feature-level"),
        ("qqqqqqqq", "lists them all"),
    ],
)
def test_explain_suggests_near_rules(asked, advice):
    result = assay("explain", asked)
    assert result.returncode == 2 and advice in result.stderr


def test_every_format_lists_the_same_rules():
    listed = [line.split()[0] for line in assay("explain").stdout.splitlines()]
    as_json = assay("explain", "--format", "json").stdout.splitlines()
    reference = assay("explain", "--format", "markdown").stdout
    assert "op/conv2d" in listed
    assert [json.loads(line)["rule"] for line in as_json] == listed
    assert sorted(re.findall(r"^### (.*)", reference, re.MULTILINE)) == sorted(listed)
