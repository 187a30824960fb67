"""How each operator is called. Which element types it takes is for Assay to say."""

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from tests.operator_table.sample import QUANT
from tests.support.tflite_builder import options, type_code

SAME = {"padding": 0, "strideW": 1, "strideH": 1}
IMAGE = (1, 2, 2, 4)
TANH = 4

# Of each operator, a function from a Sample to the inputs, the outputs and perhaps the options.
RECIPES = {}
# The operators whose weights may have another type than their input.
WEIGHTED = set()


def recipe(names, function, weighted=False):
    for name in names.split():
        RECIPES[name] = function
        if weighted:
            WEIGHTED.add(name)


def fixed_output(quant, table=None):
    """For an operator that prescribes its result's quantization, by type."""
    return lambda s: ([s.x(*IMAGE)], [s.y(quant=quant.get(s.dtype))], table)


# Layers.

UNIT_INTERVAL = {"int8": (2**-8, -128), "uint8": (2**-8, 0)}
CONV_3D = options("Conv3D", strideD=1, **SAME)
recipe(
    "CONV_2D",
    lambda s: ([s.x(*IMAGE), s.weights(4, 1, 1, 4), s.bias(4)], [s.y()], options("Conv2D", **SAME)),
    weighted=True,
)
recipe(
    "DEPTHWISE_CONV_2D",
    lambda s: (
        [s.x(*IMAGE), s.weights(1, 3, 3, 4), s.bias(4)],
        [s.y()],
        options("DepthwiseConv2D", depthMultiplier=1, **SAME),
    ),
    weighted=True,
)
recipe(
    "TRANSPOSE_CONV",
    lambda s: (
        [s.c(IMAGE), s.weights(4, 1, 1, 4), s.x(*IMAGE)],
        [s.y()],
        options("TransposeConv", **SAME),
    ),
    weighted=True,
)
recipe("CONV_3D", lambda s: ([s.x(1, *IMAGE), s.weights(1, 1, 1, 4, 4)], [s.y()], CONV_3D))
recipe(
    "CONV_3D_TRANSPOSE",
    lambda s: ([s.c([1, *IMAGE]), s.weights(1, 1, 1, 4, 4), s.x(1, *IMAGE)], [s.y()], CONV_3D),
)
recipe(
    "FULLY_CONNECTED",
    lambda s: ([s.x(1, 8), s.weights(4, 8), s.bias(4)], [s.y()], options("FullyConnected")),
    weighted=True,
)
recipe(
    "BATCH_MATMUL",
    lambda s: ([s.x(2, 2, 4), s.weights(2, 4, 4)], [s.y()], options("BatchMatMul")),
    weighted=True,
)
recipe(
    "AVERAGE_POOL_2D MAX_POOL_2D L2_POOL_2D",
    fixed_output({}, options("Pool2D", filterWidth=2, filterHeight=2, **SAME)),
)
recipe("SOFTMAX", fixed_output(UNIT_INTERVAL, options("Softmax", beta=1.0)))
recipe("LOG_SOFTMAX", fixed_output({"int8": (2**-4, 127), "uint8": (2**-4, 255)}))
recipe(
    "LOCAL_RESPONSE_NORMALIZATION",
    fixed_output(
        {}, options("LocalResponseNormalization", radius=1, bias=1.0, alpha=1.0, beta=0.5)
    ),
)
recipe("RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR", lambda s: ([s.x(*IMAGE), s.c([4, 4])], [s.y()]))

# Elementwise operators, conversions and reductions.

