"""`assay validate` in process: exit statuses, flags and the text form."""

import json

import numpy as np
import pytest

from tests.client import models
from tests.client.models import FAULTY, STRIPES
from tests.client.terminal import assay_on_terminal
from tests.support import assay_cli
from tests.support.assay_cli import assay


@pytest.mark.parametrize(
    ("files", "status", "verdicts"),
    [
        ([STRIPES], 0, [True]),
        ([FAULTY, STRIPES], 1, [False, True]),
        (["missing.tflite", FAULTY, STRIPES], 2, [False, True]),
    ],
)
def test_every_file_is_reported_and_the_worst_sets_the_status(files, status, verdicts):
    result = assay("validate", *files, "--format", "json")
    assert result.returncode == status
    assert [json.loads(line)["valid"] for line in result.stdout.splitlines()] == verdicts


def test_json_keeps_empty_lists():
    assert json.loads(assay("validate", STRIPES, "--format", "json").stdout)["findings"] == []


def test_model_that_is_not_runnable_is_still_a_success(save):
    result = assay("validate", save(models.with_custom_operator()))
    assert result.returncode == 0
    assert "does not run" in result.stdout and "Mystery" in result.stdout


def test_missed_target_is_a_refusal_of_a_valid_model():
    assert assay("validate", "--target", "nnapi:3", STRIPES).returncode == 0
    result = assay("validate", "--target", "armnn", "--target", "nnapi:2", STRIPES)
    assert result.returncode == 1
    assert "target[version/feature-level]" in result.stdout
    assert "stripes.tflite: valid, 1 target finding" in result.stdout
    assert "  targets     armnn    met\n              nnapi:2  missed\n" in result.stdout


def test_weights_are_read_only_on_request():
    model = models.with_weights([1.0, np.nan])
    assert assay_cli.validate(model)["findings"] == []
    (finding,) = assay_cli.validate(model, "--check-weights")["findings"]
    assert finding["rule"] == "tensor/non-finite"


@pytest.mark.parametrize(
    ("flag", "enough", "too_little"),
    [("--max-operators", 4, 3), ("--max-model-bytes", "1MiB", "1kB")],
)
def test_limits_are_flags(flag, enough, too_little):
    assert assay("validate", STRIPES, flag, enough).returncode == 0
    result = assay("validate", STRIPES, flag, too_little)
    assert result.returncode == 1 and flag in result.stdout


def test_findings_past_the_limit_are_counted():
    assert "2 more findings left out" in assay("validate", FAULTY, "--max-findings", 1).stdout


def test_text_lists_signatures(save):
    lines = assay("validate", save(models.difference())).stdout.splitlines()
    at = lines.index('  signatures  "swapped"')
    assert [line.split()[:2] for line in lines[at + 1 : at + 4]] == [
        ["in", '"right"'],
        ["in", '"left"'],
        ["out", '"result"'],
    ]


def test_names_cannot_steer_the_terminal(save):
    name = "a\033[2J\nb"
    files = [save(models.difference(name), name), save(models.with_custom_operator(name))]
    text = assay("validate", *files, "--target", "tflite", "--target", "armnn").stdout
    assert "\033" not in text and "\nb" not in text
    assert r'"a\033[2J\nb"' in text


def test_colour_is_only_for_a_terminal_that_wants_it():
    assert "\033[1;31merror[op/conv2d]" in assay_on_terminal("validate", FAULTY)
    assert "\033" not in assay_on_terminal("validate", FAULTY, NO_COLOR="1")
    assert "\033" not in assay("validate", FAULTY).stdout
