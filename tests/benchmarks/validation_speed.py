"""Times `assay validate` on long chains and on a 100 MB model.

Run it from the root: build/venv/bin/python -m tests.benchmarks.validation_speed
"""

import hashlib
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

from tests.support.assay_cli import ASSAY
from tests.support.tflite_builder import Model, options

ROUNDS = 7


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


def validate(path):
    """Seconds and peak resident bytes of the whole command."""
    start = time.perf_counter()
    command = ["time", "--format=%M", ASSAY, "validate", path]
    result = subprocess.run(command, check=True, capture_output=True, text=True)
    return time.perf_counter() - start, int(result.stderr.split()[-1]) * 1024


def hash_seconds(content):
    start = time.perf_counter()
    hashlib.sha256(content).digest()
    return time.perf_counter() - start


def main():
    models = {
        "1 operator": dense_chain(1, 4, True),
        "10,000 operators": dense_chain(10_000, 4, True),
        "100,000 operators": dense_chain(100_000, 4, True),
        "100 MB of weights in 1,000 layers": dense_chain(1000, 158, False),
    }
    print("| Model | File, MB | Validate, ms | Peak memory, MB | SHA-256, ms |")
    print("|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.tflite")
        for name, content in models.items():
            path.write_bytes(content)
            rounds = [(*validate(path), hash_seconds(content)) for _ in range(ROUNDS)]
            seconds, peak, hashing = map(statistics.median, zip(*rounds, strict=True))
            figures = [len(content) / 1e6, seconds * 1e3, peak / 1e6, hashing * 1e3]
            print(f"| {name} | " + " | ".join(f"{figure:.1f}" for figure in figures) + " |")


if __name__ == "__main__":
    main()
