"""TFLite_Detection_PostProcess and non-max suppression."""

import numpy as np
import pytest
from flatbuffers import flexbuffers

from tests.support import assay_cli
from tests.support.oracle import assert_close, assert_matches_litert, litert_run, random_array
from tests.support.rule_cases import refuses_request, triggers
from tests.support.tflite_builder import Model

BOXES, CLASSES = 40, 3
OPTIONS = {
    "max_detections": 8,
    "max_classes_per_detection": 1,
    "nms_score_threshold": 0.2,
    "nms_iou_threshold": 0.4,
    "num_classes": CLASSES,
    "y_scale": 10.0,
    "x_scale": 10.0,
    "h_scale": 5.0,
    "w_scale": 5,
}


def detector(dtype="float32", width=4, scores=CLASSES + 1, anchors=BOXES, custom=None, **changes):
    rng, model = np.random.default_rng(0), Model()
    graph = model.main
    quantized = dtype == "uint8"
    places = rng.uniform(0.2, 0.7, [anchors, 4])
    inputs = [
        graph.input(dtype, [1, BOXES, width], (0.02, 128) if quantized else None),
        graph.input(dtype, [1, BOXES, scores], (1 / 256, 0) if quantized else None),
        graph.constant(places * 256, dtype, (1 / 256, 0))
        if quantized
        else graph.constant(places, dtype),
    ]
    custom = bytes(flexbuffers.Dumps({**OPTIONS, **changes})) if custom is None else custom
    outputs = [graph.output("float32") for _ in range(4)]
    graph.op("TFLite_Detection_PostProcess", inputs, outputs, custom=custom)
    return model, [random_array(rng, dtype, graph.tensors[i].shape) for i in inputs[:2]]


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"width": 6, "scores": CLASSES},
        {"max_classes_per_detection": 2},
        {"use_regular_nms": True},
        {"use_regular_nms": True, "detections_per_class": 2},
    ],
)
@pytest.mark.parametrize("dtype", ["float32", "uint8"])
def test_detection(dtype, changes):
    assert_matches_litert(*detector(dtype, **changes))


def test_rows_past_the_count_are_zero():
    """LiteRT leaves those rows as it finds them."""
    model, inputs = detector(max_detections=BOXES)
    got, want = assay_cli.run(model, inputs), litert_run(model, inputs)
    count = int(want[3][0])
    assert got[3][0] == count < BOXES
    for mine, theirs in zip(got[:3], want[:3], strict=True):
        assert_close(mine[:, :count], theirs[:, :count])
        assert not mine[:, count:].any()


@triggers("op/detection", operator=0)
@pytest.mark.parametrize(
    "changes",
    [
        {"nms_iou_threshold": 0.0},
        {"nms_iou_threshold": 1.5},
        {"num_classes": 0},
        {"max_detections": -1},
        {"h_scale": 0.0},
        {"use_regular_nms": True, "detections_per_class": 0},
        {"width": 3},
        {"scores": CLASSES + 2},
        {"anchors": BOXES - 1},
        {"dtype": "int32"},
    ],
)
def test_detection_faults(changes):
    return detector(**changes)[0]


@triggers("tensor/size-overflow")
def test_too_many_detections():
    return detector(max_detections=2**30, max_classes_per_detection=2**30)[0]


@triggers("tflite/options")
@pytest.mark.parametrize(
    "changes",
    [
        {"custom": b""},
        {"custom": bytes(flexbuffers.Dumps([1, 2]))},
        {"custom": bytes(flexbuffers.Dumps(OPTIONS))[-30:]},
        {"num_classes": "three"},
        {"max_detections": 2**40},
    ],
)
def test_unreadable_options(changes):
    return detector(**changes)[0]


def test_any_changed_byte_of_the_options_gives_a_report():
    sound = bytes(flexbuffers.Dumps(OPTIONS))
    models = [detector(custom=sound[:i] + b"\xff" + sound[i + 1 :])[0] for i in range(len(sound))]
    rules = [
        finding["rule"]
        for report in assay_cli.validate_all(models)
        for finding in assay_cli.findings(report)
    ]
    assert set(rules) == {"tflite/options", "op/detection"}


def suppression(most=10, iou=0.3, threshold=0.1, sigma=None, boxes=(BOXES, 4), scores=(BOXES,)):
    model = Model()
    graph = model.main
    inputs = [graph.input("float32", boxes), graph.input("float32", scores)]
    inputs.append(graph.input("int32", []) if most is None else graph.constant(most))
    inputs += [graph.constant(value) for value in (iou, threshold, sigma) if value is not None]
    types = ["int32", "int32"] if sigma is None else ["int32", "float32", "int32"]
    name = f"NON_MAX_SUPPRESSION_V{len(inputs) - 1}"
    graph.op(name, inputs, [graph.output(dtype) for dtype in types])
    return model


def candidates(count=BOXES):
    rng = np.random.default_rng(0)
    return [rng.random([count, 4], "float32"), rng.random([count], "float32")]


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"most": 60},
        {"threshold": 2.0},
        {"sigma": 0.0},
        {"sigma": 0.5, "iou": 0.8, "most": 30},
        {"boxes": (-1, 4), "scores": (-1,)},
    ],
)
def test_suppression(changes):
    assert_matches_litert(suppression(**changes), candidates())


def test_request_chooses_the_number_of_results():
    got = assay_cli.run(suppression(most=None), [*candidates(), np.array(60, "int32")])
    for mine, theirs in zip(got, litert_run(suppression(most=60), candidates()), strict=True):
        assert_close(mine, theirs)


@triggers("op/non-max-suppression", operator=0)
@pytest.mark.parametrize(
    "changes",
    [{"most": -1}, {"sigma": -1.0}, {"boxes": (BOXES, 5)}, {"scores": (3,)}, {"iou": [0.5]}],
)
def test_suppression_faults(changes):
    return suppression(**changes)


@refuses_request("op/non-max-suppression", says="-2 boxes")
def test_request_for_a_negative_number_of_results():
    return suppression(most=None), [*candidates(), np.array(-2, "int32")]
