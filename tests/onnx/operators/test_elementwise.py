"""ONNX's functions of single elements and of broadcast operands."""

import math

import numpy as np
import pytest
from onnx import TensorProto, helper

from tests.support import assay_cli
from tests.support.onnx_builder import Const, Graph, Open, single_node, value_info
from tests.support.onnx_oracle import assert_matches_ort
from tests.support.oracle import assert_close, random_array
from tests.support.rule_cases import triggers

SPECIAL = np.float32([-np.inf, -100, -2.5, -0.5, -0.0, 0, 0.5, 1.5, 100, np.inf, np.nan])
HUGE = np.uint64([2**64 - 1, 2**63, 2**63 - 1, 7])


def sample(shape, dtype=np.float32, seed=0):
    return random_array(np.random.default_rng(seed), dtype, shape)


def run(op_type, *operands, **attributes):
    return assay_cli.run(*single_node(op_type, *operands, **attributes))[0]


def shaped(model, shape):
    """Declares the output, which would otherwise be a warning of its own."""
    model.graph.output[0].CopyFrom(value_info(model.graph.output[0].name, np.float32, shape))
    return model


def model_of(op_type, *operands, **attributes):
    return single_node(op_type, *operands, **attributes)[0]


@pytest.mark.parametrize("backend", ["reference", "cpu"])
@pytest.mark.parametrize(
    ("op_type", "attributes"),
    [
        ("Relu", {}),
        ("LeakyRelu", {}),
        ("Elu", {"alpha": 0.3}),
        ("Selu", {"alpha": 2.0, "gamma": 0.7}),
        ("HardSigmoid", {"alpha": 0.3, "beta": 0.4}),
        ("ThresholdedRelu", {"alpha": 0.5}),
        ("Shrink", {"lambd": 0.5, "bias": 2.0}),
        ("Softplus", {}),
        ("Sigmoid", {}),
        ("Round", {}),
        ("IsInf", {"detect_positive": 0}),
        ("IsInf", {"detect_positive": 0, "detect_negative": 0}),
    ],
)
def test_function_of_special_values(op_type, attributes, backend):
    assert_matches_ort(*single_node(op_type, SPECIAL, opset=21, **attributes), backend=backend)


@pytest.mark.parametrize("backend", ["reference", "cpu"])
@pytest.mark.parametrize("op_type", ["Relu", "Abs", "Neg", "Sign", "BitwiseNot", "Shrink"])
def test_bytes_are_plain_numbers(op_type, backend):
    every = np.arange(-128, 128).astype(np.int8)
    assert_matches_ort(*single_node(op_type, every), backend=backend)


@pytest.mark.parametrize("dtype", [np.float16, np.float64])
def test_other_float_types(dtype):
    x = sample((3, 5), dtype)
    assert_matches_ort(*single_node("Tanh", x), tolerance=1e-3)
    assert_matches_ort(*single_node("Sum", x, x[0], x[:, :1]), tolerance=2e-3)


@pytest.mark.parametrize("op_type", ["IsNaN", "IsInf"])
def test_predicate_of_float8(op_type):
    graph = Graph()
    values = SPECIAL.astype(helper.tensor_dtype_to_np_dtype(TensorProto.FLOAT8E5M2))
    graph.output(graph.node(op_type, graph.constant(values)))
    assert_matches_ort(graph.model(), [])


def test_small_results_of_log1p_and_expm1_survive():
    x = np.float32([1e-10, -1e-10])
    assert_close(run("Log1p", x, opset=29), x)
    assert_close(run("Expm1", x, opset=29), x)


def test_gated_units():
    a, b = sample((2, 4)), sample((2, 4), seed=1)
    assert_close(run("SwiGLU", a, b, opset=28, alpha=2.0), a / (1 + np.exp(-2 * a)) * b)
    erf = np.vectorize(math.erf, otypes=[np.float32])
    assert_close(run("GeGLU", a, b, opset=29), a * (1 + erf(a / math.sqrt(2))) / 2 * b)


@pytest.mark.parametrize(
    ("operands", "options"),
    [
        ((SPECIAL,), {"opset": 10, "min": -1.0}),
        ((SPECIAL,), {}),
        ((SPECIAL, None, Const([1], np.float32)), {}),
        ((SPECIAL, np.float32("nan"), np.float32(1)), {}),
        ((np.float32(3), np.float32([0]), np.float32([2])), {}),
        ((HUGE, np.uint64(8), np.uint64(2**63 + 1)), {}),
    ],
)
def test_clip(operands, options):
    model, inputs = single_node("Clip", *operands, **options)
    assert_matches_ort(model, inputs, tolerance=0)


