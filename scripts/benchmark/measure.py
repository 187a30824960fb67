"""Times one case on Assay and on its peer, in turns."""

import json
import math
import multiprocessing
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from scripts.benchmark.cases import Case, load_numbered, save_inputs
from scripts.benchmark.networks import Array
from scripts.benchmark.peers import PEERS, added_memory

MOST_RUNS = 5000
LEAST_RUNS = 3
# A peer's threads spin for a while after a run, on cores that Assay is about to use.
SETTLING_SECONDS = 0.1


@dataclass(frozen=True)
class Method:
    assay: Path
    rounds: int
    seconds: float
    # The least of all runs and not their median, and on one thread by its CPU time.
    least: bool


@dataclass(frozen=True)
class Result:
    case: Case
    batch: int
    threads: int
    micros: float
    peer_micros: float
    # The peer's time over Assay's.
    speedup: float
    macs: int
    difference: str


class Assay:
    """`folder` takes the files of inputs and outputs."""

    def __init__(self, program: Path, case: Case, batch: int, threads: int, folder: Path) -> None:
        self._program, self._folder = program, folder
        self._arguments = [str(case.model), "--backend=cpu", f"--threads={threads}"]
        self._arguments += [f"--input={path}" for path in save_inputs(folder, case.inputs(batch))]

    def outputs(self) -> list[Array]:
        self._call("run", f"--output-dir={self._folder}")
        return load_numbered(self._folder, "output")

    def peak_memory(self) -> int:
        return int(json.loads(self._call("bench", "--runs=1"))["peakMemoryBytes"])

    @contextmanager
    def turns(self, runs: int, cpu_time: bool) -> Iterator[Callable[[], Any]]:
        """Keeps the model loaded, and gives a function that times `runs` more runs."""
        line = self._line("bench", "--turns", f"--runs={runs}", *["--cpu-time"] * cpu_time)
        with subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            requests, answers = process.stdin, process.stdout
            assert requests and answers

            def take_turn() -> Any:
                requests.write(b"\n")
                requests.flush()
                return json.loads(answers.readline())

            answers.readline()
            yield take_turn

    def _line(self, command: str, *options: str) -> list[str]:
        return [str(self._program), command, *self._arguments, *options, "--format=json"]

    def _call(self, command: str, *options: str) -> str:
        result = subprocess.run(self._line(command, *options), capture_output=True, text=True)
        if result.returncode != 0:
            raise RuntimeError(result.stderr.strip() or result.stdout.strip())
        return result.stdout


def describe_difference(ours: list[Array], theirs: list[Array]) -> str:
    """The largest one: in steps for integers, and as a share of the largest value for floats."""
    if [array.shape for array in ours] != [array.shape for array in theirs]:
        raise RuntimeError("the outputs of Assay and its peer have different shapes")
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


def speedup(ours: list[float], theirs: list[float], least: bool) -> float:
    """A slow spell of the machine hits both turns of a round, and leaves their ratio alone."""
    if least:
        return min(theirs) / min(ours)
    return statistics.median(peer / own for own, peer in zip(ours, theirs, strict=True))


@contextmanager
def one_core() -> Iterator[None]:
    """For this thread and what it starts, since the cores of a shared machine differ in speed."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(allowed)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def measure(case: Case, batch: int, threads: int, method: Method) -> Result:
    cpu_time = method.least and threads == 1
    summarize, field = (min, "minMicros") if method.least else (statistics.median, "medianMicros")
    peer = PEERS[case.format](case.model, case.inputs(batch), threads)
    ours, theirs = [], []
    with tempfile.TemporaryDirectory() as folder, one_core() if threads == 1 else nullcontext():
        assay = Assay(method.assay, case, batch, threads, Path(folder))
        difference = describe_difference(assay.outputs(), peer.outputs())
        runs = math.ceil(method.seconds * 1e6 / peer.gross_micros(1, cpu_time)[0])
        runs = min(max(runs, LEAST_RUNS), MOST_RUNS)
        with assay.turns(runs, cpu_time) as take_turn:
            for _ in range(method.rounds):
                theirs.append(summarize(peer.micros(runs, cpu_time)))
                time.sleep(SETTLING_SECONDS if threads > 1 else 0)
                benchmark = take_turn()
                ours.append(float(benchmark[field]))
    macs = sum(int(work["macs"]) for work in benchmark.get("placement", []))
    ratio = speedup(ours, theirs, method.least)
    return Result(case, batch, threads, summarize(ours), summarize(theirs), ratio, macs, difference)


def peak_memory(case: Case, method: Method) -> tuple[int, int]:
    """In bytes: Assay's whole process, and what the peer adds to one that has imported it."""
    with tempfile.TemporaryDirectory() as folder:
        ours = Assay(method.assay, case, 1, 1, Path(folder)).peak_memory()
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return ours, pool.apply(added_memory, (PEERS[case.format], case.model, case.inputs()))


def fma_peak() -> float:
    """One core's float32 GFLOP/s."""
    with tempfile.TemporaryDirectory() as folder:
        source, program = Path(__file__).with_name("fma_peak.cc"), Path(folder) / "fma_peak"
        subprocess.run(["clang++-19", "-O2", "-march=native", source, "-o", program], check=True)
        return float(subprocess.check_output([program]))
