#include "validator/report/rules/tables.h"

namespace assay {
namespace {

constexpr RuleInfo kRules[] = {
    {Rule::kResize, Severity::kError,
     "A resize takes an image [N,H,W,C] that has pixels, and an int32 height "
     "and width of at least 1. The output has the image's type. A bilinear "
     "resize does not set both align_corners and half_pixel_centers.",
     "Source positions are found by dividing by the new size, and the two "
     "options place the pixels in ways that contradict each other.",
     "Give the size as two positive int32 values, and set at most one of the "
     "two options."},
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
     "Boxes are float32 [N,4] and scores float32 [N]. The number of results is "
     "an int32 scalar of at least 0. The thresholds and sigma are float32 "
     "scalars, and sigma is at least 0.",
     "The runtime refuses the operator.",
     "Pass the boxes and scores of one image and one class, and each setting "
     "as a scalar."},
};

}  // namespace

std::span<const RuleInfo> ImageRules() { return kRules; }

}  // namespace assay