@pytest.mark.parametrize("backend", ["reference", "cpu"])
@pytest.mark.parametrize(
    ("op_type", "dtype"),
    [("Add", np.float32), ("Add", np.uint8), ("Mul", np.int16), ("Less", np.int8)],
)
def test_open_shapes_broadcast(op_type, dtype, backend):
    a, b = Open(sample((2, 1, 3), dtype), ["n", 1, "c"]), Open(sample((4, 1), dtype, 1))
    assert_matches_ort(*single_node(op_type, a, b), backend=backend)


def test_empty_operand_broadcasts():
    assert_matches_ort(*single_node("Mul", sample((0, 1)), sample((3,))))


@pytest.mark.parametrize("op_type", ["Div", "Mod", "Greater", "Max"])
def test_uint64_is_not_signed(op_type):
    assert_matches_ort(*single_node(op_type, HUGE[:, None], HUGE))


@pytest.mark.parametrize("backend", ["reference", "cpu"])
@pytest.mark.parametrize(("op_type", "count"), [("Max", 2), ("Min", 3)])
def test_extremes_keep_nan(op_type, count, backend):
    operands = [SPECIAL[:, None], SPECIAL, np.float32(1)][:count]
    assert_matches_ort(*single_node(op_type, *operands), backend=backend)


def test_mean_broadcasts():
    assert_matches_ort(*single_node("Mean", sample((3,)), sample((2, 1)), sample(())))


@pytest.mark.parametrize("exponent", [np.int64, np.int32, np.float32])
def test_integer_to_a_negative_power(exponent):
    base = np.int64([[-2], [-1], [1], [3]])
    assert_matches_ort(*single_node("Pow", base, Const([-2, -1, 0, 3], exponent)))


def test_floor_mod_of_floats_has_the_divisors_sign():
    a, b = np.float32([5, -5, 6, -6, 1]), np.float32([-3, 3, -3, 3, -np.inf])
    assert run("Mod", a, b, opset=28).tobytes() == np.mod(a, b).tobytes()


def test_least_integer_over_minus_one():
    least, divisor = np.int64([-(2**63)]), np.int64([-1])
    assert run("Div", least, divisor) == least
    assert run("Mod", least, divisor, fmod=1) == 0


@pytest.mark.parametrize(
    ("direction", "wanted"),
    [("LEFT", [[0, -10, 0], [0, -56, 0]]), ("RIGHT", [[-1, -3, -1], [0, 50, 0]])],
)
def test_signed_shifts(direction, wanted):
    x, amounts = np.int8([[-5], [100]]), np.int8([-1, 1, 8])
    assert run("BitShift", x, amounts, opset=28, direction=direction).tolist() == wanted


def test_where_chooses_strings():
    words = Const(np.array(["a", "bcd"], object)), Const(np.array("none", object))
    chosen = run("Where", np.array([[True], [False]]), *words)
    assert chosen.tolist() == [[b"a", b"bcd"], [b"none", b"none"]]


def test_computed_divisor_of_zero_is_refused():
    with pytest.raises(assay_cli.RunError, match="a divisor must not be 0"):
        run("Mod", np.int32([1]), np.int32([0]), fmod=1)


def output_extents(report):
    """Of the first output: a number, a symbol, or None where it is unknown."""
    output = report["outputs"][0]
    symbols = output.get("symbols") or [""] * len(output["shape"])
    pairs = zip(map(int, output["shape"]), symbols, strict=True)
    return [extent if extent >= 0 else symbol or None for extent, symbol in pairs]


class Extents(Graph):
    """Arithmetic on the shape [n,6] of an input. A number or a list is an int64 constant."""

    def __init__(self):
        super().__init__()
        self.shape = self.node("Shape", self.input(np.float32, ["n", 6]))

    def __call__(self, op_type, *operands, **attributes):
        names = [x if isinstance(x, str) else self.constant(x, np.int64) for x in operands]
        return self.node(op_type, *names, **attributes)


@pytest.mark.parametrize(
    ("compute", "wanted"),
    [
        (lambda g: g("Where", g("Equal", g.shape, -1), 1, g.shape), ["n", 6]),
        (lambda g: g("Where", g("Equal", g.shape, 6), 1, 2), [None, 1]),
        (lambda g: g("Where", g("Not", g("Less", g.shape, 0)), 1, 2), [1, 1]),
        (lambda g: g("Where", g("Greater", g.shape, 0), 1, 2), [None, 1]),
        (
            lambda g: g("Where", g("And", g("Less", g.shape, 0), g("Less", g.shape, 9)), 1, 2),
            [2, 2],
        ),
        (lambda g: g("Abs", g("Neg", g.shape)), ["n", 6]),
        (lambda g: g("Min", g.shape, 2**63 - 1, [2**40, 4]), ["n", 4]),
        (lambda g: g("Clip", g.shape, 1, 5), [None, 5]),
        (lambda g: g("Neg", g("Div", g.shape, [-1, -4])), ["n", 1]),
        (lambda g: g("Mod", g("Mul", g.shape, [4, -1]), 4), [0, 2]),
        (lambda g: g("ReduceMax", g("Mul", g.shape, [[0], [1]]), [0], keepdims=0), ["n", 6]),
        (lambda g: g("ReduceSum", g("Add", [[1], [2]], [10, 20]), [1], keepdims=0), [32, 34]),
        (lambda g: g("ReduceProd", g("Div", g.shape, [1, 6])), ["n"]),
    ],
)
def test_shape_arithmetic_resolves_at_upload(compute, wanted):
    graph = Extents()
    graph.output(graph("ConstantOfShape", compute(graph)))
    assert_matches_ort(graph.model(), [sample((3, 6))])
    assert output_extents(assay_cli.validate(graph.model())) == wanted


