import numpy as np

from tests.support import assay_cli
from tests.support.rule_cases import refuses_request
from tests.support.tflite_builder import Model
from tests.validator.models import binary, chain

GOOD = np.zeros((2, 4), np.float32)


@refuses_request("request/arity", says='no input "z"; it has "x"')
def test_unknown_input():
    return chain(), {"z": GOOD}


@refuses_request("request/arity", says='"x" is missing')
def test_missing_input():
    return chain(), []


@refuses_request("request/arity", says="2 inputs were given")
def test_surplus_input():
    return chain(), [GOOD, GOOD]


@refuses_request("request/arity", says='"x" is float64 but must be float32')
def test_wrong_type():
    return chain(), [GOOD.astype(np.float64)]


@refuses_request("request/arity", says="scale 0.5 and zero point 0")
def test_floats_for_a_quantized_input():
    return chain("int8"), [GOOD]


@refuses_request("request/arity", says='no signature "train"', flags=("--signature", "train"))
def test_unknown_signature():
    return chain(), [GOOD]


@refuses_request("request/dimensions", says="has shape [3,4] but must have [2,4]")
def test_fixed_extent():
    return chain(), [np.zeros((3, 4), np.float32)]


@refuses_request("request/dimensions", says="batch axis")
def test_missing_batch_axis():
    return chain(batch=-1), [GOOD[0]]


@refuses_request("request/dimensions", says="NCHW")
def test_channels_first():
    model = Model()
    model.main.outputs.append(model.main.input("float32", [1, 5, 5, 3]))
    return model, [np.zeros((1, 3, 5, 5), np.float32)]


def two_signatures():
    model = Model()
    for graph, name in [(model.main, "ADD"), (model.subgraph(), "SUB")]:
        a, b = graph.input("float32", [-1]), graph.input("float32", [-1])
        graph.outputs.append(binary(graph, name, a, b, "float32", [-1]))
        model.signature(name.lower(), graph, {"right": b, "left": a}, {"result": graph.outputs[0]})
    return model


@refuses_request("op/broadcast", says="operator 0 (ADD)")
def test_open_extents_that_do_not_fit_each_other():
    return two_signatures(), [np.float32([1, 2]), np.float32([1, 2, 3])]


def test_a_signature_has_its_own_subgraph_and_names():
    inputs = {"left": np.float32([5, 7]), "right": np.float32([1])}
    assert assay_cli.run(two_signatures(), inputs, "--signature", "sub")[0].tolist() == [4, 6]
    assert assay_cli.run(two_signatures(), inputs, "--signature", "add")[0].tolist() == [6, 8]
