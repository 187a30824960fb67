import numpy as np
import pytest

from tests.support import assay_cli
from tests.support.onnx_builder import Const, Graph, single_node
from tests.support.rule_cases import expect_finding, triggers
from tests.targets import models

IMAGE = np.zeros((1, 4, 6, 6), np.float32)
MATRICES = np.zeros((2, 3, 3), np.float32)
SCALE = Const(0.5, "float32")


def node(name, *operands, opset=17, **attributes):
    return single_node(name, *operands, opset=opset, **attributes)[0]


def ones(*shape):
    return Const(np.ones(shape), "float32")


def pad(*fill, **attributes):
    return node("Pad", IMAGE, Const([0, 0, 1, 1] * 2), *fill, **attributes)


def resize(**attributes):
    return node("Resize", IMAGE, None, Const([1, 1, 2, 2], "float32"), **attributes)


def lstm(ways=1, **attributes):
    return node("LSTM", MATRICES, ones(ways, 4, 3), ones(ways, 4, 1), hidden_size=1, **attributes)


def exported_flatten():
    """Its int64 shape arithmetic and its dequantized weights fold."""
    graph = Graph()
    x = graph.input("float32", ["batch", 2, 3])
    batch = graph.node("Gather", graph.node("Shape", x), graph.constant([0]))
    rows = graph.node("Reshape", x, graph.node("Concat", batch, graph.constant([-1]), axis=0))
    stored = graph.constant(np.ones((6, 2)), "int8"), graph.constant([1, 2], "float32")
    product = graph.node("MatMul", rows, graph.node("DequantizeLinear", *stored))
    graph.output(product, "float32", ["batch", 2])
    return graph.model(17)


def branching():
    graph, branches = Graph(), {"then_branch": Graph("a"), "else_branch": Graph("b")}
    x = graph.input("float32", [2])
    for branch in branches.values():
        branch.output(branch.node("Relu", x))
    graph.output(graph.node("If", graph.input("bool", []), **branches), "float32", [2])
    return graph.model(17)


def requirements(report):
    return {item["runtime"]: item["version"] for item in report["requirements"]}


def test_the_requirement_is_what_the_operators_need():
    report = assay_cli.validate(node("Relu", IMAGE), "--target", "onnx:17", "--target", "onnx")
    assert requirements(report) == {"nnapi": "1", "onnx": "14"}
    assert report["requirements"][1]["reason"] == "version 14 of Relu (the file imports opset 17)"
    assert [target["met"] for target in report["targets"]] == [True, True]


@triggers("version/opset", "TARGET", says="imports opset 17", flags=["--target", "onnx:16"])
def test_a_later_opset():
    return node("Relu", IMAGE)


@pytest.mark.parametrize(("opset", "advice"), [(14, "only the import"), (13, "Relu (14)")])
def test_the_hint_says_what_a_conversion_would_do(opset, advice):
    report = assay_cli.validate(node("Relu", IMAGE), "--target", f"onnx:{opset}")
    assert advice in assay_cli.findings(report, "TARGET")[0]["hint"]


@triggers("version/op-supported", "TARGET", says="only TFLite", flags=["--target", "tflite"])
def test_tflite_does_not_read_onnx():
    return node("Relu", IMAGE)


@triggers("version/op-supported", "TARGET", says="only ONNX", flags=["--target", "onnx:17"])
def test_onnx_does_not_read_tflite():
    return models.add()


@pytest.mark.parametrize("target", ["onnx:", "onnx:0", "onnx:1.17", "onnx:x"])
def test_malformed_opset(target):
    result = assay_cli.assay("validate", "model.onnx", "--target", target)
    assert result.returncode == 2 and "one number" in result.stderr


# The least NNAPI level, or what NNAPI lacks; and what Arm NN lacks, if anything.
MAPPINGS = {
    "convolution": (node("Conv", IMAGE, ones(2, 4, 3, 3)), 1, None),
    "depthwise": (node("Conv", IMAGE, ones(4, 1, 3, 3), group=4), 1, None),
    "groups": (node("Conv", IMAGE, ones(2, 2, 3, 3), group=2), 3, None),
    "dilation": (node("Conv", IMAGE, ones(2, 4, 2, 2), dilations=[2, 2]), 3, None),
    "volume": (node("Conv", IMAGE[None], ones(1, 1, 1, 1, 1)), "more than 4 axes", None),
    "transposed": (node("ConvTranspose", IMAGE, ones(4, 1, 2, 2), group=2), "groups", "groups"),
    "indices": (node("MaxPool", IMAGE, kernel_shape=[2, 2], outputs=2), "indices", "indices"),
    "padded average": (
        node("AveragePool", IMAGE, kernel_shape=[3, 3], pads=[1] * 4, count_include_pad=1),
        "padding that counts",
        None,
    ),
    "dense": (node("MatMul", MATRICES, ones(3, 2)), 1, None),
    "batched": (node("MatMul", MATRICES, MATRICES), 6, None),
    "relu6": (node("Clip", IMAGE, Const(0, "float32"), Const(6, "float32")), 1, None),
    "clip": (node("Clip", IMAGE, SCALE), 3, None),
    "computed bound": (node("Clip", IMAGE, np.float32(0)), 3, "not a constant"),
    "softmax of channels": (node("Softmax", IMAGE, axis=1), 3, None),
    "zeros": (pad(), 2, None),
    "fill": (pad(SCALE), 3, None),
    "reflection": (pad(mode="reflect"), 7, None),
    "edge": (pad(mode="edge"), "edge", "edge"),
    "nearest": (resize(coordinate_transformation_mode="asymmetric"), 3, None),
    "half pixel": (resize(mode="linear"), 4, None),
    "cubic": (resize(mode="cubic"), "cubic", "cubic"),
    "to uint8": (node("QuantizeLinear", IMAGE, SCALE), 3, None),
    "to int8": (node("QuantizeLinear", IMAGE, SCALE, Const(0, "int8")), 4, None),
    "per axis": (node("QuantizeLinear", IMAGE, ones(4)), "several scales", "several scales"),
    "plain bytes": (node("Add", np.uint8([1]), np.uint8([1])), "no scale", "no scale"),
    "constant indices": (node("Gather", IMAGE, Const([0])), 3, None),
    "token ids": (node("Gather", ones(4, 2), np.int64([0])), "int64", "int64 indices"),
    "lstm": (lstm(), 3, None),
    "both ways": (lstm(2, direction="bidirectional"), 3, "backward"),
    "no counterpart": (node("Erf", IMAGE), "lacks Erf", "lacks Erf"),
    "folding": (exported_flatten(), 1, None),
    "if": (branching(), 4, "lacks If"),
}


@pytest.mark.parametrize("name", MAPPINGS)
def test_nnapi(name):
    model, wanted, _ = MAPPINGS[name]
    report = assay_cli.validate(model, "--target", "nnapi")
    met = isinstance(wanted, int)
    assert requirements(report)["nnapi"] == (str(wanted) if met else "")
    assert report["targets"][0]["met"] == met
    assert met or wanted in report["requirements"][0]["reason"]


@pytest.mark.parametrize("name", MAPPINGS)
def test_armnn(name):
    model, _, lacks = MAPPINGS[name]
    report = assay_cli.validate(model, "--target", "armnn")
    assert report["valid"] and report["targets"][0]["met"] == (lacks is None)
    assert lacks is None or lacks in assay_cli.findings(report, "TARGET")[0]["message"]


def test_a_finding_has_the_operators_family():
    report = assay_cli.validate(pad(mode="edge"), "--target", "armnn")
    expect_finding(report, "target/armnn-pad", "TARGET", operator=0)
