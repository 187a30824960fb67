#include "validator/ops/common.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "validator/report/findings.h"

namespace assay {
namespace {

absl::Status CheckQuantized(const Subgraph& subgraph, TensorId id) {
  const Tensor& tensor = subgraph.tensors[id];
  if (tensor.quantization.per_axis() || tensor.quantization.blocks) {
    return Fault(Rule::kTensorPerChannel,
                 "%s has %s, but this operand takes one scale",
                 TensorLabel(subgraph, id), tensor.quantization.ToString());
  }
  if (tensor.quantization.scale() > 0) return absl::OkStatus();
  return Fault(Rule::kTensorScale,
               "%s is %s with %s, but this operator needs a scale above 0",
               TensorLabel(subgraph, id), TypeName(tensor.dtype),
               tensor.quantization.ToString());
}

// Converters that compute one scale twice can differ in its last digits.
bool SameScale(float a, float b) {
  return std::abs(a - b) <= 1e-5F * std::max(a, b);
}

}  // namespace

std::optional<Dims> Broadcast(std::span<const Dim> a, std::span<const Dim> b) {
  if (a.size() < b.size()) std::swap(a, b);
  Dims result(a.begin(), a.end());
  for (size_t i = 0; i < b.size(); ++i) {
    Dim& mine = result[a.size() - b.size() + i];
    const Dim other = b[i];
    if (other.is(1) || mine == other) continue;
    if (ProvablyDiffer(mine, 1) && ProvablyDiffer(other, 1) &&
        ProvablyDiffer(mine, other)) {
      return std::nullopt;
    }
    if (mine.is(1) || other.is_constant()) {
      mine = other;
    } else if (!mine.is_constant()) {
      mine = Dim();
    }
  }
  return result;
}

absl::StatusOr<Shape> BroadcastInputs(const OpContext& op,
                                      std::span<const int> inputs) {
  Dims result;
  bool has_rank = true;
  for (const int input : inputs) {
    has_rank = has_rank && op.shape(input).has_rank();
    std::optional<Dims> wider = Broadcast(result, op.shape(input).dims());
    if (!wider) {
      return Fault(
          Rule::kBroadcast,
          "%s has shape %s, which does not broadcast with %s from %s: counted "
          "from the last axis, extents must be equal or 1",
          op.Name(input), op.shape(input), Shape(result), op.Name(inputs[0]));
    }
    result = *std::move(wider);
  }
  return has_rank ? Shape(std::move(result)) : Shape();
}

absl::Status CheckQuantizedInput(const OpContext& op, int input) {
  return CheckQuantized(op.subgraph(), op.node().inputs[input]);
}

absl::Status CheckQuantizedOutput(const OpContext& op, int output) {
  return CheckQuantized(op.subgraph(), op.node().outputs[output]);
}

absl::Status CheckSameQuantization(OpContext& op, int input, int output) {
  if (op.typed_by_schema() ||
      !(kQuantizedTypes | kPackedTypes).contains(op.type(input)))
    return absl::OkStatus();
  const Quantization& from = op.input(input).quantization;
  const Quantization& to = op.output(output).quantization;
  // Slicing or gathering channels changes the list of scales, and rightly so.
  if (from.per_axis() && to.per_axis()) return absl::OkStatus();
  if (from.zero_points == to.zero_points &&
      std::ranges::equal(from.scales, to.scales, SameScale)) {
    return absl::OkStatus();
  }
  absl::Status fault = Fault(
      Rule::kSameQuant,
      "%s has %s but %s has %s, and this operator does not rescale",
      op.OutputName(output), to.ToString(), op.Name(input), from.ToString());
  if (!from.empty() && !to.empty()) return fault;
  op.Warn(std::move(fault));
  return absl::OkStatus();
}

absl::Status SetOutputLike(OpContext& op, int input, Shape shape, int output) {
  RETURN_IF_ERROR(op.SetOutput(output, op.type(input), std::move(shape)));
  return CheckSameQuantization(op, input, output);
}

Shape TrustedShape(const Tensor& tensor) {
  if (tensor.shape.rank() == 0) return {};
  Dims dims = tensor.shape.dims();
  std::ranges::replace(dims, Dim(1), Dim());
  return dims;
}

}  // namespace assay
