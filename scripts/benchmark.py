#!/usr/bin/env python3
"""Times Assay's CPU backend beside LiteRT with XNNPACK, and prints a Markdown table.

Each CASE is a folder with model.tflite and input_0.npy, input_1.npy and so on.
"""

import argparse
import json
import math
import platform
import re
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert.interpreter import Interpreter
from numpy.typing import NDArray

Array = NDArray[Any]

DEFAULT_ASSAY = Path(__file__).resolve().parent.parent / "build/release/bin/assay"
# As many as `assay bench` makes.
WARM_UP_RUNS = 3
LEAST_RUNS = 10
MOST_RUNS = 5000


def numbered_files(folder: Path, prefix: str) -> list[Path]:
    count = len(list(folder.glob(f"{prefix}_*.npy")))
    return [folder / f"{prefix}_{index}.npy" for index in range(count)]


class Assay:
    def __init__(self, program: Path, case: Path, threads: int) -> None:
        self._program = program
        self._arguments = [str(case / "model.tflite"), "--backend=cpu", f"--threads={threads}"]
        self._arguments += [f"--input={path}" for path in numbered_files(case, "input")]

    def outputs(self) -> list[Array]:
        with tempfile.TemporaryDirectory() as folder:
            self._call("run", f"--output-dir={folder}")
            return [np.load(path) for path in numbered_files(Path(folder), "output")]

    def median_micros(self, runs: int) -> float:
        return float(json.loads(self._call("bench", f"--runs={runs}"))["medianMicros"])

    def _call(self, command: str, option: str) -> str:
        line = [str(self._program), command, *self._arguments, option, "--format=json"]
        result = subprocess.run(line, capture_output=True, text=True)
        if result.returncode != 0:
            raise RuntimeError(result.stderr.strip() or result.stdout.strip())
        return result.stdout


class LiteRt:
    """A new one for each use, so that its idle threads never spin while Assay is timed."""

    def __init__(self, case: Path, threads: int) -> None:
        self._interpreter = Interpreter(str(case / "model.tflite"), num_threads=threads)
        self._inputs: list[tuple[int, Array]] = []
        details = self._interpreter.get_input_details()
        for detail, path in zip(details, numbered_files(case, "input"), strict=True):
            array = np.load(path)
            if tuple(detail["shape"]) != array.shape:
                self._interpreter.resize_tensor_input(detail["index"], array.shape)
            self._inputs.append((detail["index"], array))
        self._interpreter.allocate_tensors()

    def outputs(self) -> list[Array]:
        self._run()
        details = self._interpreter.get_output_details()
        return [self._interpreter.get_tensor(detail["index"]) for detail in details]

    def median_micros(self, runs: int) -> float:
        return statistics.median([self._run() for _ in range(WARM_UP_RUNS + runs)][WARM_UP_RUNS:])

    def _run(self) -> float:
        start = time.perf_counter_ns()
        for index, array in self._inputs:
            self._interpreter.set_tensor(index, array)
        self._interpreter.invoke()
        return (time.perf_counter_ns() - start) / 1000


@dataclass(frozen=True)
class Result:
    name: str
    assay_micros: float
    litert_micros: float
    difference: str

    @property
    def speedup(self) -> float:
        return self.litert_micros / self.assay_micros


def describe_difference(ours: list[Array], theirs: list[Array]) -> str:
    """The largest one: in steps for integers, and as a share of the largest value for floats."""
    if [array.shape for array in ours] != [array.shape for array in theirs]:
        raise RuntimeError("the outputs of Assay and LiteRT have different shapes")
    steps: list[float] = []
    shares: list[float] = []
    for got, want in zip(ours, theirs, strict=True):
        largest = float(np.abs(got.astype(np.float64) - want).max(initial=0))
        if want.dtype.kind == "f":
            shares.append(largest / (float(np.abs(want).max(initial=0)) or 1))
        else:
            steps.append(largest)
    parts = [f"{np.max(shares):.0e}"] if shares else []
    if steps:
        parts.append(f"{max(steps):.0f} step" + ("" if max(steps) == 1 else "s"))
    return ", ".join(parts)


def measure(case: Path, options: argparse.Namespace) -> Result:
    assay = Assay(options.assay, case, options.threads)
    difference = describe_difference(assay.outputs(), LiteRt(case, options.threads).outputs())
    slowest = max(assay.median_micros(1), LiteRt(case, options.threads).median_micros(1))
    runs = min(max(math.ceil(options.seconds * 1e6 / slowest), LEAST_RUNS), MOST_RUNS)
    ours, theirs = [], []
    for _ in range(options.rounds):
        ours.append(assay.median_micros(runs))
        theirs.append(LiteRt(case, options.threads).median_micros(runs))
    return Result(case.name, statistics.median(ours), statistics.median(theirs), difference)


def processor_name() -> str:
    match = re.search(r"^model name\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return match[1] if match else platform.machine()


def print_table(results: list[Result], options: argparse.Namespace) -> None:
    print(f"Processor: {processor_name()}. Threads: {options.threads}. Rounds: {options.rounds}.")
    print(f"Peer: ai-edge-litert {version('ai-edge-litert')} with XNNPACK.\n")
    print("| Case | Assay (us) | LiteRT (us) | LiteRT / Assay | Largest difference |")
    print("|---|---:|---:|---:|---|")
    for result in results:
        times = f"{result.assay_micros:.1f} | {result.litert_micros:.1f}"
        print(f"| `{result.name}` | {times} | {result.speedup:.2f} | {result.difference} |")
    mean = statistics.geometric_mean(result.speedup for result in results)
    print(f"| Geometric mean | | | {mean:.2f} | |")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", metavar="CASE", type=Path, nargs="+")
    parser.add_argument("--assay", type=Path, default=DEFAULT_ASSAY, help="the executable")
    parser.add_argument("--threads", type=int, default=1, help="for each side (default: 1)")
    parser.add_argument("--rounds", type=int, default=7, help="turns of each side (default: 7)")
    parser.add_argument("--seconds", type=float, default=0.2, help="of one turn (default: 0.2)")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    results = []
    for case in options.cases:
        try:
            results.append(measure(case, options))
        except (OSError, RuntimeError, ValueError) as error:
            print(f"{case}: {error}", file=sys.stderr)
    if results:
        print_table(results, options)
    return 0 if len(results) == len(options.cases) else 1


if __name__ == "__main__":
    sys.exit(main())
