"""Random numbers and Dropout. Runtimes draw different numbers, so these test the distributions."""

import numpy as np
import pytest
from onnx import TensorProto

from tests.support import assay_cli
from tests.support.onnx_builder import Const, Open, single_node
from tests.support.onnx_oracle import assert_matches_ort
from tests.support.rule_cases import triggers

ONES = np.ones((100, 200), np.float32)


def draw(op_type, *operands, seed=1.0, **attributes):
    return assay_cli.run(*single_node(op_type, *operands, seed=seed, **attributes))[0]


def test_uniform():
    got = draw("RandomUniform", shape=ONES.shape, low=-3.0, high=5.0)
    assert (got.shape, got.dtype) == (ONES.shape, np.float32)
    assert np.quantile(got, [0, 0.25, 0.5, 1]) == pytest.approx([-3, -1, 1, 5], abs=0.1)


@pytest.mark.parametrize("dtype", [np.float16, np.float64])
def test_normal_like_its_input(dtype):
    got = draw("RandomNormalLike", Open(ONES.astype(dtype)), mean=2.0, scale=3.0)
    assert (got.shape, got.dtype) == (ONES.shape, dtype)
    assert [got.mean(dtype=float), got.std(dtype=float)] == pytest.approx([2, 3], abs=0.1)


def test_a_seed_repeats_the_numbers_even_if_it_is_zero():
    first, again, other = (draw("RandomNormal", shape=[8], seed=seed) for seed in (0.0, 0.0, 0.5))
    assert first.tolist() == again.tolist() != other.tolist()


def test_without_a_seed_each_request_draws_its_own():
    case = single_node("RandomUniformLike", Const(ONES[0]))
    assert assay_cli.run(*case)[0].tolist() != assay_cli.run(*case)[0].tolist()


def test_bernoulli():
    got = draw("Bernoulli", np.tile([0, 0.3, 1], (10000, 1)), dtype=TensorProto.BOOL)
    assert got.dtype == bool
    assert got.mean(0).tolist() == [0, pytest.approx(0.3, abs=0.02), 1]


@pytest.mark.parametrize("dtype", [np.float16, np.float32])
def test_multinomial(dtype):
    got = draw("Multinomial", np.log([[1, 3, 6]]).astype(dtype), sample_size=10000)
    assert got.dtype == np.int32
    assert np.bincount(got[0]) / 10000 == pytest.approx([0.1, 0.3, 0.6], abs=0.02)


@pytest.mark.parametrize(
    "case",
    [
        single_node("RandomUniform", shape=[2, -1]),
        single_node("RandomUniform", shape=[2], low=2.0),
        single_node("RandomNormal", shape=[2], scale=-1.0),
        single_node("RandomNormal", shape=[2], mean=np.nan),
        single_node("Multinomial", ONES, sample_size=0),
        single_node("Multinomial", ONES[0]),
    ],
)
@triggers("op/random")
def test_random_faults(case):
    return case[0]


def dropout(ratio=None, training=None, **attributes):
    return single_node("Dropout", ONES, ratio, training, **attributes)


@pytest.mark.parametrize(
    "case",
    [
        single_node("Dropout", ONES, opset=7, ratio=0.4),
        single_node("Dropout", ONES, opset=10, outputs=["kept", ""]),
        dropout(Const(0.4), Const(False)),
        dropout(np.float32(0.4), np.array(False), outputs=2),
        dropout(Const(0.0), Const(True), outputs=2),
    ],
)
def test_dropout_that_keeps_all(case):
    assert_matches_ort(*case)


def test_the_mask_of_opset_7_has_the_data_type():
    kept, mask = assay_cli.run(*single_node("Dropout", 2 * ONES, opset=7, outputs=2))
    assert mask.dtype == np.float32
    assert (kept == 2).all() and (mask == 1).all()


@pytest.mark.parametrize("operand, ratio", [(None, 0.5), (Const(0.75), 0.75)])
def test_dropout_in_training(operand, ratio):
    kept, mask = assay_cli.run(*dropout(operand, Const(True), outputs=2, seed=3))
    assert mask.mean() == pytest.approx(1 - ratio, abs=0.02)
    assert (kept == mask / (1 - ratio)).all()


@pytest.mark.parametrize(
    "case", [dropout(Const(1.0)), dropout(Const([0.1, 0.2])), dropout(None, Const([False]))]
)
@triggers("op/dropout")
def test_dropout_faults(case):
    return case[0]


def test_a_wrong_ratio_in_a_request_is_refused():
    with pytest.raises(assay_cli.RunError, match="ratio is 1.5"):
        assay_cli.run(*dropout(np.float32(1.5), Const(True)))
