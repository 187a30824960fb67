"""Faults in the operands and options of one operator."""

import numpy as np

from tests.generated.planting import fault
from tests.generated.structure_faults import WEIGHTED, ends_with_constant, is_quantized
from tests.support.tflite_builder import type_code

CONVOLUTIONS = ("CONV_2D", "DEPTHWISE_CONV_2D")
POOLS = ("AVERAGE_POOL_2D", "MAX_POOL_2D")
REDUCTIONS = ("MEAN", "SUM", "REDUCE_MAX", "REDUCE_MIN")
ARITHMETIC = ("ADD", "SUB", "MUL", "DIV", "MAXIMUM", "MINIMUM", "SQUARED_DIFFERENCE")
RULES = {
    **dict.fromkeys(POOLS, "op/pool2d"),
    **dict.fromkeys(REDUCTIONS, "op/reduce"),
    **dict.fromkeys(ARITHMETIC, "op/binary"),
    **dict.fromkeys(["RELU", "RELU6", "LOGISTIC", "TANH", "HARD_SWISH"], "op/activation"),
    **dict.fromkeys(["RESIZE_BILINEAR", "RESIZE_NEAREST_NEIGHBOR"], "op/resize"),
    **dict.fromkeys(["PAD", "MIRROR_PAD"], "op/pad"),
    "BATCH_MATMUL": "op/batch-matmul",
    "CONV_2D": "op/conv2d",
    "DEPTHWISE_CONV_2D": "op/depthwise",
    "DEQUANTIZE": "op/dequantize",
    "FULLY_CONNECTED": "op/fully-connected",
    "GATHER": "op/gather",
    "LESS": "op/compare",
    "QUANTIZE": "op/quantize",
    "RESHAPE": "op/reshape",
    "SLICE": "op/slice",
    "SOFTMAX": "op/softmax",
    "STRIDED_SLICE": "op/strided-slice",
    "TILE": "op/tile",
    "TRANSPOSE": "op/transpose",
}


def is_float(site):
    return site.output.type == type_code("float32")


def rank(site):
    return len(site.inputs[0].shape)


@fault(RULES.get, *RULES)
def result_of_another_type(site):
    site.output.type, site.output.quantization = type_code("int64"), None


@fault(RULES.get, *RULES)
def no_inputs(site):
    site.operator.inputs = []


@fault(RULES.get, *RULES)
def too_many_inputs(site):
    site.operator.inputs += site.operator.inputs[:1] * 3


@fault(RULES.get, *RULES)
def second_result(site):
    site.operator.outputs.append(site.main.output("float32"))


@fault(RULES.get, *CONVOLUTIONS, *POOLS, "RESIZE_BILINEAR", when=is_float)
def image_without_a_batch_axis(site):
    site.replace_input(0, np.zeros(site.inputs[0].shape[1:], "float32"))


@fault("op/window", *CONVOLUTIONS, *POOLS)
def stride_not_positive(site):
    setattr(site.options, site.graph.pick(["strideH", "strideW"]), site.graph.between(-1, 0))


@fault("op/window", *CONVOLUTIONS)
def dilation_of_zero(site):
    site.options.dilationWFactor = 0


@fault("op/window", *POOLS)
def empty_pool_window(site):
    site.options.filterHeight = 0


@fault(RULES.get, *WEIGHTED, when=is_float)
def weights_for_another_depth(site):
    shape = site.inputs[1].shape
    if site.name == "DEPTHWISE_CONV_2D":
        site.replace_input(0, np.zeros((1, 9, 9, shape[-1] + 1), "float32"))
    else:
        site.replace_input(1, np.zeros((*shape[:-1], 10007), "float32"))


@fault("op/weights", *WEIGHTED, when=is_float)
def weights_of_another_type(site):
    site.inputs[1].type = type_code("int32")


@fault("op/bias", *WEIGHTED, when=is_float)
def bias_too_long(site):
    site.replace_input(2, np.zeros(site.inputs[2].shape[0] + 1, "float32"))


