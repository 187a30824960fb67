"""Cast, CastLike and BitCast."""

import numpy as np
import pytest
from onnx import TensorProto, helper

from tests.support import assay_cli
from tests.support.onnx_builder import Const, Graph, single_node, type_code
from tests.support.onnx_oracle import assert_matches_ort
from tests.support.rule_cases import triggers

FLOAT8 = ["FLOAT8E4M3FN", "FLOAT8E4M3FNUZ", "FLOAT8E5M2", "FLOAT8E5M2FNUZ"]
# Every float16, which takes in each minifloat and each tie between two.
HALVES = np.arange(2**16, dtype=np.uint16).view(np.float16).astype(np.float32)


def through(values, name, **attributes):
    """Casts to a type that NumPy lacks, and on to float32."""
    graph = Graph()
    source = graph.input(values.dtype, values.shape)
    narrow = graph.node("Cast", source, to=getattr(TensorProto, name), **attributes)
    graph.output(graph.node("Cast", narrow, to=TensorProto.FLOAT))
    return graph.model(), [values]


def numpy_type(name):
    return helper.tensor_dtype_to_np_dtype(getattr(TensorProto, name))


@pytest.mark.parametrize(
    ("values", "target"),
    [
        (np.float32([0, -0.0, 0.9, -2.6, 300, -300]), "int8"),
        (np.float32([0, -0.0, 0.1, np.nan, -np.inf]), "bool"),
        (np.float64([2.0**63, 2.0**64 - 2048, 1.9]), "uint64"),
        (np.uint64([2**64 - 1, 2**63]), "float32"),
        (np.uint64([2**64 - 1, 2**53 + 1]), "int64"),
        (np.int64([2**40 + 5, -1, 200]), "int8"),
        (np.int32([70000, -70000, 2049]), "float16"),
        (np.array([True, False]), "float64"),
        (np.float32([1, 2]), "float32"),
        (np.zeros((0, 3), np.int32), "float32"),
    ],
)
def test_numbers(values, target):
    assert_matches_ort(*single_node("Cast", values, to=type_code(target), opset=9), tolerance=0)


@pytest.mark.parametrize("name", FLOAT8)
def test_float8_saturates(name):
    assert_matches_ort(*through(HALVES, name), tolerance=0)


@pytest.mark.parametrize("name", [*FLOAT8, "FLOAT4E2M1", "BFLOAT16"])
def test_narrow_floats_round_as_ml_dtypes_does(name):
    values = HALVES[~np.isnan(HALVES)]
    (got,) = assay_cli.run(*through(values, name, saturate=0))
    np.testing.assert_array_equal(got, values.astype(numpy_type(name)).astype(np.float32))


@pytest.mark.parametrize(
    ("mode", "saturate", "wanted"),
    [
        ("up", 1, [2.0**-127, 1, 2, 2, 2.0**127, np.nan]),
        ("down", 1, [2.0**-127, 1, 1, 1, 2.0**127, np.nan]),
        ("nearest", 0, [np.nan, 1, 1, 2, np.nan, np.nan]),
    ],
)
def test_powers_of_two(mode, saturate, wanted):
    values = np.float32([0, 1, 1.25, 1.5, np.inf, np.nan])
    (got,) = assay_cli.run(*through(values, "FLOAT8E8M0", round_mode=mode, saturate=saturate))
    np.testing.assert_array_equal(got, np.float32(wanted))


@pytest.mark.parametrize("name", ["INT4", "UINT4", "INT2", "UINT2"])
def test_packed_integers_round_and_wrap(name):
    assert_matches_ort(*through(np.float32([0.5, 2.5, -1.5, -2.6, 7.6, 17, -9]), name))


@pytest.mark.parametrize(("name", "written"), [("FLOAT8E5M2", "float32"), ("UINT2", "uint8")])
def test_output_that_numpy_lacks_is_widened(name, written):
    values = np.float32([0, 1, 3])
    (got,) = assay_cli.run(*single_node("Cast", values, to=getattr(TensorProto, name)))
    np.testing.assert_array_equal(got, values.astype(written), strict=True)


@pytest.mark.parametrize("given", [np.float32, numpy_type("FLOAT8E4M3FN")])
def test_input_that_numpy_lacks_is_explained(given, tmp_path):
    model, _ = single_node("Cast", np.zeros(2, numpy_type("FLOAT8E4M3FN")), to=TensorProto.FLOAT)
    (tmp_path / "model.onnx").write_bytes(model.SerializeToString())
    np.save(tmp_path / "x.npy", np.zeros(2, given))
    result = assay_cli.assay(
        "run", tmp_path / "model.onnx", "--input", tmp_path / "x.npy", "--output-dir", tmp_path
    )
    assert result.returncode != 0
    assert "a wider input and a cast" in " ".join(result.stderr.split())


@pytest.mark.parametrize(
    ("values", "wanted"),
    [
        (np.float32([-0.0, 1e10, 0.1, -np.inf, np.nan]), "-0 1e+10 0.1 -INF NaN"),
        (np.uint64([2**64 - 1]), "18446744073709551615"),
        (np.array([True, False]), "1 0"),
    ],
)
def test_constant_to_strings(values, wanted):
    model, _ = single_node("Cast", Const(values), to=TensorProto.STRING)
    (got,) = assay_cli.run(model, [], backend="cpu")
    assert b" ".join(got).decode() == wanted


@pytest.mark.parametrize(
    ("texts", "target"),
    [
        (["3.14", " 1E8", "+INF", "-inf", "NaN"], "float32"),
        (["-9223372036854775807", "+3", "100.5"], "int64"),
        (["18446744073709551615"], "uint64"),
    ],
)
def test_from_strings(texts, target):
    assert_matches_ort(*single_node("Cast", np.array(texts), to=type_code(target)), tolerance=0)


def test_text_in_a_request_is_no_number():
    with pytest.raises(assay_cli.RunError, match='element 1 is "two"'):
        assay_cli.run(*single_node("Cast", np.array(["1", "two"]), to=TensorProto.INT32))


@pytest.mark.parametrize("like", [np.int32([]), np.float32([[7]])])
def test_cast_like(like):
    assert_matches_ort(*single_node("CastLike", np.float32([1.5, -2.5]), like))


def test_bitcast_of_packed_values():
    graph = Graph()
    packed = graph.node("Cast", graph.input(np.int8, [3]), to=TensorProto.INT4)
    graph.output(graph.node("BitCast", packed, to=TensorProto.UINT4))
    (got,) = assay_cli.run(graph.model(26), [np.int8([-1, 7, -8])])
    assert got.tolist() == [15, 7, 8]


@triggers("op/reshape")
@pytest.mark.parametrize("dtype", [np.int64, np.int32, np.float32, np.uint8])
def test_cast_carries_a_shape_to_its_reader(dtype):
    graph = Graph()
    shape = graph.node("Cast", graph.constant([2, 4], dtype), to=TensorProto.INT64)
    graph.output(graph.node("Reshape", graph.input(np.float32, [6]), shape))
    return graph.model()


@triggers("op/cast", says='"two"')
def test_constant_text_is_no_number():
    return single_node("Cast", Const(["1", "two"], object), to=TensorProto.FLOAT)[0]


@triggers("op/cast", says="one width")
def test_bitcast_changes_the_width():
    return single_node("BitCast", np.float32([1]), to=TensorProto.INT16, opset=26)[0]


@triggers("onnx/attribute", says="round_mode")
def test_unknown_round_mode():
    return through(np.float32([1]), "FLOAT8E8M0", round_mode="sideways")[0]
