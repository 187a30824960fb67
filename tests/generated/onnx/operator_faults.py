"""Faults in the operands and attributes of one operator, many of which onnx.checker passes."""

import numpy as np

from tests.generated.onnx.graph import is_open
from tests.generated.onnx.planting import fault
from tests.generated.onnx.structure_faults import has_weights

WINDOWED = ("Conv", "QLinearConv", "MaxPool", "AveragePool")
RECURRENT = ("LSTM", "GRU", "RNN")
RULES = {
    "LSTM": "lstm/shapes",
    "GRU": "op/gru",
    "RNN": "op/rnn",
    "BatchNormalization": "op/batch-norm",
    "InstanceNormalization": "op/instance-norm",
    "Gemm": "op/fully-connected",
    "MatMul": "op/batch-matmul",
}


def is_tracked(site):
    return site.value() is not None


def is_plain_conv2d(site):
    """Not a depthwise one, whose filter has one channel."""
    return has_weights(site) and site.value().rank == 4 and site.array(1).shape[1] > 1


def extent(site, axis):
    """None unless the first input's is fixed."""
    x = site.value()
    return None if x is None or is_open(x.shape[axis]) else x.shape[axis]


@fault("op/conv2d", "Conv", when=is_plain_conv2d)
def filter_has_other_channels(site):
    site.widen(1, axis=1)


@fault("op/conv2d", "Conv", when=is_plain_conv2d)
def groups_do_not_divide_channels(site):
    site.set_attribute("group", extent(site, 1) + 1)


@fault("op/conv2d", "Conv", when=is_plain_conv2d)
def kernel_shape_is_not_the_filters(site):
    site.set_attribute("kernel_shape", [n + 1 for n in site.attribute("kernel_shape")])


@fault("op/transpose-conv", "ConvTranspose")
def transposed_filter_has_other_channels(site):
    site.widen(1, axis=0)


@fault("op/bias", "Conv", "ConvTranspose", when=lambda site: len(site.node.input) == 3)
def bias_is_too_long(site):
    site.widen(2, axis=0)


@fault("op/window", *WINDOWED)
def stride_is_zero(site):
    site.set_attribute("strides", [0, *site.attribute("strides")[1:]])


@fault("op/window", *WINDOWED)
def strides_are_too_many(site):
    site.set_attribute("strides", [*site.attribute("strides"), 1])


@fault("op/window", *WINDOWED, when=lambda site: site.attribute("pads"))
def window_pads_are_too_few(site):
    site.set_attribute("pads", site.attribute("pads")[1:])


@fault(RULES.get, "Gemm", "MatMul")
def inner_extents_differ(site):
    site.widen(1, axis=site.attribute("transB") or 0)


@fault(RULES.get, "Gemm", "MatMul")
def weights_of_another_type(site):
    site.set_array(1, site.array(1).astype("float64"))


@fault(RULES.get, "BatchNormalization", "InstanceNormalization")
def scale_is_too_long(site):
    site.widen(1, axis=0)


@fault(RULES.get, *RECURRENT)
def hidden_size_is_not_the_weights(site):
    site.set_attribute("hidden_size", site.attribute("hidden_size") + 1)


@fault(RULES.get, *RECURRENT)
def recurrent_weights_take_another_depth(site):
    site.widen(1, axis=2)


@fault(
    "op/broadcast",
    "Add",
    "Sub",
    "Mul",
    "Div",
    when=lambda site: has_weights(site) and (extent(site, -1) or 0) > 1,
)
def operands_do_not_broadcast(site):
    site.set_array(1, np.ones(extent(site, -1) + 1, np.float32))


@fault("op/axis", "Softmax", "Concat", "Gather", "Split", "Flatten", when=is_tracked)
def axis_is_past_the_rank(site):
    site.set_attribute("axis", site.value().rank + 1)


@fault("op/axis", "ReduceSum", "ReduceMean", "ReduceL2", "Squeeze", when=is_tracked)
def listed_axis_is_past_the_rank(site):
    site.change("axes", 1, lambda _: [site.value().rank])


@fault("op/transpose", "Transpose")
def permutation_repeats_an_axis(site):
    order = site.attribute("perm")
    site.set_attribute("perm", [order[1], *order[1:]])


@fault("op/split", "Split")
def parts_exceed_the_axis(site):
    site.change("split", 1, lambda parts: [parts[0] + 1, parts[1]])


@fault("op/pad", "Pad")
def pads_are_too_few(site):
    site.change("pads", 1, lambda pads: pads[2:])


@fault("op/strided-slice", "Slice", when=lambda site: len(site.node.input) == 5)
def step_is_zero(site):
    site.set_array(4, [0])


@fault("op/gather", "Gather", when=lambda site: extent(site, site.attribute("axis") or 0))
def index_is_past_the_end(site):
    site.set_array(1, np.full_like(site.array(1), extent(site, site.attribute("axis"))))


@fault("op/tile", "Tile")
def repeats_are_too_many(site):
    site.widen(1, axis=0)


@fault("op/reshape", "Reshape", when=lambda site: has_weights(site) and site.array(1)[-1] > 0)
def element_count_changes(site):
    site.change("shape", 1, lambda shape: [*shape[:-1], shape[-1] + 1])


@fault("op/reshape", "Reshape", when=has_weights)
def two_extents_are_inferred(site):
    site.change("shape", 1, lambda shape: [-1, *shape[1:-1], -1])


@fault("op/resize", "Resize")
def scales_are_too_few(site):
    site.set_array(len(site.node.input) - 1, np.float32([1, 2, 2]))


@fault("onnx/attribute", "Resize")
def unknown_mode(site):
    site.set_attribute("mode", "bilinear")


@fault("tensor/per-channel", "DequantizeLinear", when=lambda site: site.attribute("axis") == 0)
def scales_do_not_match_the_axis(site):
    site.widen(1, axis=0)
