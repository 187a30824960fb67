#include "validator/ir/attributes/gated_recurrent.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "backends/reference/families.h"
#include "backends/reference/lines.h"
#include "backends/reference/real_functions.h"
#include "backends/reference/temporary_memory.h"
#include "backends/reference/wide_values.h"
#include "validator/ops/value_range.h"

namespace assay::reference {
namespace {

using enum GatedRecurrentAttributes::Input;
using enum GatedRecurrentAttributes::Output;
using Cell = GatedRecurrentAttributes::Cell;
using Direction = GatedRecurrentAttributes::Direction;

double Apply(const GateActivation& activation, double x) {
  using enum GateActivation::Form;
  const auto& [form, unary] = activation;
  if (form == kAffine) return unary.alpha * x + unary.beta;
  if (form == kScaledTanh) return unary.alpha * std::tanh(unary.beta * x);
  return ApplyReal(unary, x);
}

double Dot(const TensorView& matrix, int64_t row,
           std::span<const double> vector) {
  const int64_t size = std::ssize(vector);
  double sum = 0;
  for (int64_t i = 0; i < size; ++i)
    sum += Load<double>(matrix, row * size + i) * vector[i];
  return sum;
}

// The weights of one direction, and the state of one sample on its way through
// them.
class Recurrence {
 public:
  Recurrence(const Operands& operands, int direction)
      : operands_(operands),
        layer_(operands.attrs<GatedRecurrentAttributes>()),
        direction_(direction),
        units_(operands.input(kRecurrentWeights).dims[2]),
        input_(operands.input(kInput).dims[2]),
        hidden_(units_),
        cell_(units_),
        next_(units_) {}

  std::span<double> input() { return input_; }
  std::span<double> hidden() { return hidden_; }
  std::span<double> cell() { return cell_; }

  // Takes input() in.
  void Step() {
    if (layer_.cell == Cell::kLstm) {
      for (int64_t unit = 0; unit < units_; ++unit) StepLstm(unit);
    } else if (layer_.cell == Cell::kGru) {
      StepGru();
    } else {
      for (int64_t unit = 0; unit < units_; ++unit)
        next_[unit] = Activate(0, Sum(0, unit));
    }
    hidden_.swap(next_);
  }

 private:
  void StepLstm(int64_t unit) {
    enum Gate : uint8_t { kIn, kOut, kForget, kCandidate };
    double& cell = cell_[unit];
    const auto open = [&](int gate) {
      return Activate(
          0, Sum(gate, unit) + Parameter(kPeepholes, gate, unit) * cell);
    };
    const double in = open(kIn);
    const double forget = layer_.coupled_gates ? 1 - in : open(kForget);
    cell = forget * cell + in * Activate(1, Sum(kCandidate, unit));
    next_[unit] = open(kOut) * Apply(Activation(2), cell);
  }

  void StepGru() {
    enum Gate : uint8_t { kUpdate, kReset, kCandidate };
    // The gate, or the state that has passed it.
    std::vector<double> reset(units_);
    for (int64_t unit = 0; unit < units_; ++unit) {
      reset[unit] = Activate(0, Sum(kReset, unit));
      if (!layer_.resets_product) reset[unit] *= hidden_[unit];
    }
    for (int64_t unit = 0; unit < units_; ++unit) {
      const double recalled =
          layer_.resets_product
              ? reset[unit] * FromState(kCandidate, unit, hidden_)
              : FromState(kCandidate, unit, reset);
      const double candidate =
          Activate(1, FromInput(kCandidate, unit) + recalled);
      const double update = Activate(0, Sum(kUpdate, unit));
      next_[unit] = (1 - update) * candidate + update * hidden_[unit];
    }
  }

  double Sum(int gate, int64_t unit) const {
    return FromInput(gate, unit) + FromState(gate, unit, hidden_);
  }
  double FromInput(int gate, int64_t unit) const {
    return Dot(operands_.input(kWeights), Row(kWeights, gate, unit), input_) +
           Parameter(kBias, gate, unit);
  }
  double FromState(int gate, int64_t unit,
                   std::span<const double> state) const {
    return Dot(operands_.input(kRecurrentWeights),
               Row(kRecurrentWeights, gate, unit), state) +
           Parameter(kBias, layer_.gates() + gate, unit);
  }

  // The position along the first two axes of an operand [d,blocks*h,...].
  int64_t Row(int input, int block, int64_t unit) const {
    return direction_ * operands_.input(input).dims[1] + block * units_ + unit;
  }
  double Parameter(int input, int block, int64_t unit) const {
    if (!operands_.has_input(input)) return 0;
    return Load<double>(operands_.input(input), Row(input, block, unit));
  }

