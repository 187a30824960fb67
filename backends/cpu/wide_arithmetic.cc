// Layers whose input is wider than a byte, and is turned into bytes in scratch
// memory before it is multiplied.

#include <algorithm>
#include <vector>

#include "backends/cpu/arithmetic.h"
#include "backends/cpu/simd/conversion.h"
#include "backends/reference/hybrid.h"
#include "backends/reference/layer_parameters.h"
#include "base/saturating.h"

namespace assay::cpu {
namespace {

using reference::RowQuantization;

constexpr uint8_t kSignBit = 0x80;

// Quantizes each row of a float input. A convolution's rows are its images.
class HybridArithmetic final : public Arithmetic {
 public:
  HybridArithmetic(const NodeView& node, const Weights& weights, Target target,
                   Word word)
      : Arithmetic({.word = word, .varies_by_image = IsConvolution(node)}),
        target_(target),
        channels_(weights.outputs),
        depth_(weights.channels),
        asymmetric_(reference::HasAsymmetricRows(node, weights.groups)),
        clamp_(reference::LayerClamp(node)) {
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

  size_t ScratchBytes(const Operands& operands) const override {
    return RowCount(operands) * sizeof(RowQuantization) +
           operands.input(kLayerInput).count();
  }

  void Prepare(const KernelContext& context) const override {
    const TensorView& input = context.input(kLayerInput);
    const int64_t rows = RowCount(context);
    const int64_t size = input.count() / rows;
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
          real, size, BytesIn(context) + row * size);
    }
  }

  LayerInput Input(const KernelContext& context, int64_t image,
                   int /*plane*/) const override {
    return {reinterpret_cast<const std::byte*>(BytesIn(context)),
            Encoding(context, image)};
  }

 private:
  // Scratch memory has these, and then the quantized input.
  static RowQuantization* RowsIn(const KernelContext& context) {
    return context.scratch().as<RowQuantization>();
  }
  uint8_t* BytesIn(const KernelContext& context) const {
    return reinterpret_cast<uint8_t*>(RowsIn(context) + RowCount(context));
  }

  int64_t RowCount(const Operands& operands) const {
    const TensorView& input = operands.input(kLayerInput);
    return traits().varies_by_image ? input.dims[0] : input.count() / depth_;
  }

  ByteEncoding Encoding(const KernelContext& context, int64_t image) const {
    const int32_t zero_point =
        traits().varies_by_image ? RowsIn(context)[image].zero_point : 0;
    return {.flip = kSignBit,
            .zero_point = static_cast<uint8_t>(zero_point + kSignBit)};
  }

  void Convert(const KernelContext& context, const OutputBlock& block,
               Sums sums) const override {
    const bool by_image = traits().varies_by_image;
    const int64_t channel = block.first % channels_;
    const int64_t count = std::min(block.width, channels_);
    const RowQuantization* rows =
        RowsIn(context) + (by_image ? block.image : block.first / channels_);
    // What staging took from the flipped bytes.
    const int32_t taken = traits().word == Word::kPair
                              ? Encoding(context, block.image).zero_point
                              : 0;
    const auto* from = sums.as<int32_t>();
    float* output = context.output().as<float>() + block.first;
    for (int64_t row = 0; row < block.rows; ++row) {
      const RowQuantization input = rows[by_image ? 0 : row];
      const SumsToFloats how = {.weight_sums = &weight_sums_[channel],
                                .weight_scales = &weight_scales_[channel],
                                .biases = &biases_[channel],
                                .offset = input.zero_point + kSignBit - taken,
                                .scale = input.scale,
                                .clamp = clamp_};
      for (int64_t i = 0; i < block.width; i += count, from += count) {
        DequantizeSums(target_, how, from, count,
                       output + row * block.stride + i);
      }
    }
  }

  Target target_;
  int64_t channels_;
  int64_t depth_;
  bool asymmetric_;
  reference::FloatRange clamp_;
  std::vector<int32_t> weight_sums_;
  std::vector<float> weight_scales_;
  std::vector<float> biases_;
};

// Sums of int16 by int8 outgrow 32 bits after 512 products. So the input's low
// and high bytes are multiplied as two planes, whose sums do not.
class Int16Arithmetic final : public Arithmetic {
 public:
  Int16Arithmetic(const NodeView& node, const Weights& weights)
      : Arithmetic({.word = Word::kPair, .planes = kMaxPlanes}),
        requantization_(reference::RequantizationOf(node, weights.outputs)),
        biases_(weights.outputs) {
    if (!node.has_input(kLayerBias)) return;
    const Tensor& bias = node.input(kLayerBias);
    for (int64_t i = 0; i < weights.outputs; ++i)
      biases_[i] = LoadInteger(bias.dtype, bias.data.data(), i);
  }

  size_t ScratchBytes(const Operands& operands) const override {
    return operands.input(kLayerInput).byte_size();
  }

  void Prepare(const KernelContext& context) const override {
    const auto values = context.input(kLayerInput).elements<const int16_t>();
    auto* low = context.scratch().as<uint8_t>();
    uint8_t* high = low + values.size();
    for (size_t i = 0; i < values.size(); ++i) {
      low[i] = static_cast<uint8_t>(values[i]);
      high[i] = static_cast<uint8_t>(values[i] >> 8);
    }
  }

  LayerInput Input(const KernelContext& context, int64_t /*image*/,
                   int plane) const override {
    const std::byte* low = context.scratch().data;
    if (plane == 0) return {low};
    return {low + context.input(kLayerInput).count(),
            {.flip = kSignBit, .zero_point = kSignBit}};
  }

 private:
  void Convert(const KernelContext& context, const OutputBlock& block,
               Sums sums) const override {
    const int64_t channels = std::ssize(biases_);
    const auto* low = sums.as<int32_t>();
    const int32_t* high = sums.as<int32_t>(1);
    for (int64_t row = 0; row < block.rows; ++row) {
      int16_t* output =
          context.output().as<int16_t>() + block.first + row * block.stride;
      for (int64_t i = 0, channel = block.first % channels; i < block.width;
           ++i) {
        const int64_t sum = int64_t{*high++} * 256 + *low++;
        output[i] = static_cast<int16_t>(requantization_.Apply(
            SaturatingAdd(sum, biases_[channel]), channel));
        if (++channel == channels) channel = 0;
      }
    }
  }

  reference::Requantization requantization_;
  std::vector<int64_t> biases_;
};

}  // namespace

std::unique_ptr<const Arithmetic> MakeHybridArithmetic(const NodeView& node,
                                                       const Weights& weights,
                                                       Target target,
                                                       Word word) {
  return std::make_unique<HybridArithmetic>(node, weights, target, word);
}

std::unique_ptr<const Arithmetic> MakeInt16Arithmetic(const NodeView& node,
                                                      const Weights& weights) {
  return std::make_unique<Int16Arithmetic>(node, weights);
}

}  // namespace assay::cpu
