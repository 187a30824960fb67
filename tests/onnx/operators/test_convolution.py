import numpy as np
import pytest

from tests.onnx.operators.layer_cases import Layer, finds, matches_ort
from tests.support.oracle import assert_close

IMAGE, FILTER = (2, 4, 7, 6), (6, 4, 3, 2)
TRANSPOSED = (4, 3, 3, 2)


def conv(*operands, **options):
    return Layer("Conv", *(operands or (IMAGE, FILTER)), **options)


def transposed(*operands, **options):
    return Layer("ConvTranspose", *(operands or (IMAGE, TRANSPOSED)), **options)


test_matches_ort = matches_ort(
    {
        "rank from the filter": conv(IMAGE, FILTER, (6,), opset=7),
        "one axis": conv((2, 3, 9), (4, 3, 3), strides=[2], dilations=[2], pads=[3, 1]),
        "three axes": conv((1, 2, 4, 5, 3), (3, 2, 2, 3, 1), pads=[1, 0, 2, 0, 1, 0]),
        "four axes": conv((1, 2, 3, 3, 4, 3), (2, 2, 2, 1, 3, 2), strides=[1, 2, 1, 1]),
        "groups": conv(IMAGE, (6, 2, 3, 2), (6,), group=2),
        "depthwise": conv(IMAGE, (4, 1, 3, 3), group=4, pads=[1, 1, 1, 1]),
        "depth multiplier": conv(IMAGE, (8, 1, 3, 3), group=4),
        "same upper": conv(auto_pad="SAME_UPPER", strides=[2, 1]),
        "same lower": conv(auto_pad="SAME_LOWER"),
        "padding wider than the window": conv(pads=[4, 0, 0, 3]),
        "cropping": conv((1, 2, 9), (3, 2, 3), pads=[-1, -2]),
        "float16": conv(IMAGE, FILTER, (6,), dtype=np.float16),
        "empty batch": conv((0, 4, 7, 6), FILTER),
        "no channels": conv((1, 0, 3), (2, 0, 1)),
        "transposed": transposed(IMAGE, TRANSPOSED, (3,), opset=7),
        "transposed groups": transposed(IMAGE, TRANSPOSED, (6,), group=2, strides=[2, 3]),
        "transposed depthwise": transposed(IMAGE, (4, 1, 2, 2), group=4, strides=[2, 2]),
        "transposed pads": transposed(
            strides=[2, 3], dilations=[2, 2], pads=[1, 0, 2, 1], output_padding=[1, 2]
        ),
        "transposed negative pads": transposed(strides=[2, 2], pads=[-1, 0, 0, -1]),
        "transposed same upper": transposed(auto_pad="SAME_UPPER", strides=[2, 3]),
        "transposed same lower": transposed(auto_pad="SAME_LOWER", strides=[2, 1]),
        "transposed output shape": transposed(strides=[2, 2], output_shape=[12, 13]),
        "transposed whole output shape": transposed(output_shape=[2, 3, 8, 7]),
    }
)


@pytest.mark.parametrize("make", [conv, transposed])
def test_float64_agrees_with_float32(make):
    operands = (IMAGE, (4, 4, 3, 2), (4,))
    [wide], [narrow] = make(*operands, dtype=np.float64).run(), make(*operands).run()
    assert_close(wide, narrow.astype(np.float64))


test_faults = finds(
    {
        "channels": ("op/conv2d", "has 4 channels but", conv(IMAGE, (6, 2, 3, 2))),
        "channels in groups": ("op/conv2d", "takes 8, in 2 groups of 4", conv(group=2)),
        "uneven outputs": ("op/conv2d", "5 output channels", conv(IMAGE, (5, 2, 1, 1), group=2)),
        "no group": ("op/conv2d", "group is 0", conv(group=0)),
        "depthwise": ("op/depthwise", "3 groups of 1", conv(IMAGE, (3, 1, 1, 1), group=3)),
        "volume": ("op/conv3d", "2 channels", conv((1, 2, 3, 3, 3), (1, 3, 1, 1, 1))),
        "input rank": ("op/conv2d", "must have rank 4", conv((4, 7, 6), FILTER)),
        "no spatial axis": ("op/conv2d", "at least 3", conv((1, 4), (2, 4))),
        "kernel shape": ("op/conv2d", "kernel_shape is [3,3]", conv(kernel_shape=[3, 3])),
        "bias": ("op/bias", "6 output channels", conv(IMAGE, FILTER, (4,))),
        "stride": ("op/window", "stride along the width is 0", conv(strides=[1, 0])),
        "dilation": ("op/window", "dilation along the height", conv(dilations=[-1, 1])),
        "list lengths": ("op/window", "pads has length 2", conv(strides=[1, 1], pads=[1, 1])),
        "odd pads": ("op/window", "pads has length 3", conv(pads=[1, 1, 1])),
        "two paddings": ("op/window", "both auto_pad", conv(auto_pad="VALID", pads=[0] * 4)),
        "auto_pad": ("onnx/attribute", "SAME", conv(auto_pad="SAME")),
        "large window": ("op/window", "spans 8", conv(IMAGE, (1, 4, 8, 1))),
        "transposed channels": ("op/transpose-conv", "takes 6", transposed(IMAGE, FILTER)),
        "transposed groups": ("op/transpose-conv", "by 3 groups", transposed(group=3)),
        "transposed bias": ("op/bias", "3 output", transposed(IMAGE, TRANSPOSED, (4,))),
        "transposed pads": ("op/window", "turn into -1", transposed(pads=[5, 0, 5, 0])),
        "output shape length": ("op/transpose-conv", "2 spatial", transposed(output_shape=[9])),
        "output padding": ("op/transpose-conv", "is 1", transposed(output_padding=[1, 0])),
        "large output shape": ("op/transpose-conv", "most 9", transposed(output_shape=[10, 7])),
        "empty output shape": ("op/transpose-conv", "[9,0]", transposed(output_shape=[9, 0])),
    }
)

test_warnings = finds(
    {"negative pads": ("op/window", "negative", conv(pads=[-1, 0, 0, 0]))}, "WARNING"
)
