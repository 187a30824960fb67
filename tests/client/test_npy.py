"""Arrays on their way through `assay run`, with NumPy as the oracle."""

import io

import numpy as np
import pytest

from tests.client.models import passthrough
from tests.support import assay_cli
from tests.support.tflite_builder import Model

TYPES = ["bool", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"]
TYPES += ["float16", "float32", "float64", "complex64", "complex128"]


def npy(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version)
    return file.getvalue()


def with_header(text, data=b""):
    return b"\x93NUMPY\x01\x00" + len(text).to_bytes(2, "little") + text.encode() + data


def sample(dtype, shape=(2, 3, 1, 4)):
    values = np.random.default_rng(0).uniform(0, 100, (2, *shape))
    if np.dtype(dtype).kind == "c":
        return np.asarray(values[0] + 1j * values[1], dtype)
    return np.asarray(values[0] > 50 if dtype == "bool" else values[0]).astype(dtype)


@pytest.fixture
def run_file(save, tmp_path):
    def run(model, contents):
        (tmp_path / "in.npy").write_bytes(contents)
        words = ["--input", tmp_path / "in.npy", "--output-dir", tmp_path]
        return assay_cli.assay("run", save(model), *words)

    return run


@pytest.fixture
def echo(run_file, tmp_path):
    """What comes out of a model that hands its input on."""

    def run(dtype, shape, contents):
        result = run_file(passthrough(dtype, shape), contents)
        assert result.returncode == 0, result.stderr
        return np.load(tmp_path / "output_0.npy")

    return run


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize(("byte_order", "memory_order"), ["<C", ">F"])
def test_any_order_gives_the_plain_array(echo, dtype, byte_order, memory_order):
    array = sample(dtype)
    stored = array.astype(array.dtype.newbyteorder(byte_order), order=memory_order)
    np.testing.assert_array_equal(echo(dtype, array.shape, npy(stored)), array, strict=True)


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
@pytest.mark.parametrize("shape", [(), (5,), (2, 0, 3)])
def test_versions_scalars_and_empty_arrays(echo, version, shape):
    array = sample("float32", shape)
    np.testing.assert_array_equal(echo("float32", shape, npy(array, version)), array, strict=True)


def test_header_of_another_writer(echo):
    header = '{"shape": (2L, 1L), "fortran_order": False, "descr": "<i2"}\n'
    assert echo("int16", (2, 1), with_header(header, b"\1\0\2\0")).tolist() == [[1], [2]]


@pytest.mark.parametrize("stored_as", ["S12", "<U4", ">U4"])
def test_strings_come_out_as_utf8_bytes(echo, stored_as):
    texts = np.array([["a", "", "a\0b"], ["é", "€😀", "four"]])
    encoded = np.char.encode(texts, "utf-8")
    stored = (encoded if stored_as[0] == "S" else texts).astype(stored_as, order="F")
    np.testing.assert_array_equal(echo("string", texts.shape, npy(stored)), encoded, strict=True)


def test_bfloat16_comes_out_as_float32(echo):
    values = np.array([1.5, -2.0], np.float32)
    upper_halves = values.view(np.uint16)[1::2].copy().view("V2")
    np.testing.assert_array_equal(echo("bfloat16", [2], npy(upper_halves)), values, strict=True)


def test_int4_comes_out_as_int8():
    model = Model()
    model.main.outputs.append(model.main.constant([-8, 7, 3], "int4"))
    (output,) = assay_cli.run(model, [])
    np.testing.assert_array_equal(output, np.int8([-8, 7, 3]), strict=True)


def npz():
    file = io.BytesIO()
    np.savez(file, x=np.zeros(2))
    return file.getvalue()


def of_shape(shape):
    return with_header(f"{{'descr': '<f4', 'fortran_order': True, 'shape': {shape}}}")


PLAIN = npy(np.zeros(2, np.float32))
BAD_FILES = {
    "empty": (b"", "it is empty"),
    "foreign": (b"1.0,2.0\n", "not a .npy file"),
    "npz": (npz(), ".npz"),
    "pickle": (npy(np.array([{}, []], object)), "pickled"),
    "structured": (npy(np.zeros(2, [("a", "f4")])), "structured"),
    "dates": (npy(np.zeros(2, "datetime64[s]")), '"<M8[s]"'),
    "cut in the magic": (PLAIN[:4], "truncated inside its header"),
    "cut in the header": (PLAIN[:30], "truncated inside its header"),
    "cut in the data": (PLAIN[:-1], "truncated: it has 7 bytes of data, but float32 [2] takes 8"),
    "surplus": (PLAIN + b"x", "too long"),
    "future version": (PLAIN[:6] + b"\x04" + PLAIN[7:], "version 4"),
    "no shape": (with_header("{'descr': '<f4', 'fortran_order': False}"), "malformed"),
    "negative extent": (of_shape((-1,)), "malformed"),
    "overflowing shape": (of_shape((2**62, 2**62)), "truncated"),
    "surrogate": (npy(np.array(["\ud800"])), "U+D800"),
}


@pytest.mark.parametrize("case", BAD_FILES)
def test_bad_file_is_named_with_its_cause(run_file, case):
    contents, cause = BAD_FILES[case]
    result = run_file(passthrough("float32", [2]), contents)
    assert result.returncode == 2
    assert "in.npy" in result.stderr and cause in result.stderr
