"""Faults in a graph's names, signatures, stored data and nested graphs."""

from onnx import TensorProto

from tests.generated.onnx.planting import fault

WEIGHTED = ("Conv", "ConvTranspose", "Gemm", "MatMul")


def has_weights(site):
    return site.initializer(1) is not None


@fault("onnx/topological-order")
def input_that_nothing_defines(site):
    site.node.input[0] = "nowhere"


@fault("onnx/topological-order", "Relu", "Tanh", "Add", "Conv")
def operator_reads_its_own_result(site):
    site.node.input[0] = site.node.output[0]


@fault("onnx/node-schema")
def misspelt_operator(site):
    site.node.op_type += "X"


@fault("onnx/node-schema", *WEIGHTED, "Add", "Gather", "Where")
def input_is_missing(site):
    del site.node.input[1:]


@fault("onnx/node-schema", "Relu", "Softmax", "Transpose", "MaxPool")
def input_is_extra(site):
    site.node.input.append(site.node.input[0])


@fault("onnx/node-schema", *WEIGHTED, "Relu", "Concat", "Softmax")
def unknown_attribute(site):
    site.set_attribute("mystery", 1)


@fault("onnx/node-schema", "Concat", "MaxPool", "AveragePool")
def required_attribute_is_missing(site):
    site.set_attribute("axis" if site.name == "Concat" else "kernel_shape", None)


@fault("onnx/attribute", "Concat", "Softmax")
def attribute_of_another_type(site):
    site.set_attribute("axis", 1.0)


@fault("onnx/tensor-data", *WEIGHTED, when=has_weights)
def weights_are_cut_short(site):
    weights = site.initializer(1)
    weights.raw_data = weights.raw_data[:-4]
    return {"subgraph": 0, "tensorName": weights.name}


@fault("onnx/external-data", *WEIGHTED, when=has_weights)
def weight_file_is_missing(site):
    weights = site.initializer(1)
    weights.ClearField("raw_data")
    weights.data_location = TensorProto.EXTERNAL
    weights.external_data.add(key="location", value="absent.bin")
    return {"subgraph": 0, "tensorName": weights.name}


@fault("flow/if-signature", "If")
def branch_gives_too_much(site):
    branch = site.attribute("then_branch")
    branch.output.append(branch.output[0])


@fault("flow/loop-signature", "Loop")
def body_takes_too_much(site):
    body = site.attribute("body")
    body.input.append(body.input[-1])
    body.input[-1].name += "_again"


@fault("onnx/topological-order", "Loop", "Scan")
def body_reads_what_nothing_defines(site):
    site.attribute("body").node[1].input[0] = "nowhere"
    return {"operator": 1}
