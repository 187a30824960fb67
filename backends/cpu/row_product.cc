#include "backends/cpu/row_product.h"

#include <algorithm>
#include <cstring>
#include <limits>

#include "backends/cpu/simd/conversion.h"
#include "backends/reference/hybrid.h"

namespace assay::cpu {

RowProduct::RowProduct(Target target, std::span<const Part> parts,
                       bool quantizes, bool asymmetric)
    : target_(target),
      asymmetric_(asymmetric),
      depth_(parts[0].matrix.shape.dims().back().value()) {
  const bool is_float = parts[0].matrix.dtype == DataType::kFloat32;
  const int64_t row_bytes = ByteSize(parts[0].matrix.dtype, depth_);
  std::vector<std::byte> stacked;
  for (const Part& part : parts) {
    const ByteSpan rows = part.matrix.data.subspan(part.first_row * row_bytes,
                                                   part.units * row_bytes);
    stacked.insert(stacked.end(), rows.begin(), rows.end());
    biases_.resize(units_ + part.units);
    if (part.biases != nullptr)
      std::memcpy(&biases_[units_], part.biases, part.units * kWordBytes);
    units_ += part.units;
    if (quantizes) scales_.resize(units_, part.matrix.quantization.scale());
  }
  row_words_ = is_float ? depth_ : DivideUp(depth_, 2);
  for (int64_t row = 0; row < kBlockRows; ++row)
    offsets_[row] = row * row_words_ * kWordBytes;
  filter_.emplace(
      target,
      Weights{.dtype = is_float ? DataType::kFloat32 : DataType::kInt8,
              .data = stacked.data(),
              .biases = quantizes ? nullptr
                                  : reinterpret_cast<const std::byte*>(
                                        biases_.data()),
              .outputs = units_,
              .channels = depth_,
              .output_stride = depth_},
      Arithmetic::Traits{.word = is_float ? Word::kFloat : Word::kPair},
      /*joins_taps=*/false);
}

void RowProduct::MultiplyBlock(const void* rows, int64_t count,
                               const SumStore& store) const {
  const int64_t run = 0;
  filter_->Multiply(filter_->panels(),
                    {static_cast<const std::byte*>(rows),
                     std::span(offsets_).first(count),
                     {&run, 1}},
                    store);
}

void RowProduct::Multiply(const float* rows, int64_t count, float* sums,
                          int64_t stride) const {
  for (int64_t row = 0; row < count; row += kBlockRows) {
    const int64_t block = std::min(kBlockRows, count - row);
    scales_.empty() ? MultiplyBlock(rows + row * depth_, block,
                                    {sums + row * stride, stride})
                    : MultiplyHybrid(rows + row * depth_, block,
                                     sums + row * stride, stride);
  }
}

void RowProduct::MultiplyHybrid(const float* rows, int64_t count, float* sums,
                                int64_t stride) const {
  auto* words = reinterpret_cast<int32_t*>(
      TileMemory(count * (row_words_ + units_) * kWordBytes));
  int32_t* products = words + count * row_words_;
  std::array<float, kBlockRows> row_scales;
  for (int64_t row = 0; row < count; ++row) {
    const float* real = rows + row * depth_;
    const reference::RowQuantizer quantizer(Extremes(target_, real, depth_),
                                            asymmetric_);
    const auto zero = static_cast<float>(quantizer.quantization.zero_point);
    QuantizeToShorts(target_,
                     {.factor = quantizer.steps_per_unit,
                      .offset = zero,
                      .zero_point = -zero,
                      .min = quantizer.range.min - zero,
                      .max = quantizer.range.max - zero},
                     real, depth_,
                     reinterpret_cast<uint16_t*>(words + row * row_words_));
    row_scales[row] = quantizer.quantization.scale;
  }
  MultiplyBlock(words, count, {products, units_});
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  for (int64_t row = 0; row < count; ++row) {
    DequantizeSums(target_,
                   {.weight_sums = products,
                    .weight_scales = scales_.data(),
                    .biases = biases_.data(),
                    .offset = 0,
                    .scale = row_scales[row],
                    .clamp = {-kInfinity, kInfinity}},
                   products + row * units_, units_, sums + row * stride);
  }
}

void RowProduct::Multiply(const int8_t* rows, int32_t zero_point, int64_t count,
                          int32_t* sums) const {
  constexpr uint8_t kFlip = 0x80;
  for (int64_t row = 0; row < count; row += kBlockRows) {
    const int64_t block = std::min(kBlockRows, count - row);
    std::byte* words = TileMemory(block * row_words_ * kWordBytes);
    CopyRows(target_, Word::kPair,
             {kFlip, static_cast<uint8_t>(zero_point + kFlip)},
             {.from = reinterpret_cast<const std::byte*>(rows + row * depth_),
              .to = words,
              .inner = {block, depth_, row_words_ * kWordBytes},
              .width = depth_});
    MultiplyBlock(words, block, {sums + row * units_, units_});
  }
}

}  // namespace assay::cpu
