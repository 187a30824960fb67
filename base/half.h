#ifndef ASSAY_BASE_HALF_H_
#define ASSAY_BASE_HALF_H_

#include <bit>
#include <cstdint>

namespace assay {

// Both 16-bit types are storage: convert to float to compute.
using Float16 = _Float16;

struct Bfloat16 {
  Bfloat16() = default;
  // Rounds to nearest, ties to even.
  explicit Bfloat16(float value) {
    const auto wide = std::bit_cast<uint32_t>(value);
    const bool nan = (wide & 0x7fffffffU) > 0x7f800000U;
    bits = nan ? (wide >> 16) | 0x40U
               : (wide + 0x7fffU + ((wide >> 16) & 1U)) >> 16;
  }
  explicit operator float() const {
    return std::bit_cast<float>(uint32_t{bits} << 16);
  }

  uint16_t bits;
};

}  // namespace assay

#endif  // ASSAY_BASE_HALF_H_
