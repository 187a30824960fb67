import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema

from tests.support import assay_cli
from tests.support.oracle import assert_matches_litert
from tests.support.rule_cases import expect_finding, fault_table, triggers
from tests.support.tflite_builder import Model, options
from tests.validator.models import ACTIVE, BIAS, HIDDEN, WEIGHTS, X, Y, chain, change, sparse

INPUT = np.arange(8, dtype=np.float32).reshape(2, 4)


def metadata(model, *entries):
    model.table.metadata = [schema.MetadataT(name=name, buffer=buffer) for name, buffer in entries]


def code(model, index=1, **fields):
    change(model.table.operatorCodes[index], **fields)


def operator(model, index, **fields):
    change(model.main.operators[index], **fields)


def tensor(model, index, **fields):
    change(model.main.tensors[index], **fields)


def sign(model, inputs=None, outputs=None, key="serve"):
    return model.signature(key, model.main, inputs or {"a": X}, outputs or {"b": Y})


test_errors = fault_table(
    chain,
    {
        "old schema": ("tflite/schema-version", lambda m: change(m.table, version=2)),
        "no buffers": ("tflite/sections", lambda m: change(m.table, buffers=None)),
        "no subgraph": ("tflite/sections", lambda m: change(m.table, subgraphs=[])),
        "no tensors": ("tflite/sections", lambda m: change(m.main.table, tensors=None)),
        "buffer": ("tflite/buffer-index", lambda m: tensor(m, BIAS, buffer=9), {"tensor": BIAS}),
        "input": ("tflite/tensor-index", lambda m: operator(m, 1, inputs=[6]), {"operator": 1}),
        "required input left out": ("tflite/tensor-index", lambda m: operator(m, 1, inputs=[-1])),
        "output": ("tflite/tensor-index", lambda m: operator(m, 0, outputs=[-2]), {"operator": 0}),
        "intermediate": ("tflite/tensor-index", lambda m: operator(m, 0, intermediates=[60])),
        "graph input": ("tflite/tensor-index", lambda m: change(m.main.table, inputs=[6])),
        "graph output": ("tflite/tensor-index", lambda m: change(m.main.table, outputs=[-1])),
        "no outputs": ("op/activation", lambda m: operator(m, 1, outputs=[]), {"operator": 1}),
        "two inputs": ("op/activation", lambda m: operator(m, 1, inputs=[HIDDEN, HIDDEN])),
        "code index": ("tflite/opcode", lambda m: operator(m, 2, opcodeIndex=3), {"operator": 2}),
        "wild code": ("tflite/opcode", lambda m: code(m, builtinCode=9999), {"operator": 1}),
        "version 0": ("tflite/opcode", lambda m: code(m, version=0)),
        "unnamed custom": ("tflite/opcode", lambda m: code(m, builtinCode=32)),
        "unused broken code": ("tflite/opcode", lambda m: m.code("ADD", version=-1)),
        "options of another kind": (
            "tflite/options",
            lambda m: operator(
                m,
                0,
                builtinOptionsType=schema.BuiltinOptions.AddOptions,
                builtinOptions=options("Add"),
            ),
        ),
        "unknown activation": (
            "tflite/options",
            lambda m: change(m.main.operators[0].builtinOptions, fusedActivationFunction=9),
        ),
        "data past the end": (
            "tflite/buffer-offset",
            lambda m: change(m.table.buffers[1], data=None, offset=2**20, size=96),
        ),
        "offset and size wrap around": (
            "tflite/buffer-offset",
            lambda m: change(m.table.buffers[1], data=None, offset=2**64 - 8, size=96),
        ),
        "custom options past the end": (
            "tflite/buffer-offset",
            lambda m: operator(m, 1, largeCustomOptionsOffset=64, largeCustomOptionsSize=2**20),
        ),
        "unlisted external buffer": (
            "tflite/buffer-offset",
            lambda m: tensor(m, WEIGHTS, buffer=0, externalBuffer=7),
        ),
        "external and inline": (
            "tflite/buffer-offset",
            lambda m: tensor(m, BIAS, externalBuffer=7),
        ),
        "signature without key": ("tflite/signature", lambda m: sign(m, key=None)),
        "signature's tensor": ("tflite/signature", lambda m: sign(m, outputs={"b": 6})),
        "signature's subgraph": ("tflite/signature", lambda m: change(sign(m), subgraphIndex=1)),
        "unnamed metadata": ("tflite/metadata", lambda m: metadata(m, (None, 1))),
        "metadata's buffer": ("tflite/metadata", lambda m: metadata(m, ("labels", 9))),
    },
)

