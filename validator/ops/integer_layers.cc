#include "validator/ops/integer_layers.h"

#include <string>
#include <utility>
#include <vector>

#include "validator/ir/attributes/linear_quantization.h"
#include "validator/ops/convolution.h"
#include "validator/ops/matrix.h"
#include "validator/ops/scale_operands.h"
#include "validator/ops/sliding_window.h"
#include "validator/ops/weighted_layer.h"

namespace assay {
namespace {

using enum IntegerLayerOperands::Operand;

// `parameter` is a scale or a zero point. It is absent, has one element, or has
// one of the `shapes` that `each` describes.
absl::Status CheckParameter(const OpContext& op, int parameter,
                            const std::vector<Shape>& shapes = {},
                            const std::string& each = "") {
  if (!op.has_input(parameter)) return absl::OkStatus();
  const Shape& found = op.shape(parameter);
  if (MayBePerTensor(found)) return absl::OkStatus();
  for (const Shape& shape : shapes) {
    if (!ProvablyDiffer(found, shape)) return absl::OkStatus();
  }
  const bool is_scale = kFloatTypes.contains(op.type(parameter));
  return Fault(is_scale ? Rule::kTensorPerChannel : Rule::kTensorZeroPoint,
               "%s has shape %s but must be a scalar%s", op.Name(parameter),
               found,
               shapes.empty() ? ""
                              : absl::StrFormat(", or of shape %s for each %s",
                                                shapes.back(), each));
}

// What does not depend on the shapes of the input and the weights.
absl::Status CheckRequantization(OpContext& op) {
  if (!op.has_input(kOutputScale)) return absl::OkStatus();
  RETURN_IF_ERROR(CheckConstantScales(op, kInputScale, ScaleUse::kFactor));
  RETURN_IF_ERROR(CheckConstantScales(op, kWeightScale, ScaleUse::kFactor));
  RETURN_IF_ERROR(CheckConstantScales(op, kOutputScale, ScaleUse::kDivisor));
  RETURN_IF_ERROR(CheckParameter(op, kOutputScale));
  return CheckParameter(op, kOutputZeroPoint);
}

// Of an operand of a product whose rank is known.
absl::Status CheckMatrixParameter(const OpContext& op, int parameter,
                                  int operand) {
  Dims dims = op.shape(operand).dims();
  if (dims.size() < 2) return CheckParameter(op, parameter);
  const bool by_row = operand == kInput;
  dims.end()[by_row ? -1 : -2] = 1;
  std::vector<Shape> shapes = {dims};
  if (dims.size() == 2) shapes.push_back({Product(dims)});
  return CheckParameter(
      op, parameter, shapes,
      absl::StrFormat("%s of %s", by_row ? "row" : "column", op.Name(operand)));
}

}  // namespace

absl::Status InferIntegerConv(OpContext& op) {
  RETURN_IF_ERROR(CheckRequantization(op));
  for (const int parameter : {kInputScale, kInputZeroPoint})
    RETURN_IF_ERROR(CheckParameter(op, parameter));
  const auto& attributes = op.attrs<ConvAttributes>();
  ASSIGN_OR_RETURN(Dims output, ConvolvedShape(op, attributes, kWeights));
  const Dim channels =
      ImageShape::Of(output, attributes.window.layout).channels;
  for (const int parameter : {kWeightScale, kWeightZeroPoint}) {
    RETURN_IF_ERROR(CheckParameter(op, parameter, {Shape{channels}},
                                   "output channel of " + op.Name(kWeights)));
  }
  RETURN_IF_ERROR(CheckBiasLength(op, kBias, kWeights, channels));
  return op.SetOutput(0, op.output().dtype, std::move(output));
}

absl::Status InferIntegerMatMul(OpContext& op) {
  RETURN_IF_ERROR(CheckRequantization(op));
  ASSIGN_OR_RETURN(Dims output,
                   ProductShape(op, op.attrs<MatMulAttributes>(), kWeights));
  for (const int parameter : {kInputScale, kInputZeroPoint})
    RETURN_IF_ERROR(CheckMatrixParameter(op, parameter, kInput));
  for (const int parameter : {kWeightScale, kWeightZeroPoint})
    RETURN_IF_ERROR(CheckMatrixParameter(op, parameter, kWeights));
  return op.SetOutput(0, op.output().dtype, std::move(output));
}

}  // namespace assay
