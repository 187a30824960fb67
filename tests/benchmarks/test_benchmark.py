"""The benchmark against the peers, on one small model of each format."""

import subprocess
import sys
from xml.etree import ElementTree

import numpy as np

from scripts.benchmark.measure import speedup
from tests.client.models import STRIPES, VERTICAL
from tests.support.assay_cli import ASSAY, ROOT
from tests.support.onnx_builder import Open, single_node


def write_case(folder, name, content, array):
    folder.mkdir()
    (folder / name).write_bytes(content)
    np.save(folder / "input_0.npy", array)


def test_a_slow_spell_leaves_the_ratio_alone():
    # The machine halves its speed between the two turns of the third round.
    ours, theirs = [10, 10, 20, 20, 20], [15, 15, 15, 30, 30]
    assert speedup(ours, theirs, least=False) == 1.5


def test_compares_each_format_with_its_peer(tmp_path):
    write_case(tmp_path / "small_a", "model.tflite", STRIPES.read_bytes(), np.load(VERTICAL))
    model, (row,) = single_node("Relu", Open(np.float32([[1, -2, 3]]), ["batch", 3]))
    write_case(tmp_path / "small_b", "model.onnx", model.SerializeToString(), row)
    chart = tmp_path / "chart.svg"
    line = [sys.executable, "-m", "scripts.benchmark", tmp_path, "--only=small", "--threads=1"]
    line += ["--floor=0", "--rounds=1", "--seconds=0", f"--assay={ASSAY}", f"--chart={chart}"]
    result = subprocess.run(line, cwd=ROOT, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr

    rows = [text.strip("| ").split(" | ") for text in result.stdout.splitlines() if "`" in text]
    assert ["`small_a`", "1"] in [row[:2] for row in rows]
    # The batch and the largest difference.
    assert [(row[1], float(row[-1])) for row in rows if "small_b" in row[0]] == [("1", 0), ("8", 0)]
    labels = {element.text for element in ElementTree.parse(chart).iter()}
    assert {"small_a", "small_b, batch 8", "Geometric mean"} <= labels
