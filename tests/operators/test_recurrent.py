"""The plain RNNs and SVDF. test_lstm.py has the LSTMs."""

import numpy as np
import pytest

from tests.support.oracle import assert_matches_litert, random_array
from tests.support.rule_cases import triggers
from tests.support.tflite_builder import Model, options

BATCH, STEPS, FEATURES, UNITS, MEMORY = 2, 4, 7, 6, 3
NONE, RELU, RELU_N1_TO_1, TANH, SIGN_BIT = 0, 1, 2, 4, 5
FORMS = [("float32", False), ("int8", False), ("int8", True), ("uint8", False)]


def weights(graph, dtype, *shape):
    values = random_array(np.random.default_rng(len(graph.tensors)), dtype, shape)
    if dtype == "float32":
        return graph.constant(0.4 * values)
    return graph.constant(values, quant=({"int16": 2e-5}.get(dtype, 0.005), 0))


def cell(graph, dtype):
    return [
        weights(graph, dtype, UNITS, FEATURES),
        weights(graph, dtype, UNITS, UNITS),
        weights(graph, "float32", UNITS),
        graph.tensor("float32", [BATCH, UNITS], variable=True),
    ]


def check(model, dtype="float32", shape=None):
    rng, graph = np.random.default_rng(0), model.main
    shapes = [shape or graph.tensors[i].shape for i in graph.inputs]
    inputs = [random_array(rng, dtype, each) for each in shapes]
    for backend in ("reference", "cpu"):
        assert_matches_litert(model, inputs, backend=backend)


def rnn(dtype="float32", count=1, **fields):
    model = Model()
    graph = model.main
    shared, table = cell(graph, dtype), options("RNN", **fields)
    for _ in range(count):
        inputs = [graph.input("float32", [BATCH, FEATURES]), *shared]
        graph.op("RNN", inputs, [graph.output("float32")], table)
    return model


@pytest.mark.parametrize(("dtype", "asymmetric"), FORMS)
def test_rnn(dtype, asymmetric):
    check(rnn(dtype, 3, fusedActivationFunction=TANH, asymmetricQuantizeInputs=asymmetric))


@pytest.mark.parametrize("activation", [NONE, RELU, RELU_N1_TO_1, SIGN_BIT])
def test_rnn_activations(activation):
    check(rnn(count=2, fusedActivationFunction=activation))


@pytest.mark.parametrize("time_major", [False, True])
@pytest.mark.parametrize("dtype", ["float32", "int8"])
def test_sequence_rnn_with_open_steps(dtype, time_major):
    model = Model()
    graph = model.main
    order = -1 if time_major else 1
    inputs = [graph.input("float32", [*[BATCH, -1][::order], FEATURES]), *cell(graph, dtype)]
    table = options("SequenceRNN", fusedActivationFunction=TANH, timeMajor=time_major)
    graph.op("UNIDIRECTIONAL_SEQUENCE_RNN", inputs, [graph.output("float32")], table)
    check(model, shape=[*[BATCH, STEPS][::order], FEATURES])


def bidirectional(dtype="float32", second=None, time_major=True, merge=False):
    model = Model()
    graph = model.main
    shape = [STEPS, BATCH, FEATURES] if time_major else [BATCH, STEPS, FEATURES]
    inputs = [graph.input("float32", shape), *cell(graph, dtype), *cell(graph, dtype)]
    inputs.append(graph.input("float32", shape) if second else -1)
    inputs += [weights(graph, dtype, UNITS, FEATURES) if second == "weighted" else -1 for _ in "fb"]
    table = options(
        "BidirectionalSequenceRNN",
        fusedActivationFunction=TANH,
        timeMajor=time_major,
        mergeOutputs=merge,
    )
    outputs = [graph.output("float32") for _ in range(1 if merge else 2)]
    graph.op("BIDIRECTIONAL_SEQUENCE_RNN", inputs, outputs, table)
    return model


# With 8-bit weights LiteRT is right only on batch-major input that both directions read.
@pytest.mark.parametrize(
    ("dtype", "second", "time_major", "merge"),
    [
        ("float32", None, False, True),
        ("float32", "weighted", True, True),
        ("float32", "weighted", False, False),
        ("float32", "backward", True, False),
        ("int8", None, False, True),
        ("int8", "weighted", False, False),
    ],
)
def test_bidirectional_rnn(dtype, second, time_major, merge):
    check(bidirectional(dtype, second, time_major, merge))


def svdf(dtype="float32", integer=False, count=1, bias=True, memory=MEMORY, **fields):
    model = Model()
    graph = model.main
    fields = {"rank": 2, "fusedActivationFunction": RELU, **fields}
    data, wide = ("int8", "int16") if integer else ("float32", "float32")
    shared = [
        weights(graph, dtype, 2 * UNITS, FEATURES),
        weights(graph, wide if integer else dtype, 2 * UNITS, memory),
        weights(graph, "int32" if integer else "float32", UNITS) if bias else -1,
        graph.tensor(
            wide, [BATCH, 2 * UNITS * MEMORY], (0.001, 0) if integer else None, None, True
        ),
    ]
    for _ in range(count):
        inputs = [graph.input(data, [BATCH, FEATURES], (0.02, 5) if integer else None), *shared]
        output = graph.output(data, quant=(0.02, -9) if integer else None)
        graph.op("SVDF", inputs, [output], options("SVDF", **fields))
    return model


@pytest.mark.parametrize(("dtype", "asymmetric"), FORMS)
def test_svdf(dtype, asymmetric):
    check(svdf(dtype, count=MEMORY + 1, bias=not asymmetric, asymmetricQuantizeInputs=asymmetric))


@pytest.mark.parametrize("bias", [False, True])
def test_integer_svdf(bias):
    check(svdf("int8", integer=True, count=MEMORY + 1, bias=bias), "int8")


def test_zero_point_of_int16_weights_is_ignored():
    model = svdf("int8", integer=True)
    model.main.tensors[1].quantization.zeroPoint = [3]
    check(model, "int8")


@triggers("op/rnn", operator=0)
@pytest.mark.parametrize(
    ("slot", "dtype", "shape"),
    [
        (1, "float32", (UNITS, 2)),
        (2, "float32", (UNITS, 2)),
        (2, "int8", (UNITS, UNITS)),
        (3, "float32", (2,)),
    ],
)
def test_rnn_operand_that_does_not_fit(slot, dtype, shape):
    model = rnn()
    model.main.operators[0].inputs[slot] = weights(model.main, dtype, *shape)
    return model


@triggers("op/rnn", says="both directions")
def test_second_input_weighted_in_one_direction():
    model = bidirectional(second="weighted")
    model.main.operators[0].inputs[11] = -1
    return model


@triggers("op/rnn", says="steps and batch")
def test_second_input_with_other_steps():
    model = bidirectional(second="backward")
    model.main.tensors[model.main.inputs[1]].shape[0] += 1
    return model


@triggers("op/svdf", says="the rank is")
@pytest.mark.parametrize("rank", [0, -2, 5])
def test_svdf_rank(rank):
    return svdf(rank=rank)


@triggers("op/svdf", says="[batch,filters*memory]")
def test_svdf_state_of_another_size():
    return svdf(memory=MEMORY + 1)


@triggers("op/svdf", says="must be RELU")
def test_integer_svdf_activation():
    return svdf("int8", integer=True, fusedActivationFunction=TANH)