recipe("LOGISTIC", fixed_output(UNIT_INTERVAL))
recipe(
    """ABS CEIL COS ELU EXP FLOOR GELU HARD_SWISH L2_NORMALIZATION LOG LOGICAL_NOT MATRIX_DIAG NEG
    RELU RELU6 RELU_0_TO_1 RELU_N1_TO_1 ROUND RSQRT SIGN SIN SQRT SQUARE SQUEEZE TANH ZEROS_LIKE""",
    fixed_output({}),
)
recipe("LEAKY_RELU", fixed_output({}, options("LeakyRelu", alpha=0.5)))
recipe(
    """ADD ADD_N ATAN2 BITWISE_XOR CONCATENATION DIV FLOOR_DIV FLOOR_MOD LOGICAL_AND LOGICAL_OR
    MAXIMUM MINIMUM MUL POW PRELU RIGHT_SHIFT SQUARED_DIFFERENCE STABLEHLO_ADD STABLEHLO_AND
    STABLEHLO_MAXIMUM STABLEHLO_MINIMUM STABLEHLO_MULTIPLY STABLEHLO_SHIFT_LEFT SUB""",
    lambda s: ([s.x(*IMAGE), s.x(*IMAGE)], [s.y()]),
)
recipe(
    "EQUAL GREATER GREATER_EQUAL LESS LESS_EQUAL NOT_EQUAL",
    lambda s: ([s.x(2), s.x(2)], [s.y("bool")]),
)
recipe("SELECT SELECT_V2", lambda s: ([s.x(2, dtype="bool"), s.x(2), s.x(2)], [s.y()]))
recipe("BUCKETIZE", lambda s: ([s.x(2)], [s.y("int32")], options("Bucketize", boundaries=[0.0])))
recipe("CAST DEQUANTIZE", lambda s: ([s.x(4)], [s.y("float32")]))
recipe("BITCAST", lambda s: ([s.x(4)], [s.y()]))
recipe(
    "QUANTIZE",
    lambda s: (
        [s.graph.input(s.dtype, [4], (0.5, 0) if "int" in s.dtype else None)],
        [s.y("int8")],
    ),
)
recipe("FAKE_QUANT", fixed_output({}, options("FakeQuant", min=-1.0, max=1.0, numBits=8)))
recipe(
    "MEAN REDUCE_ALL REDUCE_ANY REDUCE_MAX REDUCE_MIN REDUCE_PROD SUM",
    lambda s: ([s.x(*IMAGE), s.c([1, 2])], [s.y()], options("Reducer")),
)
recipe("ARG_MAX", lambda s: ([s.x(2, 4), s.c(1)], [s.y("int32")], options("ArgMax", outputType=2)))
recipe("ARG_MIN", lambda s: ([s.x(2, 4), s.c(1)], [s.y("int32")], options("ArgMin", outputType=2)))
recipe("CUMSUM EXPAND_DIMS", lambda s: ([s.x(2, 4), s.c(1)], [s.y()]))
recipe("SEGMENT_SUM", lambda s: ([s.x(2, 4), s.c([0, 1])], [s.y()]))
recipe(
    "UNSORTED_SEGMENT_MAX UNSORTED_SEGMENT_MIN UNSORTED_SEGMENT_PROD UNSORTED_SEGMENT_SUM",
    lambda s: ([s.x(2, 4), s.c([1, 0]), s.c(2)], [s.y()]),
)

# Shapes, movement and indexing.