@fault("op/bias", *WEIGHTED)
def bias_of_another_type(site):
    site.inputs[2].type = type_code("int32" if is_float(site) else "float32")


@fault("op/bias-scale", *WEIGHTED, when=lambda site: site.output.type == type_code("uint8"))
def bias_on_another_scale(site):
    site.inputs[2].quantization.scale = [site.output.quantization.scale[0]]


@fault(
    "op/broadcast",
    *ARITHMETIC,
    when=lambda site: is_float(site) and site.inputs[0].shape[-1:] > [1],
)
def operand_that_does_not_broadcast(site):
    site.replace_input(1, np.ones(site.inputs[0].shape[-1] + 1, "float32"))


@fault("op/binary", *ARITHMETIC, when=is_float)
def operands_of_two_types(site):
    site.replace_input(1, np.int32(1))


@fault(
    "op/same-quant", "RESHAPE", "TRANSPOSE", "PAD", "GATHER", "MAXIMUM", *POOLS, when=is_quantized
)
def copy_that_would_have_to_rescale(site):
    site.output.quantization.scale[0] *= 2


@fault(RULES.get, "SOFTMAX", "LOGISTIC", when=is_quantized)
def fixed_range_on_another_scale(site):
    site.output.quantization.scale = [1 / 200]


@fault("op/axis", *REDUCTIONS, "ARG_MAX", "CUMSUM", "REVERSE_V2")
def axis_operand_out_of_range(site):
    site.integers(1)[0] = site.graph.pick([rank(site), -rank(site) - 1])


@fault("op/axis", "CONCATENATION", "GATHER", "UNPACK", "PACK")
def axis_option_out_of_range(site):
    site.options.axis = rank(site) + 1


@fault("op/concat", "CONCATENATION", when=lambda site: is_float(site) and not site.graph.open_batch)
def parts_that_differ_off_the_axis(site):
    site.replace_input(1, np.zeros((5, *site.inputs[0].shape[1:]), "float32"))


@fault("op/stack", "PACK")
def wrong_count_of_values(site):
    site.options.valuesCount = 3


@fault("op/split", "SPLIT")
def wrong_count_of_parts(site):
    site.options.numSplits += 1


@fault(
    "op/reshape",
    "RESHAPE",
    when=lambda site: ends_with_constant(site) and not site.graph.open_batch,
)
def reshape_to_more_elements(site):
    site.integers(1)[-1] = 2 * site.integers(1)[-1] + 1


@fault("op/reshape", "RESHAPE", when=ends_with_constant)
def two_extents_left_open(site):
    site.integers(1)[:2] = -1


@fault("op/transpose", "TRANSPOSE")
def axis_repeated_in_a_permutation(site):
    site.integers(1)[1] = 0


@fault("op/transpose", "TRANSPOSE")
def permutation_too_short(site):
    site.replace_input(1, [1, 0])


@fault("op/slice", "SLICE")
def slice_past_the_end(site):
    site.integers(2)[-1] = site.inputs[0].shape[-1] + 1


@fault("op/strided-slice", "STRIDED_SLICE")
def slice_with_stride_zero(site):
    site.integers(3)[-1] = 0


@fault("op/pad", "PAD", "MIRROR_PAD")
def negative_padding(site):
    site.integers(1)[-1] = -1


@fault("op/tile", "TILE")
def negative_multiple(site):
    site.integers(1)[-1] = -2


@fault("op/gather", "GATHER")
def index_out_of_range(site):
    site.integers(1)[0] = site.graph.pick([-1, site.inputs[0].shape[site.options.axis]])


@fault("op/resize", "RESIZE_BILINEAR", "RESIZE_NEAREST_NEIGHBOR")
def size_not_positive(site):
    site.integers(1)[0] = site.graph.between(-1, 0)


@fault("op/space-depth", "SPACE_TO_DEPTH", "DEPTH_TO_SPACE")
def block_that_does_not_divide(site):
    site.options.blockSize = site.graph.pick([0, 97])
