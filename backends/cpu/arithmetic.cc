#include "backends/cpu/arithmetic.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "backends/cpu/bytes.h"
#include "backends/cpu/simd/unary.h"
#include "backends/reference/layer_parameters.h"
#include "validator/ir/attributes/linear_quantization.h"

namespace assay::cpu {
namespace {

using enum IntegerLayerOperands::Operand;

// Sums of hybrid and int16 layers do not wrap, so they must fit in 32 bits.
constexpr int64_t kMaxExactDepth = 1 << 16;

constexpr TypeSet kSmallWeights = {DataType::kInt8, DataType::kUint8,
                                   DataType::kInt4, DataType::kInt2};

// The blocks of a transposed convolution are not laid out as its output is.
bool MayBeDirect(const NodeView& node) {
  return node.kind() != OpKind::kTransposeConv;
}

class FloatArithmetic final : public Arithmetic {
 public:
  FloatArithmetic(const NodeView& node, Target target)
      : Arithmetic({.word = Word::kFloat,
                    .is_direct = MayBeDirect(node) &&
                                 !reference::LayerEpilogue(node).function}),
        target_(target),
        has_residual_(reference::HasResidual(node)),
        clamp_(reference::LayerClamp(node)),
        function_(reference::LayerEpilogue(node).function) {}

  LayerInput Input(const KernelContext& context, int64_t /*image*/,
                   int /*plane*/) const override {
    return {context.input(kLayerInput).data};
  }

  SumStore StoreFor(const KernelContext& context, const OutputBlock& block,
                    std::byte* sums, int plane) const override {
    SumStore store = Arithmetic::StoreFor(context, block, sums, plane);
    if (has_residual_) {
      store.residual =
          context.input(kLayerResidual).as<const float>() + block.first;
      store.residual_stride = block.stride;
    }
    store.min = clamp_.min;
    store.max = clamp_.max;
    return store;
  }

 private:
  void Convert(const KernelContext& context, const OutputBlock& block,
               Sums sums) const override {
    const int64_t run =
        block.stride == block.width ? block.size() : block.width;
    const auto* from = sums.as<float>();
    float* to = context.output().as<float>() + block.first;
    for (int64_t done = 0; done < block.size();
         done += run, to += block.stride) {
      if (function_) {
        MapFloats(target_, *function_, from + done, run, to);
      } else {
        std::copy_n(from + done, run, to);
      }
    }
  }

  Target target_;
  bool has_residual_;
  reference::FloatRange clamp_;
  std::optional<UnaryAttributes> function_;
};

// From 8 bits to 8 bits, with scales that are known ahead.
class QuantizedArithmetic final : public Arithmetic {
 public:
  QuantizedArithmetic(const NodeView& node, Target target, Word word,
                      ByteEncoding encoding, Requantization requantization)
      : Arithmetic({.word = word,
                    .input_offset = encoding.zero_point,
                    .is_direct = MayBeDirect(node) &&
                                 requantization.method != Rescaling::kGeneral}),
        target_(target),
        encoding_(encoding),
        requantization_(std::move(requantization)) {}

  LayerInput Input(const KernelContext& context, int64_t /*image*/,
                   int /*plane*/) const override {
    return {context.input(kLayerInput).data, encoding_};
  }

  SumStore StoreFor(const KernelContext& context, const OutputBlock& block,
                    std::byte* sums, int plane) const override {
    if (!traits().is_direct)
      return Arithmetic::StoreFor(context, block, sums, plane);
    return {.output = context.output().data + block.first,
            .stride = block.stride,
            .requantization = &requantization_,
            .first_channel = block.first % requantization_.channels};
  }

 private:
  void Convert(const KernelContext& context, const OutputBlock& block,
               Sums sums) const override {
    Requantize(target_, requantization_,
               {.sums = sums.as<int32_t>(),
                .rows = block.rows,
                .width = block.width,
                .first_channel = block.first % requantization_.channels,
                .output = context.output().as<uint8_t>() + block.first,
                .output_stride = block.stride});
  }

