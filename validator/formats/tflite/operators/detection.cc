#include "validator/ir/attributes/detection.h"

#include "validator/formats/tflite/flex_options.h"
#include "validator/formats/tflite/operator_reader.h"
#include "validator/formats/tflite/operators/families.h"

namespace assay::tflite {
namespace {

// A missing option reads as in LiteRT; the check refuses a 0 that means
// nothing.
absl::Status ImportDetection(OperatorReader& reader, Node& node) {
  ASSIGN_OR_RETURN(const FlexOptions options,
                   FlexOptions::Parse(reader.custom_options()));
  DetectionAttributes attributes;
  ASSIGN_OR_RETURN(attributes.classes, options.Integer("num_classes", 0));
  ASSIGN_OR_RETURN(attributes.max_detections,
                   options.Integer("max_detections", 0));
  ASSIGN_OR_RETURN(attributes.per_class, options.Integer("use_regular_nms", 0));
  ASSIGN_OR_RETURN(attributes.classes_per_box,
                   options.Integer("max_classes_per_detection", 0));
  ASSIGN_OR_RETURN(attributes.detections_per_class,
                   options.Integer("detections_per_class", 100));
  ASSIGN_OR_RETURN(attributes.score_threshold,
                   options.Float("nms_score_threshold", 0));
  ASSIGN_OR_RETURN(attributes.iou_threshold,
                   options.Float("nms_iou_threshold", 0));
  float* scale = attributes.scales.data();
  for (const char* key : {"y_scale", "x_scale", "h_scale", "w_scale"}) {
    ASSIGN_OR_RETURN(*scale++, options.Float(key, 0));
  }
  node.attributes = attributes;
  return absl::OkStatus();
}

constexpr OperatorRow kRows[] = {
    {"TFLite_Detection_PostProcess", OpKind::kDetectionPostProcess,
     Rule::kDetection, 3, 4, ImportDetection},
    {"NON_MAX_SUPPRESSION_V4", OpKind::kNonMaxSuppression,
     Rule::kNonMaxSuppression, 5, 2},
    {"NON_MAX_SUPPRESSION_V5", OpKind::kNonMaxSuppression,
     Rule::kNonMaxSuppression, 6, 3},
};

}  // namespace

std::span<const OperatorRow> DetectionRows() { return kRows; }

}  // namespace assay::tflite
