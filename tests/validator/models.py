"""Small sound models for tests to plant faults in."""

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from tests.support.tflite_builder import Model, options

# The tensors of `chain`.
X, WEIGHTS, BIAS, HIDDEN, ACTIVE, Y = range(6)


def chain(dtype="float32", batch=2):
    """FULLY_CONNECTED, RELU, then RESHAPE."""
    quantized = dtype != "float32"

    def quant(scale):
        return (scale, 0) if quantized else None

    model = Model()
    main = model.main
    main.input(dtype, [batch, 4], quant(0.5), "x")
    main.constant(np.arange(24).reshape(6, 4) - 12, dtype, quant(0.25), "weights")
    main.constant(np.arange(6), "int32" if quantized else dtype, quant(0.125), "bias")
    main.tensor(dtype, [batch, 6], quant(2), "hidden")
    main.tensor(dtype, [batch, 6], quant(2), "active")
    main.output(dtype, [batch, 2, 3], quant(2), "y")
    main.op("FULLY_CONNECTED", [X, WEIGHTS, BIAS], [HIDDEN], options("FullyConnected"), version=4)
    main.op("RELU", [HIDDEN], [ACTIVE], version=2)
    main.op("RESHAPE", [ACTIVE], [Y], options("Reshape", newShape=[-1, 2, 3]))
    return model


def binary(graph, name, a, b, dtype, shape=(), table=None):
    result = graph.tensor(dtype, shape)
    graph.op(name, [a, b], [result], table)
    return result


def call(graph, name, inputs, outputs, **subgraphs):
    kinds = {"IF": "If", "WHILE": "While", "CALL_ONCE": "CallOnce"}
    indices = {f"{role}SubgraphIndex": callee.index for role, callee in subgraphs.items()}
    return graph.op(
        name, inputs, outputs, options(kinds.get(name, "StableHLOComposite"), **indices)
    )


def branching():
    """x + x if the first input is true, and otherwise x * x."""
    model = Model()
    branches = [model.subgraph(), model.subgraph()]
    for branch, name in zip(branches, ["ADD", "MUL"], strict=True):
        x = branch.input("float32", [3])
        branch.outputs.append(binary(branch, name, x, x, "float32", [3]))
    main = model.main
    inputs = [main.input("bool", [1]), main.input("float32", [3])]
    call(
        main,
        "IF",
        inputs,
        [main.output("float32", [3])],
        **{"then": branches[0], "else": branches[1]},
    )
    return model


def looping():
    """Counts the first input down to 0, and doubles the length of the second on each turn."""
    model = Model()
    condition, body = model.subgraph(), model.subgraph()
    states = [[graph.input("int32", []), graph.input("float32", [-1])] for graph in model.subgraphs]
    zero = condition.constant(0)
    condition.outputs.append(binary(condition, "NOT_EQUAL", states[1][0], zero, "bool"))
    count, values = states[2]
    body.outputs.append(binary(body, "SUB", count, body.constant(1), "int32"))
    joined = binary(
        body, "CONCATENATION", values, values, "float32", table=options("Concatenation")
    )
    body.outputs.append(joined)
    results = [model.main.output("int32"), model.main.output("float32")]
    call(model.main, "WHILE", states[0], results, cond=condition, body=body)
    return model


def handle(graph, name):
    resource = graph.tensor("resource")
    graph.op("VAR_HANDLE", [], [resource], options("VarHandle", sharedName=name, container=""))
    return resource


def accumulating():
    """Adds its input to a variable that CALL_ONCE sets to [1, 2], and yields the sum."""
    model = Model()
    setup, main = model.subgraph(), model.main
    setup.op("ASSIGN_VARIABLE", [handle(setup, "total"), setup.constant([1.0, 2.0])], [])
    call(main, "CALL_ONCE", [], [], init=setup)
    total, before = handle(main, "total"), main.tensor("float32", [2])
    main.op("READ_VARIABLE", [total], [before])
    after = binary(main, "ADD", before, main.input("float32", [2]), "float32", [2])
    main.op("ASSIGN_VARIABLE", [total, after], [])
    main.op("READ_VARIABLE", [total], [main.output("float32", [2])])
    return model


def sparse(blocked=False):
    """DENSIFY of a [4, 4] constant in compressed rows, of elements or of 2 x 2 blocks."""

    def level(size=0, segments=None, indices=None):
        metadata = schema.DimensionMetadataT()
        metadata.denseSize = size
        if segments:
            metadata.format = schema.DimensionType.SPARSE_CSR
            metadata.arraySegmentsType = schema.SparseIndexVector.Int32Vector
            metadata.arraySegments = schema.Int32VectorT(values=segments)
            metadata.arrayIndicesType = schema.SparseIndexVector.Uint8Vector
            metadata.arrayIndices = schema.Uint8VectorT(values=indices)
        return metadata

    model = Model()
    stored = model.main.constant(np.arange(1, 9 if blocked else 4, dtype=np.float32))
    sparsity = schema.SparsityParametersT()
    if blocked:
        sparsity.traversalOrder, sparsity.blockMap = [0, 1, 2, 3], [0, 1]
        sparsity.dimMetadata = [level(2), level(0, [0, 1, 2], [1, 0]), level(2), level(2)]
    else:
        sparsity.traversalOrder = [0, 1]
        sparsity.dimMetadata = [level(4), level(0, [0, 2, 2, 2, 3], [0, 3, 1])]
    model.main.tensors[stored].shape = [4, 4]
    model.main.tensors[stored].sparsity = sparsity
    model.main.op("DENSIFY", [stored], [model.main.output("float32", [4, 4])])
    return model


def change(target, **fields):
    for name, value in fields.items():
        assert hasattr(target, name), name
        setattr(target, name, value)
