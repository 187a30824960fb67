#include "validator/report/rules/tables.h"

namespace assay {
namespace {

constexpr RuleInfo kRules[] = {
    {Rule::kResize, Severity::kError,
     "A TFLite resize takes an image [N,H,W,C] that has pixels, and an int32 "
     "height and width of at least 1. The output has the image's type. A "
     "bilinear resize does not set both align_corners and half_pixel_centers. "
     "An ONNX resize takes scales or sizes, one for each axis that it applies "
     "to, and to crop, a start and an end for each. Scales are finite and "
     "above 0, or at least 1 for Upsample. A size is 0 only for an empty axis.",
     "Source positions are found by dividing by the new size or the scale, and "
     "options that contradict each other place the pixels nowhere.",
     "Give one positive size or scale for each resized axis, and choose one "
     "way to place the pixels."},
    {Rule::kDetection, Severity::kError,
     "Box encodings are [1,N,4 or more], scores are [1,N,K] or [1,N,K+1] for K "
     "classes, and anchors are [N,4], in float32 or uint8; anchors have the "
     "encodings' type. The four outputs are float32. The IoU threshold is in "
     "(0, 1], the four scales are above 0, and the counts leave room for a "
     "detection.",
     "Boxes are decoded against the wrong anchors, scores are read for the "
     "wrong classes, or the runtime stops in mid-run.",
     "Export the detector again with the anchors and the number of classes "
     "that it was trained with."},
    {Rule::kNonMaxSuppression, Severity::kError,
     "In TFLite, boxes are float32 [N,4] and scores float32 [N]. The number of "
     "results is an int32 scalar of at least 0. The thresholds and sigma are "
     "float32 scalars, and sigma is at least 0. In ONNX, boxes are [batch,N,4] "
     "and scores [batch,classes,N]. Each setting is one number, and the IoU "
     "threshold is in [0, 1].",
     "The runtime refuses the operator.",
     "Give each box four coordinates and a score for each class, and pass each "
     "setting as a scalar."},
    {Rule::kGridSample, Severity::kError,
     "GridSample takes an image [N,C,...] that has pixels, and a grid of the "
     "same rank and batch whose last axis has a coordinate for each spatial "
     "axis. AffineGrid takes matrices [N,2,3] with a size (N,C,H,W), or "
     "[N,3,4] with a size (N,C,D,H,W).",
     "Coordinates are read for the wrong axes or images, or past the end of "
     "the grid.",
     "Put the coordinates on the grid's last axis, and build the grid for the "
     "image's batch and number of spatial axes."},
    {Rule::kRoiPool, Severity::kError,
     "The image is [N,C,H,W]. RoiAlign takes regions [R,4] and R batch "
     "indices; MaxRoiPool takes regions [R,5] that start with theirs. Batch "
     "indices are in [0, N). The pooled height and width are at least 1, the "
     "spatial scale is finite and above 0, and the sampling ratio is at least "
     "0.",
     "Regions are read from an image that is not there, or have no bins to be "
     "pooled into.",
     "Give each region its four coordinates and the index of its image, and "
     "set a positive pooled size and scale."},
};

}  // namespace

std::span<const RuleInfo> ImageRules() { return kRules; }

}  // namespace assay
