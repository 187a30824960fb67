// The operands of an LSTM: which are present, their types and their shapes.

#include <optional>
#include <vector>

#include "validator/ir/attributes/recurrent.h"
#include "validator/ops/expect.h"
#include "validator/ops/recurrent.h"

namespace assay {
namespace {

using lstm::kForgetGate;
using lstm::kGateCount;
using lstm::kInputGate;
using lstm::kOutputGate;
using lstm::PeepholeSlot;

constexpr const char* kGateNames[] = {"input", "forget", "cell", "output"};

// The operands of one direction.
class LstmCheck {
 public:
  LstmCheck(const OpContext& op, int first) : op_(op), first_(first) {}

  absl::Status CheckPresence() const;
  absl::Status CheckTypes() const;
  absl::StatusOr<DirectionResult> CheckShapes() const;

 private:
  bool has(int slot) const { return op_.has_input(first_ + slot); }
  std::string Name(int slot) const { return op_.Name(first_ + slot); }
  bool coupled() const { return !has(lstm::kWeights + kInputGate); }
  bool integer() const { return op_.type(lstm::kInput) == DataType::kInt8; }
  bool one_step() const {
    return op_.attrs<RecurrentAttributes>().layout == SequenceLayout::kOneStep;
  }
  bool diagonal(int gate) const;

  absl::Status CheckCoupling() const;
  // Each gate that exists has such an operand, or none has.
  absl::Status CheckAllOrNone(Rule rule, const char* what,
                              const std::vector<int>& gates,
                              int (*slot_of)(int gate)) const;
  // Integer weights are symmetric too.
  absl::Status Weights(int slot, DataType type, Rule rule) const;
  absl::Status Type(int slot, DataType type, Rule rule) const;
  absl::Status HasShape(int slot, const Shape& shape, const char* meaning,
                        Rule rule) const {
    return ExpectShape(op_, first_ + slot, shape, meaning, rule);
  }
  absl::Status CheckGateShapes(int gate, Dim cells, Dim features, Dim aux,
                               Dim outputs) const;
  absl::Status CheckStateSize(int slot, Dim batch, Dim width,
                              const char* unit) const;
  // The extent of an operand's axis, if it has the rank that it should.
  Dim Extent(int slot, int rank, int axis) const {
    const Shape& shape = op_.shape(first_ + slot);
    return shape.rank() == rank ? shape[axis] : Dim();
  }

