#ifndef ASSAY_BASE_SATURATING_H_
#define ASSAY_BASE_SATURATING_H_

#include <cstdint>
#include <limits>

namespace assay {

// Size arithmetic sticks at +-kSaturated, which is past every limit and can
// still be negated.
inline constexpr int64_t kSaturated = std::numeric_limits<int64_t>::max();

constexpr int64_t SaturatingAdd(int64_t a, int64_t b) {
  int64_t sum = 0;
  if (__builtin_add_overflow(a, b, &sum) || sum < -kSaturated) {
    return a > 0 ? kSaturated : -kSaturated;
  }
  return sum;
}

constexpr int64_t SaturatingMul(int64_t a, int64_t b) {
  int64_t product = 0;
  if (__builtin_mul_overflow(a, b, &product) || product < -kSaturated) {
    return (a < 0) == (b < 0) ? kSaturated : -kSaturated;
  }
  return product;
}

}  // namespace assay

#endif  // ASSAY_BASE_SATURATING_H_