test_warnings = fault_table(
    chain,
    {
        "buffer 0": ("tflite/buffer-zero", lambda m: change(m.table.buffers[0], data=[1, 2])),
        "repeated metadata": ("tflite/metadata", lambda m: metadata(m, ("a", 1), ("a", 1))),
        "stale signature": ("tflite/signature", lambda m: sign(m, outputs={"b": ACTIVE})),
        "repeated signature": ("tflite/signature", lambda m: (sign(m), sign(m))),
    },
    severity="WARNING",
)


def level(model, index):
    return model.main.tensors[0].sparsity.dimMetadata[index]


def sparsity(model, **fields):
    change(model.main.tensors[0].sparsity, **fields)


test_sparsity = fault_table(
    lambda: sparse(blocked=True),
    {
        name: ("tflite/sparsity", plant)
        for name, plant in {
            "order repeats": lambda m: sparsity(m, traversalOrder=[0, 0, 2, 3]),
            "block axis first": lambda m: sparsity(m, traversalOrder=[2, 1, 0, 3]),
            "order too short": lambda m: sparsity(m, traversalOrder=[0, 1]),
            "block axis": lambda m: sparsity(m, blockMap=[0, 2]),
            "block does not divide": lambda m: change(level(m, 2), denseSize=3),
            "empty block": lambda m: change(level(m, 3), denseSize=0),
            "dense size": lambda m: change(level(m, 0), denseSize=4),
            "format": lambda m: change(level(m, 0), format=2),
            "no indices": lambda m: change(level(m, 1), arrayIndices=None, arrayIndicesType=0),
            "too few segments": lambda m: change(level(m, 1).arraySegments, values=[0, 2]),
            "segments descend": lambda m: change(level(m, 1).arraySegments, values=[0, 3, 2]),
            "index": lambda m: change(level(m, 1).arrayIndices, values=[1, 2]),
            "short buffer": lambda m: change(m.table.buffers[1], data=[0] * 28),
            "not densified": lambda m: operator(m, 0, opcodeIndex=m.code("RELU")),
        }.items()
    }
    | {
        "dense input": (
            "op/densify",
            lambda m: tensor(m, 0, sparsity=None, buffer=m.buffer(bytes(64))),
        )
    },
)


@pytest.mark.parametrize("backend", ["reference", "cpu"])
@pytest.mark.parametrize("blocked", [False, True])
def test_sparse_constants_expand(blocked, backend):
    assert_matches_litert(sparse(blocked), [], backend=backend)


def strings():
    model = Model()
    model.main.outputs.append(model.main.constant(["ab", "", "cde"]))
    return model


def word(position, value):
    def plant(model):
        data = model.table.buffers[1].data.copy()
        data[4 * position : 4 * position + 4] = np.array([value], "<i4").view(np.uint8)
        model.table.buffers[1].data = data

    return plant


test_strings = fault_table(
    strings,
    {
        "count": ("tflite/string-buffer", word(0, 4)),
        "first offset": ("tflite/string-buffer", word(1, 16)),
        "offsets descend": ("tflite/string-buffer", word(2, 24)),
        "offset past the end": ("tflite/string-buffer", word(3, 2**31 - 1)),
        "last offset": ("tflite/string-buffer", word(4, 24)),
        "no header": ("tflite/string-buffer", lambda m: change(m.table.buffers[1], data=[3])),
    },
)


def test_string_constant_reaches_the_caller():
    assert assay_cli.run(strings(), [])[0].tolist() == [b"ab", b"", b"cde"]