  const OpContext& op_;
  int first_;
};

bool LstmCheck::diagonal(int gate) const {
  const int slot = lstm::kRecurrentWeights + gate;
  return !one_step() && op_.kind() == OpKind::kLstm && !integer() &&
         has(slot) && op_.shape(first_ + slot).rank() == 1;
}

absl::Status LstmCheck::CheckCoupling() const {
  for (const auto& [slot, what] :
       {std::pair(lstm::kRecurrentWeights, "recurrent weights"),
        std::pair(lstm::kBias, "bias")}) {
    if (has(slot) == !coupled()) continue;
    return Fault(Rule::kLstmCifg,
                 "the input gate has %s but no %s; it takes weights, recurrent "
                 "weights and a bias, "
                 "or none of them",
                 Name(coupled() ? slot : lstm::kWeights),
                 coupled() ? "weights" : what);
  }
  return absl::OkStatus();
}

absl::Status LstmCheck::CheckAllOrNone(Rule rule, const char* what,
                                       const std::vector<int>& gates,
                                       int (*slot_of)(int gate)) const {
  std::optional<int> present;
  std::optional<int> absent;
  for (const int gate : gates) {
    if (has(slot_of(gate))) {
      present = gate;
    } else if (gate != kInputGate || !coupled()) {
      absent = gate;
    }
  }
  if (!present || !absent) return absl::OkStatus();
  return Fault(rule, "the %s gate has %s in %s, but the %s gate has none",
               kGateNames[*present], what, Name(slot_of(*present)),
               kGateNames[*absent]);
}

absl::Status LstmCheck::CheckPresence() const {
  const std::vector<int> all_gates = {kInputGate, kForgetGate, lstm::kCellGate,
                                      kOutputGate};
  RETURN_IF_ERROR(CheckCoupling());
  RETURN_IF_ERROR(CheckAllOrNone(Rule::kLstmPeephole, "peephole weights",
                                 {kInputGate, kForgetGate, kOutputGate},
                                 PeepholeSlot));
  if (has(lstm::kProjectionBias) && !has(lstm::kProjection)) {
    return Fault(Rule::kLstmProjection,
                 "%s is a projection bias, but there are no projection weights",
                 Name(lstm::kProjectionBias));
  }
  if (coupled() && has(lstm::kNorm + kInputGate)) {
    return Fault(Rule::kLstmLayerNorm,
                 "%s normalizes the input gate, but this LSTM has none",
                 Name(lstm::kNorm + kInputGate));
  }
  RETURN_IF_ERROR(CheckAllOrNone(Rule::kLstmLayerNorm, "layer normalization",
                                 all_gates,
                                 [](int gate) { return lstm::kNorm + gate; }));
  RETURN_IF_ERROR(
      CheckAllOrNone(op_.node().rule, "weights for a second input", all_gates,
                     [](int gate) { return lstm::kAuxWeights + gate; }));
  if (has(lstm::kAuxInput) != has(lstm::kAuxWeights + kForgetGate))
    return op_.Fail(
        "weights for a second input need that input, and are given for both "
        "directions or neither");
  RETURN_IF_ERROR(CheckState(op_, first_ + lstm::kOutputState));
  return CheckState(op_, first_ + lstm::kCellState);
}

absl::Status LstmCheck::Type(int slot, DataType type, Rule rule) const {
  return ExpectType(op_, first_ + slot, {type},
                    integer() ? Rule::kQlstm : rule);
}

absl::Status LstmCheck::Weights(int slot, DataType type, Rule rule) const {
  RETURN_IF_ERROR(Type(slot, type, rule));
  return CheckSymmetric(op_, first_ + slot);
}

absl::Status LstmCheck::CheckTypes() const {
  using enum DataType;
  const Rule own = op_.node().rule;
  const int model = lstm::kWeights + kForgetGate;
  if (!integer())
    RETURN_IF_ERROR(
        ExpectType(op_, model, kFloatOrHybridWeights, Rule::kLstmShapes));
  const DataType data = integer() ? kInt8 : kFloat32;
  const DataType weights = integer() ? kInt8 : op_.type(model);
  const DataType wide = integer() ? kInt16 : kFloat32;
  const DataType bias = integer() ? kInt32 : kFloat32;

  for (const int slot : {lstm::kInput, lstm::kAuxInput, lstm::kOutputState})
    RETURN_IF_ERROR(Type(slot, data, own));
  RETURN_IF_ERROR(Type(lstm::kCellState, wide, own));
  for (int gate = 0; gate < kGateCount; ++gate) {
    RETURN_IF_ERROR(Weights(lstm::kWeights + gate, weights, Rule::kLstmShapes));
    RETURN_IF_ERROR(
        Weights(lstm::kAuxWeights + gate, weights, Rule::kLstmShapes));
    RETURN_IF_ERROR(Weights(lstm::kRecurrentWeights + gate,
                            diagonal(gate) ? kFloat32 : weights,
                            Rule::kLstmShapes));
    RETURN_IF_ERROR(Type(lstm::kBias + gate, bias, Rule::kLstmShapes));
    RETURN_IF_ERROR(Weights(PeepholeSlot(gate), integer() ? kInt16 : weights,
                            Rule::kLstmPeephole));
    RETURN_IF_ERROR(Weights(lstm::kNorm + gate, wide, Rule::kLstmLayerNorm));
  }
  RETURN_IF_ERROR(Weights(lstm::kProjection, weights, Rule::kLstmProjection));
  return Type(lstm::kProjectionBias, bias, Rule::kLstmProjection);
}

absl::Status LstmCheck::CheckGateShapes(int gate, Dim cells, Dim features,
                                        Dim aux, Dim outputs) const {
  constexpr Rule kRule = Rule::kLstmShapes;
  const int recurrent = lstm::kRecurrentWeights + gate;
  RETURN_IF_ERROR(HasShape(lstm::kWeights + gate, {cells, features},
                           "[cells,features]", kRule));
  RETURN_IF_ERROR(HasShape(lstm::kAuxWeights + gate, {cells, aux},
                           "[cells,features]", kRule));
  if (diagonal(gate) && !ProvablyDiffer(cells, outputs)) {
    RETURN_IF_ERROR(HasShape(recurrent, {cells}, "[cells]", kRule));
  } else {
    RETURN_IF_ERROR(
        HasShape(recurrent, {cells, outputs}, "[cells,outputs]", kRule));
  }
  RETURN_IF_ERROR(HasShape(lstm::kBias + gate, {cells}, "[cells]", kRule));
  RETURN_IF_ERROR(
      HasShape(PeepholeSlot(gate), {cells}, "[cells]", Rule::kLstmPeephole));
  return HasShape(lstm::kNorm + gate, {cells}, "[cells]", Rule::kLstmLayerNorm);
}

absl::Status LstmCheck::CheckStateSize(int slot, Dim batch, Dim width,
                                       const char* unit) const {
  const Shape& shape = op_.shape(first_ + slot);
  if (!ProvablyDiffer(shape.ElementCount(), batch * width))
    return absl::OkStatus();
  return Fault(Rule::kLstmShapes,
               "%s has shape %s but must hold a batch of %s with %s %s each",
               Name(slot), shape, batch, width, unit);
}

absl::StatusOr<DirectionResult> LstmCheck::CheckShapes() const {
  ASSIGN_OR_RETURN(
      const Sequence sequence,
      SequenceOf(op_, first_ + lstm::kInput,
                 one_step() ? Rule::kLstmShapes : op_.node().rule));
  ASSIGN_OR_RETURN(const Dim aux,
                   AuxFeatures(op_, first_ + lstm::kAuxInput, sequence));
  const Dim cells = Extent(lstm::kWeights + kOutputGate, 2, 0);
  const Dim outputs = diagonal(kOutputGate)
                          ? cells
                          : Extent(lstm::kRecurrentWeights + kOutputGate, 2, 1);
  if (cells.is(0))
    return Fault(Rule::kLstmShapes, "%s has no cells",
                 Name(lstm::kWeights + kOutputGate));

  const Dim features =
      Merge(sequence.features, Extent(lstm::kWeights + kOutputGate, 2, 1));
  Dim macs = has(lstm::kProjection) ? outputs * cells : 0;
  for (int gate = 0; gate < kGateCount; ++gate) {
    RETURN_IF_ERROR(
        CheckGateShapes(gate, cells, sequence.features, aux, outputs));
    if (has(lstm::kWeights + gate))
      macs = macs + cells * (features + aux + (diagonal(gate) ? 1 : outputs));
  }
  if (!has(lstm::kProjection) && ProvablyDiffer(cells, outputs)) {
    return Fault(Rule::kLstmProjection,
                 "%s takes %s outputs, but without projection weights there is "
                 "one for each of the %s cells",
                 Name(lstm::kRecurrentWeights + kOutputGate), outputs, cells);
  }
  RETURN_IF_ERROR(HasShape(lstm::kProjection, {outputs, cells},
                           "[outputs,cells]", Rule::kLstmProjection));
  RETURN_IF_ERROR(HasShape(lstm::kProjectionBias, {outputs}, "[outputs]",
                           Rule::kLstmProjection));
  RETURN_IF_ERROR(
      CheckStateSize(lstm::kOutputState, sequence.batch, outputs, "outputs"));
  RETURN_IF_ERROR(
      CheckStateSize(lstm::kCellState, sequence.batch, cells, "cells"));
  return DirectionResult{sequence, outputs, macs};
}

absl::StatusOr<DirectionResult> CheckLstmDirection(OpContext& op, int first) {
  const LstmCheck check(op, first);
  RETURN_IF_ERROR(check.CheckPresence());
  RETURN_IF_ERROR(check.CheckTypes());
  return check.CheckShapes();
}

}  // namespace

absl::Status InferLstm(OpContext& op) {
  const auto& attributes = op.attrs<RecurrentAttributes>();
  if (!(attributes.cell_clip >= 0 && attributes.projection_clip >= 0)) {
    return Fault(Rule::kLstmShapes,
                 "the cell clip is %g and the projection clip is %g, but both "
                 "must be at least 0",
                 attributes.cell_clip, attributes.projection_clip);
  }
  TypeSet types = {DataType::kFloat32};
  if (op.kind() == OpKind::kLstm) types = types | TypeSet{DataType::kInt8};
  RETURN_IF_ERROR(op.CheckType(lstm::kInput, types));
  RETURN_IF_ERROR(InferDirections(op, lstm::kSlotCount, CheckLstmDirection));
  return op.type(lstm::kInput) == DataType::kInt8 ? CheckIntegerLstm(op)
                                                  : absl::OkStatus();
}

}  // namespace assay
