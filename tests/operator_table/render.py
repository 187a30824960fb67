"""Writes docs/operators.md from what `assay validate` says of each operator's samples.

python -m tests.operator_table.render
"""

import re
import textwrap

from tests.operator_table.recipes import RECIPES, WEIGHTED
from tests.operator_table.sample import Sample
from tests.support import assay_cli
from tests.support.tflite_builder import BUILTINS

PAGE = assay_cli.ROOT / "docs/operators.md"
BACKENDS = ["reference", "cpu", "opencl"]
TYPES = {
    "float16": "f16", "bfloat16": "bf16", "float32": "f32", "float64": "f64",
    "float8_e4m3fn": "f8e4", "float8_e5m2": "f8e5",
    "int2": "i2", "int4": "i4", "int8": "i8", "int16": "i16", "int32": "i32", "int64": "i64",
    "uint4": "u4", "uint8": "u8", "uint16": "u16", "uint32": "u32", "uint64": "u64",
    "complex64": "c64", "complex128": "c128", "bool": "bool", "string": "string",
}  # fmt: skip
# An input type with another type of weights.
MIXED = [
    ("float32", "int2"), ("float32", "int4"), ("float32", "int8"), ("float32", "uint8"),
    ("int8", "int2"), ("int8", "int4"), ("int16", "int4"), ("int16", "int8"),
]  # fmt: skip

INTRODUCTION = """\
# Operators

The TFLite builtin operators, with the element types that each backend has its own kernel for. An
operator that a backend lacks falls back from `opencl` to `cpu` to `reference`, so a model runs
everywhere if the `reference` column has its types. Options and shapes can also cause a fallback:
`assay validate` names each one for a given model.

- **Version** is the newest operator version that Assay runs.
- The type is that of the data that the operator works on, not of its axes or indices. `f32×i8` is
  float32 data with int8 weights.
- An operator that needs no kernel at run time, such as `RESHAPE`, counts for every backend.
- `i8`, `u8` and `i16` were tried as quantized tensors. `f8e4` and `f8e5` are the 8-bit floats, and
  `c64` and `c128` the complex types.

This page is generated from the reports on one small model for each operator and type, with
PoCL as the OpenCL device: `python -m tests.operator_table.render`.
"""


def builtins():
    """The newest version of each builtin, in the order of their codes. 0 if it is not run."""
    source = BUILTINS.read_text()
    return {name: int(version) for name, version in re.findall(r'\{"(\w+)", (\d+)\}', source)}


def forms_of(name):
    """The arguments of each Sample, by label."""
    forms = {label: (name, RECIPES[name], dtype) for dtype, label in TYPES.items()}
    if name in WEIGHTED:
        forms |= {
            f"{TYPES[data]}×{TYPES[weights]}": (name, RECIPES[name], data, weights)
            for data, weights in MIXED
        }
    return forms


def backends_with_kernel(name, report):
    return [
        verdict["name"]
        for verdict in report.get("backends", [])
        if report["valid"]
        and verdict["runnable"]
        and all(fallback["operatorType"] != name for fallback in verdict.get("fallbacks", []))
    ]


def survey():
    """For each operator and backend, the labels of the forms that it runs."""
    cells = [(name, *form) for name in RECIPES for form in forms_of(name).items()]
    reports = assay_cli.validate_all(
        [Sample(*arguments).model for _, _, arguments in cells], opencl=True
    )
    support = {name: {backend: [] for backend in BACKENDS} for name in RECIPES}
    for (name, label, _), report in zip(cells, reports, strict=True):
        for backend in backends_with_kernel(name, report):
            support[name][backend].append(label)
    return support


def describe(labels):
    missing = [label for label in TYPES.values() if label not in labels]
    if len(missing) > len(TYPES) // 3 or not set(labels) <= set(TYPES.values()):
        return " ".join(labels) or "–"
    return f"all but {' '.join(missing)}" if missing else "all"


def lacking(support):
    """The builtins that LiteRT runs and Assay does not."""
    return [
        name
        for name, version in builtins().items()
        if version and not support.get(name, {}).get("reference")
    ]


def name_list(names):
    return textwrap.fill(", ".join(f"`{name}`" for name in sorted(names)) or "none", 100) + "."


def render(support):
    versions = builtins()
    rows = [["Operator", "Version", *BACKENDS], ["---"] * (2 + len(BACKENDS))]
    for name in sorted(set(support) - set(lacking(support))):
        cells = [describe(support[name][backend]) for backend in BACKENDS]
        rows.append([f"`{name}`", str(versions[name]), *cells])
    table = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    unregistered = [name for name, version in versions.items() if not version]
    return f"""{INTRODUCTION}
{table}

## Builtins that do not run

A model with one of these is valid but not runnable, and its report names the operator.

Run by LiteRT's standard resolver, but not by Assay: {name_list(lacking(support))}

Run by neither:

{name_list(set(unregistered) - {"CUSTOM", "PLACEHOLDER_FOR_GREATER_OP_CODES"})}
"""


if __name__ == "__main__":
    PAGE.write_text(render(survey()))
