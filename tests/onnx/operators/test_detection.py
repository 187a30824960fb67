"""NonMaxSuppression."""

import numpy as np
import pytest

from tests.support import assay_cli
from tests.support.onnx_builder import Const, Open, single_node
from tests.support.onnx_oracle import assert_matches_ort
from tests.support.rule_cases import triggers

BOXES = np.random.default_rng(1).random((2, 40, 4), np.float32)
# Rounded, so that some are equal, and some equal to a threshold.
SCORES = np.random.default_rng(2).random((2, 3, 40), np.float32).round(1)


def suppression(*settings, boxes=BOXES, scores=SCORES, **attributes):
    return single_node("NonMaxSuppression", boxes, scores, *settings, **attributes)


@pytest.mark.parametrize("centered", [0, 1])
@pytest.mark.parametrize(
    "settings",
    [
        (),
        (Const(-1),),
        (Const([3]),),
        (Const(2**63 - 1), np.float32(0.3)),
        (np.array(9), Const([0.4], np.float32), np.float32(0.5)),
    ],
)
def test_selection(settings, centered):
    assert_matches_ort(*suppression(*settings, center_point_box=centered))


def test_no_boxes():
    assert_matches_ort(*suppression(Const(5), boxes=Open(BOXES[:, :0]), scores=SCORES[..., :0]))


@pytest.mark.parametrize(
    "case",
    [
        suppression(boxes=BOXES[0]),
        suppression(boxes=BOXES[..., :3]),
        suppression(scores=SCORES[:1]),
        suppression(scores=SCORES.transpose(0, 2, 1)),
        suppression(Const([1, 2])),
        suppression(Const(5), Const(1.5, np.float32)),
    ],
)
@triggers("op/non-max-suppression")
def test_faults(case):
    return case[0]


@triggers("onnx/attribute", says="center_point_box")
def test_unknown_box_format():
    return suppression(center_point_box=2)[0]


def test_a_wrong_threshold_in_a_request_is_refused():
    with pytest.raises(assay_cli.RunError, match="IoU threshold is -1"):
        assay_cli.run(*suppression(Const(5), np.float32(-1)))
