"""Faults in the container, in single tensors and in how operators connect."""

import copy

from tests.generated.planting import fault
from tests.support.tflite_builder import options

NOWHERE = {}
WEIGHTED = ("CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED")


def is_quantized(site):
    return site.output.quantization is not None


def ends_with_constant(site):
    return site.inputs[-1].buffer != 0


def has_channel_scales(site):
    return is_quantized(site) and len(site.inputs[1].quantization.scale) > 2


def reads_previous_result(site):
    previous = site.main.operators[site.position - 1]
    return site.position > 0 and previous.outputs[0] in site.operator.inputs


def ports(site):
    return [
        {f"p{i}": index for i, index in enumerate(ids)}
        for ids in (site.main.inputs, site.main.outputs)
    ]


@fault("tflite/schema-version")
def schema_version(site):
    site.model.version = site.graph.pick([0, 2, 4])
    return NOWHERE


@fault("tflite/sections")
def no_subgraph(site):
    site.model.subgraphs = []
    return NOWHERE


@fault("tflite/opcode")
def code_index_past_the_end(site):
    site.operator.opcodeIndex = len(site.model.operatorCodes)


@fault("tflite/opcode")
def negative_builtin_code(site):
    code = site.model.operatorCodes[site.operator.opcodeIndex]
    code.builtinCode = code.deprecatedBuiltinCode = -7
    return NOWHERE


@fault("tflite/tensor-index")
def input_index_past_the_end(site):
    site.operator.inputs[-1] = len(site.main.tensors)


@fault("tflite/tensor-index")
def required_input_left_out(site):
    site.operator.inputs[0] = -1


@fault("tflite/tensor-index")
def negative_output_index(site):
    site.operator.outputs[0] = -2


@fault("tflite/tensor-index")
def graph_input_past_the_end(site):
    site.main.inputs[0] = len(site.main.tensors)
    return {"subgraph": 0}


@fault("tflite/tensor-index")
def graph_output_past_the_end(site):
    site.main.outputs[-1] = len(site.main.tensors) + 5
    return {"subgraph": 0}


@fault("tflite/buffer-index", when=ends_with_constant)
def buffer_index_past_the_end(site):
    site.inputs[-1].buffer = len(site.model.buffers)
    return site.at(site.inputs[-1])


@fault("tflite/buffer-offset", when=ends_with_constant)
def data_beyond_the_file(site):
    buffer = site.model.buffers[site.inputs[-1].buffer]
    buffer.offset, buffer.size, buffer.data = 2**40, len(buffer.data), None
    return site.at(site.inputs[-1])


@fault("tflite/options", *WEIGHTED, "ADD", "MAX_POOL_2D", "CONCATENATION")
def options_of_another_operator(site):
    donor = site.main.op("SOFTMAX", [], [], options("Softmax", beta=1.0))
    site.main.operators.remove(donor)
    site.operator.builtinOptionsType = donor.builtinOptionsType
    site.operator.builtinOptions = donor.builtinOptions


@fault("tflite/options", *WEIGHTED, "ADD", "MUL", "AVERAGE_POOL_2D")
def unknown_activation(site):
    site.options.fusedActivationFunction = 9


@fault("tflite/signature")
def signature_of_a_missing_tensor(site):
    signature = site.graph.model.signature("serve", site.main, *ports(site))
    signature.outputs[0].tensorIndex = len(site.main.tensors)
    return NOWHERE


@fault("tensor/type")
def unknown_type(site):
    site.output.type = 99
    return site.at(site.output)


@fault("tensor/dimensions")
def negative_extent(site):
    site.output.shape[-1] = -3
    return site.at(site.output)


@fault("tensor/size-overflow", when=lambda site: site.operator.inputs[0] in site.main.inputs)
def too_many_elements(site):
    site.inputs[0].shape[-2:], site.inputs[0].shapeSignature = [2**16, 2**16], None
    return site.at(site.inputs[0])


@fault("tensor/buffer-size", when=lambda site: ends_with_constant(site) and site.name in WEIGHTED)
def short_buffer(site):
    buffer = site.model.buffers[site.inputs[-1].buffer]
    buffer.data = buffer.data[:-1]
    return site.at(site.inputs[-1])


@fault("tensor/buffer-size", *WEIGHTED)
def shape_larger_than_its_data(site):
    site.inputs[1].shape[1] += 1
    return site.at(site.inputs[1])


@fault("tensor/lifetime", *WEIGHTED)
def variable_with_data(site):
    site.inputs[1].isVariable = True
    return site.at(site.inputs[1])


@fault("tensor/scale", when=is_quantized)
def meaningless_scale(site):
    site.output.quantization.scale = [site.graph.pick([0.0, -0.5, float("nan"), float("inf")])]
    return site.at(site.output)


@fault("tensor/scale", *WEIGHTED, "ADD", "MUL", "MEAN", "RELU", "QUANTIZE", when=is_quantized)
def missing_scale(site):
    site.output.quantization = None
    return site.at(site.output)


@fault("tensor/zero-point", when=is_quantized)
def zero_point_out_of_range(site):
    site.output.quantization.zeroPoint = [site.graph.pick([-129, 256])]
    return site.at(site.output)


@fault("tensor/zero-point", *WEIGHTED, when=has_channel_scales)
def too_few_zero_points(site):
    site.inputs[1].quantization.zeroPoint.pop()
    return site.at(site.inputs[1])


@fault("tensor/per-channel", *WEIGHTED, when=has_channel_scales)
def too_few_scales(site):
    site.inputs[1].quantization.scale.pop()
    site.inputs[1].quantization.zeroPoint.pop()
    return site.at(site.inputs[1])


@fault("tensor/per-channel", *WEIGHTED, when=has_channel_scales)
def scales_on_a_missing_axis(site):
    site.inputs[1].quantization.quantizedDimension = 4
    return site.at(site.inputs[1])


@fault("graph/execution-order", when=reads_previous_result)
def operators_swapped(site):
    site.main.operators.insert(site.position - 1, site.main.operators.pop(site.position))
    return {"subgraph": 0, "operator": site.position - 1}


@fault("graph/execution-order", *WEIGHTED)
def weights_without_data(site):
    site.inputs[1].buffer = 0


@fault("graph/single-writer", when=lambda site: len(site.operator.outputs) == 1)
def operator_repeated(site):
    site.main.operators.insert(site.position, copy.copy(site.operator))
    return {"subgraph": 0, "operator": site.position + 1}


@fault("graph/single-writer", when=lambda site: site.position > 0)
def result_sent_to_an_earlier_one(site):
    site.operator.outputs[0] = site.main.operators[0].outputs[0]


@fault("graph/write-to-source")
def result_sent_to_an_input(site):
    site.operator.outputs[0] = site.main.inputs[0]


@fault("graph/write-to-source", when=ends_with_constant)
def result_sent_to_a_constant(site):
    site.operator.outputs[0] = site.operator.inputs[-1]


@fault("graph/io-list")
def output_that_nothing_writes(site):
    return {"subgraph": 0, "tensor": site.main.output("float32", (2, 3))}
