"""Puts Assay's server beside a bare echo, Triton and MLServer, and `assay batch` beside `bench`."""

import argparse
import json
import os
import re
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper
from tritonclient import grpc

from scripts.benchmark.cases import find_cases
from scripts.serving_benchmark.servers import CORES, LOAD, all_servers
from tests.support.assay_cli import ASSAY


def json_of(*command: object) -> Any:
    return json.loads(
        subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE).stdout
    )


def write_tiny(path: Path) -> NDArray[np.float32]:
    """One dense layer of 16 by 16. Returns an input."""
    random = np.random.default_rng(0)
    x, y = (helper.make_tensor_value_info(n, onnx.TensorProto.FLOAT, ["batch", 16]) for n in "xy")
    weights = numpy_helper.from_array(random.random((16, 16), np.float32), "w")
    graph = helper.make_graph(
        [helper.make_node("MatMul", ["x", "w"], ["y"])], "tiny", [x], [y], [weights]
    )
    onnx.save(
        helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8), path
    )
    return random.random((1, 16), np.float32)


def check_agreement(addresses: dict[str, str], name: str, x: NDArray[Any]) -> None:
    tensor = grpc.InferInput(name, x.shape, "FP32").set_data_from_numpy(x)
    answers = []
    for server in addresses.keys() - {"echo"}:
        with grpc.InferenceServerClient(addresses[server]) as client:
            result = client.infer("m", [tensor])
            answers.append(result.as_numpy(result.get_response().outputs[0].name))
        np.testing.assert_allclose(answers[-1], answers[0], atol=1e-3 * np.abs(answers[0]).max())


def compare_servers(title: str, model: Path, x: NDArray[Any], rounds: int, seconds: float) -> None:
    name = onnx.load(model).graph.input[0].name
    request = grpc.service_pb2.ModelInferRequest(model_name="m", raw_input_contents=[x.tobytes()])
    request.inputs.add(name=name, datatype="FP32", shape=x.shape)
    with tempfile.TemporaryDirectory() as scratch, all_servers(model, Path(scratch)) as addresses:
        check_agreement(addresses, name, x)
        (file := Path(scratch, "request")).write_bytes(request.SerializeToString())
        for callers in 1, 8:
            # The servers take turns, so that a change in the machine's speed hits all alike.
            turns = [
                {
                    server: json_of(LOAD, "call", at, file, callers, seconds)
                    for server, at in addresses.items()
                }
                for _ in range(rounds)
            ]
            for server in addresses:
                rate, p50, p99 = (
                    statistics.median(t[server][key] for t in turns)
                    for key in ("rate", "p50", "p99")
                )
                ratio = statistics.median(t["Assay"]["rate"] / t[server]["rate"] for t in turns)
                figures = f"{rate:,.0f} | {p50:,.0f} | {p99:,.0f} | {ratio:.2f}"
                print(f"| {title} | {callers} | {server} | {figures} |", flush=True)


def compare_batch(model: Path, x: NDArray[Any], rounds: int) -> None:
    samples = 1000
    with tempfile.TemporaryDirectory() as scratch:
        np.save(one := Path(scratch, "one.npy"), x)
        np.save(rows := Path(scratch, "rows.npy"), np.repeat(x, samples, axis=0))
        for cores in sorted({1, CORES}):
            pinned = [
                "taskset",
                "-c",
                ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores])),
                ASSAY,
            ]
            common = model, "--backend=cpu", "--format=json"
            pairs = []
            for turn in range(rounds):
                bench = json_of(
                    *pinned,
                    "bench",
                    *common,
                    "--input",
                    one,
                    f"--threads={cores}",
                    f"--runs={samples}",
                )
                batch = json_of(
                    *pinned,
                    "batch",
                    *common,
                    "--inputs",
                    rows,
                    "--outputs",
                    Path(scratch, f"{cores}-{turn}"),
                )
                pairs.append((samples / batch["seconds"], 1e6 / bench["medianMicros"]))
            ours, theirs = map(statistics.median, zip(*pairs, strict=True))
            ratio = statistics.median(batch / bench for batch, bench in pairs)
            print(f"| {cores} | {ours:,.0f} | {theirs:,.0f} | {ratio:.2f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--cache", type=Path, default=Path("build/benchmark"), help="keeps the models"
    )
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=2, help="for each server in each round")
    parser.add_argument("--only", choices=["tiny", "mobilenet", "batch"])
    flags = parser.parse_args()
    [mobilenet] = find_cases([], flags.cache.resolve(), re.compile("onnx/mobilenet_v2_f32"))
    image = np.load(mobilenet.model.with_name("input_0.npy"))

    print("| Model | Callers | Server | Requests/s | p50 µs | p99 µs | Assay's rate to it |")
    print("|---|--:|---|--:|--:|--:|--:|")
    if flags.only in (None, "tiny"):
        tiny = flags.cache.resolve() / "tiny.onnx"
        compare_servers("tiny", tiny, write_tiny(tiny), flags.rounds, flags.seconds)
    if flags.only in (None, "mobilenet"):
        compare_servers("MobileNetV2", mobilenet.model, image, flags.rounds, flags.seconds)
    if flags.only in (None, "batch"):
        print("\n| Cores | `batch`, samples/s | `bench`, runs/s | Ratio |\n|--:|--:|--:|--:|")
        compare_batch(mobilenet.model, image, flags.rounds)


if __name__ == "__main__":
    main()
