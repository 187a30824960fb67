"""LSTM, UNIDIRECTIONAL_SEQUENCE_LSTM and BIDIRECTIONAL_SEQUENCE_LSTM."""

import numpy as np
import pytest

from tests.support import assay_cli
from tests.support.oracle import assert_close, assert_matches_litert, litert_run, random_array
from tests.support.rule_cases import refuses_request, triggers
from tests.support.tflite_builder import Model, options

BATCH, STEPS, FEATURES, CELLS = 2, 5, 7, 8
RELU, RELU6, TANH = 1, 3, 4
PARTS = [
    (),
    ("cifg",),
    ("peephole",),
    ("projection",),
    ("norm",),
    ("cifg", "peephole", "norm"),
    ("cifg", "projection", "projection_bias", "norm"),
]


class Layer:
    """Builds the operands of an LSTM whose `form` is "float", "int8", or hybrid with a type."""

    def __init__(self, form="float", parts=(), outputs=None):
        self.model = Model()
        self.graph = self.model.main
        self.rng = np.random.default_rng(0)
        self.form, self.parts = form, parts
        self.integer = form == "int8"
        self.dtype = "int8" if self.integer else "float32"
        self.outputs = outputs or (6 if "projection" in parts else CELLS)
        self.state_quant = (1 / 128, -3) if self.integer else None

    def floats(self, *shape):
        return self.graph.constant(0.5 * random_array(self.rng, "float32", shape))

    def integers(self, dtype, bound, scale, *shape):
        values = self.rng.integers(-bound, bound, shape, endpoint=True).astype(dtype)
        return self.graph.constant(values, quant=(scale * self.rng.uniform(0.7, 1.3), 0))

    def weights(self, *shape):
        if self.form == "float":
            return self.floats(*shape)
        return self.integers(self.form.removeprefix("hybrid_"), 127, 0.005, *shape)

    def vector(self, dtype, bound, scale, length=CELLS):
        return self.integers(dtype, bound, scale, length) if self.integer else self.floats(length)

    def gates(self, make):
        return [-1 if "cifg" in self.parts else make(), make(), make(), make()]

    def parameters(self):
        """Inputs 1 to 17."""
        slots = self.gates(lambda: self.weights(CELLS, FEATURES))
        if "diagonal" in self.parts:
            slots += self.gates(lambda: self.floats(CELLS))
        else:
            slots += self.gates(lambda: self.weights(CELLS, self.outputs))
        slots += self.gates(self.peephole)[:3]
        slots += self.gates(lambda: self.vector("int32", 5000, 1e-4))
        slots.append(self.weights(self.outputs, CELLS) if "projection" in self.parts else -1)
        biased = "projection_bias" in self.parts
        return [*slots, self.vector("int32", 5000, 1e-4, self.outputs) if biased else -1]

    def peephole(self):
        if "peephole" not in self.parts:
            return -1
        return self.integers("int16", 32767, 2e-5, CELLS) if self.integer else self.weights(CELLS)

    def states(self, cell_scale=2**-11):
        cell = ("int16", (cell_scale, 0)) if self.integer else ("float32", None)
        return [
            self.graph.tensor(self.dtype, [BATCH, self.outputs], self.state_quant, variable=True),
            self.graph.tensor(cell[0], [BATCH, CELLS], cell[1], variable=True),
        ]

    def slots(self, cell_scale=2**-11):
        """Inputs 1 to 23."""
        norm = [-1] * 4
        if "norm" in self.parts:
            norm = self.gates(lambda: self.vector("int16", 32767, 3e-5))
        return self.parameters() + self.states(cell_scale) + norm

    def intermediates(self, quants):
        return [self.graph.tensor("int16", [0], quant) for quant in quants]

    def wide_intermediates(self):
        hidden = (1 / 128, 5) if "projection" in self.parts else self.state_quant
        return self.intermediates([(0.0007, 0)] * 4 + [hidden]) if self.integer else None

    def input(self, *shape):
        return self.graph.input(self.dtype, shape, (0.02, 9) if self.integer else None)

    def output(self):
        return self.graph.output(self.dtype, quant=self.state_quant)

    def sequence(self, shape=(BATCH, STEPS, FEATURES), cell_scale=2**-11, **fields):
        table = options("UnidirectionalSequenceLSTM", **{"fusedActivationFunction": TANH, **fields})
        inputs = [self.input(*shape), *self.slots(cell_scale)]
        name, inner = "UNIDIRECTIONAL_SEQUENCE_LSTM", self.wide_intermediates()
        return self.graph.op(name, inputs, [self.output()], table, intermediates=inner)

    def steps(self, slots, intermediates, count=3, **fields):
        """Operators that share their state, so that later ones see what earlier ones left."""
        table = options("LSTM", fusedActivationFunction=TANH, **fields)
        for _ in range(count):
            inputs = [self.input(BATCH, FEATURES), *slots]
            self.graph.op("LSTM", inputs, [self.output()], table, intermediates=intermediates)

    def bidirectional(self, second=None, time_major=True, merge=False):
        """`second` is None, "weighted" or "backward": what the second input is for."""
        leading = (STEPS, BATCH) if time_major else (BATCH, STEPS)
        inputs = [self.input(*leading, FEATURES), *self.parameters(), *self.parameters()]
        inputs += self.states() + self.states()
        inputs.append(self.input(*leading, FEATURES) if second else -1)
        for _ in range(2):
            inputs += self.gates(
                lambda: self.weights(CELLS, FEATURES) if second == "weighted" else -1
            )
        table = options(
            "BidirectionalSequenceLSTM",
            fusedActivationFunction=TANH,
            timeMajor=time_major,
            mergeOutputs=merge,
        )
        outputs = [self.output() for _ in range(1 if merge else 2)]
        return self.graph.op("BIDIRECTIONAL_SEQUENCE_LSTM", inputs, outputs, table)

    def check(self, shape=None, backend="reference"):
        shapes = [shape or self.graph.tensors[i].shape for i in self.graph.inputs]
        arrays = [random_array(self.rng, self.dtype, each) for each in shapes]
        assert_matches_litert(self.model, arrays, backend=backend)


