// The recurrent layers of recurrent.h, which keep their state in variables.

#include "backends/reference/recurrent.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <mutex>
#include <vector>

#include "backends/cpu/families.h"
#include "backends/cpu/recurrence.h"
#include "backends/cpu/tuned_kernel.h"
#include "backends/reference/quantized_math.h"
#include "validator/ir/attributes/recurrent.h"

namespace assay::cpu {
namespace {

using Cell = GatedRecurrentAttributes::Cell;

// In the order of StepLstm().
constexpr lstm::Gate kGates[] = {lstm::kInputGate, lstm::kOutputGate,
                                 lstm::kForgetGate, lstm::kCellGate};

bool IsLstm(const NodeView& node) {
  return node.kind() == OpKind::kLstm ||
         node.kind() == OpKind::kBidirectionalLstm;
}

int SlotCount(const NodeView& node) {
  return IsLstm(node) ? lstm::kSlotCount : int{rnn::kSlotCount};
}

// Of the operands from `weights` on, and from `biases` on unless that is 0.
RowProduct ProductOf(const NodeView& node, int weights, int biases,
                     Target target) {
  std::vector<RowProduct::Part> parts;
  for (const int gate : std::span(kGates).first(IsLstm(node) ? 4 : 1)) {
    const Tensor& matrix = node.input(weights + gate);
    parts.push_back(
        {matrix, 0, matrix.shape[0].value(),
         biases > 0 ? node.input(biases + gate).data.data() : nullptr});
  }
  return {target, parts,
          node.input(0).dtype == DataType::kFloat32 &&
              node.input(weights).dtype != DataType::kFloat32,
          node.attrs<RecurrentAttributes>().asymmetric_inputs};
}

Sequence SequenceOf(const Operands& operands) {
  return Sequence::Of(operands.input(0).dims,
                      operands.attrs<RecurrentAttributes>().layout !=
                          SequenceLayout::kTimeMajor);
}

// LSTMs and RNNs with float input, in one or both directions.
class FloatLayer {
 public:
  using Plan = Sequence;

  FloatLayer(const NodeView& node, Target target) {
    const auto& options = node.attrs<RecurrentAttributes>();
    const bool is_lstm = IsLstm(node);
    for (int first = 0; first < node.input_count(); first += SlotCount(node)) {
      const int weights =
          first + (is_lstm ? lstm::kWeights : int{rnn::kWeights});
      Recurrence& layer = directions_.emplace_back(
          target, is_lstm ? Cell::kLstm : Cell::kPlain, first > 0,
          node.input(weights).shape[0].value(),
          ProductOf(node, weights,
                    first + (is_lstm ? lstm::kBias : int{rnn::kBias}), target),
          ProductOf(node,
                    first + (is_lstm ? lstm::kRecurrentWeights
                                     : int{rnn::kRecurrentWeights}),
                    0, target));
      layer.activation = {options.activation == Activation::kTanh
                              ? UnaryFunction::kTanh
                              : UnaryFunction::kRelu};
      if (options.cell_clip > 0) layer.cell_bound = options.cell_clip;
    }
  }

  static Plan MakePlan(const Operands& operands, int /*threads*/) {
    return SequenceOf(operands);
  }

  size_t ScratchBytes(const Operands& operands) const {
    const Sequence sequence = SequenceOf(operands);
    return ByteSize(DataType::kFloat32,
                    std::max(directions_.front().ScratchFloats(sequence),
                             directions_.back().ScratchFloats(sequence)));
  }

  absl::Status Run(const Plan& sequence, KernelContext& context) const {
    float* scratch = context.scratch().as<float>();
    for (const Recurrence& layer : directions_) {
      const int first = layer.reverse ? SlotCount(context.node()) : 0;
      const auto state = [&](int slot) {
        return context.input(first + slot).as<float>();
      };
      const TensorView& output =
          context.output(layer.reverse ? context.output_count() - 1 : 0);
      const int64_t width = output.dims.back();
      RETURN_IF_ERROR(layer.Project(context, context.input(first), scratch));
      RETURN_IF_ERROR(layer.Scan(
          context, sequence, scratch,
          scratch + sequence.steps * sequence.batch * layer.from_input.units(),
          layer.cell == Cell::kLstm
              ? Recurrence::State{state(lstm::kOutputState),
                                  state(lstm::kCellState)}
              : Recurrence::State{state(rnn::kState)},
          {output.as<float>() + (layer.reverse ? width - layer.units : 0),
           sequence.step_stride * width, sequence.sample_stride * width}));
    }
    return absl::OkStatus();
  }

