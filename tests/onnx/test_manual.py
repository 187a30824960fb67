import re

from tests.support.assay_cli import ROOT


def test_the_manual_lists_each_operator_without_a_kernel():
    importer = ROOT / "validator/formats/onnx"
    known = re.findall(r"^([A-Z]\w+)$", (importer / "signatures_standard.cc").read_text(), re.M)
    rows = "".join(path.read_text() for path in importer.glob("operators/*.cc"))
    manual = (ROOT / "docs/onnx.md").read_text()
    listed = re.search(r"Operators without a kernel:(.*?)\.\n", manual, re.S)[1]
    assert re.findall(r"`(\w+)`", listed) == [name for name in known if f'"{name}"' not in rows]
