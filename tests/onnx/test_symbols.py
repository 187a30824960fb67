import numpy as np

from tests.support.assay_cli import findings, validate
from tests.support.onnx_builder import Graph
from tests.support.onnx_oracle import assert_matches_ort
from tests.support.rule_cases import expect_finding


def heads(width):
    """Splits a masked [batch, length, 12] into 3 heads, as an exporter writes it."""
    g = Graph()
    x = g.node("Mul", g.input("f", ["batch", "length", 12]), g.input("f", ["batch", "length", 1]))
    shape = g.node("Concat", g.node("Shape", x, end=2), g.constant([3, width]), axis=0)
    split = g.node("Reshape", x, shape, allowzero=1)
    g.output(split, "f", ["a", "b", "c", "d"])
    g.output(g.node("Flatten", split, axis=3), "f", [None, None])
    return g.model()


def test_outputs_are_shown_in_the_models_own_symbols():
    report = validate(heads(4))
    assert not report.get("findings")
    assert report["inputs"][0]["symbols"] == ["batch", "length", ""]
    assert [(port["shape"], port["symbols"]) for port in report["outputs"]] == [
        (["-1", "-1", "3", "4"], ["batch", "length", "", ""]),
        (["-1", "4"], ["3*batch*length", ""]),
    ]


def test_a_wrong_count_is_found_behind_a_broadcast():
    expect_finding(validate(heads(5)), "op/reshape", operator=3)


def test_a_message_uses_the_models_symbols():
    g = Graph()
    g.output(g.node("Add", g.input("f", ["batch", 3]), g.constant([1, 2], "f")))
    assert "[batch,3]" in findings(validate(g.model()))[0]["message"]


def test_one_name_may_stand_for_several_sizes():
    g = Graph()
    flat = [g.node("Reshape", g.input("f", ["n", k]), g.constant([-1])) for k in (2, 4)]
    g.output(g.node("Add", *flat), "f", ["total"])
    expect_finding(validate(g.model()), "op/broadcast", "WARNING", says="one name")
    assert_matches_ort(g.model(), [np.ones((2, 2), "f"), np.ones((1, 4), "f")])


def test_a_sum_does_not_take_the_name_of_another_axis():
    g = Graph()
    new, *past = (g.input("f", [name, 1]) for name in ("length", "past", "past"))
    g.output(g.node("Concat", *past, new, axis=0), "f", ["total", 1])
    assert validate(g.model())["outputs"][0]["symbols"] == ["total", ""]


def test_an_extent_that_depends_on_data_keeps_its_declared_name():
    g = Graph()
    g.output(g.node("NonZero", g.input("f", ["n", 2])), "int64", [2, "found"])
    assert validate(g.model())["outputs"][0]["symbols"] == ["", "found"]


def test_cost_counts_one_for_each_open_extent():
    g = Graph()
    g.output(g.node("MatMul", g.input("f", ["n", 2]), g.constant(np.ones((2, 3), "f"))))
    assert validate(g.model())["cost"]["macs"] == "6"


def reshaped(shape):
    g = Graph()
    g.output(g.node("Reshape", g.input("f", ["n", 6]), g.constant(shape)), "f", [None, None])
    return g.model()


def test_a_model_that_fits_no_common_size_is_warned_of():
    expect_finding(validate(reshaped([1000, 6])), "op/reshape", "WARNING", says="open extent")
    assert not validate(reshaped([224, 6])).get("findings")


def test_weights_shared_through_identity_are_one_tensor():
    g = Graph()
    x, w = g.input("f", [3]), g.constant([1, 2], "f", "w")
    for _ in range(2):
        g.output(g.node("Add", x, g.node("Identity", w)))
    expect_finding(validate(g.model()), "op/broadcast", says='"w"')