recipe("RESHAPE BROADCAST_TO TILE", lambda s: ([s.x(2, 4), s.c([2, 4])], [s.y()]))
recipe("SHAPE", lambda s: ([s.x(2)], [s.y("int32")], options("Shape", outType=2)))
recipe("RANK", lambda s: ([s.x(2)], [s.y("int32")]))
recipe("BROADCAST_ARGS", lambda s: ([s.x(2), s.x(2)], [s.y()]))
recipe("FILL", lambda s: ([s.c([2]), s.x()], [s.y()]))
recipe("RANGE", lambda s: ([s.x(), s.x(), s.x()], [s.y()]))
recipe("ONE_HOT", lambda s: ([s.x(2, dtype="int32"), s.c(2), s.x(), s.x()], [s.y()]))
recipe("PACK", lambda s: ([s.x(2), s.x(2)], [s.y()], options("Pack", valuesCount=2)))
recipe("UNPACK", lambda s: ([s.x(2, 4)], [s.y(), s.y()], options("Unpack", num=2)))
recipe("SPLIT", lambda s: ([s.c(0), s.x(4)], [s.y(), s.y()], options("Split", numSplits=2)))
recipe(
    "SPLIT_V",
    lambda s: ([s.x(4), s.c([1, 3]), s.c(0)], [s.y(), s.y()], options("SplitV", numSplits=2)),
)
recipe("SLICE", lambda s: ([s.x(4), s.c([1]), s.c([2])], [s.y()]))
recipe("STRIDED_SLICE", lambda s: ([s.x(4), s.c([1]), s.c([3]), s.c([1])], [s.y()]))
recipe("DYNAMIC_UPDATE_SLICE", lambda s: ([s.x(4), s.x(2), s.c([2])], [s.y()]))
recipe("TRANSPOSE REVERSE_V2", lambda s: ([s.x(2, 4), s.c([1, 0])], [s.y()]))
recipe(
    "REVERSE_SEQUENCE",
    lambda s: ([s.x(2, 4), s.c([1, 3])], [s.y()], options("ReverseSequence", seqDim=1)),
)
recipe("PAD", lambda s: ([s.x(4), s.c([[1, 1]])], [s.y()]))
recipe("MIRROR_PAD", lambda s: ([s.x(4), s.c([[1, 1]])], [s.y()], options("MirrorPad")))
recipe(
    "PADV2", lambda s: ([s.x(4), s.c([[1, 1]]), s.stored(s.dtype, (), QUANT.get(s.dtype))], [s.y()])
)
recipe("DILATE", lambda s: ([s.x(4), s.c([2]), s.x()], [s.y()]))
recipe(
    "SPACE_TO_BATCH_ND BATCH_TO_SPACE_ND",
    lambda s: ([s.x(4, 2, 2, 1), s.c([2, 2]), s.c([[0, 0], [0, 0]])], [s.y()]),
)
recipe("SPACE_TO_DEPTH", fixed_output({}, options("SpaceToDepth", blockSize=2)))
recipe("DEPTH_TO_SPACE", fixed_output({}, options("DepthToSpace", blockSize=2)))
recipe("MATRIX_SET_DIAG", lambda s: ([s.x(2, 2), s.x(2)], [s.y()]))
recipe("GATHER GATHER_ND", lambda s: ([s.x(4), s.x(1, dtype="int32")], [s.y()]))
recipe("SCATTER_ND", lambda s: ([s.c([[1]]), s.x(1), s.c([4])], [s.y()]))
recipe("SPARSE_TO_DENSE", lambda s: ([s.c([1]), s.c([4]), s.x(1), s.x()], [s.y()]))
recipe("TOPK_V2", lambda s: ([s.x(4), s.c(2)], [s.y(), s.y("int32")]))
recipe("WHERE", lambda s: ([s.x(4)], [s.y("int64")]))
recipe("UNIQUE", lambda s: ([s.x(4)], [s.y(), s.y("int32")], options("Unique")))

# Windows.


def window_gather(s):
    table = options(
        "StablehloGather",
        offsetDims=[1],
        collapsedSliceDims=[0],
        startIndexMap=[0],
        indexVectorDim=1,
        sliceSizes=[1, 2],
    )
    return [s.x(4, 2), s.c([[1]])], [s.y(shape=[1, 2])], table


def window_scatter(s):
    table = options(
        "StablehloScatter",
        updateWindowDims=[1],
        insertedWindowDims=[0],
        scatterDimsToOperandDims=[0],
        indexVectorDim=1,
        updateComputationSubgraphIndex=s.callee("STABLEHLO_ADD", 2, ()),
    )
    return [s.x(4, 2), s.c([[1]]), s.x(1, 2)], [s.y()], table


def general_reduce_window(s):
    table = options(
        "StablehloReduceWindow",
        windowDimensions=[2],
        windowStrides=[1],
        baseDilations=[1],
        windowDilations=[1],
        padding=[0, 0],
        bodySubgraphIndex=s.callee(
            "STABLEHLO_AND" if s.dtype == "bool" else "STABLEHLO_ADD", 2, ()
        ),
    )
    return [s.x(4), s.stored(s.dtype, (), QUANT.get(s.dtype))], [s.y()], table


def reduce_window(s):
    sizes = [s.c([size], "int64") for size in (2, 1, 1)]
    start = s.stored(s.dtype, (), QUANT.get(s.dtype))
    return [s.x(4), start, *sizes], [s.y()], options("ReduceWindow", reduceFunction=1)


recipe("STABLEHLO_GATHER", window_gather)
recipe("STABLEHLO_SCATTER", window_scatter)
recipe("STABLEHLO_REDUCE_WINDOW", general_reduce_window)
recipe("REDUCE_WINDOW", reduce_window)
recipe(
    "STABLEHLO_PAD",
    lambda s: (
        [s.x(4), s.x()],
        [s.y()],
        options("StablehloPad", edgePaddingLow=[1], edgePaddingHigh=[1], interiorPadding=[1]),
    ),
)

