"""Holds Assay's table of operators against the `onnx` package, through what Assay reports."""

import re

import onnx
import pytest
from onnx import AttributeProto, TensorProto, helper

from tests.support.assay_cli import findings, validate

TYPES = {
    f"tensor({name.lower()})": code for name, code in TensorProto.DataType.items() if code != 0
}
OPSETS = [("", opset) for opset in range(7, onnx.defs.onnx_opset_version() + 1)]
OPSETS += [("ai.onnx.ml", opset) for opset in range(1, onnx.defs.onnx_ml_opset_version() + 1)]


def new_in(domain, opset):
    """The schemas that an opset brings, or all that opset 7 has."""
    names = {s.name for s in onnx.defs.get_all_schemas_with_history() if s.domain == domain}
    schemas = [
        onnx.defs.get_schema(name, opset, domain)
        for name in sorted(names)
        if onnx.defs.has(name, opset, domain)
    ]
    return [s for s in schemas if s.since_version == opset or (domain, opset) == ("", 7)]


class Probes:
    """One model with many operators, each of which should or should not get a message."""

    def __init__(self, domain, opset):
        self.domain, self.opset = domain, opset
        self.nodes, self.inputs, self.expected = [], [], []

    def add(self, schema, pattern, expected, types=None, inputs=None, outputs=None, attribute=None):
        """Inputs come from an unchecked operator, and have no type unless `types` gives one."""
        index = len(self.nodes)
        count = schema.min_input if inputs is None else inputs
        names = [f"i{index}_{i}" for i in range(count)]
        for position, code in (types or {}).items():
            self.inputs.append(helper.make_tensor_value_info(names[position], code, None))
        results = [
            f"o{index}_{i}" for i in range(schema.min_output if outputs is None else outputs)
        ]
        node = helper.make_node(schema.name, names, results, domain=self.domain)
        node.attribute.extend([attribute] if attribute else [])
        self.nodes.append(node)
        self.expected.append((pattern, expected))

    def check(self):
        typed = {info.name for info in self.inputs}
        untyped = [name for node in self.nodes for name in node.input if name not in typed]
        source = helper.make_node("Source", [], untyped or ["nothing"], domain="test")
        outputs = [helper.make_empty_tensor_value_info(source.output[0])]
        graph = helper.make_graph([source, *self.nodes], "probes", self.inputs, outputs)
        imports = [helper.make_opsetid(self.domain, self.opset), helper.make_opsetid("test", 1)]
        model = helper.make_model(graph, opset_imports=imports, ir_version=10)
        report = validate(model, "--max-findings", 100_000)
        messages = {f["location"]["operator"] - 1: f["message"] for f in findings(report)}
        wrong = [
            (node.op_type, pattern, messages.get(index))
            for index, (node, (pattern, expected)) in enumerate(
                zip(self.nodes, self.expected, strict=True)
            )
            if bool(re.search(pattern, messages.get(index, ""))) != expected
        ]
        assert not wrong


def probe_types(probes, schema):
    constraints = {c.type_param_str: c.allowed_type_strs for c in schema.type_constraints}
    for position, operand in enumerate(schema.inputs):
        allowed = constraints.get(operand.type_str, [operand.type_str])
        count = max(position + 1, schema.min_input)
        for name, code in TYPES.items():
            pattern = f"in this opset input {operand.name} must be"
            probes.add(schema, pattern, name not in allowed, {position: code}, count)


def probe_arity(probes, schema):
    for role, least, most in [
        ("input", schema.min_input, schema.max_input),
        ("output", schema.min_output, schema.max_output),
    ]:
        for count in {max(least - 1, 0), least, min(most, 20), min(most, 20) + 1}:
            # Loop's first two inputs are optional, and are counted even so.
            if (schema.name, role, count) == ("Loop", "input", 1) or not schema.min_input + count:
                continue
            pattern = rf"has \d+ {role}s? but takes"
            probes.add(schema, pattern, not least <= count <= most, **{f"{role}s": count})


def probe_attributes(probes, schema):
    probes.add(schema, "has no attribute", True, attribute=helper.make_attribute("other", 1))
    required = sorted(name for name, slot in schema.attributes.items() if slot.required)
    probes.add(schema, f'lacks attribute "{"".join(required[:1])}', bool(required))
    for name, slot in schema.attributes.items():
        kind = AttributeProto.AttributeType.Name(int(slot.type)).lower()
        misfit = AttributeProto(name=name, type=AttributeProto.GRAPHS)
        probes.add(schema, f"must have type {kind}$", True, attribute=misfit)


@pytest.mark.parametrize("domain, opset", OPSETS)
def test_signatures_are_those_of_the_onnx_package(domain, opset):
    probes = Probes(domain, opset)
    for schema in new_in(domain, opset):
        # ONNX Runtime runs GroupNormalization 18, which the standard has since withdrawn.
        removed = schema.deprecated and schema.name != "GroupNormalization"
        probes.add(schema, "was removed", removed)
        if not removed:
            for probe in (probe_types, probe_arity, probe_attributes):
                probe(probes, schema)
    probes.check()
