import numpy as np

from tests.onnx.operators.layer_cases import Layer, finds, matches_ort
from tests.onnx.operators.movement_cases import ints, refuses_data, words

test_matches_ort = matches_ort(
    {
        "concat with an empty part": Layer("Concat", (2, 3), (2, 0), (2, 1), axis=-1),
        "concat of uint8": Layer("Concat", (2, 3), (1, 3), axis=0, dtype=np.uint8),
        "concat of strings": Layer("Concat", words(2, 2), words(2, 1), axis=1),
        "split by attribute": Layer("Split", (2, 5), split=[2, 0, 3], axis=1, outputs=3, opset=11),
        "even split": Layer("Split", (6, 2), outputs=3, opset=7),
        "uneven split": Layer("Split", (2, 7), axis=-1, num_outputs=3, outputs=3),
        "reversed axes": Layer("Transpose", (2, 3, 4), dtype=np.float16),
        "permuted axes": Layer("Transpose", (2, 3, 4), perm=[1, 2, 0], dtype=np.int8),
        "expand both ways": Layer("Expand", (3, 1, 2), ints(4, 1)),
        "expand to nothing": Layer("Expand", (1, 2), ints(0, 1)),
        "tile": Layer("Tile", (2, 3), ints(2, 3), dtype=np.float64),
        "depth to space": Layer("DepthToSpace", (2, 18, 2, 3), blocksize=3, opset=7),
        "pixel shuffle": Layer("DepthToSpace", (2, 12, 2, 3), blocksize=2, mode="CRD"),
        "space to depth": Layer("SpaceToDepth", (2, 3, 4, 6), blocksize=2),
        "reverse sequence": Layer("ReverseSequence", (4, 2, 3), ints(3, 1)),
    }
)


def test_space_to_depth_undoes_a_pixel_shuffle():
    shuffle = Layer("DepthToSpace", (2, 12, 2, 3), blocksize=2, mode="CRD")
    [got] = Layer("SpaceToDepth", *shuffle.run(), blocksize=2, mode="CRD", opset=28).run()
    np.testing.assert_array_equal(got, shuffle.operands[0])


def split(*operands, outputs=2, **options):
    return Layer("Split", *operands, outputs=outputs, **options)


test_faults = finds(
    {
        "parts": ("op/concat", "[?,3]", Layer("Concat", (2, 3), (2, 4), axis=0)),
        "scalars": ("op/axis", "rank 0", Layer("Concat", (), (), axis=0)),
        "sum of sizes": ("op/split", "add up to 5", split((6,), ints(2, 3))),
        "open size": ("op/split", "at least 0", split((6,), ints(-1, 3))),
        "old uneven split": ("op/split", "equal parts", split((5,), opset=13)),
        "too many parts": ("op/split", "2 each", split((5,), num_outputs=4, outputs=4)),
        "stated parts": ("op/split", "2 outputs", split((6,), num_outputs=3)),
        "no sizes": ("op/split", "neither", split((6,))),
        "short permutation": ("op/transpose", "[3]", Layer("Transpose", (2, 3, 4), perm=[1, 0])),
        "repeated axis": ("op/transpose", "twice", Layer("Transpose", (2, 3), perm=[1, 1])),
        "negative axis": ("op/transpose", "negative", Layer("Transpose", (2, 3), perm=[-1, 0])),
        "expand": ("op/broadcast-to", "[4,2]", Layer("Expand", (3, 1), ints(4, 2))),
        "multiples": ("op/tile", "2 axes", Layer("Tile", (2, 3), ints(2))),
        "depth": ("op/space-depth", "depth, 6", Layer("DepthToSpace", (1, 6, 4, 4), blocksize=2)),
        "width": ("op/space-depth", "width, 3", Layer("SpaceToDepth", (1, 4, 4, 3), blocksize=2)),
        "time axis": (
            "op/reverse",
            "is 2",
            Layer("ReverseSequence", (2, 2, 2), ints(1, 1), time_axis=2),
        ),
    }
)

test_data_faults = refuses_data(
    {"long sequence": ("length 5", Layer("ReverseSequence", (4, 2), ints(5, 1)))}
)
