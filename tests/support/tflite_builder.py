"""Writes TFLite files through LiteRT's own schema, so that tests share nothing with our reader.

The builder checks nothing, and its fields are LiteRT's objects: a test plants a fault by
changing them before it calls `build`.
"""

import re
from pathlib import Path

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

# An operator's default version. A lower one would draw a warning on its newer forms.
BUILTINS = Path(__file__).resolve().parents[2] / "validator/formats/tflite/builtins.cc"
NEWEST_VERSIONS = {
    name: int(version) for name, version in re.findall(r'"(\w+)", ([1-9]\d*)', BUILTINS.read_text())
}


def type_code(dtype):
    """Takes a NumPy type, or a name such as "int4" or "string"."""
    name = dtype if isinstance(dtype, str) else np.dtype(dtype).name
    return getattr(schema.TensorType, name.upper())


def options(kind, **fields):
    """`options("Conv2D", strideW=1)` is a Conv2DOptions table."""
    table = getattr(schema, f"{kind}OptionsT")()
    for name, value in fields.items():
        assert hasattr(table, name), f"{kind}Options has no field {name}"
        setattr(table, name, value)
    return table


def encode_strings(strings):
    items = [item.encode() if isinstance(item, str) else item for item in strings]
    offsets = 4 * (len(items) + 2) + np.cumsum([0] + [len(item) for item in items])
    return np.array([len(items), *offsets], "<i4").tobytes() + b"".join(items)


def pack_bits(values, bits):
    per_byte = 8 // bits
    flat = values.ravel().astype(np.uint8) & (2**bits - 1)
    groups = np.pad(flat, (0, -flat.size % per_byte)).reshape(-1, per_byte)
    return (groups << (bits * np.arange(per_byte))).sum(axis=1).astype(np.uint8).tobytes()


class Subgraph:
    """Tensors are plain indices. `quant` is (scale, zero point) or (scales, zero points, axis)."""

    def __init__(self, model, index):
        self.model = model
        self.index = index
        self.table = schema.SubGraphT()
        self.tensors = self.table.tensors = []
        self.operators = self.table.operators = []
        self.inputs = self.table.inputs = []
        self.outputs = self.table.outputs = []

    def tensor(self, dtype, shape=(), quant=None, name=None, variable=False):
        """An extent of -1 is open. A result's shape may be left out."""
        tensor = schema.TensorT()
        tensor.name = f"t{len(self.tensors)}" if name is None else name
        tensor.type = type_code(dtype)
        tensor.shape = [1 if extent == -1 else int(extent) for extent in shape]
        tensor.shapeSignature = list(shape) if -1 in tuple(shape) else None
        tensor.isVariable = variable
        if quant is not None:
            tensor.quantization = schema.QuantizationParametersT()
            scales = np.atleast_1d(quant[0])
            tensor.quantization.scale = scales.astype(np.float32).tolist()
            tensor.quantization.zeroPoint = np.broadcast_to(quant[1], scales.shape).tolist()
            tensor.quantization.quantizedDimension = quant[2] if len(quant) > 2 else 0
        self.tensors.append(tensor)
        return len(self.tensors) - 1

    def input(self, dtype, shape, quant=None, name=None):
        self.inputs.append(self.tensor(dtype, shape, quant, name))
        self.tensors[-1].hasRank = True
        return self.inputs[-1]

    def output(self, dtype, shape=(), quant=None, name=None):
        self.outputs.append(self.tensor(dtype, shape, quant, name))
        return self.outputs[-1]

    def constant(self, values, dtype=None, quant=None, name=None):
        """`dtype` defaults to that of an array, and to int32 or float32 for a list."""
        if dtype is None and not isinstance(values, np.ndarray | np.generic):
            dtype = {"i": "int32", "f": "float32"}.get(np.asarray(values).dtype.kind)
        values = np.asarray(values)
        dtype = dtype or ("string" if values.dtype.kind in "OSU" else values.dtype)
        name_of_type = dtype if isinstance(dtype, str) else np.dtype(dtype).name
        if name_of_type == "string":
            data = encode_strings(values.ravel().tolist())
        elif name_of_type in ("int2", "int4", "uint4"):
            data = pack_bits(values, int(name_of_type[-1]))
        else:
            data = values.astype(dtype).tobytes()
        index = self.tensor(dtype, values.shape, quant, name)
        self.tensors[index].buffer = self.model.buffer(data)
        return index

    def op(self, name, inputs, outputs, table=None, version=None, intermediates=None, custom=None):
        """`custom` holds a custom operator's options, and makes `name` its code."""
        operator = schema.OperatorT()
        operator.opcodeIndex = self.model.code(name, version, custom is not None)
        operator.inputs, operator.outputs = list(inputs), list(outputs)
        operator.intermediates = intermediates
        operator.customOptions = None if custom is None else np.frombuffer(custom, np.uint8)
        if table is not None:
            kind = type(table).__name__.removesuffix("T")
            if hasattr(schema.BuiltinOptions, kind):
                operator.builtinOptionsType = getattr(schema.BuiltinOptions, kind)
                operator.builtinOptions = table
            else:
                operator.builtinOptions2Type = getattr(schema.BuiltinOptions2, kind)
                operator.builtinOptions2 = table
        self.operators.append(operator)
        return operator


class Model:
    def __init__(self):
        self.table = schema.ModelT()
        self.table.version = 3
        self.table.buffers = [schema.BufferT()]
        self.table.operatorCodes = []
        self.table.subgraphs = []
        self.subgraphs = []
        self.main = self.subgraph()

    def subgraph(self):
        self.subgraphs.append(Subgraph(self, len(self.subgraphs)))
        self.table.subgraphs.append(self.subgraphs[-1].table)
        return self.subgraphs[-1]

    def buffer(self, data):
        self.table.buffers.append(schema.BufferT())
        self.table.buffers[-1].data = np.frombuffer(data, np.uint8)
        return len(self.table.buffers) - 1

    def code(self, name, version=None, custom=False):
        if version is None:
            version = 1 if custom else NEWEST_VERSIONS.get(name, 1)
        key = (getattr(schema.BuiltinOperator, "CUSTOM" if custom else name), version)
        custom_code = name if custom else None
        for index, code in enumerate(self.table.operatorCodes):
            if (code.builtinCode, code.version) == key and code.customCode == custom_code:
                return index
        code = schema.OperatorCodeT()
        code.builtinCode, code.version = key
        code.deprecatedBuiltinCode = min(code.builtinCode, 127)
        code.customCode = custom_code
        self.table.operatorCodes.append(code)
        return len(self.table.operatorCodes) - 1

    def signature(self, key, subgraph, inputs, outputs):
        """`inputs` and `outputs` map names to tensors."""

        def ports(tensors):
            result = [schema.TensorMapT() for _ in tensors]
            for port, item in zip(result, tensors.items(), strict=True):
                port.name, port.tensorIndex = item
            return result

        signature = schema.SignatureDefT()
        signature.signatureKey, signature.subgraphIndex = key, subgraph.index
        signature.inputs, signature.outputs = ports(inputs), ports(outputs)
        self.table.signatureDefs = [*(self.table.signatureDefs or []), signature]
        return signature

    def build(self):
        builder = flatbuffers.Builder()
        builder.Finish(self.table.Pack(builder), b"TFL3")
        return bytes(builder.Output())
