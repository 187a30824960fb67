import numpy as np
from onnx import numpy_helper

from tests.onnx.operators.layer_cases import Layer, finds, matches_ort
from tests.onnx.operators.movement_cases import ints, scalar


def value(*values, dtype=np.float32):
    return numpy_helper.from_array(np.array(values, dtype))


def numbers(dtype, *values):
    return [np.array(each, dtype) for each in values]


OFF_ON = np.array([2, 5], np.float32)

test_matches_ort = matches_ort(
    {
        "copied and open extents": Layer("Reshape", (2, 3, 4), ints(0, -1, 2), opset=7),
        "literal zero": Layer("Reshape", (2, 0, 4), ints(0, 5), allowzero=1),
        "flattened scalar": Layer("Flatten", (), axis=0),
        "squeeze by attribute": Layer("Squeeze", (1, 2, 1), axes=[-1], opset=11),
        "squeeze without axes": Layer("Squeeze", (1, 2, 1), ints()),
        "unsqueeze by attribute": Layer("Unsqueeze", (2, 3), axes=[3, 0], opset=9),
        "unsqueeze by a scalar": Layer("Unsqueeze", (2, 3), scalar(-1)),
        "crossed ends of a shape": Layer("Shape", (2, 3, 4), start=-1, end=1),
        "size of nothing": Layer("Size", (2, 0)),
        "default value": Layer("ConstantOfShape", ints(2, 3)),
        "bool scalar": Layer("ConstantOfShape", ints(), value=value(True, dtype=bool)),
        "range that leads away": Layer("Range", *numbers(np.int64, 5, 1, 2)),
        "range of int16": Layer("Range", *numbers(np.int16, 9, -4, -3)),
        "range of float32": Layer("Range", *numbers(np.float32, 0, 0.3, 0.1)),
        "range of float64": Layer("Range", *numbers(np.float64, 1, -2, -0.7)),
        "range of vectors": Layer("Range", ints(1), ints(8), ints(2)),
        "one hot": Layer("OneHot", ints(0, -1, 3, -4), ints(3), OFF_ON, axis=0, opset=9),
        "one hot of floats": Layer("OneHot", *numbers(np.float32, [1, 1.5], 2.7), OFF_ON),
    }
)

test_faults = finds(
    {
        "count": ("op/reshape", "24 elements", Layer("Reshape", (2, 3, 4), ints(0, 5, -1))),
        "two open": ("op/reshape", "one -1", Layer("Reshape", (2, 3), ints(-1, -1))),
        "no axis to copy": ("op/reshape", "no axis 2", Layer("Reshape", (2, 3), ints(2, 3, 0))),
        "open beside zero": (
            "op/reshape",
            "could stand for anything",
            Layer("Reshape", (0, 3), ints(0, -1), allowzero=1),
        ),
        "matrix of extents": ("op/reshape", "rank 1", Layer("Reshape", (2, 3), ints([3, 2]))),
        "flatten axis": ("op/axis", "[-2, 2]", Layer("Flatten", (2, 3), axis=3)),
        "old flatten axis": ("op/axis", "opset 11", Layer("Flatten", (2, 3), axis=-1, opset=9)),
        "squeezed extent": ("op/reshape", "extent 2", Layer("Squeeze", (1, 2), ints(1))),
        "axis added twice": ("op/reshape", "twice", Layer("Unsqueeze", (2,), ints(0, -3))),
        "added axis": ("op/axis", "axis 3", Layer("Unsqueeze", (2,), ints(0, 3))),
        "two values": ("op/fill", "[2]", Layer("ConstantOfShape", ints(2), value=value(1, 2))),
        "negative extent": ("op/fill", "-2", Layer("ConstantOfShape", scalar([-2]))),
        "no step": ("op/range", "step of 0", Layer("Range", *numbers(np.float32, 0, 1, 0))),
        "no limit": (
            "op/range",
            "nan",
            Layer("Range", *(scalar(each, np.float32) for each in (0, np.nan, 1))),
        ),
        "no depth": ("op/one-hot", "at least 1", Layer("OneHot", ints(1), ints(0), OFF_ON)),
        "three values": ("op/one-hot", "[2]", Layer("OneHot", ints(1), ints(2), (3,))),
    }
)
