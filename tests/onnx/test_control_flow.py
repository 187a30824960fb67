import numpy as np
import pytest
from onnx import TensorProto

from tests.onnx.models import sets
from tests.support.assay_cli import RunError, run, validate
from tests.support.onnx_builder import Graph, value_info
from tests.support.onnx_oracle import assert_matches_ort
from tests.support.rule_cases import expect_finding, fault_table, triggers

X = np.arange(24, dtype=np.float32).reshape(2, 3, 4) / 7


def branch(name, operator, *inputs, **attributes):
    graph = Graph(name)
    graph.output(graph.node(operator, *inputs, **attributes))
    return graph


def nested(model, index=0):
    return model.graph.node[-1].attribute[index].g


def if_model():
    """Each branch reads other names, one of them from two graphs down."""
    g = Graph()
    c, x, w = g.input("bool", [], "c"), g.input("f", ["n", 3, 4], "x"), g.constant([2], "f", "w")
    y = g.node("Neg", x)
    inner = {"then_branch": branch("a", "Mul", x, w), "else_branch": branch("b", "Abs", x)}
    outer = {"then_branch": branch("p", "If", c, **inner), "else_branch": branch("q", "Exp", y)}
    g.output(g.node("If", c, **outer), "f", ["n", 3, 4])
    return g.model()


@pytest.mark.parametrize("condition", [False, True])
@pytest.mark.parametrize("backend", ["reference", "cpu"])
def test_branches_read_the_outer_scope(condition, backend):
    assert_matches_ort(if_model(), [np.array(condition), X], backend=backend)


def test_what_only_a_branch_reads_is_no_leftover():
    assert not validate(if_model()).get("findings")


def test_an_operator_is_sorted_after_what_its_branches_read():
    model = if_model()
    model.graph.node.reverse()
    assert_matches_ort(model, [np.array(False), X])


def else_node(model):
    return nested(model).node[0]


def write_outer_name(model):
    else_node(model).output[0] = nested(model).output[0].name = "x"


IN_ELSE = {"subgraphName": "else_branch of operator 1 (If)"}

test_if_fault = fault_table(
    if_model,
    {
        "wide condition": (
            "flow/condition",
            lambda m: m.graph.input[0].CopyFrom(value_info("c", "bool", [2])),
        ),
        "branch takes an input": (
            "flow/if-signature",
            sets(nested, input=[value_info("i", "f", [])]),
        ),
        "branch yields nothing": ("flow/if-signature", sets(nested, output=None)),
        "branch types differ": ("flow/operand-match", sets(else_node, op_type="IsNaN")),
        "unknown name": ("onnx/topological-order", sets(else_node, input=["z"]), IN_ELSE),
        "yields an outer name": (
            "onnx/topological-order",
            sets(nested, output=[value_info("x")]),
            {"says": "only an outer graph"},
        ),
        "writes an outer name": ("onnx/ssa", write_outer_name, IN_ELSE),
    },
)


def branch_on_extent(extent):
    g = Graph()
    x = g.input("f", [extent, 3])
    is_one = g.node("Equal", g.node("Shape", x, end=1), g.constant([1]))
    squeeze = branch("a", "Squeeze", x, g.constant([0]))
    g.output(g.node("If", is_one, then_branch=squeeze, else_branch=branch("b", "Neg", x)))
    return g.model()


def test_a_branch_that_the_shapes_rule_out_need_not_fit_them():
    assert validate(branch_on_extent(2))["outputs"][0]["shape"] == ["2", "3"]
    assert validate(branch_on_extent(1))["outputs"][0]["shape"] == ["3"]
    for rows in (1, 2):
        assert_matches_ort(branch_on_extent("n"), [X[0, :rows, :3]])


def loop_model(trips=True, condition=True, grows=False, vector=False):
    """Doubles its state while the sum is under 100, and stacks the turns and the sums."""
    body = Graph("b")
    turn, _, state = body.input("int64", [1] * vector), body.input("bool", []), body.input("f")
    state = body.node("Concat", state, state, axis=0) if grows else body.node("Add", state, state)
    total = body.node("ReduceSum", state, keepdims=0)
    body.output(body.node("Less", total, "limit"), "bool")
    for value in (state, body.node("Cast", turn, to=TensorProto.FLOAT), total):
        body.output(value, "f")
    g = Graph()
    g.constant(100, "f", "limit")
    first = [g.input("int64", []) if trips else None, g.input("bool", []) if condition else None]
    for output in g.node("Loop", *first, g.input("f", [4]), body=body, outputs=3):
        g.output(output, "f")
    return g.model()


