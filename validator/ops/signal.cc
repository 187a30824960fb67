#include <bit>

#include "validator/ops/expect.h"
#include "validator/ops/families.h"

namespace assay {
namespace {

absl::Status InferRealFft(OpContext& op) {
  RETURN_IF_ERROR(op.CheckType(0, {DataType::kFloat32}));
  RETURN_IF_ERROR(op.CheckType(1, {DataType::kInt32}));
  RETURN_IF_ERROR(op.CheckOutputType(0, {DataType::kComplex64}));
  RETURN_IF_ERROR(ExpectShape(op, 1, {2}, "a height and a width"));
  ASSIGN_OR_RETURN(const Dims lengths, op.SymbolicIntegers(1));
  for (const Dim length : lengths) {
    if (length.value_or(1) > 0 &&
        std::has_single_bit<uint64_t>(length.value_or(1)))
      continue;
    return op.Fail("%s gives length %s, but each must be a power of two",
                   op.Name(1), length);
  }
  ASSIGN_OR_RETURN(Dims dims, op.ShapeOfRank(0, 2, INT32_MAX));
  dims[dims.size() - 2] = lengths[0];
  dims.back() = FloorDiv(lengths[1], 2) + 1;
  return op.SetOutput(0, DataType::kComplex64, dims);
}

absl::Status InferComplexPart(OpContext& op) {
  RETURN_IF_ERROR(
      op.CheckType(0, {DataType::kComplex64, DataType::kComplex128}));
  const bool single = op.type(0) == DataType::kComplex64;
  return op.SetOutput(0, single ? DataType::kFloat32 : DataType::kFloat64,
                      op.shape(0));
}

constexpr OpDefinition kOps[] = {
    {OpKind::kRealFft, InferRealFft},
    {OpKind::kComplexPart, InferComplexPart},
};

}  // namespace

std::span<const OpDefinition> SignalOps() { return kOps; }

}  // namespace assay
