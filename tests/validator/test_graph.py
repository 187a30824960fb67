import numpy as np
import pytest

from tests.support import assay_cli
from tests.support.oracle import assert_matches_litert
from tests.support.rule_cases import covers, expect_finding, fault_table, triggers
from tests.support.tflite_builder import Model, options
from tests.validator.models import ACTIVE, BIAS, HIDDEN, WEIGHTS, X, Y, binary, chain, change


def operator(index, **fields):
    return lambda model: change(model.main.operators[index], **fields)


def swap_first_two(model):
    model.main.operators[:2] = model.main.operators[1::-1]


test_errors = fault_table(
    chain,
    {
        "two writers": ("graph/single-writer", operator(2, outputs=[HIDDEN]), {"operator": 2}),
        "out of order": (
            "graph/execution-order",
            swap_first_two,
            {"operator": 0, "tensor": HIDDEN},
        ),
        "cycle": ("graph/execution-order", operator(1, inputs=[Y]), {"operator": 1}),
        "producer removed": ("graph/execution-order", lambda m: m.main.operators.pop(1)),
        "weights lost": (
            "graph/execution-order",
            lambda m: change(m.main.tensors[WEIGHTS], buffer=0),
        ),
        "input not listed": ("graph/execution-order", lambda m: m.main.inputs.clear()),
        "writes a constant": (
            "graph/write-to-source",
            operator(1, outputs=[BIAS]),
            {"operator": 1},
        ),
        "writes an input": ("graph/write-to-source", operator(1, outputs=[X])),
        "writes its own input": ("graph/write-to-source", operator(1, inputs=[ACTIVE])),
        "writes a variable": (
            "graph/write-to-source",
            lambda m: change(m.main.tensors[Y], isVariable=True),
        ),
        "output never written": ("graph/io-list", lambda m: m.main.operators.pop(), {"tensor": Y}),
    },
)

test_warnings = fault_table(
    chain,
    {
        "unused tensor": ("graph/dangling", lambda m: m.main.tensor("float32", [1])),
        "unused input": ("graph/dangling", lambda m: m.main.input("float32", [1])),
        "unread result": ("graph/dangling", lambda m: change(m.main.table, outputs=[ACTIVE])),
        "unreachable subgraph": ("graph/subgraph-index", lambda m: m.subgraph(), {"subgraph": 1}),
        "stale shape": ("op/declared-shape", lambda m: change(m.main.tensors[Y], shape=[12])),
    },
    severity="WARNING",
)


@triggers("graph/io-list", "WARNING")
def test_no_outputs():
    return Model()


@covers("graph/source-node")
def test_unknown_operator_without_inputs():
    model = Model()
    model.main.op("Noise", [], [model.main.output("float32", [2])], custom=b"")
    rules = {finding["rule"] for finding in assay_cli.validate(model)["findings"]}
    assert rules == {"graph/source-node", "op/unchecked"}


def test_outputs_may_be_inputs_constants_and_repeats():
    model = chain()
    model.main.outputs.extend([X, BIAS, Y])
    assert_matches_litert(model, [np.ones((2, 4), np.float32)])


def test_an_empty_tensor_needs_no_producer():
    model = Model()
    main = model.main
    x, nothing = main.input("float32", [2]), main.tensor("float32", [0])
    main.outputs.append(
        binary(main, "CONCATENATION", x, nothing, "float32", [2], options("Concatenation"))
    )
    assert_matches_litert(model, [np.float32([1, 2])])


def test_independent_faults_in_one_chain_are_all_found():
    model = chain("int8")
    main = model.main
    change(main.tensors[X].quantization, zeroPoint=[300])
    main.operators[2].builtinOptions.newShape = [5, -1]
    main.op("SOFTMAX", [Y], [main.output("bool", [2, 2, 3])], options("Softmax", beta=1))
    main.op("TRANSPOSE", [HIDDEN, main.constant([0, 0])], [main.output("int8", [6, 2], (2, 0))])
    report = assay_cli.validate(model)
    rules = [finding["rule"] for finding in assay_cli.findings(report)]
    assert rules == ["tensor/zero-point", "op/reshape", "op/softmax", "op/transpose"]


def test_one_wrong_shape_is_one_error_that_points_back_at_its_source():
    model = Model()
    main = model.main
    x, pooled = main.input("float32", [1, 8, 8, 2]), main.tensor("float32", [1, 8, 8, 2])
    window = options("Pool2D", strideW=2, strideH=1, filterWidth=1, filterHeight=1)
    main.op("MAX_POOL_2D", [x], [pooled], window)
    for name in ["ADD", "MUL"]:
        main.outputs.append(binary(main, name, x, pooled, "float32", [1, 8, 8, 2]))
    (error,) = assay_cli.findings(assay_cli.validate(model))
    assert error["rule"] == "op/broadcast" and "operator 0 (MAX_POOL_2D)" in error["hint"]


@triggers("op/transpose", operator=3)
def test_one_wrong_shared_constant_is_one_error():
    model = chain()
    main = model.main
    permutation = main.constant([0, 0])
    for source in (HIDDEN, ACTIVE):
        main.op("TRANSPOSE", [source, permutation], [main.output("float32", [6, 2])])
    return model


def test_errors_are_not_crowded_out_by_warnings():
    model = chain()
    for _ in range(5):
        model.main.tensors[model.main.tensor("float32", [2])].shapeSignature = [3]
    model.main.operators.pop()
    report = assay_cli.validate(model, "--max-findings", 2)
    expect_finding(report, "graph/io-list")
    assert report["omittedFindings"] == "3"


# Some batch size would make each of these fit, but LiteRT cannot load them.
test_faults_behind_an_open_batch = fault_table(
    lambda: chain(batch=-1),
    {
        "depth": (
            "op/fully-connected",
            lambda m: change(m.main.tensors[X], shape=[1, 5], shapeSignature=[-1, 5]),
        ),
        "reshape": (
            "op/reshape",
            lambda m: change(m.main.operators[2].builtinOptions, newShape=[-1, 2, 4]),
        ),
    },
)


@pytest.mark.parametrize("length", [8, 12])
def test_a_model_that_fails_only_on_its_stated_shape_is_valid(length):
    model = Model()
    main = model.main
    frames = options("Reshape", newShape=[-1, 4])
    main.op("RESHAPE", [main.input("float32", [-1])], [main.output("float32", [-1, 4])], frames)
    expect_finding(assay_cli.validate(model), "op/reshape", "WARNING", says="that the file states")
    assert_matches_litert(model, [np.arange(length, dtype=np.float32)])


def test_a_long_chain_needs_no_recursion():
    model = Model()
    main = model.main
    value = main.input("float32", [1])
    for _ in range(20_001):
        source, value = value, main.tensor("float32", [1], name="")
        main.op("NEG", [source], [value])
    main.outputs.append(value)
    assert assay_cli.run(model, [np.float32([3])])[0].tolist() == [-3]