def test_branch_on_a_rank_resolves_at_upload():
    graph, branches = Extents(), {}
    for name, size in [("then_branch", 3), ("else_branch", 4)]:
        branch = branches[name] = Graph(name)
        branch.output(branch.node("Neg", branch.constant(sample((size,)))), np.float32)
    graph.output(graph("If", graph("Equal", graph("Size", graph.shape), 2), **branches))
    assert output_extents(assay_cli.validate(graph.model())) == [3]


def test_sign_is_unknown_where_int32_may_wrap():
    graph = Extents()
    narrow = graph("Cast", graph.shape, to=TensorProto.INT32)
    large = graph("Mul", narrow, graph.constant([2**30, 1], np.int32))
    negative = graph("Less", large, graph.constant(0, np.int32))
    graph.output(graph("ConstantOfShape", graph("Where", negative, 1, 2)))
    assert_matches_ort(graph.model(), [sample((3, 6))])
    assert output_extents(assay_cli.validate(graph.model())) == [None, 2]


@triggers("op/broadcast", says="[2,4]")
@pytest.mark.parametrize("op_type", ["Add", "Equal", "PRelu", "Mean"])
def test_operands_do_not_broadcast(op_type):
    return model_of(op_type, Open(sample((2, 3)), ["n", 3]), sample((2, 4)))


@triggers("op/broadcast")
def test_condition_does_not_broadcast():
    return model_of("Where", sample((4,), bool), sample((3,)), sample(()))


@triggers("op/binary", says="does not broadcast")
@pytest.mark.parametrize("count", [2, 3])
def test_old_sum_needs_one_shape(count):
    return model_of("Sum", sample((1,)), *[sample((3,))] * (count - 1), opset=7)


@triggers("op/binary", says="a divisor must not be 0")
@pytest.mark.parametrize(("op_type", "attributes"), [("Div", {}), ("Mod", {"fmod": 1})])
def test_constant_divisor_of_zero(op_type, attributes):
    return model_of(op_type, np.uint8([1, 2]), Const([3, 0], np.uint8), **attributes)


@triggers("op/binary", says="fmod is 0")
def test_floor_mod_of_floats_before_opset_28():
    return model_of("Mod", sample((2,)), sample((2,)))


@triggers("onnx/attribute")
@pytest.mark.parametrize(
    ("op_type", "count", "dtype", "attributes"),
    [
        ("Mod", 2, np.int32, {"fmod": 2}),
        ("BitShift", 2, np.uint8, {"direction": "UP"}),
        ("Gelu", 1, np.float32, {"approximate": "fast"}),
    ],
)
def test_unknown_choice(op_type, count, dtype, attributes):
    return model_of(op_type, *[sample((2,), dtype)] * count, **attributes)


@triggers("op/activation", says="gamma is inf")
def test_parameter_is_not_finite():
    return model_of("Selu", sample((2,)), gamma=math.inf)


@triggers("op/activation", says="alpha is 0")
def test_celu_divides_by_zero():
    return model_of("Celu", sample((2,)), alpha=0.0)


@triggers("op/activation", says="does not broadcast")
def test_gate_has_another_shape():
    return model_of("SwiGLU", sample((2, 3)), sample((3,)), opset=28)


@triggers("op/activation", says="has shape")
@pytest.mark.parametrize("shape", [(2,), (1, 1), (0,)])
def test_bound_is_no_scalar(shape):
    return model_of("Clip", sample((2,)), None, Const(sample(shape)))


@triggers("op/activation", says="min is 3")
def test_old_bounds_cross():
    return model_of("Clip", sample((2,)), opset=10, min=3.0, max=2.0)


@triggers("op/activation", "WARNING", says="every result is the upper bound")
def test_bounds_cross():
    return shaped(model_of("Clip", sample((2,)), Const(3, np.float32), Const(2, np.float32)), [2])


@triggers("op/prelu", "WARNING", says="must broadcast to the [3]")
def test_slopes_enlarge_the_data():
    return shaped(model_of("PRelu", sample((3,)), sample((2, 3))), [2, 3])