@pytest.mark.parametrize("parts", PARTS, ids="-".join)
@pytest.mark.parametrize("form", ["float", "hybrid_int8", "int8"])
def test_sequence(form, parts):
    layer = Layer(form, parts)
    layer.sequence()
    layer.check()


@pytest.mark.parametrize(
    ("form", "fields"),
    [
        ("float", {"fusedActivationFunction": RELU6}),
        ("float", {"fusedActivationFunction": RELU}),
        ("float", {"cellClip": 0.4, "projClip": 0.3}),
        ("hybrid_int8", {"asymmetricQuantizeInputs": True}),
        ("hybrid_uint8", {}),
        ("int8", {"cellClip": 0.4, "projClip": 0.3}),
    ],
)
def test_time_major_sequence_with_options(form, fields):
    # LiteRT's integer peepholes cover only as many cells as there are outputs.
    layer = Layer(form, ("peephole", "projection", "projection_bias"), outputs=CELLS)
    layer.sequence((STEPS, BATCH, FEATURES), timeMajor=True, **fields)
    layer.check()


@pytest.mark.parametrize("fields", [{}, {"cellClip": 0.4, "asymmetricQuantizeInputs": True}])
@pytest.mark.parametrize("form", ["float", "hybrid_int8", "int8"])
def test_tuned_kernels(form, fields):
    batch_major, time_major, steps = (Layer(form) for _ in range(3))
    batch_major.sequence(**fields)
    time_major.sequence((STEPS, BATCH, FEATURES), timeMajor=True, **fields)
    steps.steps(steps.slots(), steps.wide_intermediates(), **fields)
    for layer in (batch_major, time_major, steps):
        layer.check(backend="cpu")


@pytest.mark.parametrize(("time_major", "merge"), [(True, True), (False, False)])
def test_tuned_bidirectional(time_major, merge):
    layer = Layer()
    layer.bidirectional(time_major=time_major, merge=merge)
    layer.check(backend="cpu")


@pytest.mark.parametrize("exponent", [-15, -13, -9])
def test_integer_cell_scales(exponent):
    layer = Layer("int8")
    layer.sequence(cell_scale=2**exponent)
    layer.check()


@pytest.mark.parametrize("form", ["float", "hybrid_int8"])
def test_diagonal_recurrence(form):
    layer = Layer(form, ("diagonal",))
    layer.sequence(diagonalRecurrentTensors=True)
    layer.check()


def test_open_steps():
    layer = Layer()
    layer.sequence((BATCH, -1, FEATURES))
    layer.check((BATCH, 9, FEATURES))


@pytest.mark.parametrize(("parts", "count"), [((), 19), (PARTS[-1], 23)])
@pytest.mark.parametrize("form", ["float", "hybrid_int8", "int8"])
def test_single_steps(form, parts, count):
    layer = Layer(form, parts)
    layer.steps(layer.slots()[:count], layer.wide_intermediates())
    layer.check()


def narrow(parts=PARTS[-1], cell_scale=2**-15, **fields):
    layer = Layer("int8", parts)
    inner = layer.intermediates([(0.0007, 0), (0.03, 4), (0.01, -7)] * 4)
    layer.steps(layer.slots(cell_scale), inner, **fields)
    return layer


@pytest.mark.parametrize("fields", [{}, {"cellClip": 0.4, "projClip": 0.3}])
def test_eight_bit_products(fields):
    narrow(**fields).check()


