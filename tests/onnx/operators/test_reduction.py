"""ONNX's reductions, indices of extremes and cumulative functions."""

import numpy as np
import pytest

from tests.support import assay_cli
from tests.support.onnx_builder import Const, Open, single_node
from tests.support.onnx_oracle import assert_matches_ort
from tests.support.oracle import assert_close, random_array
from tests.support.rule_cases import triggers

REDUCTIONS = ["Mean", "Sum", "Prod", "Max", "Min", "L1", "L2", "SumSquare", "LogSum", "LogSumExp"]
DATA = np.abs(random_array(np.random.default_rng(0), np.float32, (2, 3, 4)))


def axes(*listed):
    return Const(listed, np.int64)


@pytest.mark.parametrize("name", REDUCTIONS)
def test_axes_as_an_attribute(name):
    assert_matches_ort(*single_node(f"Reduce{name}", DATA, opset=9, axes=[-1, 0], keepdims=0))


@pytest.mark.parametrize("name", ["Mean", "L2", "SumSquare", "LogSum"])
def test_each_element_is_reduced_alone(name):
    assert_matches_ort(*single_node(f"Reduce{name}", DATA, noop_with_empty_axes=1))


@pytest.mark.parametrize("backend", ["reference", "cpu"])
@pytest.mark.parametrize("listed", [None, axes(), axes(1, 2, -1), np.int64([1])])
@pytest.mark.parametrize("data", [DATA, Open(DATA)], ids=["known", "unranked"])
def test_forms_of_axes(data, listed, backend):
    assert_matches_ort(*single_node("ReduceMean", data, listed, keepdims=0), backend=backend)


@pytest.mark.parametrize("name", ["Mean", "Prod", "Min", "L1", "L2", "SumSquare"])
def test_integers(name):
    data = random_array(np.random.default_rng(0), np.int32, (5, 3))
    assert_matches_ort(*single_node(f"Reduce{name}", data, axes(1)))


@pytest.mark.parametrize(("op_type", "wanted"), [("ReduceMin", 2**63), ("ArgMax", 1)])
def test_uint64_is_not_signed(op_type, wanted):
    data = np.uint64([2**63, 2**64 - 1, 5 if op_type == "ArgMax" else 2**63 + 1])
    assert assay_cli.run(*single_node(op_type, data))[0].tolist() == [wanted]


def test_scalar_ignores_computed_axes():
    assert_matches_ort(*single_node("ReduceSumSquare", np.float32(3), np.int64([-1])))


@pytest.mark.parametrize("backend", ["reference", "cpu"])
def test_long_sum_keeps_its_precision(backend):
    data = np.full(1 << 20, 0.1, np.float32)
    assert_close(assay_cli.run(*single_node("ReduceMean", data), backend=backend)[0], data[:1])


def test_log_sum_exp_of_extreme_values():
    data = np.float32([[1000, 1000, -np.inf], [-np.inf, -np.inf, 0], [1, np.inf, np.inf]])
    wanted = np.logaddexp.accumulate(data, axis=1)
    assert_close(assay_cli.run(*single_node("LogCumSumExp", data, opset=29, axis=-1))[0], wanted)
    assert_close(assay_cli.run(*single_node("ReduceLogSumExp", data, axes(1)))[0], wanted[:, 2:])


@pytest.mark.parametrize("op_type", ["ArgMax", "ArgMin"])
@pytest.mark.parametrize("last", [0, 1])
def test_ties(op_type, last):
    data = Open(np.int32([[1, 1, 0, 0], [2, 2, 2, 2]]), ["n", "m"])
    assert_matches_ort(*single_node(op_type, data, axis=-1, select_last_index=last))


def test_cumulative_axis_is_a_vector():
    assert_matches_ort(*single_node("CumSum", DATA, np.int64([-2]), exclusive=1, reverse=1))


@triggers("op/axis")
@pytest.mark.parametrize(
    ("op_type", "operands", "attributes"),
    [
        ("ReduceSum", (DATA, axes(0, 3)), {}),
        ("ReduceMax", (DATA,), {"opset": 9, "axes": [-(2**40)]}),
        ("ReduceSum", (np.float32(1), axes(0)), {}),
        ("ArgMin", (DATA,), {"axis": -4}),
        ("CumSum", (DATA, Const(3, np.int64)), {}),
    ],
)
def test_axis_is_out_of_range(op_type, operands, attributes):
    return single_node(op_type, *operands, **attributes)[0]


@triggers("op/reduce", says="must have rank 1")
def test_axes_are_a_scalar():
    return single_node("ReduceSum", DATA, Const(0, np.int64))[0]


@triggers("op/arg-min-max", says="no element to choose")
def test_extreme_of_an_empty_axis():
    return single_node("ArgMax", DATA[:0])[0]


@triggers("op/cumsum")
@pytest.mark.parametrize(("data", "axis"), [(DATA, [0, 1]), (DATA, [[0]]), (np.float32(1), 0)])
def test_cumulative_operand_has_a_wrong_shape(data, axis):
    return single_node("CumSum", data, Const(axis, np.int64))[0]
