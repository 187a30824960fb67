#include "validator/ir/attributes/detection.h"

#include <cmath>

#include "validator/ir/elements.h"
#include "validator/ops/common.h"
#include "validator/ops/expect.h"
#include "validator/ops/families.h"

namespace assay {
namespace {

absl::Status CheckAtLeast(const OpContext& op, const char* option,
                          int32_t value, int32_t least) {
  if (value >= least) return absl::OkStatus();
  return op.Fail("option %s is %d but must be at least %d", option, value,
                 least);
}

absl::Status CheckDetectionOptions(const OpContext& op) {
  const auto& options = op.attrs<DetectionAttributes>();
  const int32_t least = options.per_class ? 1 : 0;
  RETURN_IF_ERROR(CheckAtLeast(op, "num_classes", options.classes, 1));
  RETURN_IF_ERROR(CheckAtLeast(op, "max_classes_per_detection",
                               options.classes_per_box, 1));
  RETURN_IF_ERROR(
      CheckAtLeast(op, "max_detections", options.max_detections, least));
  RETURN_IF_ERROR(CheckAtLeast(op, "detections_per_class",
                               options.detections_per_class, least));
  if (!(options.iou_threshold > 0 && options.iou_threshold <= 1))
    return op.Fail("option nms_iou_threshold is %g but must be in (0, 1]",
                   options.iou_threshold);
  if (std::isnan(options.score_threshold))
    return op.Fail("option nms_score_threshold is not a number");
  for (int i = 0; i < 4; ++i) {
    if (std::isfinite(options.scales[i]) && options.scales[i] > 0) continue;
    return op.Fail("option %c_scale is %g but must be finite and above 0",
                   "yxhw"[i], options.scales[i]);
  }
  return absl::OkStatus();
}

absl::Status CheckDetectionShapes(const OpContext& op) {
  ASSIGN_OR_RETURN(const Dims encodings,
                   op.ShapeOfRank(detection::kEncodings, 3));
  ASSIGN_OR_RETURN(const Dims scores, op.ShapeOfRank(detection::kScores, 3));
  const Dim boxes = encodings[1];
  if (ProvablyDiffer(encodings[0], 1) || encodings[2].value_or(4) < 4) {
    return op.Fail("%s has shape %s but must be [1,boxes,4 or more]",
                   op.Name(detection::kEncodings), Shape(encodings));
  }
  RETURN_IF_ERROR(ExpectShape(op, detection::kScores, {1, boxes, scores[2]},
                              "[1,boxes,classes]"));
  RETURN_IF_ERROR(
      ExpectShape(op, detection::kAnchors, {boxes, 4}, "[boxes,4]"));
  const int64_t classes = op.attrs<DetectionAttributes>().classes;
  if (ProvablyDiffer(scores[2], classes) &&
      ProvablyDiffer(scores[2], classes + 1)) {
    return op.Fail(
        "%s has %s scores for a box, but %d classes take %d, or %d with the "
        "background",
        op.Name(detection::kScores), scores[2], classes, classes, classes + 1);
  }
  return absl::OkStatus();
}

absl::Status InferDetection(OpContext& op) {
  RETURN_IF_ERROR(CheckDetectionOptions(op));
  for (const int input :
       {detection::kEncodings, detection::kScores, detection::kAnchors}) {
    RETURN_IF_ERROR(
        op.CheckType(input, {DataType::kFloat32, DataType::kUint8}));
    if (op.type(input) == DataType::kUint8)
      RETURN_IF_ERROR(CheckQuantizedInput(op, input));
  }
  RETURN_IF_ERROR(op.CheckSameType(detection::kAnchors, detection::kEncodings));
  RETURN_IF_ERROR(CheckDetectionShapes(op));

  const auto& options = op.attrs<DetectionAttributes>();
  const Dim rows = Dim(options.max_detections) * options.classes_per_box;
  RETURN_IF_ERROR(
      op.SetOutput(detection::kBoxes, DataType::kFloat32, {1, rows, 4}));
  RETURN_IF_ERROR(
      op.SetOutput(detection::kClasses, DataType::kFloat32, {1, rows}));
  RETURN_IF_ERROR(
      op.SetOutput(detection::kBestScores, DataType::kFloat32, {1, rows}));
  return op.SetOutput(detection::kCount, DataType::kFloat32, {1});
}

absl::Status CheckSuppressionInputs(const OpContext& op) {
  for (int input = 0; input < op.input_count(); ++input) {
    RETURN_IF_ERROR(op.CheckType(
        input, {input == suppression::kMostResults ? DataType::kInt32
                                                   : DataType::kFloat32}));
    if (input > suppression::kScores)
      RETURN_IF_ERROR(op.ShapeOfRank(input, 0).status());
  }
  ASSIGN_OR_RETURN(const Dims boxes, op.ShapeOfRank(suppression::kBoxes, 2));
  RETURN_IF_ERROR(
      ExpectShape(op, suppression::kBoxes, {boxes[0], 4}, "[boxes,4]"));
  RETURN_IF_ERROR(ExpectShape(op, suppression::kScores, {boxes[0]}, "[boxes]"));
  if (!op.has_input(suppression::kSigma) ||
      op.Constant(suppression::kSigma) == nullptr)
    return absl::OkStatus();
  const double sigma =
      LoadNumber(DataType::kFloat32, op.Constant(suppression::kSigma), 0);
  if (sigma >= 0) return absl::OkStatus();
  return op.Fail("%s gives sigma %g, but it must be at least 0",
                 op.Name(suppression::kSigma), sigma);
}

absl::Status InferSuppression(OpContext& op) {
  RETURN_IF_ERROR(CheckSuppressionInputs(op));
  const absl::StatusOr<int64_t> most = op.Integer(suppression::kMostResults);
  if (most.ok() && *most < 0) {
    return op.Fail("%s asks for %d boxes, but must ask for at least 0",
                   op.Name(suppression::kMostResults), *most);
  }
  const Shape list = {most.ok() ? Dim(*most) : Dim()};
  RETURN_IF_ERROR(op.SetOutput(0, DataType::kInt32, list));
  if (op.has_input(suppression::kSigma))
    RETURN_IF_ERROR(op.SetOutput(1, DataType::kFloat32, list));
  RETURN_IF_ERROR(
      op.SetOutput(op.output_count() - 1, DataType::kInt32, Shape::Scalar()));
  return most.status();
}

absl::Status InferClassSuppression(OpContext& op) {
  ASSIGN_OR_RETURN(const Dims boxes, op.ShapeOfRank(suppression::kBoxes, 3));
  ASSIGN_OR_RETURN(const Dims scores, op.ShapeOfRank(suppression::kScores, 3));
  RETURN_IF_ERROR(ExpectShape(op, suppression::kBoxes, {boxes[0], boxes[1], 4},
                              "[batch,boxes,4]"));
  RETURN_IF_ERROR(ExpectShape(op, suppression::kScores,
                              {boxes[0], scores[1], boxes[1]},
                              "[batch,classes,boxes]"));
  for (int input = suppression::kMostResults; input < op.input_count();
       ++input) {
    if (op.has_input(input)) RETURN_IF_ERROR(op.CheckOneElement(input));
  }
  if (op.has_input(suppression::kIouThreshold)) {
    const std::byte* constant = op.Constant(suppression::kIouThreshold);
    const double threshold =
        constant == nullptr ? 0 : LoadNumber(DataType::kFloat32, constant, 0);
    if (!(threshold >= 0 && threshold <= 1)) {
      return op.Fail("%s gives the IoU threshold %g, but it must be in [0, 1]",
                     op.Name(suppression::kIouThreshold), threshold);
    }
  }
  return op.SetDataDependentOutput(0, DataType::kInt64, {Dim(), 3});
}

constexpr OpDefinition kOps[] = {
    {OpKind::kClassSuppression, InferClassSuppression},
    {OpKind::kDetectionPostProcess, InferDetection},
    {OpKind::kNonMaxSuppression, InferSuppression},
};

}  // namespace

std::span<const OpDefinition> DetectionOps() { return kOps; }

}  // namespace assay
