import pytest
from onnx import AttributeProto, helper

from tests.onnx.models import CHAIN_INPUT, CHAIN_OUTPUT, chain, sets
from tests.support.assay_cli import findings, run, validate, validate_all
from tests.support.onnx_builder import Graph, value_info
from tests.support.onnx_oracle import ort_run
from tests.support.rule_cases import covers, expect_finding, fault_table, triggers


def itself(model):
    return model


def graph(model):
    return model.graph


def opset(model):
    return model.opset_import[0]


def add(model):
    return model.graph.node[0]


def relu(model):
    return model.graph.node[1]


def alpha(model):
    return relu(model).attribute[0]


def appends(path, field, make):
    return lambda model: getattr(path(model), field).append(make(model))


def declares(*info):
    return appends(graph, "value_info", lambda _: value_info(*info))


def unsort(model):
    model.graph.node.reverse()


def other_weights(_):
    return helper.make_tensor("w", 1, [2], [3, 4])


AT_ADD = {"operator": 0, "operatorName": "add"}
AT_RELU = {"operator": 1, "operatorType": "LeakyRelu"}

test_fault = fault_table(
    chain,
    {
        "no IR version": ("onnx/ir-version", sets(itself, ir_version=None)),
        "future IR version": ("onnx/ir-version", sets(itself, ir_version=99)),
        "no graph": ("onnx/ir-version", sets(itself, graph=None)),
        "no opset": ("onnx/opset-import", sets(itself, opset_import=None)),
        "opset 0": ("onnx/opset-import", sets(opset, version=0)),
        "opset 999": ("onnx/opset-import", sets(opset, version=999)),
        "only another domain": ("onnx/opset-import", sets(opset, domain="other"), AT_ADD),
        "domain not imported": ("onnx/opset-import", sets(relu, domain="other"), AT_RELU),
        "operators share a name": ("onnx/names", sets(relu, name="add")),
        "unnamed output": ("onnx/names", sets(lambda m: m.graph.output[0], name="")),
        "untyped input": ("onnx/value-info", sets(lambda m: m.graph.input[0], type=None)),
        "declared type": ("onnx/value-info", declares("sum", "int32", [2]), {"tensorName": "sum"}),
        "unknown input type": (
            "tensor/type",
            sets(lambda m: m.graph.input[0].type.tensor_type, elem_type=99),
        ),
        "huge input": (
            "tensor/size-overflow",
            sets(graph, input=[value_info("x", "float32", [2**40, 2**40, 2])]),
        ),
        "input rank": ("limit/rank", sets(graph, input=[value_info("x", "float32", [1] * 17)])),
        "two initializers": ("onnx/initializer", appends(graph, "initializer", other_weights)),
        "default of another shape": (
            "onnx/initializer",
            appends(graph, "input", lambda _: value_info("w", "float32", [3])),
        ),
        "input twice": ("onnx/ssa", appends(graph, "input", lambda m: m.graph.input[0])),
        "writes an input": ("onnx/ssa", sets(add, output=["x"]), AT_ADD),
        "writes a result": ("onnx/ssa", sets(relu, output=["sum"]), AT_RELU),
        "unknown name": ("onnx/topological-order", sets(relu, input=["z"]), {"tensorName": "z"}),
        "cycle": ("onnx/topological-order", sets(add, input=["x", "y"]), {"says": "cycle"}),
        "own input": ("onnx/topological-order", sets(relu, input=["y"]), {"says": "cycle"}),
        "unknown output": ("onnx/topological-order", sets(lambda m: m.graph.output[0], name="z")),
        "no outputs": ("graph/io-list", sets(graph, output=None)),
        "no operator type": ("onnx/node-schema", sets(add, op_type=""), AT_ADD),
        "unknown operator": ("onnx/node-schema", sets(add, op_type="add"), AT_ADD),
        "newer operator": ("onnx/node-schema", sets(add, op_type="BitwiseOr"), {"says": "18"}),
        "removed operator": ("onnx/node-schema", sets(add, op_type="Upsample"), {"says": "10"}),
        "too few inputs": ("onnx/node-schema", sets(add, input=["x"]), AT_ADD),
        "too many inputs": ("onnx/node-schema", sets(add, input=["x", "w", "w"]), AT_ADD),
        "too many outputs": ("onnx/node-schema", sets(add, output=["sum", "b"]), AT_ADD),
        "omitted input": ("onnx/node-schema", sets(add, input=["", "w"]), {"says": "omitted"}),
        "unknown attribute": ("onnx/node-schema", sets(alpha, name="beta"), {"says": "has alpha"}),
        "missing attribute": ("onnx/node-schema", sets(add, op_type="Concat"), {"says": "axis"}),
        "unnamed attribute": ("onnx/attribute", sets(alpha, name=""), AT_RELU),
        "untyped attribute": ("onnx/attribute", sets(alpha, type=None), AT_RELU),
        "two values": ("onnx/attribute", sets(alpha, i=3), AT_RELU),
        "attribute twice": ("onnx/attribute", appends(relu, "attribute", alpha), AT_RELU),
        "attribute type": ("onnx/attribute", sets(alpha, f=None, i=1, type=AttributeProto.INT)),
        "stray reference": ("onnx/attribute", sets(alpha, f=None, ref_attr_name="a"), AT_RELU),
        "mixed types": ("op/binary", sets(graph, input=[value_info("x", "int32", [2])]), AT_ADD),
    },
)

