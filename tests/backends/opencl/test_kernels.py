"""ONNX's forms of the kernels without weights, against the reference on random odd shapes.

Each test puts all of its cases in one model, since a process takes long to load a driver. They
are small enough for Oclgrind, which reports on standard error.
"""

import json

import numpy as np
import pytest

from tests.support.assay_cli import assay
from tests.support.needs import require_opencl
from tests.support.onnx_builder import OPSET, Const, Graph, Open, type_code
from tests.support.oracle import assert_close

SPECIAL = np.array([np.nan, np.inf, -np.inf, 0, -0.0, 0.5, 1.5, -2.5, 3e9, -300.7], np.float32)


class Cases:
    """Operators that share a model. Operands are as for `single_node`."""

    def __init__(self, folder):
        self.folder, self.random = folder, np.random.default_rng(7)
        self.graph, self.arrays, self.labels = Graph(), [], []

    def shape(self, rank):
        return tuple(self.random.choice([2, 3, 5, 7] if rank < 4 else [2, 3, 5], rank).tolist())

    def array(self, shape, dtype=np.float32, low=-3, high=3):
        if np.dtype(dtype).kind == "f":
            return self.random.uniform(low, high, shape).astype(dtype)
        low, high = (0, 1) if dtype is bool else (np.iinfo(dtype).min, np.iinfo(dtype).max)
        return self.random.integers(low, high, shape, dtype, endpoint=True)

    def operand(self, value):
        if value is None or isinstance(value, str):
            return value
        if isinstance(value, Const):
            return self.graph.constant(value.array)
        fed = value if isinstance(value, Open) else Open(value, np.shape(value))
        self.arrays.append(fed.array)
        return self.graph.input(fed.array.dtype, fed.shape)

    def add(self, op_type, *operands, outputs=1, **attributes):
        self.graph.node(op_type, *map(self.operand, operands), outputs=outputs, **attributes)
        for name in self.graph.nodes[-1].output:
            self.graph.output(name)
            self.labels.append(f"node {len(self.graph.nodes) - 1}: {op_type} {attributes}")

    def run(self, backend, opset=OPSET):
        model = self.folder / "model.onnx"
        model.write_bytes(self.graph.model(opset).SerializeToString())
        words = ["--backend", backend, "--output-dir", self.folder / backend, "--format", "json"]
        for i, array in enumerate(self.arrays):
            np.save(self.folder / f"{i}.npy", array)
            words += ["--input", self.folder / f"{i}.npy"]
        return assay("run", model, *words, opencl=backend == "opencl")

    def check(self, opset=OPSET):
        """The device does all of the work, and gives the reference's outputs."""
        for backend in ("reference", "opencl"):
            result = self.run(backend, opset)
            assert (result.returncode, result.stderr) == (0, "")
            assert [work["backend"] for work in json.loads(result.stdout)["placement"]] == [backend]
        for i, label in enumerate(self.labels):
            got, want = (
                np.load(self.folder / backend / f"output_{i}.npy")
                for backend in ("opencl", "reference")
            )
            try:
                assert_close(got, want)
            except AssertionError as error:
                pytest.fail(f"{label}{error}")


@pytest.fixture(scope="module", autouse=True)
def device():
    require_opencl()


@pytest.fixture
def cases(tmp_path):
    return Cases(tmp_path)


def ints(*values):
    return Const(values, np.int64)


def test_functions_of_one_float(cases):
    anywhere = """Relu LeakyRelu Elu Selu Celu ThresholdedRelu Shrink Gelu HardSigmoid HardSwish
        Swish Mish Softplus Softsign Sigmoid Tanh Abs Neg Reciprocal Exp Erf Sin Cos Atan Sinh Cosh
        Asinh Ceil Floor Round Sign"""
    for op_type in anywhere.split():
        cases.add(op_type, cases.array(cases.shape(2)))
    for op_type in ("Log", "Sqrt", "Tan", "Asin", "Acos", "Atanh"):
        cases.add(op_type, cases.array(cases.shape(2), low=-0.2, high=0.9))
    cases.add("Acosh", cases.array(7, low=1))
    cases.add("Gelu", cases.array(261), approximate="tanh")
    for op_type in ("Relu", "Sign", "Round", "Sigmoid", "IsNaN", "IsInf", "Clip"):
        cases.add(op_type, SPECIAL)
    cases.add("IsInf", SPECIAL, detect_negative=0)
    cases.add("Clip", SPECIAL, np.float32(-1), Const(np.nan, np.float32))
    cases.add("Clip", cases.array(9), np.float32(2), np.float32(1))
    cases.check()


