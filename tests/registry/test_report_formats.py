"""Reports as SARIF and as a page."""

import json
from html.parser import HTMLParser
from urllib.parse import unquote

import jsonschema

from tests.support.assay_cli import ROOT, assay
from tests.support.needs import require
from tests.support.onnx_builder import Graph

HOSTILE = "</title></svg><script>alert(1)</script>\"' onload=x {0} [a](b) &amp;"


def faulty(length=3, name=HOSTILE):
    """Residual blocks, and then an Add of tensors that do not broadcast."""
    graph = Graph()
    x = graph.input("float32", [3], name=name)
    for _ in range(length // 3):
        x = graph.node("Add", x, graph.node("Tanh", graph.node("Relu", x)))
    wide = graph.constant([1, 2], "float32", name=name + "2")
    graph.output(graph.node("Add", x, wide, name=name))
    return graph.model().SerializeToString()


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.elements, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def all(self, attribute):
        return [found[attribute] for _, found in self.elements if attribute in found]


def page_of(path, model):
    path.write_bytes(model)
    result = assay("validate", path, "--format", "html")
    assert result.returncode == 1
    return Page(result.stdout)


def test_sarif_is_valid_against_its_schema(tmp_path):
    schema = ROOT / "build/sarif-schema.json"
    require(schema.exists(), "SARIF schema; scripts/install test fetches it")
    odd = tmp_path / "a b#%é.onnx"
    odd.write_bytes(faulty())
    files = [odd, ROOT / "examples/faulty.tflite", ROOT / "examples/stripes.tflite", "absent"]
    result = assay("validate", *files, *files, "--target", "nnapi:1", "--format", "sarif")
    log = json.loads(result.stdout)
    jsonschema.validate(log, json.loads(schema.read_text()))

    [run] = log["runs"]
    assert result.returncode == 2 and not run["invocations"][0]["executionSuccessful"]
    assert {r["ruleId"] for r in run["results"]} == {
        r["id"] for r in run["tool"]["driver"]["rules"]
    }
    first = run["results"][0]
    uri = first["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
    assert unquote(uri) == f"file://{odd}" and uri.isascii() and " " not in uri
    assert first["level"] == "error" and "{{0}} [a\\](b)" in first["message"]["text"]


def test_the_page_is_self_contained_and_names_stay_text(tmp_path):
    page = page_of(tmp_path / "<img src=x>.onnx", faulty())
    tags = {tag for tag, _ in page.elements}
    assert tags <= set("html meta style title h1 h2 div p b a pre svg path g rect text".split())  # noqa: SIM905
    assert not page.all("onload") and not page.all("src")
    assert "<script>alert(1)</script>" in page.text and "&amp;" in page.text
    assert {link.removeprefix("#") for link in page.all("href")} <= set(page.all("id"))


def test_the_faulty_one_of_1000_operators_is_marked(tmp_path):
    boxes = [
        found for tag, found in page_of(tmp_path / "m", faulty(999, "x")).elements if tag == "g"
    ]
    assert [box["id"] for box in boxes if box.get("class") == "ERROR"] == ["m0-operator-0-999"]
    assert len({box["transform"] for box in boxes}) == len(boxes) == 1002


def test_the_reader_of_a_faulty_constant_is_marked_too(tmp_path):
    page = page_of(tmp_path / "m", (ROOT / "examples/faulty.tflite").read_bytes())
    assert [box.get("class") for tag, box in page.elements if tag == "g"].count("ERROR") == 3
