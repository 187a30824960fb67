"""Resize, Upsample, and the operators that sample an image at given places."""

import numpy as np
import pytest

from tests.support import assay_cli
from tests.support.onnx_builder import Const, Open, single_node
from tests.support.onnx_oracle import assert_matches_ort, ort_run
from tests.support.oracle import assert_close, random_array
from tests.support.rule_cases import triggers

MAPPINGS = [
    "half_pixel",
    "half_pixel_symmetric",
    "pytorch_half_pixel",
    "tf_half_pixel_for_nn",
    "align_corners",
    "asymmetric",
]


def image(shape=(2, 3, 5, 7), dtype=np.float32):
    return random_array(np.random.default_rng(1), dtype, shape)


def floats(*values):
    return Const(values, np.float32)


def resize(data=None, roi=None, scales=None, sizes=None, **attributes):
    data = image() if data is None else data
    return single_node("Resize", data, roi, scales, sizes, **attributes)


@pytest.mark.parametrize("mapping", MAPPINGS)
@pytest.mark.parametrize("mode", ["nearest", "linear", "cubic"])
def test_resize_shrinks_one_axis_and_enlarges_another(mode, mapping):
    sizes = Const([2, 3, 3, 12])
    assert_matches_ort(*resize(sizes=sizes, mode=mode, coordinate_transformation_mode=mapping))


@pytest.mark.parametrize("mode", ["nearest", "linear"])
@pytest.mark.parametrize(
    "op_type, opset, scales", [("Upsample", 9, (1, 1, 1.5, 3)), ("Resize", 10, (1, 1, 0.7, 2.5))]
)
def test_old_forms_with_computed_scales(op_type, opset, scales, mode):
    scales = np.array(scales, np.float32)
    assert_matches_ort(*single_node(op_type, Open(image()), scales, opset=opset, mode=mode))


def test_upsample_with_scales_as_an_attribute():
    assert_matches_ort(*single_node("Upsample", image(), opset=7, scales=[1.0, 1.0, 2.0, 3.0]))


def test_empty_roi_and_scales_beside_sizes():
    assert_matches_ort(*resize(roi=floats(), scales=floats(), sizes=Const([2, 3, 4, 9]), opset=11))


@pytest.mark.parametrize("dtype", [np.uint8, np.int8, np.int32, np.float16])
@pytest.mark.parametrize("mode", ["nearest", "linear"])
def test_resize_of_other_types(dtype, mode):
    case = resize(image(dtype=dtype), scales=floats(1, 1, 2, 2), mode=mode)
    assert_matches_ort(*case, tolerance=1e-3)


def test_a_flat_integer_image_stays_flat():
    case = resize(np.full((7, 9), 255, np.uint8), sizes=Const([11, 5]), mode="cubic")
    assert_close(assay_cli.run(*case)[0], np.full((11, 5), 255, np.uint8))


def test_nearest_copies_strings():
    case = resize(np.array(["a", "bc"]), scales=floats(2))
    assert assay_cli.run(*case)[0].tolist() == [b"a", b"a", b"bc", b"bc"]


@pytest.mark.parametrize("mode", ["linear", "cubic"])
@pytest.mark.parametrize("exclude_outside", [0, 1])
def test_antialias(mode, exclude_outside):
    options = {"mode": mode, "antialias": 1, "exclude_outside": exclude_outside}
    assert_matches_ort(*resize(image((1, 2, 19, 6)), sizes=Const([1, 2, 4, 9]), **options))


def test_channels_last_gives_the_same_result():
    data, options = image(), {"mode": "cubic", "scales": floats(0.6, 2.5)}
    (first,) = ort_run(*resize(data, axes=[2, 3], **options))
    (last,) = assay_cli.run(*resize(data.transpose(0, 2, 3, 1), axes=[-3, -2], **options))
    assert_close(last, first.transpose(0, 2, 3, 1))


