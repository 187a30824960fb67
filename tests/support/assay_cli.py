"""Drives the built `assay` executable as a user would."""

import hashlib
import json
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
ASSAY = Path(os.environ.get("ASSAY", ROOT / "build/release/bin/assay"))


class RunError(Exception):
    """`assay run` refused the model or the request."""


def environment(opencl, extra):
    """Hides the OpenCL drivers unless asked: loading them takes longer than most tests."""
    return os.environ | dict(extra) | ({} if opencl else {"OCL_ICD_VENDORS": "/nonexistent"})


def assay(*words, opencl=False, env=(), timeout=300, stdin=None):
    env = environment(opencl, env)
    command = [ASSAY, *map(str, words)]
    return subprocess.run(
        command, input=stdin, capture_output=True, text=True, env=env, timeout=timeout
    )


def _content(model):
    if isinstance(model, bytes):
        return model
    return model.build() if hasattr(model, "build") else model.SerializeToString()


def _write(model, path):
    content = _content(model)
    path.write_bytes(content)
    # For scripts/fuzz, which starts from the tests' models.
    if seeds := os.environ.get("ASSAY_KEEP_MODELS"):
        Path(seeds, hashlib.sha1(content).hexdigest()).write_bytes(content)
    return path


def validate_all(models, *flags, opencl=False):
    """The JSON report of each model, which is bytes, a tflite_builder.Model or a ModelProto."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [_write(model, Path(folder, f"{i}.tflite")) for i, model in enumerate(models)]
        result = assay("validate", *paths, "--format", "json", *flags, opencl=opencl)
    assert result.returncode in (0, 1), f"exit {result.returncode}: {result.stderr}"
    return [json.loads(line) for line in result.stdout.splitlines()]


def validate(model, *flags):
    return validate_all([model], *flags)[0]


def findings(report, severity="ERROR"):
    return [finding for finding in report.get("findings", []) if finding["severity"] == severity]


def _request(model, inputs, folder):
    """The words that name a model and a list of arrays, or a dict of them by name."""
    named = inputs.items() if isinstance(inputs, dict) else [(None, array) for array in inputs]
    words = [_write(model, Path(folder, "model.tflite"))]
    for i, (name, array) in enumerate(named):
        path = Path(folder, f"input_{i}.npy")
        np.save(path, array)
        words += ["--input", path if name is None else f"{name}={path}"]
    return words


def profile(model, inputs, *flags):
    """The kernels that `cpu` runs, in order."""
    with tempfile.TemporaryDirectory() as folder:
        words = *_request(model, inputs, folder), "--backend", "cpu", "--profile", "--runs", 1
        result = assay("bench", *words, "--format", "json", *flags)
    assert result.returncode == 0, f"exit {result.returncode}: {result.stderr}"
    return json.loads(result.stdout).get("operators", [])


def run(model, inputs, *flags, backend="reference"):
    """The outputs for a list of arrays, or for a dict of them by name."""
    with tempfile.TemporaryDirectory() as folder:
        words = "run", *_request(model, inputs, folder), "--backend", backend
        result = assay(*words, "--output-dir", folder, *flags, opencl=backend == "opencl")
        if result.returncode == 1:
            raise RunError(result.stderr)
        assert result.returncode == 0, f"exit {result.returncode}: {result.stderr}"
        count = len(list(Path(folder).glob("output_*.npy")))
        return [np.load(Path(folder, f"output_{i}.npy")) for i in range(count)]
