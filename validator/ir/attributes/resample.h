#ifndef ASSAY_VALIDATOR_IR_ATTRIBUTES_RESAMPLE_H_
#define ASSAY_VALIDATOR_IR_ATTRIBUTES_RESAMPLE_H_

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace assay {

// kResample: (input, region?, scales?, sizes?) -> the input with other extents.
// No axis is special, and each is interpolated apart from the others.
//
// Scales (float32) or sizes (int64) have an element for each of `axes`. Beside
// sizes, the scales are absent or empty. The region is read only for kCrop: the
// start of each of `axes`, then their ends, where 0 and 1 are the first and the
// last element.
struct ResampleAttributes {
  enum Filter : uint8_t { kNearest, kLinear, kCubic };
  // Where an element of the result lies in the input.
  enum Mapping : uint8_t {
    // Elements are cells, and the first ones start together.
    kHalfPixel,
    // The same, but the middles of input and result coincide.
    kHalfPixelCentered,
    // As kHalfPixel, but a lone element lies at 0.
    kHalfPixelOrFirst,
    // Half an element after kHalfPixel.
    kHalfPixelShifted,
    // The first elements coincide, and so do the last.
    kAlignCorners,
    // The first elements coincide.
    kAsymmetric,
    // The first and the last element lie at the ends of the region.
    kCrop,
  };
  // For kNearest.
  enum Rounding : uint8_t {
    kHalfDown,
    kHalfUp,
    kDown,
    kUp,
    kUpIfShrinking,
  };
  // Whether the sizes are exact, or bounds on a result of the input's
  // proportions.
  enum Fit : uint8_t { kStretch, kNotLarger, kNotSmaller };

  Filter filter = kNearest;
  Mapping mapping = kAsymmetric;
  Rounding rounding = kUpIfShrinking;
  Fit fit = kStretch;
  // Empty for all axes. May count from the back.
  std::vector<int64_t> axes;
  // No scale may be under 1.
  bool enlarges_only = false;
  // Widens the filter by the factor that an axis shrinks by.
  bool antialias = false;
  // Elements beyond an edge have no weight. Otherwise they repeat the edge.
  bool exclude_outside = false;
  // The cubic filter's slope at 1.
  float cubic_slope = -0.75F;
  // The result where the region leaves the input.
  float outside_value = 0;

  // The one scale that takes `extents` to a fit with `sizes`, unless kStretch.
  float FittedScale(std::span<const int64_t> extents,
                    std::span<const int64_t> sizes) const {
    float fitted = 1;
    for (size_t i = 0; i < sizes.size(); ++i) {
      const float scale = extents[i] == 0 ? 1
                                          : static_cast<float>(sizes[i]) /
                                                static_cast<float>(extents[i]);
      if (i == 0) fitted = scale;
      fitted =
          fit == kNotLarger ? std::min(fitted, scale) : std::max(fitted, scale);
    }
    return fitted;
  }
};

namespace resample {
enum Input { kInput, kRegion, kScales, kSizes };
}  // namespace resample

}  // namespace assay

#endif  // ASSAY_VALIDATOR_IR_ATTRIBUTES_RESAMPLE_H_
