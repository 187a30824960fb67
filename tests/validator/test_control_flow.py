import numpy as np
import pytest

from tests.support import assay_cli
from tests.support.oracle import assert_matches_litert
from tests.support.rule_cases import fault_table, refuses_request, triggers
from tests.support.tflite_builder import Model, options, type_code
from tests.validator.models import accumulating, binary, branching, call, change, handle, looping

VALUES = np.float32([1, 2, 3])


def call_options(model, **fields):
    change(model.main.operators[0].builtinOptions, **fields)


def retype(graph, index, dtype):
    graph.tensors[index].type = type_code(dtype)


def call_back(model):
    branch = model.subgraphs[1]
    inputs = [branch.constant(np.array([True])), branch.inputs[0]]
    call(
        branch, "IF", inputs, [branch.tensor("float32")], **{"then": model.main, "else": model.main}
    )


test_if_faults = fault_table(
    branching,
    {
        "no such branch": ("graph/subgraph-index", lambda m: call_options(m, elseSubgraphIndex=3)),
        "negative branch": (
            "graph/subgraph-index",
            lambda m: call_options(m, thenSubgraphIndex=-1),
        ),
        "calls itself": ("graph/subgraph-cycle", lambda m: call_options(m, thenSubgraphIndex=0)),
        "calls its caller": ("graph/subgraph-cycle", call_back, {"subgraph": 1}),
        "float condition": ("flow/condition", lambda m: retype(m.main, 0, "float32")),
        "two conditions": ("flow/condition", lambda m: change(m.main.tensors[0], shape=[2])),
        "extra argument": ("flow/if-signature", lambda m: m.subgraphs[2].input("int8", [1])),
        "extra result": ("flow/if-signature", lambda m: m.subgraphs[1].outputs.append(0)),
        "argument's type": ("flow/operand-match", lambda m: retype(m.main, 1, "int32")),
        "result's type": ("flow/operand-match", lambda m: retype(m.main, 2, "int32")),
        "fault in a branch": (
            "op/binary",
            lambda m: change(m.subgraphs[2].operators[0], inputs=[0]),
            {"subgraph": 2},
        ),
    },
)


def condition_yields(value):
    def plant(model):
        condition = model.subgraphs[1]
        condition.operators.clear()
        del condition.tensors[2:]
        condition.outputs[0] = condition.constant(value)

    return plant


test_while_faults = fault_table(
    looping,
    {
        "one subgraph": ("flow/while-signature", lambda m: call_options(m, condSubgraphIndex=2)),
        "state shrinks": ("flow/while-signature", lambda m: m.subgraphs[2].outputs.pop()),
        "two verdicts": ("flow/while-signature", lambda m: m.subgraphs[1].outputs.append(0)),
        "state changes type": ("flow/operand-match", lambda m: m.subgraphs[2].outputs.reverse()),
        "integer verdict": ("flow/condition", condition_yields(1)),
        "matrix verdict": ("flow/condition", condition_yields(np.array([[False]]))),
    },
)

test_endless_loop_warning = fault_table(
    looping, {"always true": ("flow/unbounded-loop", condition_yields(np.array(True)))}, "WARNING"
)


def read_as_integers(model):
    retype(model.main, model.main.outputs[0], "int32")


test_variable_faults = fault_table(
    accumulating,
    {
        "setup takes input": ("flow/call-signature", lambda m: m.subgraphs[1].input("int8", [1])),
        "read as another type": ("op/variable", read_as_integers),
        "assigned another type": (
            "op/variable",
            lambda m: change(m.main.operators[4], inputs=[0, 0]),
        ),
        "float handle": (
            "op/variable",
            lambda m: change(m.main.operators[2], inputs=m.main.inputs),
        ),
    },
)


@triggers("graph/variable-use", "WARNING")
def test_variable_never_assigned():
    model = Model()
    model.main.op("READ_VARIABLE", [handle(model.main, "v")], [model.main.output("float32", [2])])
    assert not assay_cli.validate(model)["backends"][0]["runnable"]
    return model


@triggers("graph/variable-use", "WARNING", operator=2)
def test_variable_assigned_only_after_its_first_read():
    model = accumulating()
    model.subgraphs[1].operators[0].builtinOptions.sharedName = "another"
    return model


def nested(depth, calls=1):
    """Composites that each call the next, down to one that doubles its input."""
    model = Model()
    graphs = [model.main, *(model.subgraph() for _ in range(depth))]
    for graph, callee in zip(graphs, graphs[1:], strict=False):
        value = graph.input("float32", [3])
        for _ in range(calls):
            source, value = value, graph.tensor("float32", [3])
            call(graph, "STABLEHLO_COMPOSITE", [source], [value], decomposition=callee)
            change(graph.operators[-1].builtinOptions2, name="double", compositeAttributes=[])
        graph.outputs.append(value)
    x = graphs[-1].input("float32", [3])
    graphs[-1].outputs.append(binary(graphs[-1], "ADD", x, x, "float32", [3]))
    return model


@triggers("limit/nesting", says="--max-nesting")
def test_nesting_limit():
    return nested(65)


def test_exponentially_many_calls_are_checked_once():
    assert assay_cli.validate(nested(60, calls=2))["valid"]


def test_composite():
    assert_matches_litert(nested(3, calls=2), [VALUES])


@pytest.mark.parametrize("backend", ["reference", "cpu"])
@pytest.mark.parametrize("condition", [True, False])
def test_if(condition, backend):
    assert_matches_litert(branching(), [np.array([condition]), VALUES], backend=backend)


@pytest.mark.parametrize("index", [-1, 0, 1, 7])
def test_case(index):
    model = branching()
    main = model.main
    main.operators.clear()
    retype(main, 0, "int32")
    main.op(
        "STABLEHLO_CASE",
        main.inputs,
        main.outputs,
        options("StablehloCase", branchSubgraphIndices=[1, 2]),
    )
    assert_matches_litert(model, [np.int32([index]), VALUES])


@pytest.mark.parametrize("turns", [0, 1, 20])
def test_while_with_growing_state(turns):
    assert_matches_litert(looping(), [np.array(turns, np.int32), VALUES])


def test_while_that_swaps_its_state():
    model = looping()
    for graph in model.subgraphs:
        graph.input("float32", [-1])
    body, main = model.subgraphs[2], model.main
    body.outputs[1:] = body.inputs[:0:-1]
    main.output("float32")
    change(main.operators[0], inputs=main.inputs, outputs=main.outputs)
    _, first, second = assay_cli.run(model, [np.array(3, np.int32), VALUES, np.float32([9])])
    assert (first.tolist(), second.tolist()) == ([9], [1, 2, 3])


def test_growing_state_stops_at_the_memory_limit():
    with pytest.raises(assay_cli.RunError, match="--max-memory-bytes"):
        assay_cli.run(looping(), [np.array(-1, np.int32), VALUES], "--max-memory-bytes", 2**20)


@refuses_request("request/timing", says="--max-run-seconds", flags=("--max-run-seconds", 1))
def test_endless_loop_stops_at_the_time_limit():
    return looping(), [np.array(-1, np.int32), np.float32([])]


def test_variables():
    assert_matches_litert(accumulating(), [np.float32([10, 20])])
