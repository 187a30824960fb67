"""ONNX's own tests of its operators, which the `onnx` package ships as files."""

import json
import os
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import numpy_helper

from tests.support import assay_cli
from tests.support.needs import require, require_opencl
from tests.support.onnx_oracle import ort_run

DATA = Path(onnx.__file__).parent / "backend/test/data"
MEASURED = assay_cli.ROOT.parent / "shared/corpus/onnx-node-tests.txt"
LEAST_PASSING = 1290
# A driver takes long to load, so OpenCL runs one test in this many.
OPENCL_STEP = int(os.environ.get("ASSAY_OPENCL_STEP", 40))

CASES = {folder.name: folder for folder in sorted((DATA / "node").iterdir())}
# Their expected values are one generator's draws.
RANDOM = ("test_bernoulli", "test_training_dropout")


def inverse_dft(_, inputs):
    """Along axis 1, in float64."""
    result = np.fft.ifft(inputs[0].astype(np.float64) @ [1, 1j], axis=1)
    return [np.stack([result.real, result.imag], axis=-1).astype(np.float32)]


# Cases whose files expect wrong values, and what gives the right ones.
CORRECTED = {
    # They wrap around, though the operator saturates. onnx 1.24 mends them.
    **{
        f"test_qlinearmatmul_{rank}D_int8_{scale}": ort_run
        for rank in (2, 3)
        for scale in ("float16", "float32")
    },
    # They hold rounding noise of 1.9e-7 for an exact 0, which is over the tolerance.
    "test_dft_inverse": inverse_dft,
    "test_dft_inverse_opset19": inverse_dft,
}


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


def is_narrow(array):
    """Of a type that NumPy lacks, such as float8 or int4."""
    return array.dtype.isbuiltin == 2


def embed_narrow_inputs(model, inputs):
    """Makes initializers of those that no .npy file can hold, and returns the rest."""
    for info, array in zip(model.graph.input, inputs, strict=True):
        if is_narrow(array):
            model.graph.initializer.append(numpy_helper.from_array(array, info.name))
    return [a.astype(str) if a.dtype.kind == "O" else a for a in inputs if not is_narrow(a)]


def compare(got, want):
    """With the tolerances of ONNX's own runner."""
    assert got.shape == want.shape
    if want.dtype.kind == "O":
        assert [text.decode() for text in got.ravel().tolist()] == want.ravel().tolist()
        return
    want = want.astype(got.dtype) if is_narrow(want) else want
    assert got.dtype == want.dtype
    if want.dtype.kind in "fc":
        np.testing.assert_allclose(got, want, rtol=1e-3, atol=1e-7)
    else:
        np.testing.assert_array_equal(got, want)


def check_outputs(name, backends):
    for data_set in CASES[name].glob("test_data_set_*"):
        inputs, wanted = arrays(data_set, "input"), arrays(data_set, "output")
        model = onnx.load(CASES[name] / "model.onnx")
        if name in CORRECTED:
            wanted = CORRECTED[name](model, inputs)
        inputs = embed_narrow_inputs(model, inputs)
        for backend in backends:
            for got, want in zip(
                assay_cli.run(model, inputs, backend=backend), wanted, strict=True
            ):
                if name.startswith(RANDOM) and "zero_ratio" not in name:
                    assert (got.dtype, got.shape) == (want.dtype, want.shape)
                else:
                    compare(got, want)


@pytest.mark.parametrize("name", CASES)
def test_node(name, reports):
    """It is valid, and gives the right answer unless the report says why it does not run."""
    report = reports[name]
    assert report["valid"], report["findings"]
    if not verdict(report, "reference")["runnable"]:
        assert verdict(report, "reference")["reasons"]
        return
    check_outputs(name, ("reference", "cpu"))


@pytest.mark.parametrize("name", list(CASES)[::OPENCL_STEP])
def test_sample_on_opencl(name, reports):
    require_opencl()
    if not verdict(reports[name], "reference")["runnable"]:
        pytest.skip("no backend runs it")
    check_outputs(name, ("opencl",))


def test_nearly_all_measured_cases_run(reports):
    require(MEASURED.exists(), "list of measured node tests")
    names = MEASURED.read_text().split()
    left = [name for name in names if not verdict(reports[name], "reference")["runnable"]]
    assert len(set(names) - set(left) - set(CORRECTED)) >= LEAST_PASSING, left
