#include "backends/reference/hybrid.h"

#include <algorithm>
#include <cmath>

namespace assay::reference {
namespace {

constexpr IntegerRange kSymmetric = {-127, 127};
constexpr IntegerRange kAsymmetric = {-128, 127};

// The zero point follows from the end of the range that is nearer to 0, which
// loses less to rounding.
RowQuantization AsymmetricFor(double least, double most) {
  const double scale = (most - least) / (kAsymmetric.max - kAsymmetric.min);
  const double below = -least / scale;
  const double above = most / scale;
  const double zero_point = below - kAsymmetric.min < above + kAsymmetric.max
                                ? kAsymmetric.min + below
                                : kAsymmetric.max - above;
  return {static_cast<float>(scale), static_cast<int32_t>(SaturateToRange(
                                         std::round(zero_point), kAsymmetric))};
}

}  // namespace

RowQuantizer::RowQuantizer(FloatRange extremes, bool asymmetric)
    : range(asymmetric ? kAsymmetric : kSymmetric) {
  const auto [least, most] = extremes;
  if (least == most) return;
  const float magnitude = std::max(-least, most);
  quantization = asymmetric ? AsymmetricFor(least, most)
                            : RowQuantization{magnitude / kSymmetric.max};
  steps_per_unit =
      asymmetric ? 1 / quantization.scale : kSymmetric.max / magnitude;
}

RowQuantization QuantizeRow(std::span<const float> row, bool asymmetric,
                            std::span<int8_t> stored) {
  float least = 0;
  float most = 0;
  for (const float value : row) {
    least = std::min(least, value);
    most = std::max(most, value);
  }
  const RowQuantizer quantizer({least, most}, asymmetric);
  std::ranges::transform(row, stored.begin(), [&](float value) {
    return static_cast<int8_t>(
        SaturateToRange(std::round(quantizer.quantization.zero_point +
                                   value * quantizer.steps_per_unit),
                        quantizer.range));
  });
  return quantizer.quantization;
}

}  // namespace assay::reference
