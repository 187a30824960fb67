#include "validator/ir/attributes/random.h"

#include "validator/ops/families.h"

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

constexpr OpDefinition kOps[] = {
    {OpKind::kRandom, InferRandom},
    {OpKind::kMultinomial, InferMultinomial},
    {OpKind::kRandomBits, InferRandomBits},
};

}  // namespace

std::span<const OpDefinition> RandomOps() { return kOps; }

}  // namespace assay
