"""ONNX's own tests of its operators, which the `onnx` package ships as files."""

import json
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import numpy_helper

from tests.support import assay_cli
from tests.support.needs import require
from tests.support.onnx_oracle import ort_run

DATA = Path(onnx.__file__).parent / "backend/test/data"
MEASURED = assay_cli.ROOT.parent / "shared/corpus/onnx-node-tests.txt"
LEAST_RUNNABLE = 1290

CASES = {folder.name: folder for folder in sorted((DATA / "node").iterdir())}
# Their expected values are one generator's draws.
RANDOM = ("test_bernoulli", "test_training_dropout")
# Their expected values wrap around, though the operator saturates. onnx 1.24 mends them.
WRONGLY_EXPECTED = ("test_qlinearmatmul_2D_int8", "test_qlinearmatmul_3D_int8")


@pytest.fixture(scope="module")
def reports():
    result = assay_cli.assay(
        "validate", *(f / "model.onnx" for f in CASES.values()), "--format=json"
    )
    return dict(zip(CASES, map(json.loads, result.stdout.splitlines()), strict=True))


def verdict(report, backend):
    return next(entry for entry in report["backends"] if entry["name"] == backend)


def arrays(data_set, role):
    count = len(list(data_set.glob(f"{role}_*.pb")))
    return [
        numpy_helper.to_array(onnx.load_tensor(data_set / f"{role}_{i}.pb")) for i in range(count)
    ]


def compare(got, want):
    """With the tolerances of ONNX's own runner."""
    assert got.shape == want.shape
    if want.dtype.kind == "O":
        assert [text.decode() for text in got.ravel().tolist()] == want.ravel().tolist()
        return
    assert got.dtype == want.dtype
    if want.dtype.kind in "fc":
        np.testing.assert_allclose(got, want, rtol=1e-3, atol=1e-7)
    else:
        np.testing.assert_array_equal(got, want)


@pytest.mark.parametrize("name", CASES)
def test_node(name, reports):
    """It is valid, and gives the right answer unless the report says why it does not run."""
    report = reports[name]
    assert report["valid"], report["findings"]
    if not verdict(report, "reference")["runnable"]:
        assert verdict(report, "reference")["reasons"]
        return
    for data_set in CASES[name].glob("test_data_set_*"):
        inputs, wanted = arrays(data_set, "input"), arrays(data_set, "output")
        if any(array.dtype.isbuiltin == 2 for array in inputs + wanted):
            pytest.skip("a .npy file cannot hold its types")
        inputs = [a.astype(str) if a.dtype.kind == "O" else a for a in inputs]
        model = (CASES[name] / "model.onnx").read_bytes()
        if name.startswith(WRONGLY_EXPECTED):
            wanted = ort_run(onnx.load_from_string(model), inputs)
        for backend in ("reference", "cpu"):
            for got, want in zip(
                assay_cli.run(model, inputs, backend=backend), wanted, strict=True
            ):
                if name.startswith(RANDOM) and "zero_ratio" not in name:
                    assert (got.dtype, got.shape) == (want.dtype, want.shape)
                else:
                    compare(got, want)


def test_nearly_all_measured_cases_run(reports):
    require(MEASURED.exists(), "list of measured node tests")
    names = MEASURED.read_text().split()
    left = [name for name in names if not verdict(reports[name], "reference")["runnable"]]
    assert len(names) - len(left) >= LEAST_RUNNABLE, left
