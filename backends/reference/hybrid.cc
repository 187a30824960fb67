#include "backends/reference/hybrid.h"

#include <algorithm>
#include <cmath>

#include "backends/reference/quantized_math.h"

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

RowQuantization QuantizeRow(std::span<const float> row, bool asymmetric,
                            std::span<int8_t> stored) {
  float least = 0;
  float most = 0;
  for (const float value : row) {
    least = std::min(least, value);
    most = std::max(most, value);
  }
  if (least == most) {
    std::ranges::fill(stored, 0);
    return {};
  }
  const float magnitude = std::max(-least, most);
  const RowQuantization quantization =
      asymmetric ? AsymmetricFor(least, most)
                 : RowQuantization{magnitude / kSymmetric.max};
  const float steps_per_unit =
      asymmetric ? 1 / quantization.scale : kSymmetric.max / magnitude;
  std::ranges::transform(row, stored.begin(), [&](float value) {
    return static_cast<int8_t>(SaturateToRange(
        std::round(quantization.zero_point + value * steps_per_unit),
        asymmetric ? kAsymmetric : kSymmetric));
  });
  return quantization;
}

}  // namespace assay::reference
