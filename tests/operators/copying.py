"""Builds models of the operators that copy elements, which take one form for every type."""

from dataclasses import dataclass

import numpy as np
import pytest

from tests.support import assay_cli
from tests.support.oracle import assert_matches_litert, random_array
from tests.support.tflite_builder import Model

BASIC = ["float32", "int8", "uint8", "int32", "int64"]
COMMON = [*BASIC, "int16", "bool", "float16"]
WORDS = [*COMMON, "uint16", "uint32", "uint64", "float64", "complex64"]
QUANT = {"int8": (0.5, -3), "uint8": (0.25, 7), "int16": (0.125, 0), "int4": (0.5, 0)}


class X:
    """An input of random elements. An extent of -n is open in the file, and n in the request."""

    def __init__(self, *shape, dtype=None, quant=None):
        self.shape, self.dtype, self.quant = shape, dtype, quant


@dataclass
class Fed:
    """An input with these values, so that nothing is known of them at upload."""

    values: object
    dtype: str = "int32"


@dataclass
class Id:
    """A tensor that the graph already has."""

    index: int


class Builder:
    """A model together with the inputs to run it on."""

    def __init__(self):
        self.model = Model()
        self.graph = self.model.main
        self.inputs = []
        self.rng = np.random.default_rng(0)

    def operand(self, operand, dtype):
        if isinstance(operand, Id):
            return operand.index
        if isinstance(operand, Fed):
            self.inputs.append(np.array(operand.values, operand.dtype))
            return self.graph.input(operand.dtype, self.inputs[-1].shape)
        if not isinstance(operand, X):
            return self.graph.constant(operand)
        dtype = operand.dtype or dtype
        quant = operand.quant or QUANT.get(dtype)
        extents = [abs(extent) for extent in operand.shape]
        # No .npy file holds these types, so they come as constants.
        if dtype == "int4":
            return self.graph.constant(self.rng.integers(-8, 8, extents), dtype, quant)
        if dtype == "string":
            return self.graph.constant(self.rng.integers(0, 10**6, extents).astype(str))
        self.inputs.append(random_array(self.rng, dtype, extents))
        return self.graph.input(dtype, [max(extent, -1) for extent in operand.shape], quant)

    def op(self, name, operands, table=None, dtype="float32", results=(None,)):
        """`dtype` is that of each X, and of each result whose entry is None."""
        inputs = [self.operand(operand, dtype) for operand in operands]
        outputs = [
            self.graph.tensor(result or dtype, quant=None if result else QUANT.get(dtype))
            for result in results
        ]
        self.graph.op(name, inputs, outputs, table)
        return [Id(output) for output in outputs]

    def emit(self, name, operands, table=None, dtype="float32", results=(None,)):
        """Like `op`, and makes the results outputs."""
        for output in self.op(name, operands, table, dtype, results):
            if dtype == "int4":
                self.emit("DEQUANTIZE", [output])
            else:
                self.graph.outputs.append(output.index)
        return self

    def assert_matches_litert(self):
        assert_matches_litert(self.model, self.inputs, tolerance=0)

    def run(self):
        return assay_cli.run(self.model, self.inputs)

    def inferred_shapes(self):
        report = assay_cli.validate(self.model)
        assert report["valid"], report["findings"]
        return [[int(extent) for extent in port.get("shape", [])] for port in report["outputs"]]


def one_op(*args, **kwargs):
    return Builder().emit(*args, **kwargs).model


def assert_op_matches_litert(name, operands, table=None, types=("float32",), results=(None,)):
    """One model holds the operator once for each type, since each run starts a process."""
    builder = Builder()
    for dtype in types:
        builder.emit(name, operands, table, dtype, results)
    builder.assert_matches_litert()


def assert_run_refused(says, *args, **kwargs):
    """The model is valid, and the fault is in the request's data."""
    builder = Builder().emit(*args, **kwargs)
    assert assay_cli.validate(builder.model)["valid"]
    with pytest.raises(assay_cli.RunError, match=says):
        builder.run()
