"""Attention and RotaryEmbedding, beyond ONNX's node tests."""

import numpy as np
import pytest

from tests.support import assay_cli
from tests.support.onnx_builder import Const, Open, single_node
from tests.support.onnx_oracle import assert_matches_ort, ort_run
from tests.support.oracle import assert_close
from tests.support.rule_cases import triggers


def normal(*shape):
    return np.random.default_rng(shape).standard_normal(shape).astype(np.float32)


Q, K, V = normal(2, 4, 3, 6), normal(2, 2, 5, 6), normal(2, 2, 5, 7)
PAST = [normal(2, 2, 2, 6), normal(2, 2, 2, 7)]
# The first query sees no key.
MASK = np.tri(3, 5, -1, dtype=bool)
TABLES = [normal(9, 3), np.flip(normal(9, 3))]
POSITIONS = np.array([[0, 8, 3], [2, 2, 7]])


def attention(*operands, opset=24, **attributes):
    return single_node("Attention", *operands, opset=opset, **attributes)


def merged(heads):
    return heads.swapaxes(1, 2).reshape(heads.shape[0], heads.shape[2], -1)


def test_query_that_sees_no_key_before_opset_25():
    assert_matches_ort(*attention(Q, K, V, MASK))


def test_causal_with_a_past_and_unknown_shapes():
    operands = [Open(Q), Open(K), Open(V), None, *map(Open, PAST)]
    assert_matches_ort(*attention(*operands, is_causal=1, outputs=3))


def test_rank_3_with_open_lengths():
    q, k, v = (Open(merged(x), ["b", None, x.shape[1] * x.shape[3]]) for x in (Q, K, V))
    assert_matches_ort(
        *attention(q, k, v, normal(3, 5), q_num_heads=4, kv_num_heads=2, softcap=2.0)
    )


def test_mask_broadcasts_over_queries():
    mask = normal(2, 1, 1, 5)
    (want,) = ort_run(*attention(Q, K, V, mask.repeat(3, axis=2)))
    assert_close(assay_cli.run(*attention(Q, K, V, mask))[0], want)


def test_window_ends_at_the_last_counted_key():
    counts = np.array([5, 4])
    ahead = np.arange(5) - (np.arange(3)[:, None] + counts[:, None, None, None] - 3)
    mask = (ahead >= -1) & (ahead <= 1) & (np.arange(5) < counts[:, None, None, None])
    window = {"left_window_size": 1, "right_window_size": 1}
    (got,) = assay_cli.run(*attention(Q, K, V, None, None, None, counts, opset=25, **window))
    assert_close(got, ort_run(*attention(Q, K, V, mask))[0])


def test_opset_25_caps_first_and_excludes_hidden_keys():
    model = attention(Q, K, V, MASK, opset=25, softcap=1.0, qk_matmul_output_mode=3, outputs=4)
    result, _, _, weights = assay_cli.run(*model)
    scores = Q @ K.repeat(2, axis=1).swapaxes(2, 3) / np.float32(6**0.5)
    shares = np.exp(np.tanh(scores)) * MASK
    want = shares / np.maximum(shares.sum(-1, keepdims=True), 1e-9)
    assert_close(weights, want)
    assert_close(result, want @ V.repeat(2, axis=1))


def test_rotation_of_a_part_of_merged_heads():
    tables = [Const(table[:, :2]) for table in TABLES]
    attributes = {"num_heads": 4, "rotary_embedding_dim": 4, "interleaved": 1}
    model = single_node("RotaryEmbedding", Open(merged(Q)), *tables, POSITIONS, **attributes)
    assert_matches_ort(*model)


def test_position_past_the_tables_in_a_request():
    with pytest.raises(assay_cli.RunError, match="holds 9 at element 1"):
        assay_cli.run(*single_node("RotaryEmbedding", Q, *TABLES, POSITIONS + 1))


def test_more_keys_counted_than_there_are_in_a_request():
    with pytest.raises(assay_cli.RunError, match="from 0 to 5"):
        assay_cli.run(*attention(Q, K, V, None, None, None, np.array([6, 1])))


@triggers("op/attention", says="head size 7")
def test_keys_of_another_size():
    return attention(Q, V, V)[0]


@triggers("op/attention", says="not a multiple")
def test_key_heads_that_do_not_divide():
    return attention(Q[:, :3], K, V)[0]


@triggers("op/attention", says="q_num_heads must be at least 1")
def test_rank_3_without_heads():
    return attention(merged(Q), merged(K), merged(V))[0]


@triggers("op/attention", says="must have rank 4")
def test_mixed_ranks():
    return attention(Q, merged(K), merged(V))[0]


@triggers("op/attention", says="go together")
def test_past_keys_alone():
    return attention(Q, K, V, None, PAST[0])[0]


@triggers("op/attention", says="must have shape [2,2,2,7]")
def test_past_values_of_another_size():
    return attention(Q, K, V, None, PAST[0], PAST[0])[0]


@triggers("op/attention", says="must broadcast to shape [2,4,3,7]")
def test_mask_that_forgets_the_past_in_opset_23():
    return attention(Q, K, V, MASK, *PAST, opset=23)[0]


@triggers("op/attention", says="scale is 0")
def test_scale_of_zero():
    return attention(Q, K, V, scale=0.0)[0]


@triggers("op/rotary-embedding", says="in pairs")
def test_odd_head_size():
    return single_node("RotaryEmbedding", Q[..., :5], *TABLES, POSITIONS)[0]


@triggers("op/rotary-embedding", says="do not divide into 5 heads")
def test_heads_that_do_not_divide():
    return single_node("RotaryEmbedding", merged(Q), *TABLES, POSITIONS, num_heads=5)[0]


@triggers("op/rotary-embedding", says="must have shape [2,3,3]")
def test_tables_without_positions():
    return single_node("RotaryEmbedding", Q, *TABLES)[0]


@triggers("op/rotary-embedding", says="holds -1")
def test_negative_constant_position():
    return single_node("RotaryEmbedding", Q, *TABLES, Const(POSITIONS - 1))[0]
