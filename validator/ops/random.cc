#include "validator/ir/attributes/random.h"

#include <cmath>

#include "validator/ir/elements.h"
#include "validator/ops/expect.h"
#include "validator/ops/families.h"
#include "validator/ops/shape_operands.h"

namespace assay {
namespace {

absl::Status InferRandom(OpContext& op) {
  RETURN_IF_ERROR(op.CheckType(0, {DataType::kInt32}));
  RETURN_IF_ERROR(op.CheckOutputType(0, {DataType::kFloat32}));
  RETURN_IF_ERROR(op.ShapeOfRank(0, 1).status());
  ASSIGN_OR_RETURN(const Dims dims, op.SymbolicIntegers(0));
  return op.SetOutput(0, DataType::kFloat32, dims);
}

absl::Status InferMultinomial(OpContext& op) {
  if (!op.typed_by_schema())
    RETURN_IF_ERROR(op.CheckType(0, {DataType::kFloat32}));
  RETURN_IF_ERROR(op.CheckType(1, {DataType::kInt32}));
  RETURN_IF_ERROR(op.CheckOutputType(0, kIndexTypes));
  ASSIGN_OR_RETURN(const Dims logits, op.ShapeOfRank(0, 2));
  if (logits[1].is(0))
    return op.Fail("%s has no classes, but needs at least 1", op.Name(0));
  RETURN_IF_ERROR(op.ShapeOfRank(1, 0).status());
  ASSIGN_OR_RETURN(const Dims samples, op.SymbolicIntegers(1));
  return op.SetOutput(0, op.output().dtype, {logits[0], samples[0]});
}

absl::Status InferRandomBits(OpContext& op) {
  RETURN_IF_ERROR(op.CheckType(0, {DataType::kUint64}));
  RETURN_IF_ERROR(op.CheckOutputType(
      1, kIndexTypes | TypeSet{DataType::kUint32, DataType::kUint64}));
  ASSIGN_OR_RETURN(const Dims state, op.ShapeOfRank(0, 1));
  const bool philox = op.attrs<RandomBitsAttributes>().algorithm ==
                      RandomBitsAttributes::kPhilox;
  if (ProvablyDiffer(state[0], 2) && (!philox || ProvablyDiffer(state[0], 3))) {
    return op.Fail("%s has %s elements, but %s", op.Name(0), state[0],
                   philox ? "Philox takes 2 or 3" : "Threefry takes 2");
  }
  RETURN_IF_ERROR(op.SetOutput(0, DataType::kUint64, state));
  return op.SetOutput(1, op.output(1).dtype,
                      Shape::Of(op.output(1).stated_extents));
}

absl::Status InferNoise(OpContext& op) {
  const auto& noise = op.attrs<NoiseAttributes>();
  if (!std::isfinite(noise.low) || !std::isfinite(noise.high) ||
      noise.low > noise.high) {
    return op.Fail(
        "low is %g and high is %g, but they must be finite and in order",
        noise.low, noise.high);
  }
  if (!std::isfinite(noise.mean))
    return op.Fail("the mean is %g but must be finite", noise.mean);
  if (!std::isfinite(noise.deviation) || noise.deviation < 0) {
    return op.Fail("the scale is %g but must be finite and at least 0",
                   noise.deviation);
  }
  if (!noise.operand_is_shape)
    return op.SetOutput(0, op.output().dtype, op.shape(0));
  ASSIGN_OR_RETURN(const Dims extents, ExtentVector(op, 0));
  return op.SetOutput(0, op.output().dtype, extents);
}

absl::Status CheckDropoutRatio(const OpContext& op) {
  if (!op.has_input(dropout::kRatio) ||
      op.Constant(dropout::kRatio) == nullptr) {
    return absl::OkStatus();
  }
  const double ratio =
      LoadNumber(op.type(dropout::kRatio), op.Constant(dropout::kRatio), 0);
  if (dropout::IsRatio(ratio)) return absl::OkStatus();
  return op.Fail("%s gives the ratio %g, but it must be in [0, 1)",
                 op.Name(dropout::kRatio), ratio);
}

absl::Status InferDropout(OpContext& op) {
  for (const int input : {dropout::kRatio, dropout::kTraining})
    RETURN_IF_ERROR(ExpectShape(op, input, Shape::Scalar(), "a scalar"));
  RETURN_IF_ERROR(CheckDropoutRatio(op));
  for (int i = 0; i < op.output_count(); ++i) {
    RETURN_IF_ERROR(
        op.SetOutput(i, op.output(i).dtype, op.shape(dropout::kData)));
  }
  return absl::OkStatus();
}

constexpr OpDefinition kOps[] = {
    {OpKind::kNoise, InferNoise},
    {OpKind::kDropout, InferDropout},
    {OpKind::kRandom, InferRandom},
    {OpKind::kMultinomial, InferMultinomial},
    {OpKind::kRandomBits, InferRandomBits},
};

}  // namespace

std::span<const OpDefinition> RandomOps() { return kOps; }

}  // namespace assay