# Recurrent operators, with 4 features and 4 units.


def rnn_cell(s):
    return [s.weights(4, 4), s.weights(4, 4), s.bias(4), s.state(1, 4)]


def lstm_weights(s):
    """Without peepholes or a projection."""
    return [
        *(s.weights(4, 4) for _ in range(8)),
        -1,
        -1,
        -1,
        *(s.bias(4) for _ in range(4)),
        -1,
        -1,
    ]


def lstm_state(s):
    return [s.state(1, 4), s.state(1, 4, dtype="int16" if s.dtype in QUANT else None)]


def lstm(kind, *shape):
    def build(s):
        if s.dtype in QUANT:
            s.intermediates = [s.graph.tensor("int16", [0], (2**-12, 0)) for _ in range(5)]
        inputs = [s.x(*shape), *lstm_weights(s), *lstm_state(s), *[-1] * 4]
        return inputs, [s.y()], options(kind, fusedActivationFunction=TANH)

    return build


def bidirectional_lstm(s):
    inputs = [s.x(2, 1, 4), *lstm_weights(s), *lstm_weights(s), *lstm_state(s), *lstm_state(s)]
    table = options("BidirectionalSequenceLSTM", fusedActivationFunction=TANH)
    return [*inputs, *[-1] * 9], [s.y(), s.y()], table


def svdf(s):
    memory_type = "int16" if s.dtype in QUANT else None
    over_time = (
        s.stored(memory_type, [4, 2], QUANT[memory_type]) if memory_type else s.weights(4, 2)
    )
    inputs = [s.x(1, 4), s.weights(4, 4), over_time, -1, s.state(1, 8, dtype=memory_type)]
    return inputs, [s.y()], options("SVDF", rank=1, fusedActivationFunction=1)


recipe("RNN", lambda s: ([s.x(1, 4), *rnn_cell(s)], [s.y()]), weighted=True)
recipe(
    "UNIDIRECTIONAL_SEQUENCE_RNN", lambda s: ([s.x(1, 2, 4), *rnn_cell(s)], [s.y()]), weighted=True
)
recipe(
    "BIDIRECTIONAL_SEQUENCE_RNN",
    lambda s: ([s.x(1, 2, 4), *rnn_cell(s), *rnn_cell(s), -1, -1, -1], [s.y(), s.y()]),
    weighted=True,
)
recipe("LSTM", lstm("LSTM", 1, 4), weighted=True)
recipe("UNIDIRECTIONAL_SEQUENCE_LSTM", lstm("UnidirectionalSequenceLSTM", 1, 2, 4), weighted=True)
recipe("BIDIRECTIONAL_SEQUENCE_LSTM", bidirectional_lstm, weighted=True)
recipe("SVDF", svdf, weighted=True)

# Detection, lookups, signals and random numbers.


def suppression(s):
    soft = s.name.endswith("V5")
    inputs = [s.x(2, 4), s.x(2), s.c(2), s.c(0.5), s.c(0.0), *([s.c(0.5)] if soft else [])]
    return inputs, [s.y("int32"), *([s.y()] if soft else []), s.y("int32")]


def sparse_embedding(s):
    return [s.c([0]), s.c([[0, 0]]), s.c([1, 1]), s.c([1.0]), s.x(2, 4)], [s.y()]


def key_type(s):
    """A table maps strings to integers or the reverse, and the sample's type is its values'."""
    return "int64" if s.dtype == "string" else "string"


def table_options(s):
    return options("Hashtable", keyDtype=type_code(key_type(s)), valueDtype=type_code(s.dtype))


def table_handle(s):
    handle = s.graph.tensor("resource", [1])
    s.graph.op("HASHTABLE", [], [handle], table_options(s))
    return handle


def table_size(s):
    return [table_handle(s)], [s.y("int64")]


def complex_part(s):
    return [s.x(2)], [s.y("float64" if s.dtype == "complex128" else "float32")]