@pytest.mark.parametrize("offset", [4099, 2**31 + 5])
def test_data_stored_by_offset_and_unaligned(tmp_path, offset):
    model = chain()
    data = model.table.buffers[1].data.tobytes()
    change(model.table.buffers[1], data=None, offset=offset, size=len(data))
    with open(tmp_path / "model", "wb") as file:
        file.write(model.build())
        file.seek(offset)
        file.write(data)
    np.save(tmp_path / "x.npy", INPUT)
    result = assay_cli.assay(
        "run", tmp_path / "model", "--input", tmp_path / "x.npy", "--output-dir", tmp_path
    )
    assert result.returncode == 0, result.stderr
    assert np.array_equal(np.load(tmp_path / "output_0.npy"), assay_cli.run(chain(), [INPUT])[0])


def external_weights(model):
    tensor(model, WEIGHTS, buffer=0, externalBuffer=7)
    model.table.externalBufferGroups = [schema.ExternalBufferGroupT(name="weights.bin")]
    model.table.externalBuffers = [schema.ExternalBufferT(id=7, length=96)]


NOT_RUNNABLE = {
    "custom operator": lambda m: code(m, builtinCode=32, customCode="RELU", version=1),
    "Flex operator": lambda m: code(m, builtinCode=32, customCode="FlexRelu"),
    "version is 99": lambda m: code(m, version=99),
    "newer": lambda m: code(m, builtinCode=215, deprecatedBuiltinCode=127),
    "weights.bin": external_weights,
}


@pytest.mark.parametrize("reason", NOT_RUNNABLE)
def test_valid_but_not_runnable(reason):
    model = chain()
    NOT_RUNNABLE[reason](model)
    report = assay_cli.validate(model)
    expect_finding(report, "op/unchecked", "WARNING", says=reason)
    assert not any(backend["runnable"] for backend in report["backends"])
    assert reason in report["backends"][0]["reasons"][0]
    with pytest.raises(assay_cli.RunError, match=reason):
        assay_cli.run(model, [INPUT])


@triggers("op/unchecked", "WARNING", says="custom")
def test_a_custom_operator_may_read_scratch_tensors():
    model = Model()
    main = model.main
    inputs = [main.input("uint8", [4]), main.tensor("uint8", [64]), -1]
    main.op("ethos-u", inputs, [main.output("uint8", [4])], custom=b"\x01")
    return model


@pytest.mark.parametrize("field", ["builtinCode", "deprecatedBuiltinCode"])
def test_either_code_field_is_enough(field):
    model = chain()
    for entry in model.table.operatorCodes:
        setattr(entry, field, 0)
    assert_matches_litert(model, [INPUT])


def test_ports_get_usable_names():
    model = Model()
    main = model.main
    for name in ["", "x", "x", b"\xff\n"]:
        main.outputs.append(main.input("float32", [1], name=name))
    names = [port["name"] for port in assay_cli.validate(model)["inputs"]]
    assert names == ["input_0", "x", "x_2", "?\n"]
    outputs = assay_cli.run(
        model, {name: np.float32([i]) for i, name in reversed(list(enumerate(names)))}
    )
    assert [output[0] for output in outputs] == [0, 1, 2, 3]


@triggers("limit/graph-size", says="--max-operators", flags=("--max-operators", 2))
def test_operator_limit():
    return chain()


@triggers("limit/graph-size", says="share their lists")
def test_a_small_file_cannot_unfold_into_a_huge_graph():
    class Shared:
        """Packs its table once, however often it is listed."""

        def __init__(self, table):
            self.table, self.offset = table, None

        def Pack(self, builder):
            self.offset = self.offset or self.table.Pack(builder)
            return self.offset

    model = Model()
    model.main.tensor("int8", [20_000], (np.ones(20_000), 0))
    model.main.table.tensors = [Shared(model.main.tensors[0])] * 20_000
    return model


@triggers("limit/rank", says="--max-rank", tensor=Y, flags=("--max-rank", 2))
def test_rank_limit():
    return chain()
