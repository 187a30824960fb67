"""Times `assay validate` on long chains and on 100 MB models, the ONNX one beside onnx.checker.

Run it from the root: build/venv/bin/python -m tests.benchmarks.validation_speed
"""

import hashlib
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from tests.support.assay_cli import ASSAY
from tests.support.onnx_builder import Graph
from tests.support.tflite_builder import Model, options

ROUNDS = 7
# Prints the seconds of the check alone, without starting Python and importing.
ONNX_CHECKER = """
import sys, time, onnx
start = time.perf_counter()
onnx.checker.check_model(sys.argv[1], full_check=True)
print(time.perf_counter() - start)
"""


def dense_chain(layers, width, share_weights):
    model = Model()
    main = model.main
    value, weights = main.input("float32", [-1, width]), None
    for _ in range(layers):
        if weights is None or not share_weights:
            weights = main.constant(np.ones((width, width), np.float32))
        source, value = value, main.tensor("float32", [-1, width])
        main.op("FULLY_CONNECTED", [source, weights, -1], [value], options("FullyConnected"))
    main.outputs.append(value)
    return model.build()


def onnx_dense_chain(layers, width):
    graph = Graph()
    value = graph.input("float32", ["batch", width])
    for _ in range(layers):
        weights = graph.constant(np.ones((width, width), np.float32))
        value = graph.node("Relu", graph.node("MatMul", value, weights))
    graph.output(value, "float32", ["batch", width])
    return graph.model().SerializeToString()


def measure(*command):
    """Seconds, peak resident bytes and output of the whole command."""
    start = time.perf_counter()
    result = subprocess.run(
        ["time", "--format=%M", *command], check=True, capture_output=True, text=True
    )
    return time.perf_counter() - start, int(result.stderr.split()[-1]) * 1024, result.stdout


def validate(path):
    return measure(ASSAY, "validate", path)[:2]


def check_onnx(path):
    _, peak, seconds = measure(sys.executable, "-c", ONNX_CHECKER, path)
    return float(seconds), peak


def hash_seconds(content):
    start = time.perf_counter()
    hashlib.sha256(content).digest()
    return time.perf_counter() - start


def medians(rounds):
    return map(statistics.median, zip(*rounds, strict=True))


def print_row(name, *figures):
    print(f"| {name} | " + " | ".join(f"{figure:.1f}" for figure in figures) + " |")


def print_tflite_table(path):
    models = {
        "1 operator": dense_chain(1, 4, True),
        "10,000 operators": dense_chain(10_000, 4, True),
        "100,000 operators": dense_chain(100_000, 4, True),
        "100 MB of weights in 1,000 layers": dense_chain(1000, 158, False),
    }
    print("| Model | File, MB | Validate, ms | Peak memory, MB | SHA-256, ms |")
    print("|---|--:|--:|--:|--:|")
    for name, content in models.items():
        path.write_bytes(content)
        rounds = [(*validate(path), hash_seconds(content)) for _ in range(ROUNDS)]
        seconds, peak, hashing = medians(rounds)
        print_row(name, len(content) / 1e6, seconds * 1e3, peak / 1e6, hashing * 1e3)


def print_onnx_table(path):
    print(
        "| ONNX model | File, MB | Validate, ms | Peak, MB | onnx.checker, ms | Peak, MB | Ratio |"
    )
    print("|---|--:|--:|--:|--:|--:|--:|")
    for layers, width in [(100, 500), (1000, 158)]:
        size = path.write_bytes(onnx_dense_chain(layers, width))
        rounds = [(*validate(path), *check_onnx(path)) for _ in range(ROUNDS)]
        ours, our_peak, theirs, their_peak = medians(rounds)
        figures = [size / 1e6, ours * 1e3, our_peak / 1e6, theirs * 1e3, their_peak / 1e6]
        print_row(f"{2 * layers:,} operators", *figures, theirs / ours)


def main():
    with tempfile.TemporaryDirectory() as folder:
        print_tflite_table(Path(folder, "model.tflite"))
        print()
        print_onnx_table(Path(folder, "model.onnx"))


if __name__ == "__main__":
    main()
