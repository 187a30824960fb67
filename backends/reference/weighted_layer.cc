#include "backends/reference/weighted_layer.h"

#include <algorithm>
#include <cmath>

#include "backends/reference/hybrid.h"
#include "backends/reference/temporary_memory.h"
#include "backends/reference/wide_values.h"
#include "base/saturating.h"
#include "validator/ir/elements.h"

namespace assay::reference {
namespace {

bool IsTransposed(const LayerOperand& operand) {
  return operand.transposed_rows > 1 && operand.transposed_columns > 1;
}

// `load(i)` for each element of the operand, in the order that it asks for.
template <typename T, typename Load>
std::vector<T> Arrange(const LayerOperand& operand, const Load& load) {
  const int64_t count = operand.tensor.count();
  std::vector<T> arranged(count);
  const int64_t rows = IsTransposed(operand) ? operand.transposed_rows : count;
  const int64_t columns =
      IsTransposed(operand) ? operand.transposed_columns : 1;
  T* next = arranged.data();
  for (int64_t matrix = 0; matrix < count; matrix += rows * columns) {
    for (int64_t column = 0; column < columns; ++column) {
      for (int64_t row = 0; row < rows; ++row)
        *next++ = static_cast<T>(load(matrix + row * columns + column));
    }
  }
  return arranged;
}

// The operand's own elements, or a transposed copy that `storage` holds.
const float* Floats(const LayerOperand& operand, std::vector<float>& storage) {
  const auto* stored = operand.tensor.as<const float>();
  if (!IsTransposed(operand)) return stored;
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

std::vector<int64_t> IntegerBias(const Operands& operands, int64_t channels) {
  std::vector<int64_t> bias(channels);
  if (!operands.has_input(kLayerBias)) return bias;
  const TensorView& stored = operands.input(kLayerBias);
  for (int64_t channel = 0; channel < channels; ++channel)
    bias[channel] = LoadInteger(stored.dtype, stored.data, channel);
  return bias;
}

}  // namespace

FloatOutput::FloatOutput(const Operands& operands, int64_t channels)
    : bias_(operands.has_input(kLayerBias)
                ? operands.input(kLayerBias).as<const float>()
                : nullptr),
      activation_(LayerActivation(operands.node())),
      clamp_(ActivationRange(activation_)),
      output_(operands.output().as<float>()),
      channels_(channels) {}

void FloatOutput::Store(int64_t position, int64_t channel, float sum) const {
  float value = bias_ == nullptr ? sum : sum + bias_[channel];
  if (activation_ == Activation::kTanh) value = std::tanh(value);
  if (activation_ == Activation::kSignBit) value = std::signbit(value) ? 1 : 0;
  output_[position * channels_ + channel] =
      std::clamp(value, clamp_.min, clamp_.max);
}

FloatLayer::FloatLayer(const Operands& operands, const LayerPlan& plan)
    : input_(Floats(plan.input, transposed_input_)),
      weights_(Floats(plan.weights, transposed_weights_)),
      output_(operands, plan.channels) {}

void FloatLayer::Store(int64_t position, int64_t /*row*/,
                       std::span<const Sum> sums) const {
  for (size_t channel = 0; channel < sums.size(); ++channel)
    output_.Store(position, channel, sums[channel]);
}

IntegerLayer::IntegerLayer(const Operands& operands, const LayerPlan& plan)
    : operands_(operands),
      arithmetic_(ArithmeticOf(operands.node())),
      float_output_(operands, plan.channels) {
  if (arithmetic_ == LayerArithmetic::kQuantized) {
    input_ = Centred(plan.input);
    weights_ = Centred(plan.weights);
    bias_ = IntegerBias(operands, plan.channels);
    requantization_ = RequantizationOf(operands.node(), plan.channels);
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
  const int64_t channels = std::ssize(sums);
  for (int64_t channel = 0; channel < channels; ++channel) {
    const int64_t sum = sums[channel];
    const int64_t index = position * channels + channel;
    if (arithmetic_ == LayerArithmetic::kQuantized) {
      StoreInteger(
          operands_.output(), index,
          requantization_.Apply(SaturatingAdd(sum, bias_[channel]), channel));
    } else if (arithmetic_ == LayerArithmetic::kPlainInteger) {
      StoreInteger(operands_.output(), index, sum);
    } else {
      const float scale = row_scale(row) * weights.scale(channel);
      float_output_.Store(position, channel, static_cast<float>(sum) * scale);
    }
  }
}

absl::Status ChargeLayer(KernelContext& context, const LayerPlan& plan) {
  const LayerArithmetic arithmetic = ArithmeticOf(context.node());
  // The sums, the bias and the multipliers.
  int64_t bytes = plan.channels * (2 * sizeof(int64_t) + sizeof(Multiplier));
  for (const LayerOperand& operand : {plan.input, plan.weights}) {
    const int64_t count = operand.tensor.count();
    if (arithmetic != LayerArithmetic::kFloat) bytes += count * sizeof(int16_t);
    if (operand.tensor.dtype == DataType::kFloat32 && IsTransposed(operand))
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
