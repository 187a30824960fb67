"""The operators that draw random numbers."""

import numpy as np
import pytest

from tests.support import assay_cli
from tests.support.oracle import assert_matches_litert, random_array
from tests.support.rule_cases import triggers
from tests.support.tflite_builder import Model, options

DEFAULT, PHILOX, THREEFRY = range(3)


def draw(name="RANDOM_UNIFORM", shape=(3, 6), seeds=(12, 34), dtype="float32"):
    model = Model()
    graph = model.main
    extents = graph.input("int32", [2]) if shape is None else graph.constant(shape)
    table = options("Random", seed=seeds[0], seed2=seeds[1])
    graph.op(name, [extents], [graph.output(dtype)], table)
    return model


@pytest.mark.parametrize("seeds", [(12, 34), (0, 1), (-5, 2**40 + 3)])
@pytest.mark.parametrize("name", ["RANDOM_UNIFORM", "RANDOM_STANDARD_NORMAL"])
def test_seeded(name, seeds):
    assert_matches_litert(draw(name, None, seeds), [np.array([5, 6], "int32")])


def test_unseeded_requests_differ():
    model = draw(shape=(64,), seeds=(0, 0))
    first, second = (assay_cli.run(model, [])[0] for _ in range(2))
    assert not np.array_equal(first, second)
    assert first.min() >= 0 and first.max() < 1


def test_loop_goes_on_drawing():
    model = Model()
    graph, condition, body = model.main, model.subgraph(), model.subgraph()
    ports = [[each.input("int32", []), each.input("float32", [3])] for each in model.subgraphs]
    results = [[each.output("int32"), each.output("float32", [3])] for each in (graph, body)]
    condition.op("LESS", [ports[1][0], condition.constant(3)], [condition.output("bool")])
    body.op("ADD", [ports[2][0], body.constant(1)], results[1][:1])
    body.op("RANDOM_UNIFORM", [body.constant([3])], results[1][1:], options("Random", seed=1))
    table = options("While", condSubgraphIndex=1, bodySubgraphIndex=2)
    graph.op("WHILE", ports[0], results[0], table)
    assert_matches_litert(model, [np.array(0, "int32"), np.zeros(3, "float32")])


@triggers("op/random", operator=0)
@pytest.mark.parametrize("changes", [{"shape": (2, -1)}, {"shape": [[2]]}, {"dtype": "int32"}])
def test_draw_faults(changes):
    return draw(**changes)


def multinomial(dtype="int64", samples=7, shape=(-1, 5)):
    model = Model()
    graph = model.main
    inputs = [graph.input("float32", shape), graph.constant(samples)]
    graph.op("MULTINOMIAL", inputs, [graph.output(dtype)], options("Random", seed=5, seed2=6))
    return model


@pytest.mark.parametrize("dtype", ["int32", "int64"])
def test_multinomial(dtype):
    logits = random_array(np.random.default_rng(0), "float32", [3, 5])
    logits[1, :2] = [-np.inf, np.nan]
    assert_matches_litert(multinomial(dtype), [logits])


@triggers("op/random", operator=0)
@pytest.mark.parametrize("changes", [{"samples": -1}, {"shape": (2, 0)}, {"dtype": "float32"}])
def test_multinomial_faults(changes):
    return multinomial(**changes)


def bits(algorithm, words, dtype="uint32"):
    model = Model()
    graph = model.main
    outputs = [graph.output("uint64", [words]), graph.output(dtype, [3, 3])]
    table = options("StablehloRngBitGenerator", algorithm=algorithm)
    graph.op("STABLEHLO_RNG_BIT_GENERATOR", [graph.input("uint64", [words])], outputs, table)
    return model


@pytest.mark.parametrize("dtype", ["int32", "uint64"])
@pytest.mark.parametrize(("algorithm", "words"), [(DEFAULT, 2), (PHILOX, 3), (THREEFRY, 2)])
def test_bits(algorithm, words, dtype):
    state = np.array([0x123456789ABCDEF0, 2**32 - 2, 2**63 + 9][:words], "uint64")
    assert_matches_litert(bits(algorithm, words, dtype), [state])


@triggers("op/random", says="Threefry takes 2")
def test_state_of_another_algorithm():
    return bits(THREEFRY, 3)
