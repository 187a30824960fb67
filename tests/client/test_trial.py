"""`assay validate --trial`, in process and through a server."""

import json

import numpy as np
import pytest

from tests.e2e import serving
from tests.support.assay_cli import ROOT, assay, findings
from tests.support.onnx_builder import Graph
from tests.support.rule_cases import covers, triggers
from tests.support.server import Server, chunks


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("store"), "--max-request-bytes=4MiB") as server:
        yield server


@pytest.fixture(params=["in process", "server"])
def trial(request, tmp_path):
    """Gives the exit status, and the report or else the error. Keywords are inputs."""
    where = (
        ["--server", request.getfixturevalue("server").grpc] if request.param == "server" else []
    )

    def run(model, *flags, **inputs):
        path = tmp_path / "model"
        path.write_bytes(model.SerializeToString() if hasattr(model, "graph") else model.build())
        for name, array in inputs.items():
            np.save(tmp_path / f"{name}.npy", array)
            flags += ("--input", f"{name}={tmp_path / name}.npy")
        result = assay("validate", path, "--trial", "--format", "json", *where, *flags)
        return result.returncode, json.loads(result.stdout) if result.stdout else result.stderr

    return run


def outcomes(report):
    return [trial["outcome"] for trial in report["trials"]]


def inputs_of(report):
    return {
        tensor["name"]: ([int(extent) for extent in tensor["shape"]], tensor["seeded"])
        for tensor in report["trialInputs"]
    }


def trial_findings(report):
    return [f for f in findings(report, "WARNING") if f["rule"].startswith("trial/")]


def chain(*steps, shape=(8,), result=None):
    """Each step is an operator's type and its constant operands."""
    graph = Graph()
    tensor = graph.input("float32", shape, "x")
    for op_type, *constants in steps:
        tensor = graph.node(op_type, tensor, *map(graph.constant, constants))
    graph.output(tensor, "float32", result)
    return graph.model()


def decoder():
    """Its mask must span its cache and its tokens, and its table has 50 rows."""
    graph = Graph()
    ids = graph.input("int64", ["batch", "length"], "ids")
    mask = graph.input("int64", ["batch", "total"], "attention_mask")
    past = graph.input("float32", ["batch", "past", 1], "past")
    table = graph.constant(np.arange(50, dtype=np.float32).reshape(50, 1))
    tokens = graph.node("Gather", table, graph.node("Identity", ids))
    keys = graph.node("Squeeze", graph.node("Concat", past, tokens, axis=1), graph.constant([2]))
    graph.output(graph.node("Div", keys, graph.node("Cast", mask, to=1)))
    return graph.model()


def test_reports_each_backend(trial):
    status, report = trial(serving.affine())
    assert status == 0 and not trial_findings(report)
    assert [t["backend"] for t in report["trials"]] == ["reference", "cpu", "opencl"]
    assert outcomes(report) == ["RAN", "AGREES", "SKIPPED"]
    cpu = report["trials"][1]
    assert cpu["runMicros"] > 0 and cpu["placement"][0]["backend"] == "cpu"
    assert [(o["name"], o["maxDifference"]) for o in cpu["outputs"]] == [("sum", 0), ("product", 0)]
    assert "no OpenCL device" in report["trials"][2]["message"]


def test_gives_the_reason_for_each_fallback(trial):
    [_, cpu, _] = trial(chain(["Det"], shape=(3, 3)))[1]["trials"]
    assert [work["backend"] for work in cpu["placement"]] == ["reference"]
    assert cpu["fallbacks"][0]["operatorType"] == "Det" and cpu["fallbacks"][0]["reason"]


def test_calls_a_signature(trial):
    status, report = trial(serving.affine(), "--signature", "double", value=serving.X)
    assert status == 0 and inputs_of(report) == {"value": ([2, 3], "")}
    assert [output["name"] for output in report["trials"][1]["outputs"]] == ["twice"]


def test_seeds_tokens_masks_and_a_cache_that_fit(trial):
    status, report = trial(decoder())
    assert status == 0 and not trial_findings(report)
    inputs = inputs_of(report)
    assert inputs["ids"] == ([1, 64], "from 0 to 49")
    assert inputs["attention_mask"] == ([1, 64], "all 1")
    assert inputs["past"][0] == [1, 0, 1]


def test_seeded_extents_follow_supplied_ones(trial):
    _, report = trial(decoder(), attention_mask=np.ones((3, 16), np.int64))
    assert outcomes(report)[:2] == ["RAN", "AGREES"]
    assert inputs_of(report)["ids"][0] == [3, 16]


