"""Policy files, in process and on a server."""

import json

import pytest

from tests.e2e import serving
from tests.e2e.serving import refused
from tests.support import assay_cli
from tests.support.onnx_builder import Graph
from tests.support.rule_cases import covers
from tests.support.server import Server, chunks


def dense(dangling=0):
    """Takes 96 multiply-adds, and 80 bytes at its peak."""
    graph = Graph()
    x = graph.input("float32", [1, 8], name="x")
    for _ in range(dangling):
        graph.node("Abs", x)
    y = graph.node("MatMul", graph.node("Relu", x), graph.constant([[1] * 12] * 8, "float32"))
    graph.output(y, "float32", [1, 12])
    return graph.model()


@pytest.fixture
def policy(tmp_path):
    def write(text):
        (tmp_path / "policy.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return "--policy", tmp_path / "policy.yaml"

    return write


def objections(report):
    found = [f["rule"] for f in report["findings"] if f["severity"] in ("POLICY", "TARGET")]
    assert report["valid"] and report["policy"]["met"] == (not found)
    return found


@covers(*(f"policy/{name}" for name in ("size", "memory", "macs", "operator", "backend", "trial")))
@pytest.mark.parametrize(
    ("text", "rules"),
    [
        ("{}", []),
        ("max_size: 1 KiB\nmax_memory: 80\nmax_macs: 0.096k\ntrial: yes\nbackends: cpu", []),
        (
            "max_size: 100B\nmax_memory: 79\nmax_macs: 95",
            ["policy/size", "policy/memory", "policy/macs"],
        ),
        ("banned_operators: [Loop, 'mat*']", ["policy/operator"]),
        ('{"backends": ["cpu", "opencl"]}', ["policy/backend"]),
        ("targets:\n  - onnx:13\n  - onnx", ["version/opset"]),
        ("max_macs: 1\nseverities: {policy/macs: warning}", []),
    ],
)
def test_verdicts(policy, text, rules):
    assert objections(assay_cli.validate(dense(), *policy(text))) == rules


def test_a_required_trial_must_run(policy):
    assert objections(assay_cli.validate(serving.custom(), *policy("trial: true"))) == [
        "policy/trial"
    ]


def test_a_banned_operator_is_located(policy):
    report = assay_cli.validate(dense(), *policy("banned_operators: MatMul"))
    assert report["findings"][0]["location"]["operator"] == 1 and not report["graphs"]


def test_a_cost_that_is_not_known_is_not_passed_in_silence(policy):
    [finding] = assay_cli.validate(serving.countdown(), *policy("max_macs: 1G"))["findings"]
    assert (finding["rule"], finding["severity"]) == ("policy/macs", "WARNING")


def test_warnings_are_refused_or_ignored(policy):
    [warning] = assay_cli.validate(dense(1))["findings"]
    treated = [
        assay_cli.validate(dense(1), *policy(f"severities:\n  {warning['rule']}: {word}"))
        for word in ("error", "ignore")
    ]
    assert objections(treated[0]) == [warning["rule"]] and treated[1]["findings"] == []
    flooded = assay_cli.validate(
        dense(9), *policy("severities: {op/unchecked: error}"), "--max-findings=2"
    )
    assert objections(flooded) == ["op/unchecked"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_files_as_editors_save_them(policy, encoding):
    clean = assay_cli.validate(dense(), *policy("max_macs: 95\nbanned_operators: [Relu]"))
    text = "# Größe\r\n---\r\nbanned_operators:  \r\n- Relu \r\n\r\nmax_macs: '95'  # few\r\n"
    saved = assay_cli.validate(dense(), *policy(text.encode(encoding)))
    assert (saved["policy"], saved["findings"]) == (clean["policy"], clean["findings"])


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("trial: true\nmax_mac: 5", 2, 'no setting "max_mac"'),
        ("trial: true\n\ntrial: false", 3, "twice"),
        ("trial: perhaps", 1, "true or false"),
        ("\nmax_size: 1,5 GB", 2, "an amount"),
        ("max_size: -1", 1, "an amount"),
        ("max_size:\ntrial: true", 1, "an amount"),
        ("targets:\n  - armnn\n  - nnapi:99", 3, "nnapi"),
        ("targets:\n  - nnapi: 4", 1, "no space after a colon"),
        ("backends: [cuda]", 1, 'no backend "cuda"'),
        ("banned_operators: Loop, If", 1, "[Loop, If]"),
        ("severities:\n  op/conv2e: error", 2, "did you mean op/conv2d"),
        ("severities:\n  op/conv2d: warning", 2, "invalid"),
        ("severities:\n  policy/size: fatal", 2, "error, warning or ignore"),
        ("trial: true\ntargets: [armnn\n", 3, "not YAML"),
        ("trial: true\n---\nmax_size: 1", 3, "second document"),
        ("- trial", 1, "SETTING: VALUE"),
        ("", 1, "no setting"),
        ("# trial: true\n", 1, "no setting"),
    ],
)
def test_a_mistake_is_reported_with_its_line(policy, text, line, cause):
    result = assay_cli.assay("validate", "examples/stripes.tflite", *policy(text))
    assert (
        result.returncode == 2
        and f"policy.yaml:{line}: " in result.stderr
        and cause in result.stderr
    )


def test_a_server_enforces_its_policy_and_caches_its_verdicts(policy, tmp_path):
    model = dense().SerializeToString()
    with Server(tmp_path / "store") as server:
        server.upload("older", model)
    with Server(tmp_path / "store", *policy("banned_operators: [MatMul]\ntrial: true")) as server:
        assert not server.models.Validate(iter(chunks(model))).report.policy.met
        with refused("INVALID_ARGUMENT", "the policy refuses the model: policy/operator"):
            server.upload("newer", model)
        with refused("INVALID_ARGUMENT", "policy/operator"):
            list(server.models.Run(iter(chunks(model))))
        assert server.metric("assay_validation_cache_hits_total") == 2
        assert server.metric("assay_validations_total", verdict="refused") == 3
        assert server.metric("assay_findings_total", rule="policy/operator", severity="policy") == 3
        assert server.upload("affine", serving.affine()).report.policy.met
        older = json.loads(server.get("/v1/models/older")[1])["report"]
        assert not older["policy"]["met"] and server.inference.ModelReady({"name": "older"}).ready