 private:
  std::vector<Recurrence> directions_;
};

// The fixed-point functions of an int8 LSTM for every input, made on first use.
class GateTables {
 public:
  static constexpr int kSumBits = 3;

  static const int16_t* Logistic() { return Find(-1); }
  static const int16_t* Tanh(int integer_bits) { return Find(integer_bits); }

 private:
  // Points at the entry for 0.
  static const int16_t* Find(int integer_bits) {
    static std::mutex mutex;
    static auto& tables = *new std::map<int, std::vector<int16_t>>();
    const std::scoped_lock lock(mutex);
    std::vector<int16_t>& table = tables[integer_bits];
    for (int x = INT16_MIN + static_cast<int>(table.size()); x <= INT16_MAX;
         ++x)
      table.push_back(integer_bits < 0
                          ? reference::FixedLogistic(x)
                          : reference::FixedTanhOf(integer_bits, x));
    return table.data() - INT16_MIN;
  }
};

// An int8 LSTM with 16-bit products, bit for bit as the reference's.
class IntegerLstm {
 public:
  using Plan = Sequence;

  IntegerLstm(const NodeView& node, Target target)
      : units_(node.input(lstm::kWeights).shape[0].value()),
        from_input_(ProductOf(node, lstm::kWeights, lstm::kBias, target)),
        from_state_(ProductOf(node, lstm::kRecurrentWeights, 0, target)) {
    const auto scale = [&](int input) {
      return node.input(input).quantization.scale();
    };
    for (int i = 0; i < lstm::kGateCount; ++i) {
      of_input_[i] = reference::ToMultiplier(scale(lstm::kWeights + kGates[i]) *
                                             scale(lstm::kInput) / 0x1p-12F);
      of_state_[i] =
          reference::ToMultiplier(scale(lstm::kRecurrentWeights + kGates[i]) *
                                  scale(lstm::kOutputState) / 0x1p-12F);
    }
    const Quantization& hidden =
        node.subgraph()
            .tensors[node.node().intermediates[lstm::kHiddenIntermediate]]
            .quantization;
    to_hidden_ =
        reference::ToMultiplier(static_cast<float>(0x1p-30 / hidden.scale()));
    hidden_zero_point_ = hidden.zero_point();
    cell_exponent_ =
        static_cast<int>(std::lround(std::log2(scale(lstm::kCellState))));
    cell_tanh_ = GateTables::Tanh(15 + cell_exponent_);
    const int64_t bound = reference::SaturateToRange(
        node.attrs<RecurrentAttributes>().cell_clip / scale(lstm::kCellState),
        RangeOf(DataType::kInt16));
    if (bound > 0) cell_range_ = {-bound, bound};
  }

  static Plan MakePlan(const Operands& operands, int /*threads*/) {
    return SequenceOf(operands);
  }

  size_t ScratchBytes(const Operands& operands) const {
    const Sequence sequence = SequenceOf(operands);
    return ByteSize(DataType::kInt32, (sequence.steps + 1) * sequence.batch *
                                          from_input_.units());
  }

  absl::Status Run(const Plan& sequence, KernelContext& context) const {
    const TensorView& input = context.input(lstm::kInput);
    const TensorView& state = context.input(lstm::kOutputState);
    const int64_t width = from_input_.units();
    int32_t* sums = context.scratch().as<int32_t>();
    int32_t* projected = sums + sequence.batch * width;
    from_input_.Multiply(input.as<const int8_t>(), input.zero_point(),
                         sequence.steps * sequence.batch, projected);
    for (int64_t step = 0; step < sequence.steps; ++step) {
      RETURN_IF_ERROR(context.CheckRunning());
      from_state_.Multiply(state.as<const int8_t>(), state.zero_point(),
                           sequence.batch, sums);
      for (int64_t sample = 0; sample < sequence.batch; ++sample) {
        const int64_t row =
            step * sequence.step_stride + sample * sequence.sample_stride;
        int8_t* hidden = state.as<int8_t>() + sample * units_;
        Step(projected + row * width, sums + sample * width,
             context.input(lstm::kCellState).as<int16_t>() + sample * units_,
             hidden);
        std::copy_n(hidden, units_,
                    context.output().as<int8_t>() + row * units_);
      }
    }
    return absl::OkStatus();
  }