def test_float_pairs(cases):
    comparisons = ("Equal", "Less", "LessOrEqual", "Greater", "GreaterOrEqual")
    for op_type in ("Add", "Sub", "Mul", "Div", "Max", "Min", *comparisons):
        a, b, c = cases.shape(3)
        cases.add(op_type, cases.array((a, 1, c)).round(), cases.array((b, 1)).round())
        cases.add(op_type, SPECIAL, SPECIAL[:, None])
    cases.add("Pow", cases.array((3, 7), low=0), cases.array(7))
    cases.add("Pow", cases.array(7), np.float32(2))
    cases.add("Mod", cases.array(9), cases.array(9), fmod=1)
    cases.add("PRelu", cases.array((2, 3, 5)), Const(cases.array((3, 1))))
    for op_type in ("Sum", "Mean", "Max"):
        cases.add(op_type, cases.array(5), cases.array(()), cases.array((3, 1)))
        cases.add(op_type, *(cases.array((3, 7)) for _ in range(4)))
    cases.check()


@pytest.mark.parametrize("dtype", [np.uint8, np.int32, np.int64])
def test_plain_integers(cases, dtype):
    signed = np.iinfo(dtype).min < 0
    x = cases.array((5, 7), dtype)
    x[0, :2] = np.iinfo(dtype).min
    for op_type in ("Add", "Sub", "Mul", "Max", "Less", "BitwiseAnd", "BitwiseOr", "BitwiseXor"):
        cases.add(op_type, x, cases.array(7, dtype))
    divisors = Const([-1, 3, -7, 2, 1, 100, -9] if signed else [255, 3, 7, 2, 1, 100, 9], dtype)
    cases.add("Div", x, divisors)
    for fmod in (0, 1):
        cases.add("Mod", x, divisors, fmod=fmod)
    for op_type in ("Abs", "Sign", "BitwiseNot", *(("Neg", "Relu") if signed else ())):
        cases.add(op_type, x)
    cases.add("Clip", x, dtype(3))
    if not signed:
        for direction in ("LEFT", "RIGHT"):
            cases.add("BitShift", x, np.arange(3, 10, dtype=dtype), direction=direction)
        for op_type in ("And", "Or", "Xor"):
            cases.add(op_type, cases.array((5, 1), bool), cases.array(7, bool))
        cases.add("Not", cases.array(7, bool))
    cases.check()


def test_casts(cases):
    types = (bool, np.int8, np.int32, np.int64, np.float32)
    for to in types:
        cases.add("Cast", SPECIAL, to=type_code(to))
        for dtype in (np.uint8, np.int16, *types[:-1]):
            cases.add("Cast", cases.array(cases.shape(2), dtype), to=type_code(to))
    cases.check()


def test_linear_quantization(cases):
    for dtype in (np.int8, np.uint8):
        for axis in (0, 1, -1):
            shape = cases.shape(3)
            scales = Const(cases.array(shape[axis], low=0.01, high=0.05))
            zero_points = Const(cases.array(shape[axis], dtype))
            cases.add("QuantizeLinear", cases.array(shape), scales, zero_points, axis=axis)
            cases.add("DequantizeLinear", cases.array(shape, dtype), scales, zero_points, axis=axis)
    # Each lies within an ulp or two of a tie.
    ties = (np.arange(-120, 120, dtype=np.float32) + 0.5) * np.float32(0.037)
    cases.add("QuantizeLinear", ties, Const(0.037, np.float32), np.int8(0))
    one = Const(1, np.float32)
    cases.add("QuantizeLinear", SPECIAL, one, np.int8(3))
    cases.add("QuantizeLinear", SPECIAL, one)
    cases.add("DequantizeLinear", cases.array(9, np.int32), Const(0.3, np.float32))
    for x in (cases.array(2311), cases.array(5, low=1), np.zeros(3, np.float32), cases.array(0)):
        cases.add("DynamicQuantizeLinear", x, outputs=3)
    cases.check()