  const GateActivation& Activation(int index) const {
    return layer_
        .activations[direction_ * layer_.activations.size() / 2 + index];
  }
  double Activate(int index, double sum) const {
    if (layer_.clip) sum = std::clamp<double>(sum, -*layer_.clip, *layer_.clip);
    return Apply(Activation(index), sum);
  }

  const Operands& operands_;
  const GatedRecurrentAttributes& layer_;
  int direction_;
  int64_t units_;
  std::vector<double> input_;
  std::vector<double> hidden_;
  std::vector<double> cell_;
  std::vector<double> next_;
};

// Numbers the rows along the last axis of the input, the states and the
// outputs.
struct Rows {
  int64_t OfInput(int64_t step, int64_t sample) const {
    return batch_major ? sample * steps + step : step * batch + sample;
  }
  int64_t OfState(int direction, int64_t sample) const {
    return batch_major ? sample * directions + direction
                       : direction * batch + sample;
  }
  int64_t OfSequence(int64_t step, int direction, int64_t sample) const {
    return batch_major ? OfInput(step, sample) * directions + direction
                       : step * directions * batch + OfState(direction, sample);
  }

  bool batch_major;
  int64_t steps;
  int64_t batch;
  int directions;
};

void ReadRow(const Operands& operands, int input, int64_t row,
             std::span<double> values) {
  if (operands.has_input(input))
    Lines{std::ssize(values), 1}.Read(operands.input(input), row, values);
}

void WriteRow(std::span<const double> values, const Operands& operands,
              int output, int64_t row) {
  if (output < operands.output_count())
    Lines{std::ssize(values), 1}.Write(values, operands.output(output), row);
}

absl::Status RunSample(KernelContext& context, const Rows& rows, int direction,
                       int64_t sample) {
  const int64_t length = context.has_input(kLengths)
                             ? Load<int64_t>(context.input(kLengths), sample)
                             : rows.steps;
  if (length == 0) return absl::OkStatus();
  const bool reverse =
      direction == 1 || context.attrs<GatedRecurrentAttributes>().direction ==
                            Direction::kReverse;
  const int64_t state = rows.OfState(direction, sample);
  Recurrence recurrence(context, direction);
  ReadRow(context, kFirstHidden, state, recurrence.hidden());
  ReadRow(context, kFirstCell, state, recurrence.cell());
  for (int64_t i = 0; i < length; ++i) {
    RETURN_IF_ERROR(context.CheckRunning());
    const int64_t step = reverse ? length - 1 - i : i;
    ReadRow(context, kInput, rows.OfInput(step, sample), recurrence.input());
    recurrence.Step();
    WriteRow(recurrence.hidden(), context, kSequence,
             rows.OfSequence(step, direction, sample));
  }
  WriteRow(recurrence.hidden(), context, kLastHidden, state);
  WriteRow(recurrence.cell(), context, kLastCell, state);
  return absl::OkStatus();
}

absl::Status RunGatedRecurrent(KernelContext& context) {
  const auto& layer = context.attrs<GatedRecurrentAttributes>();
  const Extents& dims = context.input(kInput).dims;
  const Rows rows = {.batch_major = layer.batch_major,
                     .steps = dims[layer.batch_major ? 1 : 0],
                     .batch = dims[layer.batch_major ? 0 : 1],
                     .directions = layer.directions()};
  if (context.has_input(kLengths)) {
    RETURN_IF_ERROR(CheckValues(context.node(), kLengths,
                                context.input(kLengths).data, rows.batch,
                                {"length", rows.steps}));
  }
  RETURN_IF_ERROR(ChargeTemporary(context, dims[2] * sizeof(double)));
  for (const TensorView& output : context.outputs())
    std::fill_n(output.data, output.byte_size(), std::byte{0});
  for (int direction = 0; direction < rows.directions; ++direction) {
    for (int64_t sample = 0; sample < rows.batch; ++sample)
      RETURN_IF_ERROR(RunSample(context, rows, direction, sample));
  }
  return absl::OkStatus();
}

constexpr KernelEntry kKernels[] = {
    {OpKind::kGatedRecurrent, HalvesWidened<RunGatedRecurrent>}};

}  // namespace

std::span<const KernelEntry> GatedRecurrentKernels() { return kKernels; }

}  // namespace assay::reference