  Target target_;
  ByteEncoding encoding_;
  Requantization requantization_;
};

// Of a tensor of this type whose zero point is at `stored`, or null for 0.
ByteEncoding EncodingAt(DataType type, const std::byte* stored) {
  const uint8_t flip = type == DataType::kInt8 ? 0x80 : 0;
  return {.flip = flip,
          .zero_point = static_cast<uint8_t>(
              (stored != nullptr ? std::to_integer<int>(*stored) : 0) ^ flip)};
}

// From 8 bits to int32 sums. The input's zero point may change with each run.
class PlainArithmetic final : public Arithmetic {
 public:
  PlainArithmetic(const Weights& weights, Target target, Word word)
      : Arithmetic({.word = word, .is_direct = word == Word::kPair}),
        target_(target) {
    for (int64_t output = 0; output < weights.outputs; ++output)
      weight_sums_.push_back(weights.IntegerSum(output));
  }

  LayerInput Input(const KernelContext& context, int64_t /*image*/,
                   int /*plane*/) const override {
    return {context.input(kInput).data, EncodingByOperands(context, kInput)};
  }

 private:
  void Convert(const KernelContext& context, const OutputBlock& block,
               Sums sums) const override {
    const int32_t offset = Input(context, 0, 0).encoding.zero_point;
    const int32_t* weight_sums =
        &weight_sums_[block.first % weight_sums_.size()];
    const int64_t count = std::min(block.width, std::ssize(weight_sums_));
    const auto* from = sums.as<int32_t>();
    for (int64_t row = 0; row < block.rows; ++row) {
      int32_t* to =
          context.output().as<int32_t>() + block.first + row * block.stride;
      for (int64_t i = 0; i < block.width; i += count, from += count)
        SubtractMultiples(target_, from, offset, weight_sums, count, to + i);
    }
  }