@pytest.mark.parametrize(
    ("parts", "second", "time_major", "merge"),
    [
        ((), None, True, False),
        (("cifg", "peephole"), None, False, False),
        (("projection", "projection_bias"), "weighted", True, True),
        ((), "backward", False, False),
    ],
)
@pytest.mark.parametrize("form", ["float", "hybrid_int8"])
def test_bidirectional(form, parts, second, time_major, merge):
    layer = Layer(form, parts)
    layer.bidirectional(second, time_major, merge)
    layer.check()


def test_merged_batch_major_outputs():
    """LiteRT overruns its state in this form, so the oracle is the pair of outputs."""
    merged, apart = Layer(), Layer()
    merged.bidirectional(time_major=False, merge=True)
    apart.bidirectional(time_major=False)
    inputs = [random_array(apart.rng, "float32", [BATCH, STEPS, FEATURES])]
    want = np.concatenate(litert_run(apart.model, inputs), axis=-1)
    assert_close(assay_cli.run(merged.model, inputs)[0], want)


def basic(dtype, count=1, data_quant=(1 / 128, 128), depth=FEATURES + CELLS):
    rng, model = np.random.default_rng(0), Model()
    graph = model.main
    quantized = dtype == "uint8"
    wide, bias_type = ("int16", "int32") if quantized else (dtype, dtype)
    data, cell, weight, bias = (
        (data_quant, (2**-11, 0), (0.01, 120), (0.01 / 128, 0)) if quantized else [None] * 4
    )
    shared = [
        graph.input(dtype, [BATCH, CELLS], data),
        graph.constant(random_array(rng, dtype, [4 * CELLS, depth]), quant=weight),
        graph.constant(random_array(rng, bias_type, [4 * CELLS]), quant=bias),
        graph.input(wide, [BATCH, CELLS], cell),
    ]
    table = options("LSTM", kernelType=1, fusedActivationFunction=TANH)
    for _ in range(count):
        outputs = [graph.output(*each) for each in [(dtype, (), data), (wide, (), cell)] * 2]
        graph.op("LSTM", [graph.input(dtype, [BATCH, FEATURES], data), *shared], outputs, table, 2)
    return model


@pytest.mark.parametrize(("dtype", "wide"), [("float32", "float32"), ("uint8", "int16")])
def test_basic_kernel(dtype, wide):
    """LiteRT has only a tuned kernel here, which rounds the halves of negative sums up."""
    rng = np.random.default_rng(1)
    ports = [(dtype, CELLS), (wide, CELLS), (dtype, FEATURES)]
    assert_matches_litert(
        basic(dtype), [random_array(rng, t, [BATCH, n]) for t, n in ports], steps=1
    )


def test_basic_kernel_updates_variables():
    model = basic("float32", count=2)
    for _ in range(2):
        model.main.tensors[model.main.inputs.pop(0)].isVariable = True
    rng = np.random.default_rng(1)
    assert_matches_litert(model, [random_array(rng, "float32", [BATCH, FEATURES]) for _ in "ab"])


def test_multiply_adds():
    layer = Layer()
    layer.sequence()
    macs = BATCH * STEPS * 4 * CELLS * (FEATURES + CELLS)
    assert int(assay_cli.validate(layer.model)["cost"]["macs"]) == macs


def replaced(slot, make, form="float", parts=()):
    """A sequence LSTM whose input `slot` is `make(layer)`."""
    layer = Layer(form, parts)
    layer.sequence().inputs[slot] = make(layer)
    return layer.model


def absent(_):
    return -1


@triggers("lstm/shapes", operator=0, says="must have shape")
@pytest.mark.parametrize(
    ("slot", "shape"), [(2, (CELLS, 3)), (3, (CELLS,)), (6, (CELLS, 3)), (14, (CELLS + 1,))]
)
def test_gate_operand_of_another_shape(slot, shape):
    return replaced(slot, lambda layer: layer.floats(*shape))


@triggers("lstm/shapes", says="is int8 but must be float32")
def test_weights_of_two_types():
    return replaced(7, lambda layer: layer.integers("int8", 9, 0.1, CELLS, CELLS))


@triggers("lstm/shapes", says="a batch of 2 with 8 cells")
def test_cell_state_of_another_size():
    return replaced(19, lambda layer: layer.graph.tensor("float32", [1, CELLS], variable=True))


@triggers("lstm/shapes", says="cell clip is -1")
def test_negative_clip():
    layer = Layer()
    layer.sequence(cellClip=-1.0)
    return layer.model


@refuses_request("lstm/shapes", says="a batch of 3")
def test_request_with_another_batch_than_the_state():
    layer = Layer()
    operator = layer.sequence()
    layer.graph.tensors[operator.inputs[0]].shapeSignature = [-1, STEPS, FEATURES]
    return layer.model, [np.zeros([3, STEPS, FEATURES], "float32")]


