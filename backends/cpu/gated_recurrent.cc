#include <algorithm>
#include <vector>

#include "backends/cpu/families.h"
#include "backends/cpu/recurrence.h"
#include "backends/cpu/simd/unary.h"
#include "backends/cpu/tuned_kernel.h"
#include "validator/ops/value_range.h"

namespace assay::cpu {
namespace {

using enum GatedRecurrentAttributes::Input;
using enum GatedRecurrentAttributes::Output;
using Cell = GatedRecurrentAttributes::Cell;

Recurrence RecurrenceOf(const NodeView& node, int direction, Target target) {
  const auto& layer = node.attrs<GatedRecurrentAttributes>();
  const int64_t units = node.input(kRecurrentWeights).shape[2].value();
  const int gates = layer.gates();
  const auto product = [&](int input, int first_gate, int count) {
    const int64_t bias =
        (2 * direction + (input == kWeights ? 0 : 1)) * gates + first_gate;
    const RowProduct::Part part = {
        node.input(input), (direction * gates + first_gate) * units,
        count * units,
        node.has_input(kBias)
            ? node.input(kBias).data.data() + bias * units * kWordBytes
            : nullptr};
    return RowProduct(target, {&part, 1});
  };
  const bool resets_state = layer.cell == Cell::kGru && !layer.resets_product;
  Recurrence recurrence = {
      .target = target,
      .cell = layer.cell,
      .reverse =
          direction == 1 ||
          layer.direction == GatedRecurrentAttributes::Direction::kReverse,
      .units = units,
      .from_input = product(kWeights, 0, gates),
      .from_state = product(kRecurrentWeights, 0, resets_state ? 2 : gates)};
  if (resets_state)
    recurrence.from_reset_state = product(kRecurrentWeights, 2, 1);
  if (layer.cell == Cell::kPlain)
    recurrence.activation = layer.activations[direction].unary;
  return recurrence;
}

class GatedLayer {
 public:
  using Plan = Sequence;

  GatedLayer(const NodeView& node, Target target)
      : batch_major_(node.attrs<GatedRecurrentAttributes>().batch_major) {
    for (int i = 0; i < node.attrs<GatedRecurrentAttributes>().directions();
         ++i)
      directions_.push_back(RecurrenceOf(node, i, target));
  }

  Plan MakePlan(const Operands& operands, int /*threads*/) const {
    return Sequence::Of(operands.input(kInput).dims, batch_major_);
  }

  size_t ScratchBytes(const Operands& operands) const {
    const Sequence sequence = MakePlan(operands, 1);
    const Recurrence& layer = directions_[0];
    return ByteSize(DataType::kFloat32, layer.ScratchFloats(sequence) +
                                            2 * sequence.batch * layer.units);
  }

  absl::Status Run(const Plan& all, KernelContext& context) const {
    const bool has_lengths = context.has_input(kLengths);
    if (has_lengths) {
      RETURN_IF_ERROR(CheckValues(context.node(), kLengths,
                                  context.input(kLengths).data, all.batch,
                                  {"length", all.steps}));
    }
    if (has_lengths || all.steps == 0) {
      for (const TensorView& output : context.outputs())
        std::ranges::fill(output.elements<float>(), 0);
    }
    for (int direction = 0; direction < std::ssize(directions_); ++direction) {
      RETURN_IF_ERROR(directions_[direction].Project(
          context, context.input(kInput), context.scratch().as<float>()));
      // Samples of different lengths go one by one.
      for (int64_t sample = 0; sample < (has_lengths ? all.batch : 1);
           ++sample) {
        Sequence part = all;
        if (has_lengths) {
          part.steps = context.input(kLengths).as<const int32_t>()[sample];
          part.batch = 1;
        }
        if (part.steps > 0)
          RETURN_IF_ERROR(RunSamples(context, all, direction, sample, part));
      }
    }
    return absl::OkStatus();
  }

 private:
  absl::Status RunSamples(KernelContext& context, const Sequence& all,
                          int direction, int64_t first,
                          const Sequence& part) const {
    const Recurrence& layer = directions_[direction];
    const int64_t units = layer.units;
    const int64_t directions = std::ssize(directions_);
    const int64_t width = layer.from_input.units();
    float* scratch = context.scratch().as<float>();
    float* hidden = scratch + layer.ScratchFloats(all);
    float* const states[] = {hidden, hidden + all.batch * units};
    const auto row = [&](int64_t sample) {
      return (batch_major_ ? sample * directions + direction
                           : direction * all.batch + sample) *
             units;
    };
    for (int i = 0; i < 2; ++i) {
      std::fill_n(states[i], part.batch * units, 0);
      for (int64_t s = 0; context.has_input(kFirstHidden + i) && s < part.batch;
           ++s)
        std::copy_n(
            context.input(kFirstHidden + i).as<const float>() + row(first + s),
            units, states[i] + s * units);
    }
    const int64_t sample_stride =
        (batch_major_ ? all.steps * directions : 1) * units;
    RETURN_IF_ERROR(layer.Scan(
        context, part, scratch + first * all.sample_stride * width,
        scratch + all.steps * all.batch * width, {states[0], states[1]},
        {context.output(kSequence).as<float>() + row(0) + first * sample_stride,
         all.step_stride * directions * units, sample_stride}));
    for (int i = 0; kLastHidden + i < context.output_count(); ++i) {
      for (int64_t s = 0; s < part.batch; ++s)
        std::copy_n(
            states[i] + s * units, units,
            context.output(kLastHidden + i).as<float>() + row(first + s));
    }
    return absl::OkStatus();
  }

  bool batch_major_;
  std::vector<Recurrence> directions_;
};

bool HasUsualActivations(const GatedRecurrentAttributes& layer) {
  const size_t each = layer.activations.size() / layer.directions();
  for (size_t i = 0; i < layer.activations.size(); ++i) {
    const auto& [form, unary] = layer.activations[i];
    const UnaryFunction usual =
        i % each == 0 ? UnaryFunction::kLogistic : UnaryFunction::kTanh;
    if (form != GateActivation::Form::kUnary ||
        (layer.cell == Cell::kPlain ? !CanMapFloats(unary.function)
                                    : unary.function != usual))
      return false;
  }
  return true;
}

absl::Status SupportsGated(const NodeView& node) {
  const auto& layer = node.attrs<GatedRecurrentAttributes>();
  if (!HasUsualActivations(layer) || layer.clip || layer.coupled_gates ||
      node.has_input(kPeepholes) || node.output_count() == 0)
    return Decline(
        "it takes only the usual gates, without a clip or peepholes");
  for (const int input : {kWeights, kRecurrentWeights, kBias}) {
    if (node.has_input(input) &&
        !IsConstantOf(node, input, {DataType::kFloat32}))
      return Decline("it takes only constant float32 weights");
  }
  return absl::OkStatus();
}

constexpr KernelEntry kKernels[] = {
    {OpKind::kGatedRecurrent, SupportsGated, Compile<GatedLayer>}};

}  // namespace

std::span<const KernelEntry> GatedRecurrentKernels() { return kKernels; }

}  // namespace assay::cpu