@pytest.mark.parametrize("dtype", [np.float32, np.uint8, np.int64])
def test_movement(cases, dtype):
    def x(*shape):
        return cases.array(shape, dtype)

    for rank in (3, 4, 6):
        cases.add("Transpose", x(*cases.shape(rank)), perm=cases.random.permutation(rank).tolist())
    cases.add("Transpose", x(35, 9))
    cases.add("Transpose", x(2, 9, 3, 33), perm=[0, 3, 2, 1])
    cases.add("Slice", x(5, 7, 9), ints(-1, 1), ints(-99, 8), ints(0, 2), ints(-2, 3))
    cases.add("Slice", x(7, 3), ints(2), ints(3), ints(1))
    cases.add("Concat", x(3, 5), x(3, 0), x(3, 1), Const(x(3, 6)), axis=1)
    cases.add("Split", x(3, 7, 2), ints(0, 5, 2), axis=1, outputs=3)
    cases.add("Split", x(9, 3), axis=-1, num_outputs=3, outputs=3)
    cases.add("Expand", x(3, 1), ints(2, 1, 5))
    cases.add("Tile", x(2, 1, 3, 5), ints(2, 3, 1, 3))
    cases.add("Where", cases.array((3, 1), bool), x(5), x())
    cases.add("Where", cases.array((2, 7), bool), x(2, 1), x(2, 7))
    cases.add("SpaceToDepth", x(2, 3, 4, 6), blocksize=2)
    cases.add("DepthToSpace", x(2, 12, 3, 5), blocksize=2, mode="CRD")
    for mode in ("constant", "edge", "reflect", "wrap"):
        cases.add("Pad", x(3, 1, 5), ints(1, 2, 11, 4, 0, 6), x(), mode=mode)
        cases.add("Pad", x(2, 7, 3), ints(-2, 1, 3, -1), None, ints(1, -1), mode=mode)
    cases.add("Pad", x(0, 3), ints(1, 0, 1, 2))
    cases.check()


def test_geometry_that_is_computed(cases):
    x = cases.operand(Open(cases.array((2, 3, 5, 7)), ("n", 3, "h", 7)))
    shape = cases.graph.node("Shape", x)
    cases.add("ConstantOfShape", shape)
    cases.add("Expand", cases.array(7), shape)
    cases.add("Resize", cases.array((2, 3, 2, 3)), None, None, shape, mode="linear")
    cases.add("Slice", x, np.array([1]), np.array([4]), ints(3))
    cases.add("ReduceSum", x, np.array([1, 3]))
    # The device itself computes these amounts, from enough numbers to be worth it.
    amounts = cases.operand(np.arange(-400, 400).reshape(100, 8) % 3)
    for op_type in ("Neg", "Abs", "Sign"):
        amounts = cases.graph.node(op_type, amounts)
    amounts = cases.graph.node("ReduceMax", amounts, cases.operand(ints(0)), keepdims=0)
    cases.add("Pad", x, amounts)
    cases.check()


@pytest.mark.parametrize("dtype", [np.float32, np.uint8])
def test_indexing(cases, dtype):
    x = cases.array((5, 3, 7), dtype)
    for axis in range(3):
        cases.add("Gather", x, np.array([[2, -1, 0], [-3, 1, 1]]), axis=axis)
        picks = cases.random.integers(-3, 3, (3, 2, 3), np.int32)
        cases.add("GatherElements", x, picks, axis=axis)
    cases.add("Gather", x, np.int32(2), axis=1)
    cases.add("GatherND", x, np.array([[4, -1], [0, 2], [-5, 0]]))
    cases.add("GatherND", x, cases.random.integers(-3, 3, (5, 3, 2)), batch_dims=1)
    # Nearly every slice gets several updates, of which the last counts.
    for width in (1, 2, 3):
        updates = cases.array((67, *x.shape[width:]), dtype)
        cases.add("ScatterND", x, cases.random.integers(-2, 3, (67, width)), updates)
    cases.check()


@pytest.mark.parametrize("op_type", ["Gather", "GatherElements", "GatherND", "ScatterND"])
def test_an_index_out_of_range_fails_as_on_the_reference(cases, op_type):
    x = cases.array((3, 1))
    cases.add("Gather", x, np.array([1]))
    updates = [cases.array((2, 1))] if op_type == "ScatterND" else []
    cases.add(op_type, x, np.array([[1], [-(2**40)]]), *updates)
    got, want = cases.run("opencl"), cases.run("reference")
    assert "element 1 of the indices is -1099511627776" in want.stderr
    assert (got.returncode, got.stderr) == (1, want.stderr)


