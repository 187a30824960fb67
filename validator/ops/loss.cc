#include "validator/ir/attributes/loss.h"

#include "validator/ops/expect.h"
#include "validator/ops/families.h"
#include "validator/ops/value_range.h"

namespace assay {
namespace {

using enum LossAttributes::Input;

// What the input and the labels together say of the labels' shape.
absl::StatusOr<Shape> CheckLabelShape(const OpContext& op) {
  const Shape& labels = op.shape(kLabels);
  if (!op.shape(kInput).has_rank()) return labels;
  Dims dims = op.shape(kInput).dims();
  dims.erase(dims.begin() + 1);
  RETURN_IF_ERROR(
      ExpectShape(op, kLabels, dims, "the input's without its classes"));
  for (int i = 0; i < labels.rank(); ++i) dims[i] = Merge(dims[i], labels[i]);
  return Shape(dims);
}

absl::Status InferLoss(OpContext& op) {
  const auto& attributes = op.attrs<LossAttributes>();
  const Shape& input = op.shape(kInput);
  RETURN_IF_ERROR(ExpectLeastRank(op, kInput, 2));
  RETURN_IF_ERROR(ExpectLeastRank(op, kLabels, 1));
  ASSIGN_OR_RETURN(const Shape labels, CheckLabelShape(op));
  const Dim classes = input.has_rank() ? input[1] : Dim();
  RETURN_IF_ERROR(ExpectShape(op, kWeights, {classes}, "[classes]"));
  RETURN_IF_ERROR(CheckConstantValues(
      op, kLabels, {"label", classes - 1, attributes.ignored_label}));
  if (op.output_count() > 1)
    RETURN_IF_ERROR(op.SetOutput(1, op.type(kInput), input));
  return op.SetOutput(0, op.type(kInput),
                      attributes.total == LossAttributes::Total::kNone
                          ? labels
                          : Shape::Scalar());
}

constexpr OpDefinition kOps[] = {{OpKind::kLoss, InferLoss}};

}  // namespace

std::span<const OpDefinition> LossOps() { return kOps; }

}  // namespace assay
