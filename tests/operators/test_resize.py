"""Bilinear and nearest-neighbour resizing."""

import numpy as np
import pytest

from tests.operators.layers import random_input, single_operator
from tests.support.oracle import assert_matches_litert
from tests.support.rule_cases import refuses_request, triggers
from tests.support.tflite_builder import options

IMAGE = (2, 5, 9, 3)
BILINEAR, NEAREST = "RESIZE_BILINEAR", "RESIZE_NEAREST_NEIGHBOR"
KINDS = {BILINEAR: "ResizeBilinear", NEAREST: "ResizeNearestNeighbor"}
MODES = [{}, {"alignCorners": True}, {"halfPixelCenters": True}]
BOTH = MODES[1] | MODES[2]


def resize(name=BILINEAR, dtype="float32", shape=IMAGE, size=(13, 4), output=None, **fields):
    table = options(KINDS[name], **fields)
    return single_operator(name, table, dtype, shape, output=output, extra=[size])


def resize_to_given_size(size):
    model = resize(shape=(-1, -1, -1, 3))
    model.main.operators[0].inputs[1] = model.main.input("int32", [2])
    return model, [*random_input("float32", IMAGE), np.array(size, np.int32)]


@pytest.mark.parametrize("dtype", ["float32", "int8", "uint8", "int16"])
@pytest.mark.parametrize("mode", MODES, ids=str)
def test_bilinear(dtype, mode):
    assert_matches_litert(resize(dtype=dtype, **mode), random_input(dtype, IMAGE))


@pytest.mark.parametrize("mode", [*MODES, BOTH], ids=str)
def test_nearest(mode):
    assert_matches_litert(resize(NEAREST, **mode), random_input("float32", IMAGE))


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int16", "int32", "float16", "bool"])
def test_nearest_types(dtype):
    assert_matches_litert(resize(NEAREST, dtype), random_input(dtype, IMAGE))


@pytest.mark.parametrize("name", KINDS)
def test_aligned_corners_of_one_pixel(name):
    model = resize(name, size=(1, 1), alignCorners=True)
    assert_matches_litert(model, random_input("float32", IMAGE))


def test_size_from_the_request():
    assert_matches_litert(*resize_to_given_size([3, 20]))


@triggers("op/resize", operator=0)
@pytest.mark.parametrize(
    "fields",
    [
        {"shape": (5, 9, 3)},
        {"shape": (2, 0, 9, 3)},
        {"dtype": "int32"},
        {"name": NEAREST, "dtype": "int64"},
        {"size": (4, 0)},
        {"name": NEAREST, "size": (-4, 4)},
        {"size": (4, 4, 4)},
        {"size": np.array([4, 4], np.int64)},
        BOTH,
    ],
    ids=str,
)
def test_faults(fields):
    return resize(**fields)


@triggers("op/same-quant", operator=0)
def test_does_not_rescale():
    return resize(dtype="uint8", output=("uint8", (0.05, 0)))


@triggers("tensor/size-overflow", operator=0)
def test_vast_size():
    return resize(size=(2**31 - 1, 2**31 - 1))


@refuses_request("op/resize", says="[3,-1]")
def test_negative_size_in_the_request():
    return resize_to_given_size([3, -1])
