import numpy as np
import pytest
from onnx import AttributeProto, helper

from tests.onnx.models import function, sets
from tests.support.assay_cli import findings, validate
from tests.support.onnx_builder import Graph
from tests.support.onnx_oracle import assert_matches_ort
from tests.support.rule_cases import expect_finding, fault_table, triggers

X = np.array([-4, -1, 3], np.float32)


def refer(node, name, reference, kind=AttributeProto.FLOAT):
    node.attribute.add(name=name, ref_attr_name=reference, type=kind)


def leaky_clip():
    """Has an optional input, and an attribute with a default."""
    body = Graph("t")
    leaky = body.node("LeakyRelu", "a")
    refer(body.nodes[0], "alpha", "slope")
    body.node("Clip", leaky, "low", outputs=["b"])
    default = helper.make_attribute("slope", 0.5)
    return function("LeakyClip", body, ["a", "low"], ["b"], attribute_protos=[default])


def caller():
    g = Graph("t")
    x = g.input("float32", [3])
    first = g.node("LeakyClip", x, domain="local")
    second = g.node("LeakyClip", first, g.constant(-0.2, "f"), domain="local", slope=0.25)
    g.output(second, "float32", [3])
    return g.model(17, ["local"], [leaky_clip()])


def test_each_call_has_its_own_names_attributes_and_inputs():
    assert_matches_ort(caller(), [X])
    assert not validate(caller()).get("findings")


def test_attributes_pass_through_calls_and_into_nested_graphs():
    branches = {}
    for name, operator in [("then_branch", "Neg"), ("else_branch", "LeakyClip")]:
        branch = branches[name] = Graph(name)
        branch.output(branch.node(operator, "a", domain="local" * (operator != "Neg")))
    refer(branches["else_branch"].nodes[0], "slope", "outer_slope")
    body = Graph()
    body.node("If", "c", outputs=["b"], **branches)
    outer = function("Outer", body, ["a", "c"], ["b"], attributes=["outer_slope"])
    g = Graph()
    x, c = g.input("float32", [3]), g.input("bool", [])
    g.output(g.node("Outer", x, c, domain="local", outer_slope=0.125), "float32", [3])
    for condition in (False, True):
        assert_matches_ort(g.model(17, ["local"], [outer, leaky_clip()]), [X, np.array(condition)])


def callee(model):
    return model.functions[0]


def first_call(model):
    return model.graph.node[0]


test_fault = fault_table(
    caller,
    {
        "defined twice": ("onnx/function", lambda m: m.functions.append(leaky_clip())),
        "input twice": ("onnx/function", sets(callee, input=["a", "a"])),
        "attribute twice": ("onnx/function", sets(callee, attribute=["slope"])),
        "too many inputs": ("onnx/function", sets(first_call, input=["t1"] * 3), {"operator": 0}),
        "recursion": (
            "onnx/function",
            sets(lambda m: callee(m).node[1], op_type="LeakyClip", domain="local"),
            {"says": "calls itself"},
        ),
        "attribute type": (
            "onnx/attribute",
            lambda m: first_call(m).attribute.append(helper.make_attribute("slope", "steep")),
            {"operator": 0, "operatorName": "operator 0 of LeakyClip"},
        ),
    },
)


def test_a_body_does_not_see_its_caller():
    model = caller()
    callee(model).node[0].input[0] = "t1"
    assert {finding["rule"] for finding in findings(validate(model))} == {"onnx/topological-order"}


@triggers("onnx/function", "WARNING", says="opset 12")
def test_function_of_another_opset():
    body = Graph()
    body.node("Neg", "a", outputs=["b"])
    g = Graph()
    g.output(g.node("F", g.input("float32", [3]), domain="local"), "float32", [3])
    return g.model(17, ["local"], [function("F", body, ["a"], ["b"], opset=12)])


def tower(depth, calls):
    """Function i calls the next `calls` times."""
    functions = []
    for level in range(depth):
        body, value = Graph(), "a"
        for _ in range(calls):
            is_last = level == depth - 1
            operator = "Neg" if is_last else f"F{level + 1}"
            value = body.node(operator, value, domain="" if is_last else "local")
        functions.append(function(f"F{level}", body, ["a"], [value]))
    g = Graph()
    g.output(g.node("F0", g.input("float32", [3]), domain="local"), "float32", [3])
    return g.model(17, ["local"], functions)


@pytest.mark.parametrize("depth, valid", [(100, True), (101, False), (5000, False)])
def test_call_depth(depth, valid):
    report = validate(tower(depth, 1))
    assert {finding["rule"] for finding in findings(report)} == (
        set() if valid else {"onnx/function"}
    )


def test_a_small_file_that_unfolds_without_bound_is_refused():
    expect_finding(validate(tower(90, 2)), "limit/graph-size", says="--max-operators")
