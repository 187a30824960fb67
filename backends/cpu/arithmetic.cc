#include "backends/cpu/arithmetic.h"

#include <algorithm>

#include "backends/cpu/bytes.h"
#include "backends/cpu/simd/conversion.h"
#include "backends/reference/hybrid.h"
#include "backends/reference/layer_parameters.h"

namespace assay::cpu {
namespace {

using reference::RowQuantization;

constexpr uint8_t kSignBit = 0x80;

// A hybrid layer's scratch memory has these, and then the quantized input.
RowQuantization* RowsIn(const KernelContext& context) {
  return context.scratch().as<RowQuantization>();
}

}  // namespace

Arithmetic::Arithmetic(const NodeView& node, const Weights& weights, Word word,
                       Target target)
    : target_(target),
      kind_(ArithmeticOf(node)),
      word_(word),
      channels_(weights.outputs),
      clamp_(reference::ActivationRange(reference::LayerActivation(node))) {
  if (kind_ == LayerArithmetic::kQuantized) {
    encoding_ = EncodingOf(node.input(kLayerInput));
    requantization_ = MakeRequantization(
        reference::RequantizationOf(node, channels_).multipliers,
        RangeOf(node.output(), reference::LayerActivation(node)));
  }
  if (kind_ != LayerArithmetic::kHybrid) return;
  row_depth_ = node.kind() == OpKind::kConv ? 0 : weights.channels;
  asymmetric_ = reference::HasAsymmetricRows(node, weights.groups);
  for (int64_t output = 0; output < channels_; ++output) {
    weight_sums_.push_back(weights.IntegerSum(output));
    weight_scales_.push_back(
        node.input(kLayerWeights).quantization.scale(output));
    biases_.push_back(
        node.has_input(kLayerBias)
            ? LoadUnaligned<float>(node.input(kLayerBias).data.data(), output)
            : 0);
  }
}

int64_t Arithmetic::RowCount(const Operands& operands) const {
  const TensorView& input = operands.input(kLayerInput);
  return row_depth_ == 0 ? input.dims[0] : input.count() / row_depth_;
}

size_t Arithmetic::ScratchBytes(const Operands& operands) const {
  if (kind_ != LayerArithmetic::kHybrid) return 0;
  return RowCount(operands) * sizeof(RowQuantization) +
         operands.input(kLayerInput).count();
}

const std::byte* Arithmetic::PrepareInput(const KernelContext& context) const {
  const TensorView& input = context.input(kLayerInput);
  if (kind_ != LayerArithmetic::kHybrid) return input.data;
  const int64_t rows = RowCount(context);
  const int64_t size = input.count() / rows;
  auto* stored = reinterpret_cast<uint8_t*>(RowsIn(context) + rows);
  for (int64_t row = 0; row < rows; ++row) {
    const float* real = input.as<const float>() + row * size;
    const reference::RowQuantizer quantizer(Extremes(target_, real, size),
                                            asymmetric_);
    RowsIn(context)[row] = quantizer.quantization;
    QuantizeFloats(
        target_,
        {.factor = quantizer.steps_per_unit,
         .offset = static_cast<float>(quantizer.quantization.zero_point),
         .min = static_cast<float>(quantizer.range.min),
         .max = static_cast<float>(quantizer.range.max)},
        real, size, stored + row * size);
  }
  return reinterpret_cast<const std::byte*>(stored);
}

ByteEncoding Arithmetic::InputEncoding(const KernelContext& context,
                                       int64_t image) const {
  if (kind_ != LayerArithmetic::kHybrid) return encoding_;
  const int32_t zero_point =
      varies_by_image() ? RowsIn(context)[image].zero_point : 0;
  return {.flip = kSignBit,
          .zero_point = static_cast<uint8_t>(zero_point + kSignBit)};
}

void Arithmetic::Finish(const KernelContext& context, const int32_t* sums,
                        const OutputBlock& block) const {
  if (kind_ == LayerArithmetic::kHybrid)
    return FinishHybrid(context, sums, block);
  Requantize(target_, requantization_,
             {.sums = sums,
              .rows = block.rows,
              .width = block.width,
              .first_channel = block.first % channels_,
              .output = context.output().as<uint8_t>() + block.first,
              .output_stride = block.stride});
}

void Arithmetic::FinishHybrid(const KernelContext& context, const int32_t* sums,
                              const OutputBlock& block) const {
  const int64_t channel = block.first % channels_;
  const int64_t count = std::min(block.width, channels_);
  const RowQuantization* rows =
      RowsIn(context) +
      (varies_by_image() ? block.image : block.first / channels_);
  // What staging took from the flipped bytes.
  const int32_t taken =
      word_ == Word::kPair ? InputEncoding(context, block.image).zero_point : 0;
  float* output = context.output().as<float>() + block.first;
  for (int64_t row = 0; row < block.rows; ++row) {
    const RowQuantization input = rows[varies_by_image() ? 0 : row];
    const SumsToFloats how = {.weight_sums = &weight_sums_[channel],
                              .weight_scales = &weight_scales_[channel],
                              .biases = &biases_[channel],
                              .offset = input.zero_point + kSignBit - taken,
                              .scale = input.scale,
                              .clamp = clamp_};
    for (int64_t i = 0; i < block.width; i += count) {
      DequantizeSums(target_, how, sums + row * block.width + i, count,
                     output + row * block.stride + i);
    }
  }
}

}  // namespace assay::cpu
