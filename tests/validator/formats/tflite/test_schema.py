"""Holds tflite.fbs against the reader that LiteRT generates from the real schema.

Both sides are readers that flatc generated, so one probe describes either. Tables are paired by
walking from the root, and fields by their position.
"""

import re
import runpy
import subprocess
from dataclasses import dataclass, field

import pytest
from ai_edge_litert import schema_py_generated

from tests.support.assay_cli import ROOT

LITERT = vars(schema_py_generated)
# Each union: the table and field that hold it, then its name here and in LiteRT.
UNIONS = {
    ("Operator", "Options"): ("Options", "BuiltinOptions"),
    ("Operator", "MoreOptions"): ("MoreOptions", "BuiltinOptions2"),
    ("Quantization", "Details"): ("ScaleDetails", "QuantizationDetails"),
    ("SparseLevel", "Segments"): ("IndexList", "SparseIndexVector"),
    ("SparseLevel", "Indices"): ("IndexList", "SparseIndexVector"),
}
# What LiteRT calls a field or a union's member, where that is unlike Assay's name. Without names,
# two neighbours of one width could change places unnoticed.
RENAMED = {
    "Axes": "SqueezeDims",
    "Axis": "QuantizedDimension",
    "BatchAxis": "BatchDim",
    "BlockAxes": "BlockMap",
    "BlockScales": "BlockwiseQuantization",
    "CollapsedAxes": "CollapsedSliceDims",
    "ConditionSubgraph": "CondSubgraphIndex",
    "Count": "NumSplits Num",
    "CustomScales": "CustomQuantization",
    "DiagonalRecurrence": "DiagonalRecurrentTensors",
    "EndIsOffset": "Offset",
    "ExternalFiles": "ExternalBufferGroups",
    "File": "Group",
    "GeneralReduceWindow": "StablehloReduceWindowOptions",
    "IndexMap": "ScatterDimsToOperandDims",
    "IndexType": "IdxOutType",
    "IndexVectorAxis": "IndexVectorDim",
    "InsertedAxes": "InsertedWindowDims",
    "Int32List": "Int32Vector",
    "InteriorPad": "StablehloPadOptions",
    "KeepRank": "KeepNumDims",
    "Levels": "DimMetadata",
    "Lrn": "LocalResponseNormalizationOptions",
    "MoreOptions": "BuiltinOptions2",
    "MoreOptionsType": "BuiltinOptions2Type",
    "MultiAxisScales": "MultiAxisQuantization",
    "NarrowCode": "DeprecatedBuiltinCode",
    "OffsetAxes": "OffsetDims",
    "PowerOfTwoInt16": "PotScaleInt16",
    "ProjectionClip": "ProjClip",
    "QuantizationSpec": "QuantSpec",
    "RandomBits": "StablehloRngBitGeneratorOptions",
    "Scales": "Scale",
    "SequenceAxis": "SeqDim",
    "Signatures": "SignatureDefs",
    "SparseEmbedding": "EmbeddingLookupSparseOptions",
    "Subgraphs": "BranchSubgraphIndices",
    "TransposeA": "AdjX",
    "TransposeB": "AdjY",
    "Uint16List": "Uint16Vector",
    "Uint8List": "Uint8Vector",
    "WindowAxes": "UpdateWindowDims",
    "WindowGather": "StablehloGatherOptions",
    "WindowH": "FilterHeight",
    "WindowScatter": "StablehloScatterOptions",
    "WindowW": "FilterWidth",
    "ZeroPoints": "ZeroPoint",
}


@dataclass
class Wire:
    """Stands in for a reader's table, and notes how an accessor reads from it."""

    present: bool
    position: int = 0
    reads: list = field(default_factory=list)
    Pos, Bytes = 0, b""

    def Offset(self, offset):
        self.position = (offset - 4) // 2
        return 4 if self.present else 0

    def Get(self, flags, _):
        return self.note(flags.name)

    def String(self, _):
        return self.note("string")

    def Vector(self, _):
        return self.note("vector")

    def Indirect(self, _):
        return self.note("table")

    def Union(self, *_):
        return self.note("union")

    def note(self, read):
        self.reads.append(read)
        return 0


