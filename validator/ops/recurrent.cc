#include "validator/ops/recurrent.h"

#include "validator/ir/attributes/recurrent.h"
#include "validator/ops/common.h"
#include "validator/ops/expect.h"
#include "validator/ops/families.h"

namespace assay {
namespace {

absl::Status CheckRnnTypes(const OpContext& op, int first) {
  for (const int slot : {rnn::kInput, rnn::kBias, rnn::kState, rnn::kAuxInput})
    RETURN_IF_ERROR(ExpectType(op, first + slot, {DataType::kFloat32}));
  RETURN_IF_ERROR(op.CheckType(rnn::kWeights, kFloatOrHybridWeights));
  for (const int slot :
       {rnn::kWeights, rnn::kRecurrentWeights, rnn::kAuxWeights}) {
    RETURN_IF_ERROR(ExpectType(op, first + slot, {op.type(rnn::kWeights)}));
    RETURN_IF_ERROR(CheckSymmetric(op, first + slot));
  }
  return absl::OkStatus();
}

absl::StatusOr<DirectionResult> CheckRnnDirection(OpContext& op, int first) {
  RETURN_IF_ERROR(CheckState(op, first + rnn::kState));
  RETURN_IF_ERROR(CheckRnnTypes(op, first));
  if (op.has_input(first + rnn::kAuxInput) !=
      op.has_input(first + rnn::kAuxWeights))
    return op.Fail(
        "weights for a second input need that input, and are given for both "
        "directions or neither");

  ASSIGN_OR_RETURN(const Sequence sequence,
                   SequenceOf(op, first + rnn::kInput, Rule::kRnn));
  ASSIGN_OR_RETURN(const Dim aux,
                   AuxFeatures(op, first + rnn::kAuxInput, sequence));
  ASSIGN_OR_RETURN(const Dims weights,
                   op.ShapeOfRank(first + rnn::kWeights, 2));
  const Dim units = weights[0];
  RETURN_IF_ERROR(ExpectShape(op, first + rnn::kWeights,
                              {units, sequence.features}, "[units,features]"));
  RETURN_IF_ERROR(ExpectShape(op, first + rnn::kAuxWeights, {units, aux},
                              "[units,features]"));
  RETURN_IF_ERROR(ExpectShape(op, first + rnn::kRecurrentWeights,
                              {units, units}, "[units,units]"));
  RETURN_IF_ERROR(ExpectShape(op, first + rnn::kBias, {units}, "[units]"));
  RETURN_IF_ERROR(ExpectShape(op, first + rnn::kState, {sequence.batch, units},
                              "[batch,units]"));
  return DirectionResult{sequence, units, units * (weights[1] + aux + units)};
}

absl::Status InferRnn(OpContext& op) {
  return InferDirections(op, rnn::kSlotCount, CheckRnnDirection);
}

absl::Status CheckSvdfTypes(const OpContext& op) {
  RETURN_IF_ERROR(
      op.CheckType(svdf::kInput, {DataType::kFloat32, DataType::kInt8}));
  if (op.type(svdf::kInput) == DataType::kFloat32) {
    RETURN_IF_ERROR(op.CheckType(svdf::kFeatureWeights, kFloatOrHybridWeights));
    const bool hybrid = op.type(svdf::kFeatureWeights) != DataType::kFloat32;
    RETURN_IF_ERROR(
        op.CheckType(svdf::kTimeWeights,
                     hybrid ? kEightBitTypes : TypeSet{DataType::kFloat32}));
    RETURN_IF_ERROR(ExpectType(op, svdf::kBias, {DataType::kFloat32}));
    RETURN_IF_ERROR(op.CheckType(svdf::kState, {DataType::kFloat32}));
  } else {
    RETURN_IF_ERROR(op.CheckType(svdf::kFeatureWeights, {DataType::kInt8}));
    RETURN_IF_ERROR(op.CheckType(svdf::kTimeWeights, {DataType::kInt16}));
    RETURN_IF_ERROR(ExpectType(op, svdf::kBias, {DataType::kInt32}));
    RETURN_IF_ERROR(op.CheckType(svdf::kState, {DataType::kInt16}));
    RETURN_IF_ERROR(op.CheckOutputType(0, {DataType::kInt8}));
    RETURN_IF_ERROR(CheckQuantizedInput(op, svdf::kInput));
    RETURN_IF_ERROR(CheckQuantizedOutput(op));
    if (op.attrs<SvdfAttributes>().activation != Activation::kRelu)
      return op.Fail("%s is int8, so the fused activation must be RELU",
                     op.Name(svdf::kInput));
  }
  for (const int slot :
       {svdf::kFeatureWeights, svdf::kTimeWeights, svdf::kState})
    RETURN_IF_ERROR(CheckSymmetric(op, slot));
  return absl::OkStatus();
}

absl::Status InferSvdf(OpContext& op) {
  RETURN_IF_ERROR(CheckState(op, svdf::kState));
  RETURN_IF_ERROR(CheckSvdfTypes(op));
  ASSIGN_OR_RETURN(const Dims input, op.ShapeOfRank(svdf::kInput, 2));
  ASSIGN_OR_RETURN(const Dims weights,
                   op.ShapeOfRank(svdf::kFeatureWeights, 2));
  ASSIGN_OR_RETURN(const Dims time, op.ShapeOfRank(svdf::kTimeWeights, 2));
  const Dim batch = input[0];
  const Dim filters = weights[0];
  const Dim memory = time[1];
  const int32_t rank = op.attrs<SvdfAttributes>().rank;
  if (rank < 1 || filters.value_or(0) % rank != 0) {
    return op.Fail(
        "the rank is %d, but must be above 0 and divide the %s filters of %s",
        rank, filters, op.Name(svdf::kFeatureWeights));
  }
  if (memory.is(0))
    return op.Fail("%s remembers no steps, but needs at least 1",
                   op.Name(svdf::kTimeWeights));
  const Dim units = FloorDiv(filters, rank);
  RETURN_IF_ERROR(ExpectShape(op, svdf::kFeatureWeights, {filters, input[1]},
                              "[filters,features]"));
  RETURN_IF_ERROR(ExpectShape(op, svdf::kTimeWeights, {filters, memory},
                              "[filters,memory]"));
  RETURN_IF_ERROR(ExpectShape(op, svdf::kBias, {units}, "[filters/rank]"));
  RETURN_IF_ERROR(ExpectShape(op, svdf::kState, {batch, filters * memory},
                              "[batch,filters*memory]"));
  op.SetMacs(batch * filters * (weights[1] + memory));
  return op.SetOutput(0, op.type(svdf::kInput), {batch, units});
}

constexpr OpDefinition kOps[] = {
    {OpKind::kLstm, InferLstm},
    {OpKind::kBidirectionalLstm, InferLstm},
    {OpKind::kBasicLstm, InferBasicLstm},
    {OpKind::kRnn, InferRnn},
    {OpKind::kBidirectionalRnn, InferRnn},
    {OpKind::kSvdf, InferSvdf},
};

}  // namespace

Shape Sequence::With(Dim other_features) const {
  Dims dims = leading;
  dims.push_back(other_features);
  return dims;
}

absl::StatusOr<Sequence> SequenceOf(const OpContext& op, int input, Rule rule) {
  const SequenceLayout layout = op.attrs<RecurrentAttributes>().layout;
  const int rank = layout == SequenceLayout::kOneStep ? 2 : 3;
  absl::StatusOr<Dims> dims = op.ShapeOfRank(input, rank);
  if (!dims.ok()) return MakeFault(rule, std::string(dims.status().message()));
  return Sequence{
      .leading = Dims(dims->begin(), dims->end() - 1),
      .batch = (*dims)[layout == SequenceLayout::kTimeMajor ? 1 : 0],
      .features = dims->back()};
}

absl::Status InferDirections(OpContext& op, int slot_count,
                             DirectionCheck check) {
  const DataType type = op.type(0);
  ASSIGN_OR_RETURN(const DirectionResult forward, check(op, 0));
  const Sequence& sequence = forward.sequence;
  if (op.input_count() <= slot_count) {
    op.SetMacs(Product(sequence.leading) * forward.macs);
    return op.SetOutput(0, type, sequence.With(forward.output_features));
  }

  RETURN_IF_ERROR(AuxFeatures(op, slot_count, sequence).status());
  ASSIGN_OR_RETURN(const DirectionResult backward, check(op, slot_count));
  op.SetMacs(Product(sequence.leading) * (forward.macs + backward.macs));
  if (op.output_count() == 1)
    return op.SetOutput(
        0, type,
        sequence.With(forward.output_features + backward.output_features));
  RETURN_IF_ERROR(
      op.SetOutput(0, type, sequence.With(forward.output_features)));
  return op.SetOutput(1, type, sequence.With(backward.output_features));
}

absl::StatusOr<Dim> AuxFeatures(const OpContext& op, int input,
                                const Sequence& sequence) {
  if (!op.has_input(input)) return Dim(0);
  RETURN_IF_ERROR(ExpectShape(op, input, sequence.With(Dim()),
                              "the first input's steps and batch"));
  return op.shape(input).has_rank() ? op.shape(input).dims().back() : Dim();
}

absl::Status CheckState(const OpContext& op, int input) {
  if (op.input(input).is_variable()) return absl::OkStatus();
  return Fault(Rule::kGraphVariableUse,
               "%s holds the operator's state, so it must be a variable",
               op.Name(input));
}

absl::Status CheckSymmetric(const OpContext& op, int input) {
  if (!op.has_input(input) || op.type(input) == DataType::kFloat32)
    return absl::OkStatus();
  RETURN_IF_ERROR(CheckQuantizedInput(op, input));
  const int32_t zero_point = op.input(input).quantization.zero_point();
  // The tensor pass warns of an int16 zero point, which real models have.
  if (zero_point == 0 || op.type(input) == DataType::kInt16)
    return absl::OkStatus();
  return Fault(
      Rule::kTensorZeroPoint,
      "%s has zero point %d, but this operand is symmetric and takes 0",
      op.Name(input), zero_point);
}

std::span<const OpDefinition> RecurrentOps() { return kOps; }

}  // namespace assay
