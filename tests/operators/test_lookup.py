"""Embeddings, tables, LSH_PROJECTION and SKIP_GRAM."""

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema

from tests.support import assay_cli
from tests.support.oracle import assert_matches_litert, random_array
from tests.support.rule_cases import triggers
from tests.support.tflite_builder import Model, options, type_code

ROWS = 5
IDS = np.array([4, 0, 2, 2], "int32")
ROW_SCALES = (np.linspace(0.1, 0.5, ROWS), 0, 0)


def table_values(dtype, shape):
    rng = np.random.default_rng(0)
    bound = {"int2": 2, "int4": 8}.get(dtype)
    return rng.integers(-bound, bound, shape) if bound else random_array(rng, dtype, shape)


def embedding(dtype="float32", quant=None, result="float32", shape=(ROWS, 2, 4), ids=None):
    model = Model()
    graph = model.main
    table = graph.constant(table_values(dtype, shape), dtype, quant)
    lookup = graph.input("int32", [-1]) if ids is None else graph.constant(ids)
    output = graph.output(result, quant=quant if result == dtype else None)
    graph.op("EMBEDDING_LOOKUP", [lookup, table], [output])
    return model


@pytest.mark.parametrize(
    ("dtype", "quant", "result"),
    [
        ("float32", None, "float32"),
        ("int64", None, "int64"),
        ("int8", (0.1, 3), "int8"),
        ("int8", (0.1, 0), "float32"),
        ("uint8", (0.1, 0), "float32"),
        ("int8", ROW_SCALES, "float32"),
        ("int4", ROW_SCALES, "float32"),
        ("int4", (0.1, 0), "float16"),
        ("int2", ROW_SCALES, "float32"),
    ],
)
def test_embedding(dtype, quant, result):
    assert_matches_litert(embedding(dtype, quant, result), [IDS])


def blockwise(dtype="int4", scale_type="float16"):
    model = embedding(dtype, shape=(ROWS, 64))
    scales = model.main.constant(np.linspace(0.1, 1, ROWS * 2).reshape(ROWS, 2), scale_type)
    quantization = model.main.tensors[0].quantization = schema.QuantizationParametersT()
    quantization.detailsType = schema.QuantizationDetails.BlockwiseQuantization
    blocks = quantization.details = schema.BlockwiseQuantizationT()
    blocks.scales, blocks.zeroPoints, blocks.blockSize = scales, -1, 32
    return model


@pytest.mark.parametrize("dtype", ["int4", "int2"])
def test_blockwise_embedding(dtype):
    assert_matches_litert(blockwise(dtype), [IDS])


@pytest.mark.parametrize("index", [-1, ROWS])
def test_id_out_of_range_in_a_request(index):
    with pytest.raises(assay_cli.RunError, match=f"id {index} is outside"):
        assay_cli.run(embedding(), [np.array([index], "int32")])


@triggers("op/embedding", operator=0)
@pytest.mark.parametrize(
    "changes", [{"ids": [ROWS]}, {"ids": [[0]]}, {"shape": (ROWS,)}, {"result": "int32"}]
)
def test_embedding_faults(changes):
    return embedding(**changes)


@triggers("tensor/zero-point", says="dequantized")
def test_dequantized_table_with_a_zero_point():
    return embedding("int8", (0.1, 3))


@triggers("tensor/per-channel", says="5 rows")
def test_table_with_scales_for_its_columns():
    return embedding("int8", ([0.1, 0.2], 0, 1))


@triggers("tensor/block-quant", says="float16")
def test_block_scales_of_another_type():
    return blockwise(scale_type="float32")


def sparse_embedding(combiner=0, dense=(3, 2, 2), weights=(1.0, 2.0, 0.5, 4.0)):
    model = Model()
    graph = model.main
    inputs = [
        graph.input("int32", [4]),
        graph.constant([[0, 0, 0], [1, 1, 0], [1, 1, 1], [2, 0, 0]]),
        graph.constant(dense),
        graph.constant(weights),
        graph.constant(table_values("float32", (ROWS, 3))),
    ]
    table = options("EmbeddingLookupSparse", combiner=combiner)
    graph.op("EMBEDDING_LOOKUP_SPARSE", inputs, [graph.output("float32")], table)
    return model


@pytest.mark.parametrize("combiner", range(3))
def test_sparse_embedding(combiner):
    assert_matches_litert(sparse_embedding(combiner), [IDS])


@triggers("op/embedding")
@pytest.mark.parametrize("changes", [{"dense": (2, 2, 2)}, {"dense": (3, 2)}, {"weights": (1.0,)}])
def test_sparse_embedding_faults(changes):
    return sparse_embedding(**changes)