@dataclass
class Field:
    name: str
    reads: list
    default: object
    # The name of the table that it refers to, if it does.
    target: str


def fields_of(reader, table):
    """By position."""

    def probe(name, present):
        instance = reader[table]()
        wire = instance._tab = Wire(present)
        accessor = getattr(instance, name)
        return wire, accessor(*[0] * (accessor.__code__.co_argcount - 1))

    fields = {}
    prefix = f"{table}Add"
    for name in (key.removeprefix(prefix) for key in reader if key.startswith(prefix)):
        wire, value = probe(name, present=True)
        default = probe(name, present=False)[1]
        fields[wire.position] = Field(name, wire.reads, default, type(value).__name__)
    return fields


def members_of(reader, union):
    """By tag."""
    return {tag: name for name, tag in vars(reader[union]).items() if isinstance(tag, int) and tag}


def same_name(ours, theirs):
    """LiteRT's name has the words of ours, as FusedActivationFunction has Activation."""
    words = re.findall("[A-Z][^A-Z]*", ours)
    return re.search(".*".join(words), theirs, re.I) or theirs in RENAMED.get(ours, "").split()


def compare(reader, aliases, ours, theirs, visited):
    """Yields each difference under one pair of tables."""
    visited.add(ours)
    their_fields = fields_of(LITERT, theirs)
    for position, mine in fields_of(reader, ours).items():
        other = their_fields.get(position)
        if not other or (mine.reads, mine.default) != (other.reads, other.default):
            yield f"{ours} has {mine} where {theirs} has {other}"
            continue
        if not same_name(mine.name, other.name):
            yield f"{ours}.{mine.name} is in the place of {theirs}.{other.name}"
        if "table" in mine.reads:
            yield from compare(reader, aliases, mine.target, other.target, visited)
        if "union" in mine.reads:
            our_union, their_union = UNIONS[ours, mine.name]
            their_members = members_of(LITERT, their_union)
            for tag, member in members_of(reader, our_union).items():
                if not same_name(member, their_members[tag]):
                    yield f"{our_union}.{member} has the tag of {their_members[tag]}"
                table = aliases.get(member, member)
                yield from compare(reader, aliases, table, their_members[tag], visited)


def differences(schema, folder):
    (folder / "tflite.fbs").write_text(schema)
    subprocess.run(["flatc", "--python", "--gen-onefile", "tflite.fbs"], cwd=folder, check=True)
    reader = runpy.run_path(str(folder / "tflite_generated.py"))
    # A union's member such as `Add: AddOrSub = 11` shares a table, which the reader does not tell.
    unions = "".join(re.findall(r"^union \w+ \{(.*?)\}", schema, re.M | re.S))
    aliases = dict(re.findall(r"(\w+): (\w+)", unions))
    visited = set()
    found = list(compare(reader, aliases, "Model", "Model", visited))
    tables = set(re.findall(r"^table (\w+)", schema, re.M))
    return found + [f"nothing refers to {table}" for table in tables - visited]


@pytest.fixture(scope="module")
def schema():
    return (ROOT / "validator/formats/tflite/tflite.fbs").read_text()


def test_schema_agrees_with_litert(schema, tmp_path):
    assert differences(schema, tmp_path) == []


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("stride_w: int;\n  stride_h: int;", "stride_h: int;\n  stride_w: int;"),
        ("beta: float;", "beta: int;"),
        ("zero_points: [long];", "zero_points: [int];"),
        ("dilation_w: int = 1;", "dilation_w: int;"),
        ("  unused_0: int (deprecated);\n", ""),
        ("ArgMax: ResultType = 40", "ArgMax: ResultType = 41"),
    ],
)
def test_a_slip_in_the_schema_is_noticed(schema, tmp_path, right, wrong):
    assert right in schema
    assert differences(schema.replace(right, wrong, 1), tmp_path)
