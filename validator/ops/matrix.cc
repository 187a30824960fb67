#include "validator/ir/attributes/matrix.h"

#include <utility>

#include "validator/ops/common.h"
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
  const Dim units = weights[0];
  const Dim depth = weights[1];
  RETURN_IF_ERROR(CheckLayerForm(op, kFullyConnectedForms, /*channel_axis=*/0));
  if (attributes.shuffled_weights)
    RETURN_IF_ERROR(CheckShuffled(op, units, depth));
  RETURN_IF_ERROR(CheckLayerBias(op, units, attributes.sum_type));
  ASSIGN_OR_RETURN(Dims output, LeadingAxes(op, depth));
  output.push_back(units);
  op.SetMacs(Product(output) * depth);
  return op.SetOutput(0, op.output().dtype, std::move(output));
}

// A stack of matrices, after any transposition.
struct Matrices {
  Dims batch;
  Dim rows;
  Dim columns;
};

absl::StatusOr<Matrices> MatricesOf(const OpContext& op, int input,
                                    bool transposed) {
  constexpr int kMostRank = 5;
  ASSIGN_OR_RETURN(const Dims dims, op.ShapeOfRank(input, 2, kMostRank));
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
  ASSIGN_OR_RETURN(const Matrices a,
                   MatricesOf(op, kLayerInput, attributes.transpose_a));
  ASSIGN_OR_RETURN(const Matrices b,
                   MatricesOf(op, kLayerWeights, attributes.transpose_b));
  if (ProvablyDiffer(a.columns, b.rows)) {
    return op.Fail(
        "%s of shape %s gives rows of %s, but %s of shape %s takes rows of %s",
        op.Name(kLayerInput), op.shape(kLayerInput), a.columns,
        op.Name(kLayerWeights), op.shape(kLayerWeights), b.rows);
  }
  std::optional<Dims> output = Broadcast(a.batch, b.batch);
  if (!output) {
    return op.Fail(
        "%s has batch axes %s, which do not broadcast with %s from %s",
        op.Name(kLayerInput), Shape(a.batch), Shape(b.batch),
        op.Name(kLayerWeights));
  }
  output->insert(output->end(), {a.rows, b.columns});
  op.SetMacs(Product(*output) * Merge(a.columns, b.rows));
  return op.SetOutput(0, op.output().dtype, *std::move(output));
}

constexpr OpDefinition kOps[] = {
    {OpKind::kFullyConnected, InferFullyConnected},
    {OpKind::kMatMul, InferMatMul},
};

}  // namespace

std::span<const OpDefinition> MatrixOps() { return kOps; }

}  // namespace assay