def sorted_lookup(values, keys=(-5, 0, 4)):
    model = Model()
    graph = model.main
    inputs = [graph.input("int32", [-1]), graph.constant(keys), graph.constant(values)]
    outputs = [graph.output("float32"), graph.output("uint8")]
    graph.tensors[outputs[0]].type = graph.tensors[inputs[2]].type
    graph.op("HASHTABLE_LOOKUP", inputs, outputs)
    return model


@pytest.mark.parametrize("values", [[[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]], ["a", "bb", "ccc"]])
def test_sorted_lookup(values):
    assert_matches_litert(sorted_lookup(values), [IDS])


@triggers("op/hashtable")
@pytest.mark.parametrize("keys", [(0, 4, 1), (0, 4)])
def test_keys_that_do_not_fit(keys):
    return sorted_lookup([1, 2, 3], keys)


WORDS, NUMBERS = np.array([b"one", b"two", b"one", b""]), np.array([1, 2, 3, 1], "int64")


def hashtable(keys=WORDS, values=NUMBERS, imports=2, declared=None):
    model = Model()
    graph = model.main
    key_type, value_type = ("string" if a.dtype.kind == "S" else a.dtype for a in (keys, values))
    types = [type_code(dtype) for dtype in declared or (key_type, value_type)]
    handle = graph.tensor("resource", [1])
    table = options("Hashtable", tableId=7, keyDtype=types[0], valueDtype=types[1])
    graph.op("HASHTABLE", [], [handle], table)
    for skip in range(imports):
        pairs = [graph.constant(keys[skip:]), graph.constant(values[skip:])]
        graph.op("HASHTABLE_IMPORT", [handle, *pairs], [])
    inputs = [handle, graph.input(key_type, [2, 2]), graph.constant(values[1:2])]
    graph.op("HASHTABLE_FIND", inputs, [graph.output(value_type)])
    graph.op("HASHTABLE_SIZE", [handle], [graph.output("int64")])
    return model


QUERIES = np.array([[b"two", b"six"], [b"one", b""]])


def test_table_of_numbers():
    assert_matches_litert(hashtable(), [QUERIES])


def test_table_of_strings():
    assert_matches_litert(hashtable(NUMBERS, WORDS), [np.array([[3, 9], [1, 2]], "int64")])


@pytest.mark.parametrize(
    ("changes", "says"),
    [({"imports": 0}, "before anything"), ({"declared": ("int64", "string")}, "takes int64")],
)
def test_table_misused_at_run_time(changes, says):
    with pytest.raises(assay_cli.RunError, match=says):
        assay_cli.run(hashtable(**changes), [QUERIES])


@triggers("op/hashtable")
@pytest.mark.parametrize("changes", [{"declared": ("int32", "string")}, {"values": NUMBERS[:3]}])
def test_table_faults(changes):
    return hashtable(imports=1, **changes)


def projection(kind=1, seeds=(3, 5), weights=None, dtype="int32"):
    model = Model()
    graph = model.main
    inputs = [graph.constant(table_values("float32", seeds)), graph.input(dtype, [4, 3])]
    inputs += [graph.constant(table_values("float32", [weights]))] if weights else []
    graph.op("LSH_PROJECTION", inputs, [graph.output("int32")], options("LSHProjection", type=kind))
    return model


@pytest.mark.parametrize(("weights", "dtype"), [(None, "int32"), (4, "float32"), (4, "uint8")])
@pytest.mark.parametrize("kind", [1, 2])
def test_projection(kind, weights, dtype):
    model = projection(kind, weights=weights, dtype=dtype)
    assert_matches_litert(model, [table_values(dtype, [4, 3])])


@triggers("op/lsh-projection")
@pytest.mark.parametrize(
    "changes", [{"kind": 0}, {"seeds": (1, 33)}, {"seeds": (3, 31)}, {"weights": 5}]
)
def test_projection_faults(changes):
    return projection(**changes)


def skip_gram(size, skip, include_all=False):
    model = Model()
    graph = model.main
    table = options("SkipGram", ngramSize=size, maxSkipSize=skip, includeAllNgrams=include_all)
    graph.op("SKIP_GRAM", [graph.input("string", [1])], [graph.output("string")], table)
    return model


@pytest.mark.parametrize("fields", [(1, 0), (2, 0), (3, 2), (3, 1, True), (9, 0, True)])
def test_skip_gram(fields):
    assert_matches_litert(skip_gram(*fields), [np.array([b"the quick \t brown fox jumps "])])


@triggers("op/skip-gram")
@pytest.mark.parametrize("fields", [(0, 0), (2, -1)])
def test_skip_gram_faults(fields):
    return skip_gram(*fields)
