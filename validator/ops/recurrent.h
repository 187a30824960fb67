#ifndef ASSAY_VALIDATOR_OPS_RECURRENT_H_
#define ASSAY_VALIDATOR_OPS_RECURRENT_H_

// What the checks of the recurrent operators share.

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "validator/ops/op_context.h"

namespace assay {

// The weights that go with a float input.
inline constexpr TypeSet kFloatOrHybridWeights =
    kEightBitTypes | TypeSet{DataType::kFloat32};

// The input of one direction.
struct Sequence {
  // The axes before the features.
  Dims leading;
  Dim batch;
  Dim features;

  Shape With(Dim other_features) const;
};

// Under `rule`, `input` has the rank of the node's layout.
absl::StatusOr<Sequence> SequenceOf(const OpContext& op, int input, Rule rule);

// What the check of one direction finds.
struct DirectionResult {
  Sequence sequence;
  Dim output_features;
  // For one step of one batch.
  Dim macs;
};
using DirectionCheck = absl::StatusOr<DirectionResult> (*)(OpContext& op,
                                                           int first_slot);

// Checks each direction, `slot_count` operands apart, and sets the outputs.
absl::Status InferDirections(OpContext& op, int slot_count,
                             DirectionCheck check);

// The features of an optional second input, which has the first one's steps and
// batch. 0 if it is absent.
absl::StatusOr<Dim> AuxFeatures(const OpContext& op, int input,
                                const Sequence& sequence);

// graph/variable-use.
absl::Status CheckState(const OpContext& op, int input);

// An integer operand, if present, has one scale and zero point 0.
absl::Status CheckSymmetric(const OpContext& op, int input);

// Defined in lstm.cc and quantized_lstm.cc.
absl::Status InferLstm(OpContext& op);
absl::Status InferBasicLstm(OpContext& op);
absl::Status CheckIntegerLstm(OpContext& op);

}  // namespace assay

#endif  // ASSAY_VALIDATOR_OPS_RECURRENT_H_
