import numpy as np
import pytest
from onnx import TensorProto

from tests.onnx.operators.layer_cases import Layer, finds, matches_ort
from tests.onnx.operators.movement_cases import END, ints, scalar, words
from tests.support import assay_cli
from tests.support.onnx_builder import Graph


def pad(shape, amounts, *operands, **options):
    return Layer("Pad", shape, ints(*amounts), *operands, **options)


def cut(shape, *vectors, **options):
    return Layer("Slice", shape, *(each and ints(*each) for each in vectors), **options)


test_matches_ort = matches_ort(
    {
        "slice by attributes": Layer("Slice", (4, 5), starts=[-3], ends=[9], axes=[1], opset=9),
        "steps without axes": cut((5, 6), [1, -1], [END, -END], None, [2, -4]),
        "backwards without an end": cut((5,), [3], [END], [0], [-1]),
        "extreme step": cut((5,), [-9], [-END - 1], [-1], [-END - 1]),
        "crossed ends": cut((2, 5), [4], [1], [1]),
        "slice of strings": cut(words(2, 3), [1], [3], [1]),
        "pad by attributes": Layer("Pad", (2, 3), pads=[1, 0, -1, 2], value=1.5, opset=7),
        "pad of uint8": pad((2, 3), [1, 2], scalar(7, np.uint8), ints(-1), dtype=np.uint8),
        "all cropped": pad((3,), [-4, 3]),
        "padded nothing": pad((0, 2), [1, 0, 1, 1]),
        "cropped reflection": pad((3, 5), [2, -2, 1, 2], mode="reflect"),
        "cropped edge": pad((3, 5), [2, 3, 1, -1], mode="edge"),
        "cropped wrap": pad((3, 5), [2, -2, 1, 3], mode="wrap"),
        "crop and pad": Layer("CenterCropPad", (7, 2, 4), ints(7, 4), axes=[-1, 0]),
        "lower triangle": Layer("Trilu", (2, 4, 3), ints(-1), upper=0),
        "far diagonal": Layer("Trilu", (3, 3), scalar(-100)),
        "eye": Layer("EyeLike", (4, 3), k=-2, dtype=np.int32),
    }
)


@pytest.mark.parametrize("mode", ["reflect", "wrap"])
def test_pads_further_than_the_axis_is_long(mode):
    layer = pad((3, 1, 2), [11, 2, 0, 4, 1, 9], mode=mode)
    want = np.pad(layer.operands[0], [(11, 4), (2, 1), (0, 9)], mode)
    np.testing.assert_array_equal(layer.run()[0], want)


@pytest.mark.parametrize("packed", ["UINT2", "INT4", "FLOAT4E2M1"])
def test_moves_packed_elements(packed):
    graph, x = Graph(), np.arange(9, dtype=np.float32).reshape(3, 3) % 4
    data, value = (
        graph.node("Cast", name, to=getattr(TensorProto, packed))
        for name in (graph.input(x.dtype, x.shape), graph.constant(1, np.float32))
    )
    padded = graph.node("Pad", graph.node("Transpose", data), graph.constant([0, 1, 2, 1]), value)
    graph.output(graph.node("Cast", padded, to=TensorProto.FLOAT))
    [got] = assay_cli.run(graph.model(), [x])
    np.testing.assert_array_equal(got, np.pad(x.T, [(0, 2), (1, 1)], constant_values=1))


test_faults = finds(
    {
        "no step": ("op/strided-slice", "is 0", cut((5,), [0], [3], [0], [0])),
        "ends": ("op/slice", "each start", cut((5, 5), [0, 0], [3])),
        "starts": ("op/slice", "2 starts", cut((5,), [0, 0], [3, 3])),
        "sliced twice": ("op/slice", "twice", cut((5, 5), [0, 0], [3, 3], [1, -1])),
        "sliced axis": ("op/axis", "axis 2", cut((5, 5), [0], [3], [2])),
        "amounts": ("op/pad", "shape [4]", pad((2, 3), [1, 1])),
        "cropped too far": ("op/pad", "too few", pad((3,), [-2, -2])),
        "nothing to repeat": ("op/pad", "no element", pad((3,), [-3, 2], mode="edge")),
        "two values": ("op/pad", "one element", pad((3,), [1, 1], (2,))),
        "mode": ("onnx/attribute", "mirror", pad((3,), [1, 1], mode="mirror")),
        "extents": ("op/pad", "shape [2]", Layer("CenterCropPad", (3, 3), ints(2))),
        "triangle of a vector": ("op/matrix-diag", "at least 2", Layer("Trilu", (3,))),
        "eye of a volume": ("op/matrix-diag", "rank 2", Layer("EyeLike", (2, 2, 2))),
    }
)

test_warnings = finds(
    {"long reflection": ("op/pad", "at most 2", pad((3,), [3, 0], mode="reflect"))}, "WARNING"
)
