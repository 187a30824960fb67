// ONNX's RNN, GRU and LSTM. Both directions share each launch.

#include "validator/ir/attributes/gated_recurrent.h"

#include <algorithm>
#include <array>
#include <optional>

#include "backends/opencl/operators/recurrent.h"

namespace assay::opencl {
namespace {

using Attributes = GatedRecurrentAttributes;
using enum Attributes::Input;
using enum Attributes::Output;

std::optional<LayerFunction> FunctionOf(const GateActivation& activation) {
  using enum GateActivation::Form;
  if (activation.form == kUnary) return ToLayerFunction(activation.unary);
  return LayerFunction{
      kNoFunction.min, kNoFunction.max,
      activation.form == kAffine ? kApplyAffine : kApplyScaledTanh,
      activation.unary.alpha, activation.unary.beta};
}

absl::Status SupportsGatedRecurrent(const NodeView& node,
                                    const Capabilities& /*capabilities*/) {
  if (node.input(kInput).dtype != DataType::kFloat32) {
    return Decline("it takes only float32");
  }
  if (node.has_input(kLengths)) return Decline("it takes no sequence lengths");
  for (const GateActivation& activation :
       node.attrs<Attributes>().activations) {
    if (!FunctionOf(activation)) return Decline("it lacks that activation");
  }
  return absl::OkStatus();
}

void SetFunctions(const Attributes& layer, CellParameters& p) {
  const size_t count = layer.activations.size() / layer.directions();
  for (size_t i = 0; i < layer.activations.size(); ++i) {
    LayerFunction& function = (i < count ? p.forward : p.backward)[i % count];
    function = *FunctionOf(layer.activations[i]);
    // The cell is not clipped on its way out.
    if (layer.clip && i % count < 2) {
      function.min = -*layer.clip;
      function.max = *layer.clip;
    }
  }
}

CellParameters DescribeCell(const Operands& operands) {
  const auto& layer = operands.attrs<Attributes>();
  const Extents& dims = operands.input(kInput).dims;
  const SequenceShape shape = {
      .directions = Narrow(layer.directions()),
      .batch = Narrow(dims[layer.batch_major ? 0 : 1]),
      .units = Narrow(operands.input(kRecurrentWeights).dims[2]),
      .steps = Narrow(dims[layer.batch_major ? 1 : 0]),
      .first_reversed =
          layer.direction == Attributes::Direction::kReverse ? 0U : 1U};
  const unsigned width = layer.gates() * shape.units;
  CellParameters p = {
      .shape = shape,
      .gates = Narrow(layer.gates()),
      .input = RowSteps(shape, layer.batch_major, width),
      .sequence =
          RowSteps(shape, layer.batch_major, shape.directions * shape.units),
      .cell_clip = kNoFunction.max,
      .coupling = layer.coupled_gates ? kForgetFollows : kUncoupled,
      .resets_product = layer.resets_product};
  p.input.direction_step = shape.steps * shape.batch * width;
  p.sequence.direction_step =
      layer.batch_major ? shape.units : shape.batch * shape.units;
  if (!layer.batch_major) p.sequence.sample_step = shape.units;
  SetFunctions(layer, p);
  return p;
}

// Of [rows, depth] by each direction's weights, into [directions, rows, gates,
// units].
ProductParameters GateProduct(const CellParameters& cell, int64_t rows,
                              int64_t depth) {
  const unsigned width = cell.gates * cell.shape.units;
  ProductParameters p = MatrixProduct(rows, width, depth);
  p.batches = cell.shape.directions;
  p.batch[0] = {p.batches, 0, width * p.depth, p.rows * width};
  p.batch_channels = 2 * width;
  return p;
}

class GatedRecurrent {
 public:
  static absl::StatusOr<Planner> Compile(const NodeView& node, Device& device) {
    GatedRecurrent layer;
    ASSIGN_OR_RETURN(
        layer.products_,
        ProductKernels::Build(device, ProductKernels::Elements::kFloats));
    ASSIGN_OR_RETURN(layer.program_, RecurrentProgram(device));
    for (int i = 0; i < std::ssize(layer.inputs_); ++i) {
      RETURN_IF_ERROR(PlaceOptional(node, i, device, layer.inputs_[i]));
    }
    return layer;
  }

  absl::Status operator()(const Operands& operands, Plan& plan) const;

 private:
  // Of `state` by the recurrent weights of some of the gates.
  absl::Status AddStateProduct(const CellParameters& cell, const Place& state,
                               unsigned first_gate, unsigned gates,
                               const Place& sums, Plan& plan) const;
  absl::Status AddStep(const Attributes& layer, const CellParameters& cell,
                       const CellTensors& tensors, Plan& plan) const;