QUIRKS = {
    "unsorted": ("onnx/topological-order", unsort),
    "unnamed graph": ("onnx/names", sets(graph, name="")),
    "repeated metadata": (
        "onnx/names",
        lambda m: [m.metadata_props.add(key="k") for _ in range(2)],
    ),
    "initializer twice": (
        "onnx/initializer",
        appends(graph, "initializer", lambda m: m.graph.initializer[0]),
    ),
    "untyped output": ("onnx/value-info", sets(lambda m: m.graph.output[0], type=None)),
    "stale shape": ("op/declared-shape", declares("sum", "float32", [5])),
    "opset twice": (
        "onnx/opset-import",
        appends(itself, "opset_import", lambda _: helper.make_opsetid("ai.onnx", 16)),
    ),
    "imports in IR 2": ("onnx/opset-import", sets(itself, ir_version=2)),
    "IR 3 initializer that is no input": (None, sets(itself, ir_version=3)),
    "spelled default domain": (None, sets(opset, domain="ai.onnx")),
    "spelled operator domain": (None, sets(add, domain="ai.onnx")),
    "unused domain": (None, appends(itself, "opset_import", lambda _: helper.make_opsetid("x", 0))),
    "initializer as input": (None, appends(graph, "input", lambda _: value_info("w", "f", [2]))),
    "annotation of nothing": (None, declares("gone", "int8", [7])),
    "extent of -1": (None, sets(graph, input=[value_info("x", "float32", [-1])])),
    "private attribute": (
        None,
        appends(add, "attribute", lambda _: helper.make_attribute("__a", 1)),
    ),
}


@pytest.mark.parametrize("name", QUIRKS)
def test_what_onnx_runtime_runs_is_valid(name):
    warning, plant = QUIRKS[name]
    model = chain()
    plant(model)
    assert ort_run(model, [CHAIN_INPUT])[0].tolist() == CHAIN_OUTPUT
    assert run(model, [CHAIN_INPUT])[0].tolist() == CHAIN_OUTPUT
    assert [f["rule"] for f in findings(validate(model), "WARNING")] == [warning] * bool(warning)


def test_every_truncation_is_refused():
    content = chain().SerializeToString()
    reports = validate_all([content[:size] for size in range(8, len(content))])
    rules = {report["findings"][0]["rule"] for report in reports}
    assert rules == {"onnx/ir-version", "onnx/opset-import"}


def test_independent_faults_are_all_reported():
    model = chain()
    add(model).attribute.append(helper.make_attribute("axis", 1))
    alpha(model).ClearField("type")
    assert [f["location"]["operator"] for f in findings(validate(model))] == [0, 1]


def test_one_wrong_type_is_one_finding():
    g = Graph()
    x = g.input("int32", [2])
    g.output(g.node("Add", g.node("Sin", x), g.node("Cos", x)), "float32", [2])
    expect_finding(validate(g.model()), "op/unary", operator=0)


@pytest.mark.parametrize(
    "plant, says",
    [
        (sets(opset, version=31), "opset 31"),
        (sets(opset, version=5), "opset 5"),
        (sets(relu, op_type="Gelu", domain="com.microsoft"), "com.microsoft"),
        (sets(relu, op_type="SimplifiedLayerNormalization"), "ONNX Runtime's own"),
    ],
)
def test_valid_and_not_runnable(plant, says):
    model = chain()
    plant(model)
    report = validate(model)
    assert report["valid"]
    assert all(says in reason for reason in report["backends"][0]["reasons"])
    assert report["backends"][0]["runnable"] is False


def test_only_the_unchecked_operator_is_named_and_its_readers_are_still_checked():
    g = Graph()
    mystery = g.node("Mystery", g.input("float32", [2]), domain="vendor")
    g.output(g.node("Abs", mystery))
    report = validate(g.model(domains=["vendor"]))
    assert [reason.count("Mystery") for reason in report["backends"][0]["reasons"]] == [1]
    g.output(g.node("Sum", mystery, g.constant([1, 2], "f"), g.constant([1, 2, 3], "f")))
    expect_finding(validate(g.model(domains=["vendor"])), "op/broadcast", operator=2)


def test_a_sequence_is_valid_and_named():
    g = Graph()
    sequence = g.node("SequenceConstruct", g.input("float32", [2]))
    g.output(g.node("Neg", g.node("SequenceAt", sequence, g.constant(0))), "float32", [2])
    report = validate(g.model())
    assert report["valid"] and "a sequence" in report["backends"][0]["reasons"][0]


def test_a_tensor_too_large_to_run_is_valid():
    g = Graph()
    g.output(g.node("Identity", g.input("bool", [2**16, 2**16])))
    report = validate(g.model())
    assert report["valid"] and "at most 2147483647" in report["backends"][0]["reasons"][0]


@triggers("op/constant", says="2 values")
def test_constant_with_two_values():
    g = Graph()
    g.output(g.node("Constant", value_int=1, value_float=1.0))
    return g.model()


@pytest.mark.parametrize("flag", ["--max-operators", "--max-tensors"])
@covers("limit/graph-size")
def test_graph_size_limits(flag):
    expect_finding(validate(chain(), flag, 1), "limit/graph-size", says=flag)


def test_hostile_names_stay_text():
    model = chain()
    relu(model).name = relu(model).input[0] = 'a"\x1b[31m\n'
    message = findings(validate(model))[0]["message"]
    assert message.isprintable()