recipe("NON_MAX_SUPPRESSION_V4 NON_MAX_SUPPRESSION_V5", suppression)
recipe(
    "EMBEDDING_LOOKUP", lambda s: ([s.x(1, dtype="int32"), s.weights(2, 4)], [s.y()]), weighted=True
)
recipe("EMBEDDING_LOOKUP_SPARSE", sparse_embedding)
recipe(
    "HASHTABLE_LOOKUP",
    lambda s: ([s.x(1, dtype="int32"), s.c([0, 1]), s.x(2)], [s.y(), s.y("uint8")]),
)
recipe(
    "LSH_PROJECTION",
    lambda s: ([s.c([[0.5]]), s.x(2)], [s.y("int32")], options("LSHProjection", type=1)),
)
recipe("SKIP_GRAM", lambda s: ([s.x(1)], [s.y()], options("SkipGram", ngramSize=1)))
recipe("HASHTABLE", lambda s: ([], [s.graph.tensor("resource", [1])], table_options(s)))
recipe("HASHTABLE_SIZE", table_size)
recipe("HASHTABLE_FIND", lambda s: ([table_handle(s), s.x(2, dtype=key_type(s)), s.x(1)], [s.y()]))
recipe("HASHTABLE_IMPORT", lambda s: ([table_handle(s), s.x(2, dtype=key_type(s)), s.x(2)], []))
recipe("RFFT2D", lambda s: ([s.x(2, 4), s.c([2, 4])], [s.y("complex64")]))
recipe("COMPLEX_ABS IMAG REAL", complex_part)
recipe("RANDOM_STANDARD_NORMAL RANDOM_UNIFORM", lambda s: ([s.c([2])], [s.y()], options("Random")))
recipe("MULTINOMIAL", lambda s: ([s.x(1, 4), s.c(2)], [s.y("int32")], options("Random")))
recipe(
    "STABLEHLO_RNG_BIT_GENERATOR",
    lambda s: (
        [s.x(2, dtype="uint64")],
        [s.y("uint64", shape=[2]), s.y(shape=[4])],
        options("StablehloRngBitGenerator"),
    ),
)

# Control flow, variables and sparse constants.


def loop(s):
    condition = s.model.subgraph()
    condition.input(s.dtype, [2], QUANT.get(s.dtype))
    condition.op("LOGICAL_NOT", [condition.constant(np.True_)], [condition.output("bool")])
    table = options("While", condSubgraphIndex=condition.index, bodySubgraphIndex=s.callee())
    return [s.x(2)], [s.y()], table


def variable_handle(s):
    handle = s.graph.tensor("resource")
    s.graph.op("VAR_HANDLE", [], [handle], options("VarHandle", sharedName="v"))
    return handle


def read_variable(s):
    handle = variable_handle(s)
    s.graph.op("ASSIGN_VARIABLE", [handle, s.x(2)], [])
    return [handle], [s.y()]


def densify(s):
    level = schema.DimensionMetadataT()
    level.denseSize = 4
    sparsity = schema.SparsityParametersT()
    sparsity.traversalOrder, sparsity.dimMetadata = [0], [level]
    tensor = s.stored(s.dtype, [4], QUANT.get(s.dtype))
    s.graph.tensors[tensor].sparsity = sparsity
    return [tensor], [s.y()]


recipe(
    "IF",
    lambda s: (
        [s.x(dtype="bool"), s.x(2)],
        [s.y()],
        options("If", thenSubgraphIndex=s.callee(), elseSubgraphIndex=s.callee()),
    ),
)
recipe(
    "STABLEHLO_CASE",
    lambda s: (
        [s.x(dtype="int32"), s.x(2)],
        [s.y()],
        options("StablehloCase", branchSubgraphIndices=[s.callee()]),
    ),
)
recipe(
    "STABLEHLO_COMPOSITE",
    lambda s: (
        [s.x(2)],
        [s.y()],
        options(
            "StableHLOComposite",
            name="sample",
            decompositionSubgraphIndex=s.callee(),
            compositeAttributes=[],
        ),
    ),
)
recipe("WHILE", loop)
recipe("CALL_ONCE", lambda s: ([], [], options("CallOnce", initSubgraphIndex=s.callee(arity=0))))
recipe(
    "VAR_HANDLE", lambda s: ([], [s.graph.tensor("resource")], options("VarHandle", sharedName="v"))
)
recipe("ASSIGN_VARIABLE", lambda s: ([variable_handle(s), s.x(2)], []))
recipe("READ_VARIABLE", read_variable)
recipe("DENSIFY", densify)
