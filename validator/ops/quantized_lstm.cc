// The scales that the fixed-point forms of LSTM are defined by, and the basic
// kernel, which exists for the sake of its uint8 form.

#include <cmath>

#include "validator/ir/attributes/recurrent.h"
#include "validator/ops/common.h"
#include "validator/ops/expect.h"
#include "validator/ops/recurrent.h"
#include "validator/report/findings.h"

namespace assay {
namespace {

bool IsPowerOfTwo(float scale, int least_exponent, int most_exponent) {
  const double exponent = std::log2(scale);
  const double whole = std::round(exponent);
  return std::abs(exponent - whole) < 1e-3 && whole >= least_exponent &&
         whole <= most_exponent;
}

absl::Status CheckIntermediate(const OpContext& op, int index) {
  const TensorId id = op.node().intermediates[index];
  if (id == kNoTensor)
    return Fault(Rule::kQlstm, "intermediate %d is left out", index);
  const Tensor& tensor = op.subgraph().tensors[id];
  if (!tensor.faulty && tensor.quantization.scale() > 0)
    return absl::OkStatus();
  return Fault(
      Rule::kQlstm,
      "%s, intermediate %d, has no usable scale, but needs one above 0",
      TensorLabel(op.subgraph(), id), index);
}

absl::Status CheckWideForm(const OpContext& op) {
  const float scale = op.input(lstm::kCellState).quantization.scale();
  if (!IsPowerOfTwo(scale, -15, -9)) {
    return Fault(Rule::kQlstm,
                 "%s has scale %g, but a cell state's must be a power of two "
                 "from 2^-15 to 2^-9",
                 op.Name(lstm::kCellState), scale);
  }
  for (int gate = 0; gate < lstm::kGateCount; ++gate) {
    if (op.has_input(lstm::kNorm + gate))
      RETURN_IF_ERROR(CheckIntermediate(op, gate));
  }
  return CheckIntermediate(op, lstm::kHiddenIntermediate);
}

absl::Status CheckNarrowForm(const OpContext& op) {
  const float scale = op.input(lstm::kCellState).quantization.scale();
  if (scale != 0x1p-15F) {
    return Fault(
        Rule::kQlstm,
        "%s has scale %g, but with 12 intermediates it must have 2^-15",
        op.Name(lstm::kCellState), scale);
  }
  if (op.has_input(lstm::kWeights + lstm::kInputGate) ||
      op.has_input(lstm::PeepholeSlot(lstm::kForgetGate)) ||
      !op.has_input(lstm::kNorm + lstm::kForgetGate) ||
      !op.has_input(lstm::kProjectionBias)) {
    return Fault(Rule::kQlstm,
                 "with 12 intermediates it needs layer normalization and a "
                 "projection with a bias, "
                 "and takes no input gate and no peepholes");
  }
  for (int i = lstm::kIntermediatesPerGate; i < lstm::kNarrowIntermediates; ++i)
    RETURN_IF_ERROR(CheckIntermediate(op, i));
  return absl::OkStatus();
}

absl::Status CheckFixedScale(const OpContext& op, const std::string& name,
                             const Tensor& tensor) {
  const bool data = tensor.dtype == DataType::kUint8;
  const int exponent = data ? -7 : -11;
  const int32_t zero_point = data ? 128 : 0;
  if (IsPowerOfTwo(tensor.quantization.scale(), exponent, exponent) &&
      tensor.quantization.zero_point() == zero_point) {
    return absl::OkStatus();
  }
  return op.Fail("%s has %s, but must have scale 2^%d and zero point %d", name,
                 tensor.quantization.ToString(), exponent, zero_point);
}

absl::Status CheckBasicScales(OpContext& op) {
  RETURN_IF_ERROR(CheckQuantizedInput(op, basic_lstm::kWeights));
  RETURN_IF_ERROR(CheckSymmetric(op, basic_lstm::kBias));
  for (const int input :
       {basic_lstm::kInput, basic_lstm::kOutputState, basic_lstm::kCellState})
    RETURN_IF_ERROR(CheckFixedScale(op, op.Name(input), op.input(input)));
  for (const int output : {basic_lstm::kOutput, basic_lstm::kNewCellState})
    RETURN_IF_ERROR(
        CheckFixedScale(op, op.OutputName(output), op.output(output)));
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckIntegerLstm(OpContext& op) {
  RETURN_IF_ERROR(CheckQuantizedInput(op, lstm::kInput));
  RETURN_IF_ERROR(CheckQuantizedInput(op, lstm::kOutputState));
  RETURN_IF_ERROR(CheckSymmetric(op, lstm::kCellState));
  RETURN_IF_ERROR(CheckQuantizedOutput(op));
  // Converters calibrate the state and the output apart.
  op.Warn(CheckSameQuantization(op, lstm::kOutputState));

  const size_t count = op.node().intermediates.size();
  const bool one_step =
      op.attrs<RecurrentAttributes>().layout == SequenceLayout::kOneStep;
  if (count == lstm::kWideIntermediates) return CheckWideForm(op);
  if (count == lstm::kNarrowIntermediates && one_step)
    return CheckNarrowForm(op);
  return Fault(Rule::kQlstm,
               "it has %d intermediates, but an int8 LSTM takes %s", count,
               one_step ? "5 or 12" : "5");
}

absl::Status InferBasicLstm(OpContext& op) {
  using enum DataType;
  RETURN_IF_ERROR(op.CheckType(basic_lstm::kInput, {kFloat32, kUint8}));
  const DataType data = op.type(basic_lstm::kInput);
  const DataType wide = data == kUint8 ? kInt16 : kFloat32;
  RETURN_IF_ERROR(op.CheckType(basic_lstm::kOutputState, {data}));
  RETURN_IF_ERROR(op.CheckType(basic_lstm::kWeights, {data}));
  RETURN_IF_ERROR(
      op.CheckType(basic_lstm::kBias, {data == kUint8 ? kInt32 : kFloat32}));
  RETURN_IF_ERROR(op.CheckType(basic_lstm::kCellState, {wide}));
  // A state may also be fed in from outside.
  for (const int state : {basic_lstm::kOutputState, basic_lstm::kCellState}) {
    if (op.input(state).is_constant()) return CheckState(op, state);
  }

  ASSIGN_OR_RETURN(const Dims input, op.ShapeOfRank(basic_lstm::kInput, 2));
  ASSIGN_OR_RETURN(const Dims state,
                   op.ShapeOfRank(basic_lstm::kOutputState, 2));
  const Dim batch = input[0];
  const Dim cells = state[1];
  const Dim depth = input[1] + cells;
  RETURN_IF_ERROR(ExpectShape(op, basic_lstm::kOutputState, {batch, cells},
                              "[batch,cells]"));
  RETURN_IF_ERROR(
      ExpectShape(op, basic_lstm::kCellState, {batch, cells}, "[batch,cells]"));
  RETURN_IF_ERROR(ExpectShape(op, basic_lstm::kWeights, {cells * 4, depth},
                              "[4*cells,features+cells]"));
  RETURN_IF_ERROR(ExpectShape(op, basic_lstm::kBias, {cells * 4}, "[4*cells]"));
  op.SetMacs(batch * cells * 4 * depth);
  RETURN_IF_ERROR(op.SetOutput(basic_lstm::kOutput, data, {batch, cells}));
  RETURN_IF_ERROR(
      op.SetOutput(basic_lstm::kNewCellState, wide, {batch, cells}));
  RETURN_IF_ERROR(op.SetOutput(basic_lstm::kJoined, data, {batch, depth}));
  RETURN_IF_ERROR(op.SetOutput(basic_lstm::kSums, wide, {batch, cells * 4}));
  return data == kUint8 ? CheckBasicScales(op) : absl::OkStatus();
}

}  // namespace assay