  Target target_;
  std::vector<int32_t> weight_sums_;
};

std::unique_ptr<const Arithmetic> FromQuantization(const NodeView& node,
                                                   const Weights& weights,
                                                   Target target, Word word) {
  const reference::Requantization how =
      reference::RequantizationOf(node, weights.outputs);
  const ByteEncoding output = EncodingOf(node.output());
  const ByteRange range = {
      .encoding = output,
      .min = static_cast<uint8_t>(how.clamp.min + output.flip),
      .max = static_cast<uint8_t>(how.clamp.max + output.flip)};
  return std::make_unique<QuantizedArithmetic>(
      node, target, word, EncodingOf(node.input(kLayerInput)),
      how.scales.empty() ? MakeRequantization(how.multipliers, range)
                         : MakeRequantization(how.scales, range));
}

const std::byte* ConstantAt(const NodeView& node, int operand) {
  return node.has_input(operand) ? node.input(operand).data.data() : nullptr;
}

std::unique_ptr<const Arithmetic> FromOperands(const NodeView& node,
                                               const Weights& weights,
                                               Target target, Word word) {
  if (!node.has_input(kOutputScale))
    return std::make_unique<PlainArithmetic>(weights, target, word);
  return std::make_unique<QuantizedArithmetic>(
      node, target, word,
      EncodingAt(node.input(kInput).dtype, ConstantAt(node, kInputZeroPoint)),
      RequantizationByOperands(node, weights.outputs));
}

absl::Status SupportsParameterOperands(const NodeView& node) {
  const bool has_scales = node.has_input(kOutputScale);
  if (!kEightBitTypes.contains(node.input(kInput).dtype) ||
      !kEightBitTypes.contains(node.input(kWeights).dtype) ||
      (has_scales && !kEightBitTypes.contains(node.output().dtype))) {
    return Decline("it takes only 8-bit integers");
  }
  for (const int operand : {kInputZeroPoint, kInputScale}) {
    if (node.has_input(operand) &&
        !node.input(operand).shape.ElementCount().is(1))
      return Decline("it takes one scale and zero point for the whole input");
  }
  for (int operand = has_scales ? kInputZeroPoint : kWeightZeroPoint;
       operand <= kOutputZeroPoint; ++operand) {
    if (!node.has_input(operand)) continue;
    const Tensor& parameter = node.input(operand);
    if (!parameter.is_constant())
      return Decline("its scales or zero points are not constant");
    if (BitWidth(parameter.dtype) == 16)
      return Decline("it takes only float32 scales");
  }
  return absl::OkStatus();
}

bool HasBiasOfType(const NodeView& node, DataType type) {
  return !node.has_input(kLayerBias) || node.input(kLayerBias).dtype == type;
}

bool HasTunedTypes(const NodeView& node) {
  const Tensor& input = node.input(kLayerInput);
  const DataType weights = node.input(kLayerWeights).dtype;
  const auto is_between = [&](DataType type) {
    return input.dtype == type && node.output().dtype == type;
  };
  const auto has_exact_sums = [&] {
    const Weights sizes = WeightsOf(node, 0);
    return kSmallWeights.contains(weights) &&
           sizes.taps() * sizes.channels <= kMaxExactDepth;
  };
  const bool between_floats =
      is_between(DataType::kFloat32) && HasBiasOfType(node, DataType::kFloat32);
  switch (ArithmeticOf(node)) {
    case LayerArithmetic::kFloat:
      return between_floats && weights == DataType::kFloat32;
    case LayerArithmetic::kHybrid:
      return between_floats && has_exact_sums();
    case LayerArithmetic::kQuantized:
      if (is_between(DataType::kInt16)) {
        return has_exact_sums() && input.quantization.zero_point() == 0 &&
               node.input(kLayerWeights).quantization.zero_point() == 0;
      }
      return IsPlainBytes(input) && IsPlainBytes(node.output()) &&
             kSmallWeights.contains(weights) &&
             HasBiasOfType(node, DataType::kInt32);
    default:
      return false;
  }
}

}  // namespace

SumStore Arithmetic::StoreFor(const KernelContext& context,
                              const OutputBlock& block, std::byte* sums,
                              int plane) const {
  if (traits_.is_direct)
    return {context.output().data + block.first * kWordBytes, block.stride};
  return {sums + plane * block.size() * kWordBytes, block.width};
}

ByteEncoding EncodingByOperands(const Operands& operands, int input) {
  const int zero_point = input == kInput ? kInputZeroPoint : kWeightZeroPoint;
  return EncodingAt(operands.input(input).dtype,
                    operands.has_input(zero_point)
                        ? operands.input(zero_point).data
                        : nullptr);
}

Requantization RequantizationByOperands(const NodeView& node,
                                        int64_t channels) {
  const auto scale = [&](int operand, int64_t channel) {
    return LoadUnaligned<float>(
        ConstantAt(node, operand),
        node.input(operand).shape.ElementCount().is(1) ? 0 : channel);
  };
  std::vector<float> scales(channels);
  for (int64_t i = 0; i < channels; ++i)
    scales[i] =
        scale(kInputScale, i) * scale(kWeightScale, i) / scale(kOutputScale, i);
  return MakeRequantization(
      scales,
      {EncodingAt(node.output().dtype, ConstantAt(node, kOutputZeroPoint))});
}

absl::Status SupportsArithmetic(const NodeView& node) {
  if (HasParameterOperands(node)) return SupportsParameterOperands(node);
  if (!HasTunedTypes(node))
    return Decline("it takes only float32, and weights of up to 8 bits");
  const Activation activation = reference::LayerActivation(node);
  if (activation == Activation::kTanh || activation == Activation::kSignBit) {
    return Decline("it fuses no activation but a clamp");
  }
  const std::optional<UnaryAttributes> function =
      reference::LayerEpilogue(node).function;
  if ((function || reference::HasResidual(node)) &&
      ArithmeticOf(node) != LayerArithmetic::kFloat) {
    return Decline("it fuses additions and functions only into float layers");
  }
  if (function && !CanMapFloats(function->function))
    return Decline("it cannot fuse this function");
  return absl::OkStatus();
}

std::unique_ptr<const Arithmetic> MakeArithmetic(const NodeView& node,
                                                 const Weights& weights,
                                                 Target target,
                                                 Word byte_word) {
  if (HasParameterOperands(node))
    return FromOperands(node, weights, target, byte_word);
  if (weights.is_float())
    return std::make_unique<FloatArithmetic>(node, target);
  const DataType input = node.input(kLayerInput).dtype;
  if (input == DataType::kFloat32)
    return MakeHybridArithmetic(node, weights, target, byte_word);
  if (input == DataType::kInt16) return MakeInt16Arithmetic(node, weights);
  return FromQuantization(node, weights, target, byte_word);
}

}  // namespace assay::cpu