@pytest.mark.parametrize("grows", [False, True])
@pytest.mark.parametrize(
    "trips, condition", [(3, True), (50, True), (3, None), (None, True), (None, None)]
)
def test_loop(trips, condition, grows):
    model = loop_model(trips is not None, condition is not None, grows, vector=grows)
    given = [np.array(value) for value in (trips, condition) if value is not None]
    assert_matches_ort(model, [*given, X[0, 0]])


@pytest.mark.parametrize("trips, condition", [(0, True), (-1, True), (5, False)])
def test_loop_of_no_turns(trips, condition):
    state, turns, sums = run(loop_model(), [np.array(trips), np.array(condition), X[0, 0]])
    assert (state.tolist(), turns.shape, sums.shape) == (X[0, 0].tolist(), (0,), (0,))


def test_stacked_values_keep_one_shape():
    model = loop_model(grows=True)
    nested(model).output[3].name = nested(model).output[1].name
    with pytest.raises(RunError, match="one shape"):
        run(model, [np.array(3), np.array(True), X[0, 0]])


test_loop_fault = fault_table(
    loop_model,
    {
        "body lacks an input": ("flow/loop-signature", lambda m: nested(m).input.pop()),
        "body lacks an output": ("flow/loop-signature", lambda m: nested(m).output.pop()),
        "float condition": (
            "flow/condition",
            lambda m: nested(m).output[0].CopyFrom(nested(m).output[3]),
        ),
        "state changes type": (
            "flow/operand-match",
            lambda m: nested(m).input[2].CopyFrom(value_info("b3", "int32")),
        ),
        "many trip counts": (
            "flow/condition",
            lambda m: m.graph.input[0].CopyFrom(value_info("t2", "int64", [2])),
        ),
    },
)


def endless_loop():
    body = Graph("b")
    body.input("int64", [])
    body.output(body.node("Identity", body.input("bool", [])))
    body.output(body.node("Neg", body.input("f", [])))
    g = Graph()
    g.output(g.node("Loop", None, g.constant(True), g.constant(1, "f"), body=body), "f", [])
    return g.model()


@triggers("flow/unbounded-loop", "WARNING")
def test_endless_loop_is_warned_of():
    return endless_loop()


def test_endless_loop_stops_at_its_deadline():
    with pytest.raises(RunError, match="--max-run-seconds"):
        run(endless_loop(), [], "--max-run-seconds", 1)


def scan_model(state_shape, shapes, opset=21, **attributes):
    """Adds the product of two slices to its state, and stacks each state and its negative."""
    body = Graph("b")
    state, a, b = (body.input("f") for _ in range(3))
    state = body.node("Add", state, body.node("Mul", a, b))
    for value in (state, body.node("Identity", state), body.node("Neg", state)):
        body.output(value, "f")
    g = Graph()
    inputs = [None] * (opset == 8) + [g.input("f", shape) for shape in (state_shape, *shapes)]
    for output in g.node("Scan", *inputs, body=body, num_scan_inputs=2, outputs=3, **attributes):
        g.output(output, "f")
    return g.model(opset)


def test_scan_along_any_axis_in_either_direction():
    model = scan_model(
        [2, 4],
        [[2, "n", 4], [4, "n"]],
        scan_input_axes=[1, -1],
        scan_input_directions=[0, 1],
        scan_output_axes=[-1, 1],
        scan_output_directions=[1, 0],
    )
    assert_matches_ort(model, [X[:, 0], X, X[1].T.copy()])
    assert validate(model)["outputs"][1]["symbols"] == ["", "", "n"]
    empty = run(model, [X[:, 0], X[:, :0], X[1].T[:, :0]])
    assert [array.shape for array in empty] == [(2, 4), (2, 4, 0), (2, 0, 4)]


def test_scan_of_opset_8_has_a_batch_axis():
    model = scan_model([2, 4], [[2, 3, 4]] * 2, opset=8, directions=[1, 0])
    assert_matches_ort(model, [X[:, 0], X, X + 1])


@pytest.mark.parametrize(
    "rule, arguments, attributes",
    [
        ("flow/loop-signature", ([4], [[3, 4], [2, 4]]), {}),
        ("flow/loop-signature", ([1], [[3, 4], [3, 4]]), {}),
        ("op/axis", ([4], [[3, 4], []]), {}),
        ("op/axis", ([4], [[3, 4], [3, 4]]), {"scan_output_axes": [0, 2]}),
        ("onnx/attribute", ([4], [[3, 4], [3, 4]]), {"scan_input_axes": [0]}),
        ("onnx/attribute", ([4], [[3, 4], [3, 4]]), {"scan_input_directions": [0, 2]}),
    ],
)
def test_scan_fault(rule, arguments, attributes):
    expect_finding(validate(scan_model(*arguments, **attributes)), rule, operator=0)


@triggers("limit/nesting", says="--max-nesting", flags=("--max-nesting", 1))
def test_nesting_limit():
    return if_model()
