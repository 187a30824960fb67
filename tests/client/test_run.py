"""`assay run` and `assay bench` in process."""

import json

import numpy as np
import pytest

from tests.client import models
from tests.client.models import FAULTY, STRIPES, VERTICAL
from tests.support import assay_cli
from tests.support.assay_cli import assay

FIVES, ONES = np.float32([5, 5]), np.float32([1, 1])


def run_stripes(output_dir, *flags, model=STRIPES):
    return assay("run", model, "--input", VERTICAL, "--output-dir", output_dir, *flags)


def test_json_has_outputs_and_placement(tmp_path):
    result = run_stripes(tmp_path, "--backend", "reference", "--format", "json")
    summary = json.loads(result.stdout)
    assert [output["name"] for output in summary["outputs"]] == ["vertical_or_horizontal"]
    assert summary["placement"] == [{"backend": "reference", "operations": 4, "macs": "392"}]


def test_output_folder_is_created(tmp_path):
    assert run_stripes(tmp_path / "a/b").returncode == 0
    assert np.load(tmp_path / "a/b/output_0.npy").shape == (1, 2)


def test_output_that_cannot_be_written_is_a_failure(tmp_path):
    (tmp_path / "file").touch()
    (tmp_path / "output_0.npy").mkdir()
    for folder, cause in [(tmp_path / "file", "Not a directory"), (tmp_path, "Is a directory")]:
        result = run_stripes(folder)
        assert result.returncode == 2
        assert "cannot write" in result.stderr and cause in result.stderr


def test_named_inputs_go_in_any_order():
    assert assay_cli.run(models.difference(), {"b": ONES, "a": FIVES})[0].tolist() == [4, 4]


def test_signature_has_its_own_names():
    inputs = {"left": FIVES, "right": ONES}
    (output,) = assay_cli.run(models.difference(), inputs, "--signature", "swapped")
    assert output.tolist() == [4, 4]


def test_names_and_paths_may_hold_equals_signs_and_colons(save, tmp_path):
    folder = tmp_path / "lr=0.1:run=2"
    folder.mkdir()
    np.save(folder / "fives.npy", FIVES)
    np.save(folder / "ones.npy", ONES)
    model = save(models.difference("x:0", "k=v:1"))
    inputs = [f"k=v:1={folder}/ones.npy", folder / "fives.npy"]
    result = assay("run", model, "--input", *inputs, "--output-dir", tmp_path)
    assert result.returncode == 0, result.stderr
    assert np.load(tmp_path / "output_0.npy").tolist() == [4, 4]


def test_missing_input_file_is_a_failure(tmp_path):
    result = assay("run", STRIPES, "--input", "image=none.npy", "--output-dir", tmp_path)
    assert result.returncode == 2
    assert 'cannot read "none.npy"' in result.stderr


def test_invalid_model_is_refused_with_its_findings(tmp_path):
    result = run_stripes(tmp_path / "out", "--format", "json", model=FAULTY)
    assert result.returncode == 1
    assert "error[op/conv2d]" in result.stderr
    assert json.loads(result.stdout)["valid"] is False
    assert not (tmp_path / "out").exists()


def test_model_that_is_not_runnable_is_refused():
    with pytest.raises(assay_cli.RunError, match="Mystery"):
        assay_cli.run(models.with_custom_operator(), [ONES])


def test_request_past_its_limit_is_refused(tmp_path):
    result = run_stripes(tmp_path, "--max-request-bytes", 255)
    assert result.returncode == 1
    assert "256 bytes" in result.stderr and "--max-request-bytes" in result.stderr


@pytest.mark.parametrize(
    ("flags", "threads"), [((), 1), (("--input", VERTICAL, "--threads", 2), 2)]
)
def test_bench(flags, threads):
    times = json.loads(assay("bench", STRIPES, "--runs", 4, "--format", "json", *flags).stdout)
    assert (times["runs"], times["threads"]) == (4, threads)
    assert times["minMicros"] <= times["medianMicros"] <= times["p90Micros"] <= times["maxMicros"]
    assert sum(work["operations"] for work in times["placement"]) == 4


@pytest.mark.parametrize(("flags", "measurements"), [(["--turns"], 3), ([], 1)])
def test_bench_takes_a_turn_for_each_line(flags, measurements):
    result = assay("bench", STRIPES, "--runs", 2, "--format", "json", *flags, stdin="\n\n")
    assert [json.loads(line)["runs"] for line in result.stdout.splitlines()] == [2] * measurements


def test_bench_profiles_each_operator():
    line = "bench", STRIPES, "--backend", "reference", "--runs", 2, "--profile", "--cpu-time"
    times = json.loads(assay(*line, "--format", "json").stdout)
    operators, (work,) = times["operators"], times["placement"]
    assert len(operators) == work["operations"]
    assert sum(int(operator["macs"]) for operator in operators) == int(work["macs"])
    assert sum(operator["share"] for operator in operators) == pytest.approx(1)
    assert int(times["peakMemoryBytes"]) > 0
    first_row = assay(*line).stdout.splitlines()[1].split()
    assert first_row[:2] == ["0:0", operators[0]["type"]] and first_row[3] == "reference"


@pytest.mark.parametrize("dtype", ["bool", "int8", "int64", "float16", "complex64", "string"])
def test_bench_makes_inputs_of_any_type(save, dtype):
    result = assay("bench", save(models.passthrough(dtype, [-1, 3])), "--runs", 1)
    assert result.returncode == 0, result.stderr
    assert result.stdout.startswith("median ")


def test_bench_calls_a_signature(save):
    model = save(models.difference())
    assert assay("bench", model, "--signature", "swapped").returncode == 0
    result = assay("bench", model, "--signature", "none")
    assert result.returncode == 1 and '"none"' in result.stderr
