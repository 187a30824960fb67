import numpy as np
import pytest

from tests.onnx.operators.layer_cases import Layer, finds, matches_ort
from tests.support import assay_cli
from tests.support.oracle import assert_close

INDICES = np.int64([[[1, 2], [7, 4]]])


def col2im(columns, image, block, **options):
    return Layer("Col2Im", columns, np.int64(image), np.int64(block), **options)


def unpool(indices=INDICES, *shape):
    return Layer("MaxUnpool", (1, 2, 2), indices, *shape, kernel_shape=[2], strides=[2])


def deform(offsets=(1, 8, 2, 2), bias=None, mask=None, **options):
    return Layer("DeformConv", (1, 2, 3, 3), (4, 2, 2, 2), offsets, bias, mask, **options)


test_matches_ort = matches_ort(
    {
        "columns of one axis": col2im((2, 6, 3), [4], [2]),
        "columns": col2im(
            (2, 12, 9), [5, 6], [2, 3], strides=[2, 1], dilations=[1, 2], pads=[1, 0, 0, 1]
        ),
        "unpool": unpool(),
        "unpool to its own shape": unpool(INDICES, np.int64([1, 2, 4])),
    }
)


def test_integer_columns_add_up():
    [got] = col2im(np.int32([[[1, 2, 3], [10, 20, 30]]]), [4], [2]).run()
    assert_close(got, np.int32([[[1, 12, 23, 30]]]))


def test_unpool_refuses_an_index_in_a_request():
    with pytest.raises(assay_cli.RunError, match="index 8 is outside"):
        unpool(INDICES + 1).run()


@pytest.mark.parametrize("rank", [1, 2, 3])
def test_half_a_step_averages_two_convolutions(rank):
    ones = [1] * (rank - 1)
    operands = (2, 4, *[5] * rank), (6, 2, *[2] * rank), (6,)
    here, further = (
        Layer("Conv", *operands, group=2, pads=pads)
        for pads in ([1, *ones, 0, *ones], [0, *ones, 1, *ones])
    )
    want = (here.run()[0] + further.run()[0]) / 2
    offsets = np.zeros((2, 2 * 2**rank * rank, *want.shape[2:]), np.float32)
    offsets[:, ::rank] = 0.5
    image, weights, bias = here.operands
    deformed = Layer("DeformConv", image, weights, offsets, bias, offset_group=2, **here.options)
    assert_close(deformed.run()[0], want)


def test_offsets_that_are_not_finite_read_zeros():
    offsets = np.resize(np.float32([np.nan, np.inf, -1e30]), (1, 8, 2, 2))
    assert not deform(offsets).run()[0].any()


test_faults = finds(
    {
        "column count": ("op/col2im", "takes 3 positions", col2im((1, 2, 2), [4], [2])),
        "column size": ("op/col2im", "no multiple", col2im((1, 3, 3), [4], [2])),
        "column rank": ("op/col2im", "rank 3", col2im((2, 3), [4], [2])),
        "block axes": ("op/col2im", "shape [1]", col2im((1, 2, 3), [4], [2, 1])),
        "window axes": ("op/col2im", "window's 2", col2im((1, 2, 3), [4], [2], strides=[1, 1])),
        "empty block": ("op/window", "is 0", col2im((1, 2, 3), [4], [0])),
        "large block": ("op/window", "fit nowhere", col2im((1, 5, 1), [4], [5])),
        "index count": ("op/pool2d", "an index for each", unpool(INDICES[:, :1])),
        "index": ("op/pool2d", "[0, 8)", unpool(INDICES + 1)),
        "small output": ("op/pool2d", "only grow", unpool(INDICES, np.int64([1, 2, 3]))),
        "offsets": ("op/conv2d", "[1,8,2,2]", deform((1, 4, 2, 2))),
        "mask": ("op/conv2d", "[1,4,2,2]", deform(mask=(1, 4, 3, 3))),
        "offset groups": ("op/conv2d", "3 offset groups", deform(offset_group=3)),
        "deformed bias": ("op/bias", "4 output channels", deform(bias=(3,))),
    }
)
