// TFLite's RNNs and LSTMs, which renew their state variables in place.

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "backends/opencl/operators/recurrent.h"
#include "backends/opencl/operators/stacked_weights.h"
#include "backends/reference/recurrent.h"
#include "validator/ir/attributes/recurrent.h"

namespace assay::opencl {
namespace {

// As the kernels have them.
constexpr lstm::Gate kGates[] = {lstm::kInputGate, lstm::kOutputGate,
                                 lstm::kForgetGate, lstm::kCellGate};

// The inputs of one direction.
struct Slots {
  static std::vector<Slots> Of(const NodeView& node) {
    const bool is_lstm = node.kind() == OpKind::kLstm ||
                         node.kind() == OpKind::kBidirectionalLstm;
    std::vector<Slots> directions;
    for (int first = 0; first < node.input_count();
         first += is_lstm ? lstm::kSlotCount : int{rnn::kSlotCount}) {
      directions.push_back(is_lstm ? OfLstm(first) : OfRnn(first));
    }
    return directions;
  }
  static Slots OfRnn(int first) {
    return {first,
            first + rnn::kState,
            first + rnn::kAuxInput,
            {first + rnn::kWeights},
            {first + rnn::kRecurrentWeights},
            {first + rnn::kBias}};
  }
  static Slots OfLstm(int first) {
    Slots slots = {first, first + lstm::kOutputState, first + lstm::kAuxInput};
    for (const int gate : kGates) {
      slots.weights.push_back(first + lstm::kWeights + gate);
      slots.recurrent_weights.push_back(first + lstm::kRecurrentWeights + gate);
      slots.biases.push_back(first + lstm::kBias + gate);
    }
    return slots;
  }

  bool is_lstm() const { return weights.size() > 1; }
  int input() const { return first; }
  int cell() const { return first + lstm::kCellState; }

  int first;
  int state;
  int aux_input;
  std::vector<int> weights;
  std::vector<int> recurrent_weights;
  std::vector<int> biases;
};

absl::Status SupportsLstm(const NodeView& node, int first) {
  const auto has = [&](int slot) { return node.has_input(first + slot); };
  if (has(lstm::kNorm + lstm::kOutputGate)) {
    return Decline("it takes no layer normalization");
  }
  for (const int gate : kGates) {
    const int slot = lstm::kRecurrentWeights + gate;
    if (has(slot) && node.input(first + slot).shape.rank() != 2) {
      return Decline("it takes no diagonal weights");
    }
  }
  if (node.input(first).dtype == DataType::kInt8 &&
      (node.node().intermediates.size() != lstm::kWideIntermediates ||
       has(lstm::kProjection) || has(lstm::PeepholeSlot(lstm::kOutputGate)))) {
    return Decline(
        "it takes int8 only with 16-bit products, and no peepholes or "
        "projection");
  }
  return absl::OkStatus();
}

absl::Status SupportsRecurrent(const NodeView& node,
                               const Capabilities& /*capabilities*/) {
  if (node.attrs<RecurrentAttributes>().activation == Activation::kSignBit) {
    return Decline("it lacks that activation");
  }
  const std::vector<Slots> directions = Slots::Of(node);
  const int slot_count =
      directions[0].is_lstm() ? lstm::kSlotCount : int{rnn::kSlotCount};
  for (const Slots& slots : directions) {
    if (node.has_input(slots.aux_input)) {
      return Decline("it takes no second input");
    }
    for (int i = slots.first + 1; i < slots.first + slot_count; ++i) {
      const bool is_state =
          i == slots.state || (slots.is_lstm() && i == slots.cell());
      if (node.has_input(i) && !(is_state ? node.input(i).is_variable()
                                          : node.input(i).is_constant())) {
        return Decline("it takes only constant weights and variable states");
      }
    }
    if (slots.is_lstm()) RETURN_IF_ERROR(SupportsLstm(node, slots.first));
  }
  return absl::OkStatus();
}

// 0 stands for none.
float BoundOf(float clip) { return clip > 0 ? clip : kNoFunction.max; }

LayerFunction FunctionOf(Activation activation) {
  if (activation == Activation::kTanh) {
    return *ToLayerFunction({UnaryFunction::kTanh});
  }
  const auto [min, max] = reference::ActivationRange(activation);
  return {.min = min, .max = max};
}

absl::StatusOr<Constant> UploadPeepholes(const NodeView& node, int first,
                                         int64_t units, Device& device) {
  if (!node.has_input(first + lstm::PeepholeSlot(lstm::kOutputGate))) {
    return Constant();
  }
  std::vector<float> peepholes(3 * units);
  for (int64_t i = 0; i < std::ssize(peepholes); ++i) {
    const int slot = first + lstm::PeepholeSlot(kGates[i / units]);
    if (!node.has_input(slot)) continue;
    const Tensor& stored = node.input(slot);
    peepholes[i] = reference::RealWeight(
        {.dtype = stored.dtype,
         .quantization = &stored.quantization,
         .data = const_cast<std::byte*>(stored.data.data())},
        i % units);
  }
  return device.Upload(peepholes);
}

absl::StatusOr<Constant> UploadFixedTables(int cell_exponent, Device& device) {
  // No model owns the tables, so any lasting bytes can name them.
  static constexpr std::byte kName[1] = {};
  return device.Share(kName, {cell_exponent}, [&] {
    std::vector<int16_t> tables(3 * kFixedTableSize);
    for (int bits = 0; bits < kFixedTableSize; ++bits) {
      const auto x = static_cast<int16_t>(bits);
      const auto entry = [&](int table) -> int16_t& {
        return tables[table * kFixedTableSize + bits];
      };
      entry(kLogisticTable) = reference::FixedLogistic(x);
      entry(kTanhTable) = reference::FixedTanhOf(3, x);
      entry(kCellTanhTable) = reference::FixedTanhOf(15 + cell_exponent, x);
    }
    return device.Upload(tables);
  });
}

IntegerCellParameters DescribeIntegerCell(const NodeView& node,
                                          const Slots& slots) {
  constexpr float kSumStep = 0x1p-12F;
  constexpr double kGateStep = 0x1p-15;
  const auto scale = [&](int input) {
    return node.has_input(input) ? node.input(input).quantization.scale() : 0;
  };
  const auto multiplier = [](float real) {
    return ToFixed(reference::ToMultiplier(real));
  };
  const Quantization& hidden =
      node.subgraph()
          .tensors[node.node().intermediates[lstm::kHiddenIntermediate]]
          .quantization;
  const auto clip = static_cast<int>(reference::SaturateToRange(
      node.attrs<RecurrentAttributes>().cell_clip / scale(slots.cell()),
      RangeOf(DataType::kInt16)));
  IntegerCellParameters p = {
      .to_hidden = multiplier(
          static_cast<float>(kGateStep / hidden.scale() * kGateStep)),
      .hidden_zero_point = hidden.zero_point(),
      .cell_exponent =
          static_cast<int>(std::lround(std::log2(scale(slots.cell())))),
      .least_cell = clip > 0 ? -clip : INT16_MIN,
      .most_cell = clip > 0 ? clip : INT16_MAX};
  for (int gate = 0; gate < lstm::kGateCount; ++gate) {
    p.from_input[gate] = multiplier(scale(slots.weights[gate]) *
                                    scale(slots.input()) / kSumStep);
    p.from_state[gate] = multiplier(scale(slots.recurrent_weights[gate]) *
                                    scale(slots.state) / kSumStep);
  }
  return p;
}

class Direction {
 public:
  static absl::StatusOr<Direction> Compile(const NodeView& node,
                                           const Slots& slots, Device& device);
  absl::Status AddTo(const Operands& operands, Plan& plan) const;