  ProductKernels products_;
  cl_program program_ = nullptr;
  std::array<Place, kPeepholes + 1> inputs_;
};

absl::Status GatedRecurrent::AddStateProduct(const CellParameters& cell,
                                             const Place& state,
                                             unsigned first_gate,
                                             unsigned gates, const Place& sums,
                                             Plan& plan) const {
  const unsigned units = cell.shape.units;
  ProductParameters p = GateProduct(cell, cell.shape.batch, units);
  p.batch[0].input_step = p.rows * units;
  p.output.first = first_gate * units;
  p.output.bias_first = p.columns + p.output.first;
  p.weights.first = p.output.first * units;
  p.columns = gates * units;
  return products_.AddTo(plan, p,
                         {.input = state,
                          .weights = inputs_[kRecurrentWeights],
                          .bias = inputs_[kBias],
                          .output = sums});
}

absl::Status GatedRecurrent::AddStep(const Attributes& layer,
                                     const CellParameters& cell,
                                     const CellTensors& tensors,
                                     Plan& plan) const {
  const auto launch = [&](const char* kernel) {
    return plan.Add({program_, kernel}, UnitsOf(cell.shape), cell,
                    tensors.Arguments());
  };
  const bool is_gru = layer.cell == Attributes::Cell::kGru;
  const bool resets_state = is_gru && !layer.resets_product;
  const unsigned gates = resets_state ? cell.gates - 1 : cell.gates;
  RETURN_IF_ERROR(AddStateProduct(cell, tensors.hidden, 0, gates,
                                  tensors.from_state, plan));
  if (resets_state) {
    RETURN_IF_ERROR(launch("reset_gru"));
    RETURN_IF_ERROR(AddStateProduct(cell, tensors.cell, gates, 1,
                                    tensors.from_state, plan));
  }
  if (is_gru) return launch("step_gru");
  return launch(layer.cell == Attributes::Cell::kLstm ? "step_lstm"
                                                      : "step_plain");
}

absl::Status GatedRecurrent::operator()(const Operands& operands,
                                        Plan& plan) const {
  const auto& layer = operands.attrs<Attributes>();
  const CellParameters cell = DescribeCell(operands);
  const auto [directions, batch, units, steps, first_reversed] = cell.shape;
  CellTensors tensors = {.peepholes = inputs_[kPeepholes],
                         .sequence = Output{kSequence}};
  ASSIGN_OR_RETURN(
      tensors.from_input,
      ReserveSums(plan, {directions, steps, batch, cell.gates, units}));
  ASSIGN_OR_RETURN(tensors.from_state,
                   ReserveSums(plan, {directions, batch, cell.gates, units}));
  ASSIGN_OR_RETURN(tensors.hidden,
                   ReserveSums(plan, {directions, batch, units}));
  ASSIGN_OR_RETURN(tensors.cell, ReserveSums(plan, {directions, batch, units}));

  const SequenceSteps own = StateSteps(cell.shape);
  const SequenceSteps stated =
      layer.batch_major ? SequenceSteps{.sample_step = directions * units,
                                        .direction_step = units}
                        : own;
  const auto copy = [&](const Place& from, SequenceSteps from_steps,
                        const Place& to, SequenceSteps to_steps) {
    return plan.Add({program_, "copy_state"}, UnitsOf(cell.shape),
                    StateParameters{cell.shape, from_steps, to_steps},
                    {from, to, Turn{}});
  };
  const int states = layer.cell == Attributes::Cell::kLstm ? 2 : 1;
  for (int i = 0; i < states; ++i) {
    // Without steps, the last states are zeros.
    RETURN_IF_ERROR(copy(steps > 0 ? inputs_[kFirstHidden + i] : Place(),
                         stated, i == 0 ? tensors.hidden : tensors.cell, own));
  }
  RETURN_IF_ERROR(products_.AddTo(
      plan, GateProduct(cell, steps * batch, operands.input(kInput).dims[2]),
      {.input = inputs_[kInput],
       .weights = inputs_[kWeights],
       .bias = inputs_[kBias],
       .output = tensors.from_input}));
  RETURN_IF_ERROR(
      plan.Repeat(steps, [&] { return AddStep(layer, cell, tensors, plan); }));
  for (int i = kLastHidden; i < operands.output_count(); ++i) {
    RETURN_IF_ERROR(copy(i == kLastHidden ? tensors.hidden : tensors.cell, own,
                         Output{i}, stated));
  }
  return absl::OkStatus();
}

constexpr OperatorEntry kOperators[] = {
    {OpKind::kGatedRecurrent, SupportsGatedRecurrent, GatedRecurrent::Compile},
};

}  // namespace

std::span<const OperatorEntry> GatedRecurrentOperators() { return kOperators; }

}  // namespace assay::opencl