@pytest.mark.parametrize("mode", ["nearest", "linear"])
def test_crop_that_leaves_the_image(mode):
    roi = floats(0, 0, -0.3, 0.2, 1, 1, 0.8, 1.4)
    options = {"coordinate_transformation_mode": "tf_crop_and_resize", "extrapolation_value": 9.0}
    assert_matches_ort(*resize(roi=roi, sizes=Const([2, 3, 4, 6]), mode=mode, **options))


@pytest.mark.parametrize(
    "shape, scales", [((1, 10), (1, 0.7)), ((1, 4), (1, 0.1)), ((0, 4), (1, 2)), ((1, 4), (1, 1.2))]
)
def test_extents_are_rounded_as_onnx_runtime_does(shape, scales):
    assert_matches_ort(*resize(image(shape), scales=floats(*scales), mode="linear"))


def test_whole_scales_keep_extents_symbolic():
    model, _ = resize(Open(image(), ["n", "c", "h", "w"]), scales=floats(1, 1, 2, 3))
    assert assay_cli.validate(model)["outputs"][0]["symbols"] == ["n", "c", "2*h", "3*w"]


CROP = {"coordinate_transformation_mode": "tf_crop_and_resize"}


@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"scales": floats()},
        {"scales": floats(1, 1, 2, 2), "sizes": Const([2, 3, 4, 4])},
        {"scales": floats(2, 2)},
        {"scales": floats(1, 1, 0, 2)},
        {"scales": floats(1, 1, np.nan, 2)},
        {"sizes": np.array([4, 4])},
        {"sizes": Const([2, 3, 0, 4])},
        {"sizes": Const([2, 3, -1, 4])},
        {"sizes": Const([4, 4]), "data": image((0, 4))},
        {"sizes": Const([2, 3, 4, 4]), "roi": floats(0, 1), **CROP},
        {"sizes": Const([2, 3, 4, 4]), "mode": "cubic", "cubic_coeff_a": np.inf},
        {"scales": floats(1, 1, 2, 2), "keep_aspect_ratio_policy": "not_larger"},
    ],
)
@triggers("op/resize")
def test_resize_faults(arguments):
    return resize(**arguments)[0]


@pytest.mark.parametrize("axes", [[2, 4], [3, -1]])
@triggers("op/axis")
def test_resize_axes(axes):
    return resize(scales=floats(2, 2), axes=axes)[0]


@triggers("op/resize", says="at least 1")
def test_upsample_cannot_shrink():
    return single_node("Upsample", image(), floats(1, 1, 0.5, 1), opset=9)[0]


def test_a_negative_scale_in_a_request_is_refused():
    with pytest.raises(assay_cli.RunError, match="above 0"):
        assay_cli.run(*resize(scales=np.array([1, 1, -2, 2], np.float32)))


@pytest.mark.parametrize("mode", ["linear", "nearest", "cubic"])
@pytest.mark.parametrize("padding", ["zeros", "border", "reflection"])
@pytest.mark.parametrize("align", [0, 1])
def test_grid_sample(mode, padding, align):
    options = {"mode": mode, "padding_mode": padding, "align_corners": align}
    grid = 2 * image((2, 4, 6, 2))
    assert_matches_ort(*single_node("GridSample", image(), grid, opset=20, **options))


def test_grid_sample_of_opset_16_with_unknown_shapes():
    operands = Open(image()), Open(image((2, 4, 6, 2)))
    assert_matches_ort(*single_node("GridSample", *operands, opset=16, mode="bicubic"))


def test_grid_sample_along_one_axis():
    line = np.array([[[10, 20, 40]]], np.int32)
    grid = np.array([[[-1], [0.5], [np.inf], [np.nan]]], np.float32)
    (got,) = assay_cli.run(*single_node("GridSample", line, grid, align_corners=1))
    assert got.tolist() == [[[10, 30, 0, 0]]]