def test_tries_other_extents_and_values_until_the_model_takes_them(trial):
    model = chain(["Reshape", [-1, 224]], ["Log"], shape=(1, "samples"))
    status, report = trial(model)
    assert status == 0 and not trial_findings(report)
    assert inputs_of(report) == {"x": ([1, 224], "from 0.1 to 1")}


def test_tries_a_first_axis_that_is_no_batch(trial):
    _, report = trial(chain(["Reshape", [-1, 48]], shape=("T", 3)))
    assert inputs_of(report)["x"][0] == [64, 3] and outcomes(report)[0] == "RAN"


@covers("trial/run")
def test_a_fault_of_seeded_inputs_leaves_the_model_valid(trial):
    model = chain(["Reshape", [-1, 997]], shape=(1, "samples"))
    status, report = trial(model)
    assert status == 0 and report["valid"] and outcomes(report)[:2] == ["REFUSED"] * 2
    [finding] = trial_findings(report)
    assert finding["rule"] == "trial/run" and "seeded" in finding["message"]
    assert "--input" in finding["hint"]
    assert trial(model, x=np.ones((1, 997), np.float32))[0] == 0
    status, report = trial(model, x=np.ones((1, 5), np.float32))
    assert status == 1 and report["valid"] and "supplied" in trial_findings(report)[0]["message"]


def test_refuses_inputs_that_do_not_fit(trial):
    for inputs, says in [({"x": np.ones(3)}, "float64"), ({"z": serving.X}, 'no input "z"')]:
        status, error = trial(serving.affine(), **inputs)
        assert status == 1 and "request/arity" in error and says in error


def test_an_endless_loop_ends_at_the_deadline(trial):
    status, report = trial(serving.countdown(), "--trial-seconds=1", step=np.zeros(1, np.int32))
    assert status == 0 and outcomes(report)[:2] == ["TIMED_OUT"] * 2
    assert "--trial-seconds" in trial_findings(report)[0]["hint"]


def test_models_that_cannot_run_are_not_tried(trial):
    status, report = trial(serving.mismatched())
    assert status == 1 and not report["trials"]
    status, report = trial(serving.custom())
    assert status == 0 and outcomes(report) == ["SKIPPED"] * 3


def test_random_operators_draw_the_same_numbers_on_each_backend(trial):
    assert outcomes(trial(chain(["RandomNormalLike"], ["Relu"]))[1])[1] == "AGREES"


@triggers("trial/non-finite", "WARNING", says="0 NaN and 8 infinite", flags=["--trial"])
def test_infinite_outputs():
    return chain(["Abs"], ["Add", np.float32(100)], ["Exp"], result=[8])


def test_seeded_inputs_keep_to_the_request_limit(tmp_path):
    (path := tmp_path / "model").write_bytes(chain(["Relu"]).SerializeToString())
    result = assay("validate", path, "--trial", "--max-request-bytes=31")
    assert result.returncode == 0 and "skipped" in result.stdout
    assert "32 bytes, past the limit of 31" in result.stdout


def test_the_text_report():
    examples = ROOT / "examples"
    words = ["--trial", "--input", examples / "vertical.npy"]
    text = assay("validate", examples / "stripes.tflite", *words).stdout
    for part in ("trial ", "supplied", "cpu        agrees, ", " operations on cpu", "skipped"):
        assert part in text


def test_trial_flags_need_a_trial():
    result = assay("validate", ROOT / "examples/stripes.tflite", "--input", "x.npy")
    assert result.returncode == 2 and "--trial" in result.stderr


@pytest.mark.parametrize(
    ("options", "data", "code", "says"),
    [
        ({"seconds": -1}, b"", "INVALID_ARGUMENT", "-1 seconds"),
        ({"signature": "none"}, b"", "INVALID_ARGUMENT", "no signature"),
        ({}, b"1234", "INVALID_ARGUMENT", "more came"),
        ({"inputs": [{"dtype": "int8", "size_bytes": 2}]}, b"1", "INVALID_ARGUMENT", "1 came"),
        ({"inputs": [{"size_bytes": 5 << 20}]}, b"", "RESOURCE_EXHAUSTED", "--max-request-bytes"),
    ],
)
def test_the_server_refuses_a_malformed_trial(server, options, data, code, says):
    messages = [{"options": {"trial": options}, "input_data": data}, *chunks(serving.affine())]
    with serving.refused(code, says):
        server.models.Validate(iter(messages))


def test_the_server_counts_trials(server):
    before = server.metric("assay_trials_total", backend="cpu", outcome="agrees")
    server.models.Validate(iter([{"options": {"trial": {}}}, *chunks(serving.affine())]))
    assert server.metric("assay_trials_total", backend="cpu", outcome="agrees") == before + 1
