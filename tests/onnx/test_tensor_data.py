import json

import ml_dtypes
import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper

from tests.onnx.models import sets, with_constant
from tests.support.assay_cli import assay, run, validate
from tests.support.onnx_builder import Graph, type_code
from tests.support.rule_cases import covers, expect_finding, fault_table

PLAIN_TYPES = ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8", "c8", "c16"]


@pytest.mark.parametrize("raw", [False, True])
@pytest.mark.parametrize("dtype", PLAIN_TYPES)
def test_each_field_holds_its_type(dtype, raw):
    array = np.array([[0, 1, -3], [100, -128, 7]]).astype(dtype)
    values = array.tobytes() if raw else array.ravel()
    tensor = helper.make_tensor("c", type_code(dtype), array.shape, values, raw)
    [got] = run(with_constant(tensor), [])
    assert got.dtype == array.dtype and got.tolist() == array.tolist()


@pytest.mark.parametrize("raw", [False, True])
@pytest.mark.parametrize("name", ["int4", "uint4", "int2", "uint2", "bfloat16", "float8_e4m3fn"])
def test_packed_and_narrow_types(name, raw):
    array = np.array([1, 0, 1, 1, 0] if name[0] == "u" else [1, -2, 0, -1, 1])
    narrow = array.astype(getattr(ml_dtypes, name))
    g = Graph()
    g.output(g.node("Cast", "c", to=TensorProto.FLOAT))
    typed = helper.make_tensor("c", type_code(narrow.dtype), [5], narrow)
    g.initializers.append(numpy_helper.from_array(narrow, "c") if raw else typed)
    assert run(g.model(), [])[0].tolist() == array.tolist()


def test_strings_and_empty_tensors():
    texts = helper.make_tensor("c", TensorProto.STRING, [3], [b"a", b"", "é".encode()])
    assert run(with_constant(texts), [])[0].tolist() == [b"a", b"", "é".encode()]
    assert run(with_constant(helper.make_tensor("c", 7, [2, 0], [])), [])[0].shape == (2, 0)


def test_floats_written_one_by_one():
    model = with_constant(helper.make_tensor("c", TensorProto.FLOAT, [2], [1.5, -2]))
    values = np.array([1.5, -2], "<f4").tobytes()
    content = model.SerializeToString()
    unpacked = content.replace(b"\x22\x08" + values, b"\x25" + values[:4] + b"\x25" + values[4:])
    assert unpacked != content and run(unpacked, [])[0].tolist() == [1.5, -2]


def constant(model):
    return model.graph.initializer[0]


test_fault = fault_table(
    lambda: with_constant(numpy_helper.from_array(np.zeros(3, np.float32), "c")),
    {
        "short": ("onnx/tensor-data", sets(constant, raw_data=bytes(11)), {"tensorName": "c"}),
        "long": ("onnx/tensor-data", sets(constant, raw_data=bytes(16))),
        "no data": ("onnx/tensor-data", sets(constant, raw_data=None)),
        "two fields": ("onnx/tensor-data", sets(constant, float_data=[0, 0, 0])),
        "short field": ("onnx/tensor-data", sets(constant, raw_data=None, float_data=[0, 0])),
        "wrong field": ("onnx/tensor-data", sets(constant, raw_data=None, int32_data=[0, 0, 0])),
        "raw strings": ("onnx/tensor-data", sets(constant, data_type=TensorProto.STRING)),
        "short int4": (
            "onnx/tensor-data",
            sets(constant, data_type=TensorProto.INT4, raw_data=None, int32_data=[0]),
        ),
        "enormous": ("onnx/tensor-data", sets(constant, dims=[2**50], raw_data=None)),
        "no type": ("tensor/type", sets(constant, data_type=0)),
        "negative extent": ("tensor/dimensions", sets(constant, dims=[-3])),
        "overflow": ("tensor/size-overflow", sets(constant, dims=[2**32, 2**32])),
    },
)


def sparse(indices, values=(5, 6, 7), dims=(2, 2, 3)):
    values = numpy_helper.from_array(np.array(values, np.float32), "c")
    indices = numpy_helper.from_array(np.array(indices, np.int64))
    return with_constant(helper.make_sparse_tensor(values, indices, dims))


@pytest.mark.parametrize("indices", [[1, 2, 10], [[0, 0, 1], [0, 0, 2], [1, 1, 1]]])
def test_sparse_constant(indices):
    want = np.zeros(12, np.float32)
    want[[1, 2, 10]] = 5, 6, 7
    np.testing.assert_array_equal(run(sparse(indices), [])[0], want.reshape(2, 2, 3))


def test_sparse_constant_of_zeros():
    assert run(sparse([], [], [2, 2]), [])[0].tolist() == [[0, 0], [0, 0]]


@pytest.mark.parametrize(
    "arguments",
    [
        ([1, 2, 12],),
        ([-1, 2, 3],),
        ([2, 1, 3],),
        ([1, 1, 3],),
        ([1, 2],),
        ([[0, 0, 1], [0, 0, 3], [1, 1, 1]],),
        ([1, 2, 3], [[5, 6, 7]]),
        ([], [], [2, 0]),
    ],
)
@covers("onnx/sparse-tensor")
def test_sparse_fault(arguments):
    expect_finding(validate(sparse(*arguments)), "onnx/sparse-tensor")


def external(folder, **entries):
    """The folder has the model and 20 bytes of weights, and its parent as many."""
    tensor = TensorProto(name="c", data_type=TensorProto.FLOAT, dims=[3])
    tensor.data_location = TensorProto.EXTERNAL
    for key, value in {"location": "w.bin", **entries}.items():
        tensor.external_data.add(key=key, value=str(value))
    folder /= "model"
    folder.mkdir()
    for place in (folder, folder.parent):
        np.arange(5, dtype="<f4").tofile(place / "w.bin")
    (folder / "model.onnx").write_bytes(with_constant(tensor).SerializeToString())
    return folder / "model.onnx"


@pytest.mark.parametrize(
    "entries, want",
    [
        ({}, [0, 1, 2]),
        ({"offset": 8, "length": 12}, [2, 3, 4]),
        ({"location": "./w.bin"}, [0, 1, 2]),
    ],
)
def test_external_data(tmp_path, entries, want):
    result = assay("run", external(tmp_path, **entries), "--output-dir", tmp_path)
    assert result.returncode == 0, result.stderr
    assert np.load(tmp_path / "output_0.npy").tolist() == want


@pytest.mark.parametrize(
    "entries, says",
    [
        ({"location": "gone.bin"}, "gone.bin"),
        ({"location": ""}, "no location"),
        ({"location": "../w.bin"}, "must be relative"),
        ({"location": "{folder}/w.bin"}, "must be relative"),
        ({"offset": 12}, "only 20 bytes"),
        ({"offset": 2**63 - 1}, "only 20 bytes"),
        ({"offset": -4}, "count of bytes"),
        ({"length": "many"}, "count of bytes"),
        ({"length": 8}, "take 12"),
    ],
)
@covers("onnx/external-data")
def test_external_data_fault(tmp_path, entries, says):
    entries = {key: str(value).format(folder=tmp_path) for key, value in entries.items()}
    result = assay("validate", external(tmp_path, **entries), "--format", "json")
    expect_finding(json.loads(result.stdout), "onnx/external-data", says=says)
