"""The files in examples/, and the wording of their reports."""

from pathlib import Path

import numpy as np
import pytest

from scripts.make_examples import EXAMPLES, example_files
from tests.client.models import STRIPES, VERTICAL
from tests.support import assay_cli

SNAPSHOTS = Path(__file__).parent / "snapshots"


def test_committed_files_are_the_scripts():
    committed = {path.name: path.read_bytes() for path in EXAMPLES.iterdir()}
    assert committed == example_files(), "run python -m scripts.make_examples"


def test_stripes_are_told_apart():
    vertical = np.load(VERTICAL)
    likely = 1 / (1 + np.exp(-4))
    for image, odds in [(vertical, likely), (vertical.swapaxes(1, 2), 1 - likely)]:
        (output,) = assay_cli.run(STRIPES.read_bytes(), [image])
        np.testing.assert_allclose(output, [[odds, 1 - odds]], rtol=1e-5)


@pytest.mark.parametrize("name", ["stripes", "faulty"])
def test_text_report(name, monkeypatch):
    monkeypatch.chdir(assay_cli.ROOT)
    text = assay_cli.assay("validate", f"examples/{name}.tflite").stdout
    # What follows depends on the machine.
    report, _, _ = text.partition("  backends ")
    assert report == (SNAPSHOTS / f"{name}.txt").read_text()
