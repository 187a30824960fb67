#include "validator/ir/attributes/gated_recurrent.h"

#include <cmath>
#include <string>

#include "absl/strings/str_format.h"
#include "validator/ops/expect.h"
#include "validator/ops/families.h"
#include "validator/ops/value_range.h"

namespace assay {
namespace {

using enum GatedRecurrentAttributes::Input;
using enum GatedRecurrentAttributes::Output;

struct Sizes {
  Dim steps;
  Dim batch;
  Dim features;
  Dim units;
};

const GatedRecurrentAttributes& LayerOf(const OpContext& op) {
  return op.attrs<GatedRecurrentAttributes>();
}

Rule ShapeRule(const OpContext& op) {
  return LayerOf(op).cell == GatedRecurrentAttributes::Cell::kLstm
             ? Rule::kLstmShapes
             : op.node().rule;
}

absl::Status CheckAttributes(const OpContext& op) {
  const GatedRecurrentAttributes& layer = LayerOf(op);
  if (layer.units.value_or(1) < 1)
    return op.Fail("the hidden size is %d but must be at least 1",
                   *layer.units);
  if (!(layer.clip.value_or(1) > 0))
    return op.Fail("clip is %g but must be above 0", *layer.clip);
  for (const auto& [form, activation] : layer.activations) {
    if (!std::isfinite(activation.alpha) || !std::isfinite(activation.beta)) {
      return op.Fail(
          "an activation has alpha %g and beta %g, but both must be finite",
          activation.alpha, activation.beta);
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<Sizes> ReadSizes(const OpContext& op) {
  const GatedRecurrentAttributes& layer = LayerOf(op);
  ASSIGN_OR_RETURN(const Dims input, op.ShapeOfRank(kInput, 3));
  Sizes sizes = {.steps = input[layer.batch_major ? 1 : 0],
                 .batch = input[layer.batch_major ? 0 : 1],
                 .features = input[2]};
  if (layer.units) {
    sizes.units = *layer.units;
  } else if (op.shape(kRecurrentWeights).rank() == 3) {
    sizes.units = op.shape(kRecurrentWeights)[2];
  }
  return sizes;
}

absl::Status CheckWeights(const OpContext& op, const Sizes& sizes) {
  const Dim directions = LayerOf(op).directions();
  const int gates = LayerOf(op).gates();
  // `stacked` blocks of units lie along the second axis.
  const auto expect = [&](int input, int stacked, const Dims& rest,
                          const char* rest_meaning, Rule rule) {
    Dims dims = {directions, sizes.units * stacked};
    dims.insert(dims.end(), rest.begin(), rest.end());
    const std::string meaning =
        absl::StrFormat("[directions,%d*hidden size%s]", stacked, rest_meaning);
    return ExpectShape(op, input, dims, meaning.c_str(), rule);
  };
  const Rule rule = ShapeRule(op);
  RETURN_IF_ERROR(expect(kWeights, gates, {sizes.features}, ",features", rule));
  RETURN_IF_ERROR(
      expect(kRecurrentWeights, gates, {sizes.units}, ",hidden size", rule));
  RETURN_IF_ERROR(expect(kBias, 2 * gates, {}, "", rule));
  return expect(kPeepholes, 3, {}, "", Rule::kLstmPeephole);
}

Shape StateShape(const OpContext& op, const Sizes& sizes) {
  const Dim directions = LayerOf(op).directions();
  if (LayerOf(op).batch_major) return {sizes.batch, directions, sizes.units};
  return {directions, sizes.batch, sizes.units};
}

Shape SequenceShape(const OpContext& op, const Sizes& sizes) {
  Dims dims = StateShape(op, sizes).dims();
  dims.insert(dims.begin() + (LayerOf(op).batch_major ? 1 : 0), sizes.steps);
  return dims;
}

// Also learns the batch from these operands.
absl::Status CheckSampleOperands(const OpContext& op, Sizes& sizes) {
  const bool batch_major = LayerOf(op).batch_major;
  for (const int input : {kFirstHidden, kFirstCell}) {
    RETURN_IF_ERROR(ExpectShape(op, input, StateShape(op, sizes),
                                batch_major ? "[batch,directions,hidden size]"
                                            : "[directions,batch,hidden size]",
                                ShapeRule(op)));
    if (op.has_input(input) && op.shape(input).has_rank())
      sizes.batch = Merge(sizes.batch, op.shape(input)[batch_major ? 0 : 1]);
  }
  RETURN_IF_ERROR(
      ExpectShape(op, kLengths, {sizes.batch}, "[batch]", ShapeRule(op)));
  return CheckConstantValues(op, kLengths, {"length", sizes.steps});
}

absl::Status InferGatedRecurrent(OpContext& op) {
  const GatedRecurrentAttributes& layer = LayerOf(op);
  RETURN_IF_ERROR(CheckAttributes(op));
  ASSIGN_OR_RETURN(Sizes sizes, ReadSizes(op));
  RETURN_IF_ERROR(CheckWeights(op, sizes));
  RETURN_IF_ERROR(CheckSampleOperands(op, sizes));
  op.SetMacs(sizes.steps * sizes.batch * layer.directions() * layer.gates() *
             sizes.units * (sizes.features + sizes.units));
  for (int i = 0; i < op.output_count(); ++i) {
    RETURN_IF_ERROR(op.SetOutput(
        i, op.type(kInput),
        i == kSequence ? SequenceShape(op, sizes) : StateShape(op, sizes)));
  }
  return absl::OkStatus();
}

constexpr OpDefinition kOps[] = {
    {OpKind::kGatedRecurrent, InferGatedRecurrent}};

}  // namespace

std::span<const OpDefinition> GatedRecurrentOps() { return kOps; }

}  // namespace assay
