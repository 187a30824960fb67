import numpy as np
import pytest

from tests.onnx.operators.layer_cases import Layer, finds, matches_ort
from tests.onnx.operators.movement_cases import ints, refuses_data, scalar, words

PICKS = ints([0, -1], [2, 2])
REPEATS = ints([3, 1, 3], [0, 2, 0], [3, 1, 3], [0, 1, 0])


def scatter(reduction, **options):
    return Layer("ScatterElements", (3, 3), PICKS, (2, 2), axis=1, reduction=reduction, **options)


def cache(update, *starts, **options):
    return Layer("TensorScatter", (2, 4, 3), update, *starts, opset=24, **options)


test_matches_ort = matches_ort(
    {
        "gather": Layer("Gather", (2, 3, 4), PICKS.astype(np.int32), axis=-2, opset=7),
        "gather of nothing": Layer("Gather", (3, 2), ints()),
        "fewer elements": Layer("GatherElements", (3, 4), PICKS, dtype=np.float16),
        "batched rows": Layer("GatherND", (2, 3, 4, 2), PICKS, batch_dims=1),
        "old scatter": Layer("Scatter", (3, 3), PICKS, (2, 2), opset=9),
        "wrapping products": scatter("mul", dtype=np.int8),
        "sums of bools": scatter("add", dtype=bool),
        "least of float64": scatter("min", dtype=np.float64),
        "scattered slices": Layer("ScatterND", (3, 4, 2), PICKS, (2, 2), dtype=np.int32),
        "old top": Layer("TopK", (5, 3), k=2, axis=0, outputs=2, opset=9),
        "smallest": Layer("TopK", REPEATS, ints(3), axis=0, largest=0, outputs=2),
        "top of float64": Layer("TopK", (2, 6, 2), ints(4), axis=1, outputs=2, dtype=np.float64),
        "top none": Layer("TopK", (3,), ints(0), outputs=2),
        "nonzero": Layer("NonZero", REPEATS),
        "nonzero scalar": Layer("NonZero", ()),
        "unique rows": Layer("Unique", REPEATS, axis=0, sorted=0, outputs=4),
        "unique columns": Layer("Unique", REPEATS, axis=-1, outputs=2),
        "unique strings": Layer("Unique", words(2, 4), outputs=4),
        "short condition": Layer("Compress", (2, 4, 2), np.array([True, False, True]), axis=1),
        "long condition": Layer("Compress", (2,), np.array([False, True, True])),
    }
)


def test_gathers_rows_of_strings():
    """ONNX Runtime 1.24 copies only the first string of each row."""
    [got] = Layer("Gather", words(3, 2), PICKS).run()
    assert got.astype(str).tolist() == words(3, 2)[PICKS].tolist()


@pytest.mark.parametrize(("dtype", "want"), [(np.int8, [109, -2, 7]), (np.float32, [109, -1.5, 7])])
def test_scatter_takes_means(dtype, want):
    data, updates = np.array([100, -1, 7], dtype), np.array([127, -2, 100], dtype)
    layer = Layer("ScatterElements", data, ints(0, 1, -3), updates, reduction="mean", opset=29)
    assert layer.run()[0].tolist() == want


test_faults = finds(
    {
        "index": ("op/gather", "[-3, 3)", Layer("Gather", (3, 2), ints(0, -4))),
        "gathered axis": ("op/axis", "axis 2", Layer("Gather", (3, 2), ints(0), axis=2)),
        "rank of indices": ("op/gather", "rank 2", Layer("GatherElements", (3, 2), ints(0))),
        "wide indices": ("op/gather", "larger", Layer("GatherElements", (3, 1), PICKS)),
        "batch axes": ("op/gather-nd", "below", Layer("GatherND", (2, 3), PICKS, batch_dims=2)),
        "batch": (
            "op/gather-nd",
            "batch axis 0",
            Layer("GatherND", (3, 3, 3), PICKS, batch_dims=1),
        ),
        "long rows": ("op/gather-nd", "2 indices", Layer("GatherND", (3,), PICKS)),
        "updates": ("op/scatter", "each index", Layer("ScatterElements", (3, 3), PICKS, (2, 3))),
        "scattered index": ("op/scatter", "is 2", Layer("ScatterElements", (2, 2), PICKS, (2, 2))),
        "mean of bools": ("op/scatter", "bool", scatter("mean", dtype=bool, opset=29)),
        "early mean": ("onnx/attribute", "opset 29", scatter("mean")),
        "slices": ("op/scatter-nd", "[2,5]", Layer("ScatterND", (3, 3, 5), PICKS, (2, 4))),
        "long update": ("op/update-slice", "5 steps", cache((2, 5, 3))),
        "wide update": ("op/update-slice", "[2,1,3]", cache((2, 1, 4))),
        "late start": ("op/update-slice", "is 3", cache((2, 2, 3), ints(0, 3))),
        "sequence axis": ("op/update-slice", "batch axis", cache((2, 4, 3), axis=0)),
        "large k": ("op/top-k", "extent 2", Layer("TopK", (2, 5), ints(3), axis=0, outputs=2)),
        "scalar k": ("op/top-k", "shape [1]", Layer("TopK", (5,), scalar(3), outputs=2)),
        "unique axis": ("op/axis", "axis 1", Layer("Unique", (5,), axis=1)),
        "compressed scalar": ("op/where", "at least 1", Layer("Compress", (), np.array([True]))),
    }
)

test_data_faults = refuses_data(
    {
        "gather": ("is -4", Layer("Gather", (3,), ints(-4))),
        "scatter": ("is 2", Layer("ScatterND", (2, 2), PICKS, (2,))),
        "cache": ("from 3 on", cache((2, 2, 3), ints(0, 3))),
    }
)
