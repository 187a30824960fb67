"""RNN, GRU and LSTM, beyond ONNX's node tests."""

import numpy as np
import pytest

from tests.support import assay_cli
from tests.support.onnx_builder import Const, Open, single_node
from tests.support.onnx_oracle import assert_matches_ort, ort_run
from tests.support.oracle import assert_close
from tests.support.rule_cases import triggers

GATES = {"RNN": 1, "GRU": 3, "LSTM": 4}
STEPS, BATCH, FEATURES, UNITS = 4, 3, 5, 2
BOTH = {"direction": "bidirectional"}


def operands(cell, directions=1, dtype=np.float32):
    rng, rows = np.random.default_rng(0), GATES[cell] * UNITS
    shapes = {
        "x": (STEPS, BATCH, FEATURES),
        "w": (directions, rows, FEATURES),
        "r": (directions, rows, UNITS),
        "b": (directions, 2 * rows),
        "lengths": (),
        "h": (directions, BATCH, UNITS),
    }
    if cell == "LSTM":
        shapes |= {"c": shapes["h"], "p": (directions, 3 * UNITS)}
    arrays = {name: rng.standard_normal(shape).astype(dtype) for name, shape in shapes.items()}
    # ONNX Runtime leaves a reverse RNN's last state unwritten for a sample with no steps.
    shortest = 1 if cell == "RNN" else 0
    return arrays | {"lengths": np.array([STEPS, shortest, 2], np.int32)}


def layer(cell, changes=(), dtype=np.float32, **attributes):
    directions = 2 if attributes.get("direction") == "bidirectional" else 1
    given = operands(cell, directions, dtype) | dict(changes)
    defaults = {"hidden_size": UNITS, "outputs": 3 if cell == "LSTM" else 2}
    return single_node(cell, *given.values(), **defaults | attributes)


@pytest.mark.parametrize("cell", GATES)
@pytest.mark.parametrize("attributes", [{"opset": 7}, {"direction": "reverse", "clip": 0.7}, BOTH])
def test_lengths_and_directions(cell, attributes):
    assert_matches_ort(*layer(cell, **attributes))


@pytest.mark.parametrize(
    ("cell", "attributes"),
    [
        ("LSTM", {"input_forget": 1}),
        ("LSTM", {"outputs": ["", "", "cell"]}),
        ("GRU", {"linear_before_reset": 1, **BOTH}),
        ("GRU", {"activations": ["hardsigmoid", "LeakyRelu", "Softsign", "Softplus"], **BOTH}),
        ("RNN", {"activations": ["Relu", "Tanh"]}),
        ("RNN", {"activations": ["Tanh", "Elu"], "activation_alpha": [0.5, 2.0], **BOTH}),
        (
            "LSTM",
            {
                "activations": [
                    "Sigmoid",
                    "Affine",
                    "ScaledTanh",
                    "HardSigmoid",
                    "Elu",
                    "ThresholdedRelu",
                ],
                "activation_alpha": [0.5, 1.5, 0.3, 0.8, 0.1],
                "activation_beta": [0.2, 0.6, 0.4],
                **BOTH,
            },
        ),
    ],
)
def test_variants(cell, attributes):
    assert_matches_ort(*layer(cell, **attributes))


def test_unknown_shapes_and_absent_operands():
    unknown = {name: Open(array) for name, array in operands("LSTM").items()}
    assert_matches_ort(*layer("LSTM", unknown | {"b": None, "lengths": None, "h": None}))


def test_no_steps_leave_zero_states():
    changes = {"x": operands("LSTM")["x"][:0], "lengths": None}
    sequence, hidden, cell = assay_cli.run(*layer("LSTM", changes))
    assert sequence.shape == (0, 1, BATCH, UNITS)
    assert hidden.shape == cell.shape == (1, BATCH, UNITS)
    assert not hidden.any() and not cell.any()


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float16, 5e-3), (np.float64, 1e-5)])
def test_other_widths(dtype, tolerance):
    results = assay_cli.run(*layer("GRU", dtype=dtype))
    for got, want in zip(results, ort_run(*layer("GRU")), strict=True):
        assert_close(got, want.astype(dtype), tolerance=tolerance)


def test_batch_major_is_the_transposed_layer():
    swapped = {name: operands("LSTM", 2)[name].swapaxes(0, 1).copy() for name in "xhc"}
    results = assay_cli.run(*layer("LSTM", swapped, layout=1, hidden_size=None, **BOTH))
    for got, want in zip(results, ort_run(*layer("LSTM", **BOTH)), strict=True):
        assert_close(got, np.moveaxis(want, -2, 0))


def test_length_past_the_steps_in_a_request():
    with pytest.raises(assay_cli.RunError, match="holds 5 at element 1"):
        assay_cli.run(*layer("GRU", {"lengths": np.array([1, 5, 1], np.int32)}))


@triggers("op/gru", says="holds -1 at element 2")
def test_negative_constant_length():
    return layer("GRU", {"lengths": Const([1, 1, -1], np.int32)})[0]


@triggers("op/gru", says="[1,6,5] but must have shape [1,9,5]")
def test_weights_of_another_hidden_size():
    return layer("GRU", hidden_size=3)[0]


@triggers("op/gru", says="must list 4")
def test_activations_for_one_direction_of_two():
    return layer("GRU", activations=["Sigmoid", "Tanh"], **BOTH)[0]


@triggers("op/rnn", says='"Swish" is not an activation')
def test_unknown_activation():
    return layer("RNN", activations=["Swish"])[0]


@triggers("op/rnn", says="layout is 2")
def test_unknown_layout():
    return layer("RNN", layout=2)[0]


@triggers("onnx/attribute", says="sideways")
def test_unknown_direction():
    return layer("RNN", direction="sideways")[0]


@triggers("op/lstm", says="hidden size is 0")
def test_no_units():
    return layer("LSTM", hidden_size=0)[0]


@triggers("op/lstm", says="clip is -1")
def test_negative_clip():
    return layer("LSTM", clip=-1.0)[0]


@triggers("lstm/shapes", says="[1,8] but must have shape [1,16]")
def test_half_a_bias():
    return layer("LSTM", {"b": np.zeros((1, 8), np.float32)})[0]


@triggers("lstm/shapes", says="[1,1,2] but must have shape [1,3,2]")
def test_state_of_another_batch():
    return layer("LSTM", {"c": np.zeros((1, 1, UNITS), np.float32)})[0]


@triggers("lstm/peephole", says="must have shape [1,6]")
def test_peepholes_for_four_gates():
    return layer("LSTM", {"p": np.zeros((1, 8), np.float32)})[0]