 private:
  CellParameters Describe(const Operands& operands) const;
  absl::Status AddCell(const CellParameters& cell, const CellTensors& tensors,
                       Plan& plan) const;

  Slots slots_;
  int64_t units_ = 0;
  // Of the state, which a projection sets apart from the units.
  int64_t width_ = 0;
  cl_program program_ = nullptr;
  Place input_;
  Place peepholes_;
  StackedWeights weights_;
  StackedWeights recurrent_weights_;
  std::optional<StackedWeights> projection_;
  std::optional<IntegerCellParameters> integers_;
};

absl::StatusOr<Direction> Direction::Compile(const NodeView& node,
                                             const Slots& slots,
                                             Device& device) {
  const Extents dims =
      node.input(slots.recurrent_weights.back()).shape.extents();
  Direction d;
  d.slots_ = slots;
  d.units_ = dims[0];
  d.width_ = dims[1];
  ASSIGN_OR_RETURN(d.program_, RecurrentProgram(device));
  ASSIGN_OR_RETURN(d.input_, PlaceInput(node, slots.input(), device));
  ASSIGN_OR_RETURN(d.weights_,
                   StackedWeights::Compile(node, slots.input(), slots.weights,
                                           slots.biases, device));
  ASSIGN_OR_RETURN(d.recurrent_weights_,
                   StackedWeights::Compile(
                       node, slots.state, slots.recurrent_weights, {}, device));
  if (!slots.is_lstm()) return d;
  if (node.input(slots.input()).dtype == DataType::kInt8) {
    d.integers_ = DescribeIntegerCell(node, slots);
    ASSIGN_OR_RETURN(d.peepholes_,
                     UploadFixedTables(d.integers_->cell_exponent, device));
    return d;
  }
  ASSIGN_OR_RETURN(d.peepholes_,
                   UploadPeepholes(node, slots.first, d.units_, device));
  const int projection = slots.first + lstm::kProjection;
  const int bias = slots.first + lstm::kProjectionBias;
  if (node.has_input(projection)) {
    ASSIGN_OR_RETURN(d.projection_, StackedWeights::Compile(
                                        node, slots.state, {&projection, 1},
                                        {&bias, 1}, device));
  }
  return d;
}

CellParameters Direction::Describe(const Operands& operands) const {
  const auto& options = operands.attrs<RecurrentAttributes>();
  const Extents& dims = operands.input(slots_.input()).dims;
  const bool batch_major = options.layout != SequenceLayout::kTimeMajor;
  const bool backward = slots_.first > 0;
  const int64_t columns =
      operands.output(backward ? operands.output_count() - 1 : 0).dims.back();
  const SequenceShape shape = {
      .directions = 1,
      .batch = Narrow(dims[batch_major ? 0 : 1]),
      .units = Narrow(units_),
      .steps = dims.size() == 2 ? 1 : Narrow(dims[batch_major ? 1 : 0]),
      .first_reversed = backward ? 0U : 1U};
  const unsigned gates = Narrow(std::ssize(slots_.weights));
  const LayerFunction function = FunctionOf(options.activation);
  CellParameters p = {
      .shape = shape,
      .gates = gates,
      .input = RowSteps(shape, batch_major, gates * shape.units),
      .sequence = RowSteps(shape, batch_major, Narrow(columns)),
      .forward = {slots_.is_lstm()
                      ? *ToLayerFunction({UnaryFunction::kLogistic})
                      : function,
                  function, function},
      .cell_clip = BoundOf(options.cell_clip),
      .coupling =
          operands.has_input(slots_.weights[0]) ? kUncoupled : kInFollows};
  p.sequence.first = backward ? Narrow(columns - width_) : 0;
  return p;
}

absl::Status Direction::AddCell(const CellParameters& cell,
                                const CellTensors& tensors, Plan& plan) const {
  if (!integers_) {
    return plan.Add({program_, slots_.is_lstm() ? "step_lstm" : "step_plain"},
                    UnitsOf(cell.shape), cell, tensors.Arguments());
  }
  IntegerCellParameters p = *integers_;
  p.cell = cell;
  return plan.Add({program_, "step_integer_lstm"}, UnitsOf(cell.shape), p,
                  tensors.Arguments());
}

absl::Status Direction::AddTo(const Operands& operands, Plan& plan) const {
  const CellParameters cell = Describe(operands);
  const int64_t batch = cell.shape.batch;
  const Place state = Input{slots_.state};
  const Place output =
      Output{slots_.first > 0 ? operands.output_count() - 1 : 0};
  CellTensors tensors = {
      .peepholes = peepholes_, .hidden = state, .sequence = output};
  if (slots_.is_lstm()) tensors.cell = Input{slots_.cell()};
  ASSIGN_OR_RETURN(
      tensors.from_input,
      ReserveSums(plan, {cell.shape.steps, batch, cell.gates, units_}));
  ASSIGN_OR_RETURN(tensors.from_state,
                   ReserveSums(plan, {batch, cell.gates, units_}));
  if (projection_) {
    ASSIGN_OR_RETURN(tensors.hidden, ReserveSums(plan, {batch, units_}));
    tensors.sequence = Place();
  }
  RETURN_IF_ERROR(weights_.AddTo(plan, cell.shape.steps * batch, input_,
                                 tensors.from_input));
  return plan.Repeat(cell.shape.steps, [&]() -> absl::Status {
    RETURN_IF_ERROR(
        recurrent_weights_.AddTo(plan, batch, state, tensors.from_state));
    RETURN_IF_ERROR(AddCell(cell, tensors, plan));
    if (!projection_) return absl::OkStatus();
    RETURN_IF_ERROR(projection_->AddTo(
        plan, batch, tensors.hidden, state,
        BoundOf(operands.attrs<RecurrentAttributes>().projection_clip)));
    SequenceShape shape = cell.shape;
    shape.units = Narrow(width_);
    return plan.Add({program_, "copy_state"}, UnitsOf(shape),
                    StateParameters{shape, StateSteps(shape), cell.sequence},
                    {state, output, Turn{}});
  });
}

absl::StatusOr<Planner> CompileRecurrent(const NodeView& node, Device& device) {
  std::vector<Direction> directions;
  for (const Slots& slots : Slots::Of(node)) {
    ASSIGN_OR_RETURN(directions.emplace_back(),
                     Direction::Compile(node, slots, device));
  }
  return [directions = std::move(directions)](const Operands& operands,
                                              Plan& plan) -> absl::Status {
    for (const Direction& direction : directions) {
      RETURN_IF_ERROR(direction.AddTo(operands, plan));
    }
    return absl::OkStatus();
  };
}

constexpr OperatorEntry kOperators[] = {
    {OpKind::kLstm, SupportsRecurrent, CompileRecurrent},
    {OpKind::kBidirectionalLstm, SupportsRecurrent, CompileRecurrent},
    {OpKind::kRnn, SupportsRecurrent, CompileRecurrent},
    {OpKind::kBidirectionalRnn, SupportsRecurrent, CompileRecurrent},
};

}  // namespace

std::span<const OperatorEntry> StatefulRecurrentOperators() {
  return kOperators;
}

}  // namespace assay::opencl
