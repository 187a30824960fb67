import numpy as np

from tests.onnx.operators.layer_cases import Layer, finds, matches_ort

IMAGE = (2, 3, 7, 6)


def pool(op_type, shape=IMAGE, kernel_shape=(3, 2), **options):
    return Layer(op_type, shape, kernel_shape=kernel_shape, **options)


OVERHANGING = {"strides": [3, 3], "pads": [1, 0, 0, 1], "ceil_mode": 1}

test_matches_ort = matches_ort(
    {
        "max": pool("MaxPool", strides=[2, 2], pads=[1, 0, 2, 1], opset=7),
        "max of int8": pool("MaxPool", dtype=np.int8, **OVERHANGING),
        "max of float16": pool("MaxPool", dtype=np.float16, outputs=2),
        "max of float64": pool("MaxPool", dtype=np.float64, dilations=[2, 3]),
        "indices": pool("MaxPool", outputs=2, **OVERHANGING),
        "column-major indices": pool(
            "MaxPool", (2, 2, 3, 4, 5), [2, 2, 3], outputs=2, storage_order=1
        ),
        "auto_pad overrides pads": pool("MaxPool", auto_pad="VALID", pads=[1, 1, 1, 1]),
        "same lower": pool("MaxPool", auto_pad="SAME_LOWER"),
        "average": pool("AveragePool", **OVERHANGING),
        "counted padding": pool("AveragePool", count_include_pad=1, **OVERHANGING),
        "counted overhang": pool("AveragePool", count_include_pad=1, opset=11, **OVERHANGING),
        "counted same padding": pool(
            "AveragePool", IMAGE, [2, 3], count_include_pad=1, auto_pad="SAME_UPPER"
        ),
        "window larger than the input": pool("AveragePool", (1, 2, 2, 8), strides=[3, 2]),
        "empty batch": pool("AveragePool", (0, 3, 7, 6)),
        "norm": pool("LpPool", p=3, dilations=[2, 1], **OVERHANGING),
        "global average": Layer("GlobalAveragePool", (2, 3, 5)),
        "global max": Layer("GlobalMaxPool", (2, 3, 4, 2, 3)),
        "global norm": Layer("GlobalLpPool", IMAGE, p=1),
    }
)


def test_padding_counts_on_its_own_side():
    """ONNX Runtime 1.24 takes the padding at the left for that at the bottom."""
    ones = np.ones((1, 1, 2, 1), np.float32)
    [got] = pool("AveragePool", ones, [2, 1], pads=[0, 0, 1, 0], count_include_pad=1).run()
    assert got.ravel().tolist() == [1, 0.5]


test_faults = finds(
    {
        "rank": ("op/pool2d", "must have rank 4", pool("MaxPool", (3, 7, 6))),
        "volume": ("op/pool3d", "must have rank 5", pool("MaxPool", IMAGE, [1, 1, 1])),
        "empty window": ("op/window", "extent along the width", pool("MaxPool", IMAGE, [2, 0])),
        "large window": ("op/window", "spans 20", pool("AveragePool", IMAGE, [20, 2])),
        "strides": ("op/window", "strides has length 1", pool("MaxPool", strides=[2])),
        "wide padding": ("op/window", "padded by 2", pool("MaxPool", pads=[0, 2, 0, 0])),
        "power": ("op/pool2d", "p is 0", pool("LpPool", p=0)),
        "global rank": ("op/pool2d", "at least 3", Layer("GlobalAveragePool", (2, 3))),
        "nothing to pool": ("op/pool2d", "nothing", Layer("GlobalMaxPool", (1, 3, 0))),
    }
)

test_warnings = finds(
    {"overhang": ("op/window", "spans 8", pool("MaxPool", IMAGE, [8, 2], strides=[2, 2]))},
    "WARNING",
)