@triggers("lstm/cifg", says="the input gate has")
@pytest.mark.parametrize("slot", [1, 5, 12])
def test_part_of_an_input_gate(slot):
    return replaced(slot, absent)


@triggers("lstm/peephole")
@pytest.mark.parametrize(("slot", "make"), [(9, absent), (11, lambda layer: layer.floats(3))])
def test_incomplete_peepholes(slot, make):
    return replaced(slot, make, parts=("peephole",))


@triggers("lstm/projection")
@pytest.mark.parametrize(
    ("slot", "make", "parts"),
    [
        (16, absent, ("projection",)),
        (16, lambda layer: layer.floats(CELLS, 6), ("projection",)),
        (17, lambda layer: layer.floats(CELLS), ()),
    ],
)
def test_inconsistent_projection(slot, make, parts):
    return replaced(slot, make, parts=parts)


@triggers("lstm/layer-norm")
@pytest.mark.parametrize(
    ("slot", "make", "parts"),
    [
        (22, absent, ("norm",)),
        (21, lambda layer: layer.floats(3), ("norm",)),
        (20, lambda layer: layer.floats(CELLS), ("norm", "cifg")),
    ],
)
def test_inconsistent_normalization(slot, make, parts):
    return replaced(slot, make, parts=parts)


@triggers("graph/variable-use", says="must be a variable")
def test_constant_state():
    return replaced(18, lambda layer: layer.floats(BATCH, CELLS))


@triggers("op/lstm", says="22 inputs")
def test_input_count():
    layer = Layer()
    layer.steps(layer.slots()[:21], None, count=1)
    return layer.model


@triggers("op/sequence-lstm", says="must have rank 3")
def test_sequence_without_steps():
    layer = Layer()
    layer.sequence((BATCH, FEATURES))
    return layer.model


@triggers("op/sequence-lstm", says="second input")
@pytest.mark.parametrize("slots", [[39], [45], [44, 45, 46, 47]])
def test_incomplete_second_input(slots):
    layer = Layer()
    operator = layer.bidirectional("weighted")
    for slot in slots:
        operator.inputs[slot] = -1
    return layer.model


@triggers("op/sequence-lstm", says="1 when they are merged")
def test_merged_into_two_outputs():
    layer = Layer()
    layer.bidirectional().builtinOptions.mergeOutputs = True
    return layer.model


@triggers("op/qlstm", says="power of two")
@pytest.mark.parametrize("scale", [0.0003, 2**-8, 2**-16])
def test_unusable_cell_scale(scale):
    layer = Layer("int8")
    layer.sequence(cell_scale=scale)
    return layer.model


@triggers("op/qlstm", says="intermediate")
@pytest.mark.parametrize("quants", [[], [None] * 5])
def test_missing_intermediates(quants):
    layer = Layer("int8")
    layer.sequence().intermediates = layer.intermediates(quants)
    return layer.model


@triggers("op/qlstm", says="must be int32")
def test_float_bias_of_integer_lstm():
    return replaced(13, lambda layer: layer.floats(CELLS), "int8")


@triggers("op/qlstm", says="12 intermediates")
@pytest.mark.parametrize("fields", [{"parts": ("cifg", "norm")}, {"cell_scale": 2**-11}])
def test_eight_bit_products_in_another_layer(fields):
    return narrow(count=1, **fields).model


@triggers("tensor/zero-point", says="symmetric")
def test_weights_with_a_zero_point():
    values = np.ones([CELLS, FEATURES], "int8")
    return replaced(2, lambda layer: layer.graph.constant(values, quant=(0.1, 3)), "int8")


@triggers("op/quantized-lstm", operator=0)
@pytest.mark.parametrize("fields", [{"data_quant": (0.1, 128)}, {"depth": FEATURES}])
def test_basic_kernel_faults(fields):
    return basic("uint8", **fields)


@pytest.mark.parametrize("backend", ["reference", "cpu"])
@pytest.mark.parametrize("writer", ["DEQUANTIZE", "RESHAPE", "NEG"])
def test_an_operator_writes_the_initial_state(writer, backend):
    layer = Layer()
    graph = layer.graph
    lstm = layer.sequence()
    start = random_array(layer.rng, "float32", [BATCH, CELLS])
    sources = {
        "DEQUANTIZE": [graph.constant(start.astype(np.float16))],
        "RESHAPE": [graph.constant(start), graph.constant([BATCH, CELLS])],
        "NEG": [graph.constant(start)],
    }
    for state in lstm.inputs[18:20]:
        graph.op(writer, sources[writer], [state])
    graph.operators.append(graph.operators.pop(0))
    frames = random_array(layer.rng, "float32", [BATCH, STEPS, FEATURES])
    assert_matches_litert(layer.model, [frames], backend=backend)
