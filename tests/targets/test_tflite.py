import re

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema

from tests.support import assay_cli
from tests.support.rule_cases import triggers
from tests.support.tflite_builder import NEWEST_VERSIONS, options
from tests.targets import models
from tests.targets.models import FLOAT, INT8, INT16, INT64, UINT8, single, unary

INT8_WEIGHTS = ("int8", (0.25, 0))


def stating(runtime, model):
    entry = schema.MetadataT()
    entry.name, entry.buffer = "min_runtime_version", model.buffer(runtime.ljust(16, b"\0"))
    model.table.metadata = [entry]
    return model


FORMS = [
    (models.conv(), 1, "1.5.0"),
    (models.conv(UINT8), 1, "1.5.0"),
    (models.conv(weights=INT8_WEIGHTS), 2, "1.14.0"),
    (models.conv(INT8), 3, "1.14.0"),
    (models.conv(INT16), 4, "2.3.0"),
    (models.conv(weights=("int8", ([0.25, 0.5], 0, 0))), 5, "2.4.0"),
    (models.conv(groups=2), 6, "2.9.0"),
    (models.conv(INT8, weights=("int4", (0.25, 0))), 7, "2.11.0"),
    (models.dense(INT8), 4, "1.14.0"),
    (models.dense(keep_rank=True), 5, "2.0.0"),
    (models.add(INT64), 4, "2.6.0"),
    (models.gather([[0], [1]], batch_dims=1), 5, "2.5.0"),
    (models.gather(np.int16([0])), 6, "2.13.0"),
    (single("MUL", [(2,), (2,)], options("Mul"), ("uint8", (2.0, 0))), 3, "1.15.0"),
    (single("DIV", [(1, 1, 1, 1, 2), (1,)], options("Div")), 2, "2.3.0"),
    (unary("DEQUANTIZE", ("float16", None), gives=FLOAT), 3, "1.15.0"),
    (unary("CAST", gives=("int8", None)), 3, "2.8.0"),
    (unary("TILE", constants=[[1, 2]]), 1, "1.10.1"),
    (unary("RELU", INT16), 3, "2.5.0"),
]


@pytest.mark.parametrize(("model", "version", "release"), FORMS)
def test_form_sets_the_release_whatever_the_file_states(model, version, release):
    for stated in {1, version}:
        model.table.operatorCodes[0].version = stated
        report = assay_cli.validate(model, "--target", f"tflite:{release}")
        assert models.requirement(report, "tflite")["version"] == release
        assert report["targets"][0]["met"]
        warnings = [finding["rule"] for finding in report["findings"]]
        assert warnings == ["version/min-runtime"] * (stated < version)


def test_stated_version_counts_even_if_unused():
    least = models.requirement(assay_cli.validate(models.conv(version=6)), "tflite")
    assert (least["version"], least["reason"]) == ("2.9.0", "version 6 of CONV_2D")


def test_releases_compare_as_numbers():
    model = models.chain("GELU", "RELU_0_TO_1", "RELU")
    report = assay_cli.validate(model, "--target=tflite:2.9.3", "--target=tflite:2.10")
    assert models.requirement(report, "tflite")["location"]["operator"] == 1
    assert [target["met"] for target in report["targets"]] == [False, True]


def test_every_builtin_that_litert_runs_has_a_history():
    """An operator without one would be taken for as new as the table."""
    histories = (assay_cli.ROOT / "validator/targets/tflite_releases.cc").read_text()
    assert set(NEWEST_VERSIONS) <= set(re.findall(r"\w+", histories))


@triggers(
    "version/min-runtime",
    "TARGET",
    "version 6 of CONV_2D needs TFLite 2.9.0, but the target is 2.8.0",
    ("--target", "tflite:2.8"),
    operator=0,
)
def test_release_too_old():
    return models.conv(groups=2, version=6)


@triggers("version/min-runtime", "WARNING", "is version 3, but the file states version 1")
def test_operator_version_too_low():
    return models.conv(INT8)


@triggers("version/min-runtime", "WARNING", "is 1.14.0, but its operators need TFLite 2.9.0")
def test_stated_runtime_too_low():
    return stating(b"1.14.0", models.chain("GELU"))


@pytest.mark.parametrize("runtime", [b"2.9.0", b"2.10.0", b"", b"2.x", b"9" * 16])
def test_stated_runtime_that_is_enough_or_unreadable(runtime):
    assert assay_cli.validate(stating(runtime, models.chain("GELU")))["findings"] == []


@pytest.mark.parametrize("model", [models.custom("FlexErf"), models.conv(version=99)])
@triggers("version/op-supported", "TARGET", "TFLite", ("--target", "tflite"), operator=0)
def test_operator_that_no_release_has(model):
    return model


def test_custom_operator_leaves_a_least_release():
    least = models.requirement(assay_cli.validate(models.custom("Mystery")), "tflite")
    assert least["version"] == "1.5.0" and "leaving aside custom operators" in least["reason"]


@pytest.mark.parametrize(
    "target",
    ["", "NNAPI", "nnapi:", "nnapi:0", "nnapi:9", "nnapi:29", "nnapi:4.1", "armnn:1", "tflite:"]
    + ["tflite:2.", "tflite:2.-1", "tflite:1.2.3.4", "tflite:v2", "tflite:99999999999"],
)
def test_malformed_target_is_a_usage_error(target):
    model = assay_cli.ROOT / "examples/stripes.tflite"
    result = assay_cli.assay("validate", model, "--target", target)
    assert result.returncode == 2 and "is not a target" in result.stderr