 private:
  void Step(const int32_t* from_input, const int32_t* from_state, int16_t* cell,
            int8_t* hidden) const {
    using reference::Rescale, reference::RoundingShiftRight,
        reference::Saturate;
    enum Gate : uint8_t { kIn, kOut, kForget, kCandidate };
    for (int64_t i = 0; i < units_; ++i) {
      const auto sum = [&](int gate) {
        return Saturate<int16_t>(
            int64_t{Saturate<int16_t>(
                Rescale(from_input[gate * units_ + i], of_input_[gate]))} +
            Rescale(from_state[gate * units_ + i], of_state_[gate]));
      };
      const int64_t value =
          RoundingShiftRight(logistic_[sum(kForget)] * cell[i], 15) +
          RoundingShiftRight(logistic_[sum(kIn)] * tanh_[sum(kCandidate)],
                             30 + cell_exponent_);
      cell[i] = static_cast<int16_t>(
          std::clamp(value, cell_range_.min, cell_range_.max));
      hidden[i] = Saturate<int8_t>(
          int64_t{
              Rescale(logistic_[sum(kOut)] * cell_tanh_[cell[i]], to_hidden_)} +
          hidden_zero_point_);
    }
  }

  int64_t units_;
  RowProduct from_input_;
  RowProduct from_state_;
  std::array<reference::Multiplier, lstm::kGateCount> of_input_;
  std::array<reference::Multiplier, lstm::kGateCount> of_state_;
  reference::Multiplier to_hidden_;
  int32_t hidden_zero_point_;
  int cell_exponent_;
  IntegerRange cell_range_ = RangeOf(DataType::kInt16);
  const int16_t* logistic_ = GateTables::Logistic();
  const int16_t* tanh_ = GateTables::Tanh(GateTables::kSumBits);
  const int16_t* cell_tanh_;
};

// What one of a direction's operands must be.
bool FitsSlot(const NodeView& node, int first, int slot) {
  const int input = first + slot;
  const bool is_lstm = IsLstm(node);
  if (slot == 0 ||
      (is_lstm ? slot == lstm::kOutputState || slot == lstm::kCellState
               : slot == rnn::kState))
    return true;
  if (is_lstm ? slot < lstm::kRecurrentWeights + lstm::kGateCount
              : slot < rnn::kBias) {
    return node.has_input(input) && node.input(input).shape.rank() == 2 &&
           node.input(input).dtype == node.input(first + 1).dtype &&
           IsConstantOf(node, input,
                        kEightBitTypes | TypeSet{DataType::kFloat32});
  }
  if (is_lstm ? slot >= lstm::kBias && slot < lstm::kProjection
              : slot == rnn::kBias)
    return node.has_input(input) && node.input(input).is_constant();
  return !node.has_input(input);
}

absl::Status SupportsRecurrent(const NodeView& node) {
  const int slots = SlotCount(node);
  for (int i = 0; i < node.input_count(); ++i) {
    if (!FitsSlot(node, i - i % slots, i % slots))
      return Decline(
          "it takes only constant weights for all gates, and no peepholes, "
          "normalization, projection or second input");
  }
  const Activation activation = node.attrs<RecurrentAttributes>().activation;
  if (node.input(0).dtype == DataType::kFloat32
          ? activation == Activation::kTanh ||
                (activation == Activation::kRelu && !IsLstm(node))
          : node.kind() == OpKind::kLstm &&
                node.node().intermediates.size() == lstm::kWideIntermediates) {
    return absl::OkStatus();
  }
  return Decline("it lacks this activation or this integer form");
}

std::unique_ptr<Kernel> CompileRecurrent(const NodeView& node, Target target) {
  return node.input(0).dtype == DataType::kFloat32
             ? Compile<FloatLayer>(node, target)
             : Compile<IntegerLstm>(node, target);
}

constexpr KernelEntry kKernels[] = {
    {OpKind::kLstm, SupportsRecurrent, CompileRecurrent},
    {OpKind::kBidirectionalLstm, SupportsRecurrent, CompileRecurrent},
    {OpKind::kRnn, SupportsRecurrent, CompileRecurrent},
    {OpKind::kBidirectionalRnn, SupportsRecurrent, CompileRecurrent},
};

}  // namespace

std::span<const KernelEntry> RecurrentKernels() { return kKernels; }

}  // namespace assay::cpu
