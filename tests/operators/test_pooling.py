"""The pools in two and three dimensions."""

import numpy as np
import pytest
from flatbuffers import flexbuffers

from tests.operators.layers import RELU6, SAME, VALID, random_input, single_operator
from tests.support import assay_cli
from tests.support.oracle import assert_close, assert_matches_litert
from tests.support.rule_cases import triggers
from tests.support.tflite_builder import options

IMAGE = (2, 7, 8, 3)
VOLUME = (2, 4, 5, 6, 3)


def pool(name="MAX_POOL_2D", dtype="float32", shape=IMAGE, output=None, **fields):
    defaults = {"strideH": 2, "strideW": 3, "filterHeight": 3, "filterWidth": 4}
    table = options("Pool2D", **{**defaults, **fields})
    return single_operator(name, table, dtype, shape, output=output)


def pool3d(name="MaxPool3D", dtype="float32", shape=VOLUME, **changes):
    fields = {"data_format": "NDHWC", "padding": "VALID"}
    fields |= {"ksize": [1, 2, 3, 2, 1], "strides": [1, 1, 2, 3, 1], **changes}
    builder = flexbuffers.Builder()
    with builder.Map():
        for key, value in fields.items():
            builder.Key(key)
            (builder.String if isinstance(value, str) else builder.TypedVectorFromElements)(value)
    return single_operator(name, None, dtype, shape, custom=bytes(builder.Finish()))


@pytest.mark.parametrize(
    ("name", "dtype"),
    [
        (name, dtype)
        for name in ("AVERAGE_POOL_2D", "MAX_POOL_2D")
        for dtype in ("float32", "int8", "uint8", "int16")
    ]
    + [("L2_POOL_2D", "float32")],
)
@pytest.mark.parametrize(
    "fields", [{"padding": SAME}, {"padding": VALID, "fusedActivationFunction": RELU6}], ids=str
)
def test_pool(name, dtype, fields):
    assert_matches_litert(pool(name, dtype, **fields), random_input(dtype, IMAGE))


def test_open_extents():
    assert_matches_litert(pool(shape=(-1, -1, -1, 3)), random_input("float32", IMAGE))


def test_vast_window_averages_the_whole_image():
    """LiteRT's padding overflows here."""
    model = pool("AVERAGE_POOL_2D", filterHeight=2**31 - 1, filterWidth=2**31 - 1)
    [image] = random_input("float32", IMAGE)
    want = np.broadcast_to(image.mean((1, 2), keepdims=True), (2, 4, 3, 3))
    assert_close(assay_cli.run(model, [image])[0], want)


@pytest.mark.parametrize(
    ("name", "reduce"), [("AveragePool3D", np.nanmean), ("MaxPool3D", np.nanmax)]
)
@pytest.mark.parametrize(
    ("dtype", "padding"), [("float32", "SAME"), ("int8", "VALID"), ("int16", "SAME")]
)
def test_pool3d(name, reduce, dtype, padding):
    """LiteRT's standard resolver lacks these two, so NumPy is the oracle."""
    [volume] = random_input(dtype, VOLUME)
    padded = volume.astype(np.float64)
    if padding == "SAME":
        padded = np.pad(padded, [(0, 0), (0, 1), (1, 1), (0, 0), (0, 0)], constant_values=np.nan)
    windows = np.lib.stride_tricks.sliding_window_view(padded, (2, 3, 2), (1, 2, 3))
    want = reduce(windows[:, :, ::2, ::3], axis=(5, 6, 7))
    if dtype != "float32":
        want = np.trunc(want + np.copysign(0.5, want))
    [got] = assay_cli.run(pool3d(name, dtype, padding=padding), [volume])
    assert_close(got, want.astype(dtype))


@triggers("op/window", operator=0)
@pytest.mark.parametrize(
    "fields", [{"strideW": 0}, {"filterHeight": 0}, {"padding": VALID, "filterWidth": 99}], ids=str
)
def test_window_faults(fields):
    return pool(**fields)


@triggers("op/pool2d", operator=0)
@pytest.mark.parametrize(
    "fields",
    [
        {"shape": (7, 8, 3)},
        {"dtype": "int32"},
        {"name": "L2_POOL_2D", "dtype": "int8"},
        {"output": ("int8", (0.05, 0))},
    ],
    ids=str,
)
def test_pool_faults(fields):
    return pool(**fields)


@triggers("op/same-quant", operator=0)
def test_pool_does_not_rescale():
    return pool(dtype="int8", output=("int8", (0.1, -7)))


@triggers("op/pool3d", operator=0)
@pytest.mark.parametrize(
    "fields",
    [
        {"shape": IMAGE},
        {"dtype": "uint8"},
        {"data_format": "NCDHW"},
        {"padding": "EXPLICIT"},
        {"ksize": [2, 3, 2]},
        {"strides": [1, 1, 1, 1, 2]},
    ],
    ids=str,
)
def test_pool3d_faults(fields):
    return pool3d(**fields)


@triggers("tflite/options", operator=0)
def test_pool3d_options_are_no_map():
    return single_operator("MaxPool3D", None, "float32", VOLUME, custom=b"\xff" * 9)
