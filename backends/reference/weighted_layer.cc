#include "backends/reference/weighted_layer.h"

#include <algorithm>
#include <cmath>
#include <type_traits>

#include "backends/reference/hybrid.h"
#include "backends/reference/real_functions.h"
#include "backends/reference/temporary_memory.h"
#include "backends/reference/wide_values.h"
#include "base/saturating.h"
#include "validator/ir/elements.h"

namespace assay::reference {
namespace {

// What a kGemm adds is not one number for each channel.
bool HasBias(const Operands& operands) {
  return operands.has_input(kLayerBias) &&
         operands.node().kind() != OpKind::kGemm;
}

// The operand's own elements, or a transposed copy that `storage` holds.
const float* Floats(const LayerOperand& operand, std::vector<float>& storage) {
  const auto* stored = operand.tensor.as<const float>();
  if (!operand.transposed()) return stored;
  storage = Arrange<float>(operand, [&](int64_t i) { return stored[i]; });
  return storage.data();
}

// The elements, read as `type`, less `zero_point`.
std::vector<int16_t> Integers(const LayerOperand& operand, DataType type,
                              int32_t zero_point) {
  const TensorView& tensor = operand.tensor;
  const auto from = [&](const auto* stored) {
    return Arrange<int16_t>(operand,
                            [=](int64_t i) { return stored[i] - zero_point; });
  };
  if (type == DataType::kInt8) return from(tensor.as<const int8_t>());
  if (type == DataType::kUint8) return from(tensor.as<const uint8_t>());
  return Arrange<int16_t>(operand, [&](int64_t i) {
    return LoadInteger(type, tensor.data, i) - zero_point;
  });
}

std::vector<int16_t> Centred(const LayerOperand& operand) {
  return Integers(operand, operand.tensor.dtype, operand.tensor.zero_point());
}

// Early converters labelled the int8 weights of a hybrid layer as uint8.
std::vector<int16_t> Signed(const LayerOperand& operand) {
  const DataType type = operand.tensor.dtype;
  return Integers(operand, type == DataType::kUint8 ? DataType::kInt8 : type,
                  /*zero_point=*/0);
}

// `activation` is a clamp.
double Activated(Activation activation, double value) {
  const FloatRange clamp = ActivationRange(activation);
  return std::clamp<double>(value, clamp.min, clamp.max);
}

template <typename Wide>
std::vector<Wide> Widened(const LayerOperand& operand) {
  return Arrange<Wide>(
      operand, [&](int64_t i) { return Load<Wide>(operand.tensor, i); });
}

std::vector<int64_t> IntegerBias(const Operands& operands, int64_t channels) {
  std::vector<int64_t> bias(channels);
  if (!operands.has_input(kLayerBias)) return bias;
  const TensorView& stored = operands.input(kLayerBias);
  for (int64_t channel = 0; channel < channels; ++channel)
    bias[channel] = LoadInteger(stored.dtype, stored.data, channel);
  return bias;
}

}  // namespace

FloatOutput::FloatOutput(const Operands& operands)
    : bias_(HasBias(operands) ? operands.input(kLayerBias).as<const float>()
                              : nullptr),
      residual_(HasResidual(operands.node())
                    ? operands.input(kLayerResidual).as<const float>()
                    : nullptr),
      activation_(LayerActivation(operands.node())),
      clamp_(LayerClamp(operands.node())),
      function_(LayerEpilogue(operands.node()).function),
      output_(operands.output().as<float>()) {}

void FloatOutput::Store(int64_t index, int64_t channel, float sum) const {
  float value = bias_ == nullptr ? sum : sum + bias_[channel];
  if (residual_ != nullptr) value += residual_[index];
  if (activation_ == Activation::kTanh) value = std::tanh(value);
  if (activation_ == Activation::kSignBit) value = std::signbit(value) ? 1 : 0;
  value = std::clamp(value, clamp_.min, clamp_.max);
  output_[index] = function_ ? ApplyReal(*function_, value) : value;
}

FloatLayer::FloatLayer(const Operands& operands, const LayerPlan& plan)
    : input_(Floats(plan.input, transposed_input_)),
      weights_(Floats(plan.weights, transposed_weights_)),
      channels_(plan.channels),
      output_(operands) {}

void FloatLayer::Store(int64_t position, int64_t /*row*/,
                       std::span<const Sum> sums) const {
  const int64_t first = channels_.First(position);
  for (int64_t channel = 0; channel < channels_.count; ++channel)
    output_.Store(first + channel * channels_.stride, channel, sums[channel]);
}

IntegerLayer::IntegerLayer(const Operands& operands, const LayerPlan& plan)
    : operands_(operands),
      channels_(plan.channels),
      arithmetic_(ArithmeticOf(operands.node())),
      float_output_(operands) {
  if (arithmetic_ == LayerArithmetic::kQuantized) {
    input_ = Centred(plan.input);
    weights_ = Centred(plan.weights);
    bias_ = IntegerBias(operands, channels_.count);
    requantization_ = RequantizationOf(operands.node(), channels_.count);
    return;
  }
  weights_ = Signed(plan.weights);
  if (arithmetic_ == LayerArithmetic::kPlainInteger) {
    input_ = Signed(plan.input);
  } else {
    QuantizeInput(plan);
  }
}

void IntegerLayer::QuantizeInput(const LayerPlan& plan) {
  std::vector<float> transposed;
  const float* real = Floats(plan.input, transposed);
  const bool asymmetric = HasAsymmetricRows(operands_.node(), plan.groups);
  input_.resize(plan.input.tensor.count());
  std::vector<int8_t> stored(input_.empty() ? 0 : plan.row_size);
  for (size_t start = 0; start < input_.size(); start += stored.size()) {
    const RowQuantization row =
        QuantizeRow({real + start, stored.size()}, asymmetric, stored);
    row_scales_.push_back(row.scale);
    std::ranges::transform(stored, &input_[start], [&](int8_t value) {
      return static_cast<int16_t>(value - row.zero_point);
    });
  }
}

void IntegerLayer::Store(int64_t position, int64_t row,
                         std::span<const Sum> sums) const {
  const Quantization& weights = *operands_.input(kLayerWeights).quantization;
  const int64_t first = channels_.First(position);
  for (int64_t channel = 0; channel < channels_.count; ++channel) {
    const int64_t sum = sums[channel];
    const int64_t index = first + channel * channels_.stride;
    if (arithmetic_ == LayerArithmetic::kQuantized) {
      StoreInteger(
          operands_.output(), index,
          requantization_.Apply(SaturatingAdd(sum, bias_[channel]), channel));
    } else if (arithmetic_ == LayerArithmetic::kPlainInteger) {
      StoreInteger(operands_.output(), index, sum);
    } else {
      const float scale = row_scale(row) * weights.scale(channel);
      float_output_.Store(index, channel, static_cast<float>(sum) * scale);
    }
  }
}

template <typename Wide>
WideLayer<Wide>::WideLayer(const Operands& operands, const LayerPlan& plan)
    : operands_(operands),
      channels_(plan.channels),
      input_(Widened<Wide>(plan.input)),
      weights_(Widened<Wide>(plan.weights)) {}

template <typename Wide>
void WideLayer<Wide>::Store(int64_t position, int64_t /*row*/,
                            std::span<const Sum> sums) const {
  const int64_t first = channels_.First(position);
  for (int64_t channel = 0; channel < channels_.count; ++channel) {
    Wide sum = sums[channel];
    if (HasBias(operands_))
      sum += Load<Wide>(operands_.input(kLayerBias), channel);
    if constexpr (std::is_floating_point_v<Wide>) {
      sum = Activated(LayerActivation(operands_.node()), sum);
    }
    reference::Store(operands_.output(), first + channel * channels_.stride,
                     sum);
  }
}

template class WideLayer<double>;
template class WideLayer<uint64_t>;

bool HasWideLayer(const NodeView& node) {
  const DataType type = node.input(kLayerWeights).dtype;
  return type != DataType::kFloat32 && BitWidth(type) >= 32;
}

absl::Status ChargeLayer(KernelContext& context, const LayerPlan& plan) {
  const LayerArithmetic arithmetic = ArithmeticOf(context.node());
  // The sums, the bias and the multipliers.
  int64_t bytes =
      plan.channels.count * (2 * sizeof(int64_t) + sizeof(Multiplier));
  for (const LayerOperand& operand : {plan.input, plan.weights}) {
    const int64_t count = operand.tensor.count();
    if (HasWideLayer(context.node())) {
      bytes += count * sizeof(uint64_t);
    } else if (arithmetic != LayerArithmetic::kFloat) {
      bytes += count * sizeof(int16_t);
    }
    if (operand.tensor.dtype == DataType::kFloat32 && operand.transposed())
      bytes += count * sizeof(float);
  }
  if (arithmetic != LayerArithmetic::kFloat &&
      plan.input.tensor.dtype == DataType::kFloat32 && plan.row_size > 0) {
    bytes += plan.row_size +
             plan.input.tensor.count() / plan.row_size * sizeof(float);
  }
  return ChargeTemporary(context, bytes);
}

}  // namespace assay::reference
