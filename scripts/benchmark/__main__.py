"""Times Assay's CPU backend beside LiteRT and ONNX Runtime, and prints Markdown tables.

Run it from the root: build/venv/bin/python -m scripts.benchmark [FOLDER...]

The suite is ResNet-50 and MobileNetV2 in float and int8 and in both formats, all-MiniLM-L6-v2,
and the cases under each FOLDER. A case is a folder with model.tflite or model.onnx, and with
input_0.npy, input_1.npy and so on.
"""

import argparse
import json
import re
import subprocess
import sys
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from scripts.benchmark import report
from scripts.benchmark.cases import Case, find_cases
from scripts.benchmark.measure import LEAST_RUNS, Method, Result, fma_peak, measure, peak_memory
from scripts.benchmark.peers import PEERS

BUILD = Path(__file__).resolve().parents[2] / "build"


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("folders", metavar="FOLDER", type=Path, nargs="*")
    add("--only", type=re.compile, default="", help="a pattern for names such as onnx/resnet50_f32")
    add("--threads", type=int, nargs="+", default=[1, 2], help="for each side (default: 1 2)")
    add("--batches", type=int, nargs="+", default=[1, 8], help="where open (default: 1 8)")
    add("--floor", type=float, default=100, help="skip what takes the peer fewer us (default: 100)")
    add("--rounds", type=int, default=15, help="turns of each side (default: 15)")
    add("--seconds", type=float, default=0.02, help="of one turn (default: 0.02)")
    add("--least", action="store_true", help="for a busy machine: the least CPU time of any run")
    add("--memory", action="store_true", help="also measure the peak memory of ResNet-50")
    add("--chart", type=Path, help="write an SVG chart there")
    add("--assay", type=Path, default=BUILD / "release/bin/assay", help="the executable")
    add("--cache", type=Path, default=BUILD / "benchmark", help="holds the large cases")
    return parser.parse_args()


def is_runnable(case: Case, assay: Path) -> bool:
    line = [str(assay), "validate", str(case.model), "--format=json"]
    verdicts = json.loads(subprocess.run(line, capture_output=True).stdout)["backends"]
    return any(verdict["runnable"] for verdict in verdicts)


def peer_runs(case: Case, batch: int) -> bool:
    """Some files leave the batch open, and yet fit only 1."""
    try:
        PEERS[case.format](case.model, case.inputs(batch), 1).outputs()
    except RuntimeError:
        return False
    return True


def configurations(case: Case, options: argparse.Namespace) -> Iterator[tuple[int, int]]:
    """The threads and batches to time a case on."""
    inputs = case.inputs()
    peer = PEERS[case.format](case.model, inputs, 1)
    if min(peer.micros(LEAST_RUNS, cpu_time=True)) < options.floor:
        return iter(())
    is_open = peer.takes_batches and all(len(array) == 1 for array in inputs)
    batches = [b for b in options.batches if b == 1 or (is_open and peer_runs(case, b))]
    return product(options.threads, batches)


def describe_processor(assay: Path) -> str:
    devices = subprocess.check_output([str(assay), "devices", "--format=json"])
    cpu = next(device for device in map(json.loads, devices.splitlines()) if device["id"] == "cpu")
    return f"{cpu['name']} ({cpu['details']})"


def main() -> int:
    options = parse_options()
    method = Method(options.assay, options.rounds, options.seconds, options.least)
    cases = find_cases(options.folders, options.cache, options.only)
    results: list[Result] = []
    failed = False
    # Measured before and after, since a processor's clock varies.
    peak = fma_peak()
    for case in cases:
        if not is_runnable(case, options.assay):
            print(f"{case}: left out, since Assay cannot run it", file=sys.stderr)
            continue
        try:
            for threads, batch in configurations(case, options):
                results.append(measure(case, batch, threads, method))
        # ONNX Runtime's errors have no narrower base.
        except Exception as error:
            print(f"{case}: {error}", file=sys.stderr)
            failed = True
    peak = max(peak, fma_peak())
    print(f"{describe_processor(options.assay)}. FMA peak: {peak:.0f} GFLOP/s on one core.\n")
    print(report.speed_tables(results, peak))
    if options.memory:
        large = [case for case in cases if case.name.startswith("resnet50")]
        print(report.memory_table({case: peak_memory(case, method) for case in large}))
    if options.chart and results:
        options.chart.write_text(report.chart(results))
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