@pytest.mark.parametrize("size", [(2, 3, 4, 1), (2, 1, 3, 2, 5)])
@pytest.mark.parametrize("align", [0, 1])
def test_affine_grid(size, align):
    theta = image((2, len(size) - 2, len(size) - 1))
    case = single_node("AffineGrid", theta, np.array(size), align_corners=align, opset=20)
    assert_matches_ort(*case)


@pytest.mark.parametrize(
    "op_type, operands, opset",
    [
        ("GridSample", (image(), image((2, 4, 4, 3))), 22),
        ("GridSample", (image(), image((1, 4, 4, 2))), 22),
        ("GridSample", (image(), image((2, 4, 2))), 22),
        ("GridSample", (image((2, 3, 0, 4)), image((2, 4, 4, 2))), 22),
        ("GridSample", (image((1, 1, 2, 2, 2)), image((1, 2, 2, 2, 3))), 16),
        ("AffineGrid", (image((2, 2, 3)), Const([2, 3, 4])), 20),
        ("AffineGrid", (image((2, 2, 3)), Const([1, 3, 4, 4])), 20),
        ("AffineGrid", (image((2, 2, 3)), Const([2, 3, 4, 4, 4])), 20),
    ],
)
@triggers("op/grid-sample")
def test_grid_faults(op_type, operands, opset):
    return single_node(op_type, *operands, opset=opset)[0]


REGIONS = np.array([[0, 0, 13, 9], [3.3, 1.2, 4.1, 7.7], [-6, -5, 20, 3], [8, 6, 2, 1]], np.float32)
INDICES = np.array([1, 0, 0, 1])


def roi_align(regions=REGIONS, indices=INDICES, opset=16, **attributes):
    return single_node("RoiAlign", image(), regions, indices, opset=opset, **attributes)


def roi_pool(indices=INDICES, wrap=np.asarray, **attributes):
    regions = wrap(np.column_stack([indices, REGIONS]).astype(np.float32))
    return single_node("MaxRoiPool", image(), regions, opset=16, **attributes)


@pytest.mark.parametrize("opset", [10, 16])
@pytest.mark.parametrize("mode", ["avg", "max"])
@pytest.mark.parametrize("samples", [0, 2])
def test_roi_align(opset, mode, samples):
    options = {"output_height": 2, "output_width": 3, "spatial_scale": 0.5}
    case = roi_align(REGIONS[:3], INDICES[:3], opset, mode=mode, sampling_ratio=samples, **options)
    assert_matches_ort(*case)


def test_roi_align_without_regions():
    assert_matches_ort(*roi_align(REGIONS[:0], INDICES[:0]))


@pytest.mark.parametrize("scale", [0.5, 1.0])
def test_max_roi_pool(scale):
    assert_matches_ort(*roi_pool(pooled_shape=[2, 3], spatial_scale=scale))


@pytest.mark.parametrize(
    "case",
    [
        roi_align(regions=image((4, 5))),
        roi_align(indices=INDICES[:3]),
        roi_align(indices=Const(INDICES + 1)),
        roi_align(output_height=0),
        roi_align(spatial_scale=-1.0),
        roi_align(sampling_ratio=-1),
        roi_pool(pooled_shape=[2]),
        roi_pool(INDICES + 1, Const, pooled_shape=[2, 2]),
    ],
)
@triggers("op/roi-pool")
def test_roi_faults(case):
    return case[0]


@pytest.mark.parametrize(
    "case, says",
    [
        (roi_align(indices=INDICES - 1), "batch index -1"),
        (roi_pool(INDICES + 1, pooled_shape=[2, 2]), "batch index 2"),
        (roi_align(regions=REGIONS + np.inf), "coordinate inf"),
        (roi_align(regions=REGIONS * 1e30), "max-memory"),
    ],
)
def test_wrong_regions_in_a_request_are_refused(case, says):
    with pytest.raises(assay_cli.RunError, match=says):
        assay_cli.run(*case)