def test_reductions(cases):
    for name in ["Sum", "Mean", "Prod", "Max", "Min", "L1", "L2", "SumSquare", "LogSumExp"]:
        for axes in ([-1], [0], [0, 2]):
            cases.add(f"Reduce{name}", cases.array(cases.shape(3)), ints(*axes), keepdims=0)
        cases.add(f"Reduce{name}", cases.array((2, 0)), ints(1))
    cases.add("ReduceLogSum", cases.array((3, 5), low=1))
    cases.add("ReduceMax", SPECIAL.reshape(5, 2), ints(1))
    for shape, axis in (((3, 259), 1), ((259, 3), 0), ((37, 67), 0), ((67, 9), 1)):
        cases.add("ReduceSum", cases.array(shape), ints(axis))
        for op_type, last in (("ArgMax", 0), ("ArgMin", 1)):
            cases.add(op_type, cases.array(shape).round(), axis=axis, select_last_index=last)
    cases.add("ArgMax", np.array([[np.nan, 1, 2], [1, np.nan, 2]], np.float32), axis=1)
    for name in ("Sum", "Mean", "Prod", "Min", "L1"):
        cases.add(f"Reduce{name}", cases.array((5, 9), np.int32), ints(1))
    for op_type in ("ReduceMin", "ReduceMax"):
        cases.add(op_type, cases.array((9, 2), bool), ints(1))
    cases.add("ArgMax", cases.array((9, 7), np.uint8))
    cases.check()


def test_normalizations(cases):
    for axis in (0, 1, -1):
        for op_type in ("Softmax", "LogSoftmax", "LpNormalization"):
            cases.add(op_type, cases.array((5, 19, 7)), axis=axis)
        shape = cases.shape(3)
        scale, bias = cases.array(shape[axis:]), Const(cases.array(shape[-1]))
        cases.add("LayerNormalization", cases.array(shape), scale, bias, axis=axis)
        cases.add("RMSNormalization", cases.array(shape), scale, axis=axis)
    cases.add("LpNormalization", np.zeros((2, 3), np.float32), p=1)
    cases.add("LayerNormalization", cases.array((3, 259)) + 1e4, cases.array(259))
    x, scale, bias, mean = cases.array((2, 6, 5, 3)), *(cases.array(6) for _ in range(3))
    cases.add("GroupNormalization", x, scale, bias, num_groups=3)
    cases.add("InstanceNormalization", x, scale, bias)
    for y in (x, cases.array((5, 6))):
        cases.add("BatchNormalization", y, scale, bias, mean, cases.array(6, low=0.1))
    for size in (3, 4):
        cases.add("LRN", x, size=size, alpha=0.5)
    cases.check()


def test_softmax_over_flattened_axes(cases):
    cases.add("Softmax", cases.array((3, 5, 7)), axis=1)
    cases.check(opset=11)


def test_pooling(cases):
    windows = [
        dict(kernel_shape=[3], strides=[2], pads=[1, 2], ceil_mode=1),
        dict(kernel_shape=[2, 3], dilations=[3, 2], pads=[1, 0, 1, 2]),
        dict(kernel_shape=[3, 2], strides=[2, 3], auto_pad="SAME_LOWER"),
        dict(kernel_shape=[2, 3, 2], strides=[1, 2, 3], ceil_mode=1),
    ]
    for window in windows:
        shape = (2, 5, 7, 5, 6)[: 2 + len(window["kernel_shape"])]
        cases.add("MaxPool", cases.array(shape), **window)
        cases.add("MaxPool", cases.array(shape, np.int8), **window)
        cases.add("LpPool", cases.array(shape), p=3, **window)
        for counted in (0, 1):
            cases.add("AveragePool", cases.array(shape), count_include_pad=counted, **window)
    for op_type in ("GlobalAveragePool", "GlobalMaxPool", "GlobalLpPool"):
        cases.add(op_type, cases.array(cases.shape(4)))
    cases.check()


def test_resize(cases):
    x, scales = cases.array((2, 3, 5, 7)), Const([1, 1, 1.7, 0.6], np.float32)
    for mode in ("nearest", "linear", "cubic"):
        for mapping in ("half_pixel", "align_corners"):
            cases.add("Resize", x, None, scales, mode=mode, coordinate_transformation_mode=mapping)
        cases.add("Resize", x, None, None, ints(3, 2, 5, 9), mode=mode)
        cases.add("Resize", x, None, None, ints(*x.shape), mode=mode)
    cases.add("Resize", x, None, scales, mode="linear", antialias=1)
    cases.add("Resize", cases.array(x.shape, np.uint8), None, scales)
    cases.check()
