"""What the commands print for ONNX models."""

import pytest

from tests.support.assay_cli import assay
from tests.support.onnx_builder import Graph


@pytest.fixture
def on_graph(tmp_path):
    def run(command, graph, *flags):
        (tmp_path / "m.onnx").write_bytes(graph.model().SerializeToString())
        return assay(command, tmp_path / "m.onnx", *flags)

    return run


def test_shapes_are_in_the_models_symbols(on_graph):
    graph = Graph()
    x = graph.input("float32", ["batch\x1b", "length", 3])
    graph.output(graph.node("Concat", x, x, axis=1), "float32", [None] * 3)
    text = on_graph("validate", graph).stdout
    assert ",length,3]" in text and ",2*length,3]" in text
    assert "[batch" in text and "\x1b" not in text


def test_a_finding_names_its_nested_graph_and_operator(on_graph):
    graph, sound, faulty = Graph(), Graph("a"), Graph("b")
    x = graph.input("float32", [2])
    sound.output(sound.node("Relu", x))
    faulty.output(faulty.node("Softmax", x, axis=5, name="norm"))
    result = graph.node("If", graph.input("bool", []), then_branch=faulty, else_branch=sound)
    graph.output(result, "float32", [2])
    heading = on_graph("validate", graph).stdout.splitlines()[0]
    assert heading.endswith('(then_branch of operator 0 (If)), operator 0 (Softmax) "norm":')


def test_bench_chooses_open_extents(on_graph):
    graph = Graph()
    x = graph.input("float32", ["batch", "length", 3], name="x")
    state = graph.input("float32", [2, "batch", None, 3], name="state")
    graph.output(graph.node("Add", x, state), "float32", [None] * 4)
    result = on_graph("bench", graph, "--runs", 1)
    assert result.returncode == 0, result.stderr
    assert '"x" has shape [1,64,3]' in result.stderr
    assert '"state" has shape [2,1,64,3]' in result.stderr
