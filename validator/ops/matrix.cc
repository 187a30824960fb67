#include "validator/ops/matrix.h"

#include <cstdint>
#include <optional>
#include <utility>

#include "validator/ops/common.h"
#include "validator/ops/expect.h"
#include "validator/ops/families.h"
#include "validator/ops/weighted_layer.h"

namespace assay {
namespace {

using enum DataType;

constexpr LayerForm kFullyConnectedForms[] = {
    {kFloat32, {kFloat32, kInt8, kUint8, kInt4, kInt2}},
    {kUint8, {kUint8}, {kUint8}, {kInt16}},
    {kInt8, {kInt8, kInt4, kInt2}, {kInt8}},
    {kInt16, {kInt8, kInt4, kInt2, kInt16}, {kInt8}},
};
constexpr LayerForm kMatMulForms[] = {
    {kFloat32, {kFloat32, kInt8}},
    {kInt8, {kInt8}, {kInt8}, {kInt32}},
    {kInt16, {kInt16, kInt8}},
};

absl::Status CheckShuffled(const OpContext& op, Dim units, Dim depth) {
  constexpr int kMiddle = 128;
  RETURN_IF_ERROR(op.CheckType(kLayerInput, {kUint8}));
  RETURN_IF_ERROR(op.CheckOutputType(0, {kInt16}));
  if (units.value_or(0) % kShuffledUnits != 0 ||
      depth.value_or(0) % kShuffledDepth != 0) {
    return op.Fail("%s has shape %s, but shuffled weights are tiles of [%d,%d]",
                   op.Name(kLayerWeights), op.shape(kLayerWeights),
                   kShuffledUnits, kShuffledDepth);
  }
  for (const int operand : {kLayerInput, kLayerWeights}) {
    const int32_t zero_point = op.input(operand).quantization.zero_point();
    if (zero_point == kMiddle) continue;
    return Fault(
        Rule::kTensorZeroPoint,
        "%s has zero point %d, but with shuffled weights it must be %d",
        op.Name(operand), zero_point, kMiddle);
  }
  return absl::OkStatus();
}

// The output's axes but the last.
absl::StatusOr<Dims> LeadingAxes(const OpContext& op, Dim depth) {
  const bool keep_rank = op.attrs<FullyConnectedAttributes>().keep_rank;
  const Shape& input = op.shape(kLayerInput);
  const bool has_rows =
      input.rank() > 0 && !ProvablyDiffer(input.dims().back(), depth);
  if (keep_rank || depth.is(0)) {
    ASSIGN_OR_RETURN(Dims leading, op.RankedShape(kLayerInput));
    if (!has_rows) {
      return op.Fail(
          "%s has shape %s, but its last axis must have the %s "
          "features that %s takes",
          op.Name(kLayerInput), input, depth, op.Name(kLayerWeights));
    }
    leading.pop_back();
    return keep_rank ? leading : Dims{Product(leading)};
  }
  const Dim count = input.ElementCount();
  if (count.value_or(0) % depth.value_or(1) != 0) {
    return op.Fail(
        "%s has shape %s, whose %s elements make no whole rows of the %s "
        "features that %s takes",
        op.Name(kLayerInput), input, count, depth, op.Name(kLayerWeights));
  }
  return Dims{FloorDiv(count, depth)};
}

absl::Status InferFullyConnected(OpContext& op) {
  const auto& attributes = op.attrs<FullyConnectedAttributes>();
  ASSIGN_OR_RETURN(const Dims weights, op.ShapeOfRank(kLayerWeights, 2));
  const int unit_axis = attributes.transposed_weights ? 1 : 0;
  const Dim units = weights[unit_axis];
  const Dim depth = weights[1 - unit_axis];
  RETURN_IF_ERROR(CheckLayerForm(op, kFullyConnectedForms, unit_axis));
  if (attributes.shuffled_weights)
    RETURN_IF_ERROR(CheckShuffled(op, units, depth));
  RETURN_IF_ERROR(CheckLayerBias(op, units, attributes.sum_type));
  ASSIGN_OR_RETURN(Dims output, LeadingAxes(op, depth));
  output.push_back(units);
  RETURN_IF_ERROR(CheckLayerResidual(op, output));
  op.SetMacs(Product(output) * depth);
  return op.SetOutput(0, op.output().dtype, std::move(output));
}

// A stack of matrices, after any transposition.
struct Matrices {
  Dims batch;
  Dim rows;
  Dim columns;
};

// A vector is one row as the first operand, and one column as the second.
absl::StatusOr<Matrices> MatricesOf(const OpContext& op, int input,
                                    bool transposed, bool any_rank) {
  constexpr int kMostRank = 5;
  ASSIGN_OR_RETURN(const Dims dims, any_rank
                                        ? op.ShapeOfRank(input, 1, INT32_MAX)
                                        : op.ShapeOfRank(input, 2, kMostRank));
  if (dims.size() == 1)
    return input == 0 ? Matrices{{}, 1, dims[0]} : Matrices{{}, dims[0], 1};
  Matrices matrices = {Dims(dims.begin(), dims.end() - 2), dims.end()[-2],
                       dims.back()};
  if (transposed) std::swap(matrices.rows, matrices.columns);
  return matrices;
}

absl::Status InferMatMul(OpContext& op) {
  const auto& attributes = op.attrs<MatMulAttributes>();
  // While the rank is unknown, the scales may lie on any axis.
  const int rank = op.shape(kLayerWeights).rank();
  const int column_axis = rank < 2 ? op.input(kLayerWeights).quantization.axis
                                   : rank - (attributes.transpose_b ? 2 : 1);
  RETURN_IF_ERROR(CheckLayerForm(op, kMatMulForms, column_axis));
  if (ArithmeticOf(op) == LayerArithmetic::kQuantized)
    RETURN_IF_ERROR(CheckQuantizedInput(op, kLayerWeights));
  ASSIGN_OR_RETURN(Dims output, ProductShape(op, attributes, kLayerWeights));
  return op.SetOutput(0, op.output().dtype, std::move(output));
}

absl::Status CheckAddend(const OpContext& op, const Dims& product) {
  if (!op.has_input(kLayerBias) ||
      MayBroadcastTo(op.shape(kLayerBias).dims(), product))
    return absl::OkStatus();
  return Fault(Rule::kBias,
               "%s has shape %s, which does not broadcast to %s, the shape of "
               "the product of %s and %s",
               op.Name(kLayerBias), op.shape(kLayerBias), Shape(product),
               op.Name(kLayerInput), op.Name(kLayerWeights));
}

absl::Status InferGemm(OpContext& op) {
  const MatMulAttributes& product = op.attrs<GemmAttributes>().product;
  ASSIGN_OR_RETURN(const Dims b, op.ShapeOfRank(kLayerWeights, 2));
  if (!product.any_rank) {
    ASSIGN_OR_RETURN(const Dims a, op.ShapeOfRank(kLayerInput, 2));
    // Holds even while an operand's rank is unknown.
    const Dims output = {a[product.transpose_a ? 1 : 0],
                         b[product.transpose_b ? 0 : 1]};
    RETURN_IF_ERROR(op.SetOutput(0, op.type(kLayerInput), output));
  }
  ASSIGN_OR_RETURN(Dims output, ProductShape(op, product, kLayerWeights));
  RETURN_IF_ERROR(CheckAddend(op, output));
  return op.SetOutput(0, op.type(kLayerInput), std::move(output));
}

constexpr OpDefinition kOps[] = {
    {OpKind::kFullyConnected, InferFullyConnected},
    {OpKind::kMatMul, InferMatMul},
    {OpKind::kGemm, InferGemm},
};

}  // namespace

absl::StatusOr<Dims> ProductShape(OpContext& op,
                                  const MatMulAttributes& attributes,
                                  int right) {
  ASSIGN_OR_RETURN(const Matrices a, MatricesOf(op, 0, attributes.transpose_a,
                                                attributes.any_rank));
  ASSIGN_OR_RETURN(
      const Matrices b,
      MatricesOf(op, right, attributes.transpose_b, attributes.any_rank));
  if (ProvablyDiffer(a.columns, b.rows)) {
    return op.Fail(
        "%s of shape %s gives rows of %s, but %s of shape %s takes rows of %s",
        op.Name(0), op.shape(0), a.columns, op.Name(right), op.shape(right),
        b.rows);
  }
  std::optional<Dims> output = Broadcast(a.batch, b.batch);
  if (!output) {
    return op.Fail(
        "%s has batch axes %s, which do not broadcast with %s from %s",
        op.Name(0), Shape(a.batch), Shape(b.batch), op.Name(right));
  }
  if (op.shape(0).rank() > 1) output->push_back(a.rows);
  if (op.shape(right).rank() > 1) output->push_back(b.columns);
  op.SetMacs(Product(*output) * Merge(a.columns, b.rows));
  return *std::move(output);
}

std::span<const OpDefinition> MatrixOps() { return kOps; }

}  // namespace assay
